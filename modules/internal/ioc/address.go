package ioc

import (
	"bytes"
	"net/netip"
	"slices"
)

// announcesVersion reports whether text ends as it does before a four-part
// version number, in nearly every line of a web log and of a Windows manifest.
func announcesVersion(text []byte) bool {
	n := len(text)
	if n > 0 && text[n-1] == '/' {
		for _, product := range [...]string{"Chrome/", "Chromium/", "Edg/", "EdgA/", "OPR/", "CriOS/", "Browser/", "ersion/"} {
			if n >= len(product) && string(text[n-len(product):]) == product {
				return true
			}
		}
	}
	if n > 2 && text[n-1] == ' ' && (text[n-2] == 'n' && bytes.HasSuffix(text, []byte("(Definition ")) || text[n-2] == 'e' && bytes.HasSuffix(text, []byte("Font Cache "))) {
		return true // in every System log: Defender's updates, and a service's name
	}
	if n > 2 && (text[n-2] == '=' || text[n-2] == ':') { // version=" and version:
		n--
	}
	return n > len("ersion") && string(text[n-1-len("ersion"):n-1]) == "ersion" && classes[text[n-1]]&word == 0
}

// endsVersionLabel has the last byte but one of all that announcesVersion accepts, other than a product's name.
var endsVersionLabel = [256]bool{'n': true, 'e': true, '=': true, ':': true}

// endsPackageName reports whether text goes on as the name of a Windows package does after its version.
func endsPackageName(text []byte) bool {
	return len(text) > 0 && text[0] == '_' && slices.ContainsFunc([]string{"_x64__", "_x86__", "_arm__", "_arm64__", "_neutral_", "_none_"},
		func(architecture string) bool { return bytes.HasPrefix(text, []byte(architecture)) })
}

// octetForms says, for a number of digits, what the first and the middle one are worth, and the least
// valid octet. A leading zero is octal to some programs and decimal to others, so it is not valid.
var octetForms = [16]struct{ first, middle, least int }{
	1: {0, 0, 0}, 2: {10, 0, 10}, 3: {100, 10, 100},
	4: {least: 256}, 5: {least: 256}, 6: {least: 256}, 7: {least: 256}, 8: {least: 256},
}

// ipv4 looks at the digits and dots that start at line[at], and returns how many bytes it has dealt with.
func (f *Finder) ipv4(at int) int {
	line, m := f.line, f.classes
	// A fault makes faults negative, which saves a branch for each check.
	end, parts, faults, bits := at, 0, 0, 0
	for {
		n := leading(m.eight(end), digit)
		form := &octetForms[n&15]
		octet := int(line[end]&15)*form.first + int(line[end+n>>1]&15)*form.middle + int(line[end+n-1]&15)
		faults |= (octet - form.least) | (255 - octet)
		bits = bits<<8 | octet
		parts++
		end += n
		if n == 8 {
			end += m.span(end, digit)
		}
		if uint16(m.eight(end)) != digit<<8|dot { // else a dot and a digit follow
			break
		}
		if parts == 4 && faults >= 0 && f.hasPort(at, end) {
			break
		}
		end++
	}
	if m[end]&alnum != 0 {
		return end - at + m.span(end, alnum)
	}
	isTail := at >= 2 && m[at-1] == dot && m[at-2] == digit // of v1.2.3.4.5
	if faults < 0 || parts != 4 || isTail {
		return end - at
	}
	// The first test of each pair spares most addresses a call.
	isVersion := at > 2 && (line[at-1] == '/' || endsVersionLabel[line[at-2]]) && announcesVersion(line[:at]) ||
		m[end] == joiner && endsPackageName(line[end:])
	switch {
	case isVersion:
	case bits>>24 <= lastRootArc && f.objectID(at, end):
	default:
		f.hits = append(f.hits, Hit{IPv4, line[at:end], uint32(bits)})
	}
	return end - at
}

// colon looks at the colon after the word line[start:at], and returns the end
// of the IPv6 address that it is part of, if any.
func (f *Finder) colon(start, at int) int {
	line := f.line
	if at+2 < len(line) && line[at+1] == '/' && line[at+2] == '/' {
		f.url(start, at)
		return 0
	}
	// Addresses in use open with a group of four, but for three special forms.
	// Times, MAC addresses, fingerprints and a[::2] do not.
	switch rest := line[start:]; {
	case start < f.colonEnd:
		return 0
	case at-start == 4 && span(rest, hexDigit) == 4:
	case at-start == 2 && bytes.HasPrefix(rest, []byte("64:ff9b:")):
	case at == start && bytes.HasPrefix(rest, []byte("::1")) && span(rest[3:], alnum) == 0:
		f.add(IPv6, rest[:3])
		return start + 3
	default:
		return 0
	}
	end, colons := at, 0
	for ; end < len(line) && (classes[line[end]]&(hexDigit|dot) != 0 || line[end] == ':'); end++ {
		if line[end] == ':' {
			colons++
		}
	}
	f.colonEnd = end
	text := line[start:end]
	if end < len(line) && classes[line[end]]&letter != 0 { // a word follows the last separator
		text = text[:bytes.LastIndexAny(text, ":.")]
	}
	if len(text) > 60 || colons < 6 && !bytes.Contains(text, []byte("::")) || !bytes.ContainsAny(text, "0123456789") {
		return 0
	}
	if n := len(text); text[n-1] == ':' && text[n-2] != ':' {
		text = text[:n-1]
	}
	addr, err := netip.ParseAddr(string(text))
	if cut := bytes.LastIndexAny(text, ":."); err != nil && span(text[cut+1:], digit) == len(text)-cut-1 {
		text = text[:cut] // a port, or the end of a sentence
		addr, err = netip.ParseAddr(string(text))
	}
	if err != nil {
		return 0
	}
	var spelling [48]byte
	f.add(IPv6, addr.AppendTo(spelling[:0]))
	return start + len(text)
}

var reserved = []struct {
	prefix netip.Prefix
	scope  string
}{
	{netip.MustParsePrefix("100.64.0.0/10"), "private"},
	{netip.MustParsePrefix("0.0.0.0/8"), "reserved"},
	{netip.MustParsePrefix("198.18.0.0/15"), "reserved"},
	{netip.MustParsePrefix("240.0.0.0/4"), "reserved"},
}

// Scope names the range of an address that the Internet does not route, and is
// empty for any other.
func Scope(addr netip.Addr) string {
	switch {
	case addr.IsPrivate():
		return "private"
	case addr.IsLoopback():
		return "loopback"
	case addr.IsLinkLocalUnicast():
		return "link-local"
	case addr.IsMulticast():
		return "multicast"
	}
	for _, r := range reserved {
		if r.prefix.Contains(addr) {
			return r.scope
		}
	}
	return ""
}
