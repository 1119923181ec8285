package main

import (
	"crypto/sha1"
	"net/netip"
	"strings"
	"unicode"

	"golang.org/x/net/idna"

	"cordon/modules/internal/casefile"
	"cordon/modules/sdk"
)

// An observable has the properties that STIX makes an id of. They are in the order of their names, so
// that their JSON is canonical (RFC 8785), and other programs give the same thing the same id.
type observable struct {
	Login     string      `json:"account_login,omitempty"`
	Hashes    *stixHashes `json:"hashes,omitempty"`
	Name      string      `json:"name,omitempty"`
	Directory string      `json:"parent_directory_ref,omitempty"`
	Path      string      `json:"path,omitempty"`
	Value     string      `json:"value,omitempty"`
}

type stixHashes struct {
	SHA256 string `json:"SHA-256"`
}

// observableNamespace is the UUID that section 2.9 of STIX 2.1 gives.
const observableNamespace = "\x00\xab\xed\xb4\xaa\x42\x46\x6c\x9c\x01\xfe\xd2\x33\x15\xa9\xb7"

func (b *bundle) observe(kind string, o observable) string {
	canonical, _ := sdk.JSON(o) // strings always encode
	sum := sha1.Sum(append([]byte(observableNamespace), canonical...))
	return b.add(stixObject{Type: kind, ID: kind + "--" + uuid(sum[:], 5), observable: o})
}

// file takes a path of any system, and its digest if that is known.
func (b *bundle) file(path, digest string) string {
	o := observable{Name: visible(path)}
	if at := strings.LastIndexAny(path, `/\`); at >= 0 && at < len(path)-1 {
		o.Name = visible(path[at+1:])
		o.Directory = b.observe("directory", observable{Path: visible(path[:max(at, 1)])})
	}
	if digest != "" {
		o.Hashes = &stixHashes{digest}
	}
	return b.observe("file", o)
}

// entity returns the id of an entity's object, or "" if it is not what its kind says.
func (b *bundle) entity(e casefile.Entity) string {
	id, known := b.entities[e]
	if !known && e.Name() != "" {
		id = b.addEntity(e.Kind(), e.Name())
		b.entities[e] = id
	}
	return id
}

// isHostName reports whether STIX takes a name for a domain's. Logs have others too, such as _ldap._tcp.example.
func isHostName(name string) bool {
	// What an xn-- label stands for must be valid too. IDNA 2008 allows no emoji, though browsers do.
	decoded, err := idna.Punycode.ToUnicode(name)
	isForbidden := func(r rune) bool { return r > unicode.MaxASCII && !unicode.In(r, unicode.L, unicode.M, unicode.Nd) }
	if err != nil || strings.ContainsFunc(decoded, isForbidden) {
		return false
	}
	encoded, err := idna.Registration.ToASCII(decoded)
	return err == nil && (name == encoded || name == decoded)
}

func (b *bundle) addEntity(kind, name string) string {
	switch kind {
	case casefile.Host:
		host := b.object("identity", "host:"+name)
		host.Name, host.IdentityClass = visible(name), "system"
		return b.add(host)
	case casefile.Account:
		return b.observe("user-account", observable{Login: visible(name)})
	case casefile.Address:
		return b.address(name)
	case casefile.Domain:
		if isHostName(name) {
			return b.observe("domain-name", observable{Value: name})
		}
	case casefile.File:
		return b.file(name, "")
	case casefile.Process:
		return b.add(stixObject{Type: "process", ID: b.id("process", name), Image: b.file(name, "")})
	}
	return ""
}

func (b *bundle) address(text string) string {
	addr, err := netip.ParseAddr(text)
	if err != nil {
		return ""
	}
	addr = addr.Unmap().WithZone("")
	kind := "ipv6-addr"
	if addr.Is4() {
		kind = "ipv4-addr"
	}
	return b.observe(kind, observable{Value: addr.String()})
}
