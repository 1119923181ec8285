package intel

import (
	"net/netip"
	"strings"

	"cordon/modules/internal/ioc"
)

// value is something to look for.
type value struct {
	kind     ioc.Kind // unless it is a network or a file's name
	text     string
	network  netip.Prefix
	fileName bool
	// last is set for a range that is no one network. Network is then one of its blocks.
	last netip.Addr
}

// recognise reads text that is one indicator and nothing else. It goes through
// the finder, so that the feed and the evidence are spelt the same way.
func (f *feed) recognise(text string) (value, bool) {
	text = ioc.Refang(strings.TrimSpace(text))
	if addr, ok := parseAddress(text); ok {
		return addressValue(addr), true
	}
	if addr, err := netip.ParseAddrPort(text); err == nil {
		return addressValue(addr.Addr()), true
	}
	if v, ok := parseNetwork(text); ok {
		return v, true
	}
	for _, wildcard := range []string{"*.", "+.", "."} {
		text = strings.TrimPrefix(text, wildcard)
	}
	host, path, hasPath := strings.Cut(text, "/")
	if name, port, _ := strings.Cut(host, ":"); isNumber(port) {
		host = name
	}
	if !hasPath {
		return f.whole(host)
	}
	if strings.HasPrefix(path, "/") && strings.HasSuffix(host, ":") {
		return f.whole(text)
	}
	// A URL without its scheme, unless it is a mistyped network.
	if v, ok := f.whole(host); ok && (v.kind == ioc.Domain || v.network.IsValid() && !isNumber(path)) {
		return f.whole("http://" + text)
	}
	return value{}, false
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

func (f *feed) whole(text string) (value, bool) {
	if scheme := strings.Index(text, "://"); scheme > len("hxxps") {
		return value{}, false
	} else if scheme < 0 {
		text = strings.TrimSuffix(text, ".")
	}
	ascii := text
	if !strings.Contains(text, "://") && !strings.Contains(text, "@") {
		ascii = string(ioc.ASCII(ioc.Domain, []byte(text))) // the finder reads only some scripts
	}
	for _, hit := range f.finder.Find([]byte(ascii)) {
		switch {
		case hit.Kind == ioc.URL && strings.Contains(text, "://"):
		case !strings.EqualFold(string(hit.Value), ascii):
			continue
		case hit.Kind == ioc.IPv4, hit.Kind == ioc.IPv6:
			return addressValue(netip.MustParseAddr(string(hit.Value))), true
		case ascii != text:
			return value{kind: hit.Kind, text: strings.ToLower(text)}, true
		}
		return value{kind: hit.Kind, text: string(hit.Value)}, true
	}
	return value{}, false
}

// fileNameValue refuses a path: its last name alone, such as svchost.exe, may be harmless.
func fileNameValue(name string) (value, bool) {
	return value{text: strings.Clone(name), fileName: true}, ioc.NameParts(name) > 0
}
