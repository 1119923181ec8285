package intel

import (
	"regexp"
	"slices"
	"strings"
)

// A blocking rule is a line for an ad blocker or a DNS server. Each reader here reports whether a line is in its
// syntax. It then gives the names that the line blocks, and none if it allows them, or blocks only in some cases.
type ruleReader func(line string) (names []string, isRule bool)

var ruleReaders = []ruleReader{adblockRule, dnsmasqRule, resolverRule}

// narrowingOptions make an Adblock rule depend on more than the request, or do other than block it.
var narrowingOptions = strings.Fields("badfilter domain from to denyallow client ctag removeparam csp replace header")

func adblockRule(line string) ([]string, bool) {
	if strings.HasPrefix(line, "@@") || strings.Contains(line, "#") && cosmeticRule.MatchString(line) {
		return nil, true
	}
	if line[0] != '|' || strings.ContainsAny(line, " \t") { // else it may be a table in Markdown
		return nil, false
	}
	pattern, options, _ := strings.Cut(strings.TrimLeft(line, "|"), "$")
	for option := range strings.SplitSeq(options, ",") {
		if name, _, _ := strings.Cut(option, "="); slices.Contains(narrowingOptions, name) {
			return nil, true
		}
	}
	pattern = strings.TrimRight(pattern, "^|")
	if strings.ContainsAny(strings.TrimPrefix(pattern, "*."), "*^") {
		return nil, true
	}
	return []string{pattern}, !strings.Contains(pattern, "|")
}

var cosmeticRule = regexp.MustCompile(`^[\w.,~*-]+#[@?$%]*#\S`)

func dnsmasqRule(line string) ([]string, bool) {
	option, rest, ok := strings.Cut(line, "=/")
	if !ok || option != "address" && option != "server" && option != "local" {
		return nil, false
	}
	names := strings.Split(rest, "/")
	target := names[len(names)-1]
	if option != "address" && target != "" && !slices.Contains(sinkholes, target) { // a server to forward to
		return nil, true
	}
	return names[:len(names)-1], true
}

// resolverRule reads Unbound's local-zone and local-data, and BIND's zone.
func resolverRule(line string) ([]string, bool) {
	keyword, rest, _ := strings.Cut(line, " ")
	if keyword != "local-zone:" && keyword != "local-data:" && (keyword != "zone" || !strings.HasPrefix(rest, `"`)) {
		return nil, false
	}
	words := strings.Fields(strings.ReplaceAll(rest, `"`, " "))
	if len(words) < 2 || strings.HasSuffix(words[1], "transparent") || words[1] == "nodefault" {
		return nil, true
	}
	return words[:1], true
}

// sinkholes are where a hosts file sends the names that it blocks.
var sinkholes = []string{"0.0.0.0", "127.0.0.1", "::", "::1", "0"}

// isHostsPreamble reports whether some words are a line that a hosts file has for the machine itself.
func isHostsPreamble(words []string) bool {
	if len(words) < 2 || !strings.ContainsAny(words[0], ".:") {
		return false
	}
	own := []string{"localhost", "localhost.localdomain", "local", "broadcasthost", "0.0.0.0"}
	return slices.Contains(own, words[1]) && (slices.Contains(sinkholes, words[0]) || words[1] == "broadcasthost") ||
		strings.HasPrefix(words[1], "ip6-") && strings.Contains(words[0], "::") || words[0] == "fe80::1%lo0"
}

// A zone reads the lines of a response policy zone.
type zone struct {
	// origin is the zone's name, with a dot at each end.
	origin string
	// inSOA is set between the brackets of a record that has several lines.
	inSOA bool
}

// isOwnRecord reports whether some words are about the zone itself, and takes note of them.
func (z *zone) isOwnRecord(words []string) bool {
	switch {
	case z.inSOA, slices.Contains(words[:min(len(words), 4)], "SOA"):
		line := strings.Join(words, " ")
		z.inSOA = (z.inSOA || strings.Contains(line, "(")) && !strings.Contains(line, ")")
		if strings.HasSuffix(words[0], ".") {
			z.origin = "." + words[0]
		}
		return true
	case words[0] == "$ORIGIN" && len(words) > 1:
		z.origin = "." + words[1]
		return true
	}
	n := len(words)
	return words[0] == "$TTL" || n > 1 && words[n-2] == "NS" && strings.HasSuffix(words[n-1], ".")
}

// rule is a ruleReader for the words of a line.
func (z *zone) rule(words []string) ([]string, bool) {
	n := len(words)
	if n < 3 || n > 5 || !slices.Contains([]string{"CNAME", "A", "AAAA"}, strings.ToUpper(words[n-2])) {
		return nil, false
	}
	if _, isAddress := parseAddress(words[n-1]); !isAddress && !strings.EqualFold(words[n-2], "CNAME") {
		return nil, false
	}
	name := strings.TrimSuffix(words[0], z.origin)
	trigger := name[strings.LastIndexByte(name, '.')+1:]
	switch {
	case strings.HasPrefix(words[n-1], "rpz-passthru"):
		return nil, true
	case trigger == "rpz-ip", trigger == "rpz-nsip", trigger == "rpz-client-ip":
		return []string{reversedNetwork(strings.TrimSuffix(name, "."+trigger))}, true
	}
	return []string{strings.TrimSuffix(name, ".rpz-nsdname")}, true
}

// reversedNetwork turns 24.0.2.0.192 into 192.0.2.0/24, and 32.zz.db8.2001 into 2001:db8::/32.
func reversedNetwork(name string) string {
	length, rest, _ := strings.Cut(name, ".")
	parts := strings.Split(rest, ".")
	slices.Reverse(parts)
	if len(parts) == 4 && !slices.Contains(parts, "zz") {
		return strings.Join(parts, ".") + "/" + length
	}
	address := strings.NewReplacer(":zz:", "::", ":zz", "::", "zz:", "::").Replace(strings.Join(parts, ":"))
	return address + "/" + length
}
