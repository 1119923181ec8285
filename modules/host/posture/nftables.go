package posture

import (
	"slices"
	"strings"

	"cordon/modules/sdk"
)

// chain is what matters of one nftables chain.
type chain struct {
	family, hook string
	closed       bool // it refuses whatever it does not accept
	ended        bool // a rule without conditions has made the rest unreachable
	refuses      bool // it refuses something
	jumps        []string
}

// judgeRuleset reads the output of `nft list ruleset`, in which the host has put _ for
// each value and comment, and says what happens to inbound traffic.
func judgeRuleset(ruleset string) sdk.Protection {
	chains := parseChains(ruleset)
	var ipv4, ipv6, some bool
	for name, c := range chains {
		if c.hook == "input" && c.closed {
			ipv4 = ipv4 || c.family == "ip" || c.family == "inet"
			ipv6 = ipv6 || c.family == "ip6" || c.family == "inet"
		}
		if slices.Contains([]string{"input", "prerouting", "ingress"}, c.hook) {
			some = some || refuses(chains, name, map[string]bool{})
		}
	}
	switch {
	case ipv4 && ipv6:
		return on("nftables refuses inbound traffic by default")
	case ipv4:
		return partial("nftables refuses inbound IPv4 by default, but not IPv6")
	case ipv6:
		return partial("nftables refuses inbound IPv6 by default, but not IPv4")
	case some:
		return partial("nftables has rules that refuse inbound traffic, but its default is to accept")
	}
	return off("no nftables rule refuses inbound traffic in this network namespace")
}

func parseChains(ruleset string) map[string]*chain {
	chains := map[string]*chain{}
	var family, table string
	current := &chain{}
	for line := range strings.Lines(ruleset) {
		words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\n;,", r) })
		switch {
		case len(words) == 0 || words[0] == "#":
		case len(words) > 2 && words[0] == "table":
			family, table, current = words[1], words[1]+" "+words[2]+" ", &chain{}
		case len(words) > 1 && words[0] == "chain":
			current = &chain{family: family}
			// Names that were taken for values all read as _, and any of those chains may be the one jumped to.
			if namesake := chains[table+words[1]]; namesake != nil {
				*current = *namesake
				current.ended = false
			}
			chains[table+words[1]] = current
		default:
			current.read(words, table)
		}
	}
	return chains
}

func (c *chain) read(words []string, table string) {
	if words[0] == "counter" {
		words = words[1:]
	}
	if c.ended || len(words) == 0 {
		return
	}
	if slices.Contains([]string{"accept", "drop", "reject"}, words[0]) {
		c.ended, c.closed = true, words[0] != "accept"
	}
	for i, word := range words {
		next := ""
		if i+1 < len(words) {
			next = words[i+1]
		}
		switch word {
		case "hook":
			c.hook = next
		case "jump", "goto":
			c.jumps = append(c.jumps, table+next)
		case "drop", "reject", `"REJECT"`, "vmap": // a named verdict map may hold a drop
			c.refuses = true
		case "policy":
			c.closed = c.closed || next == "drop"
		}
	}
}

func refuses(chains map[string]*chain, name string, seen map[string]bool) bool {
	c := chains[name]
	if c == nil || seen[name] {
		return false
	}
	seen[name] = true
	return c.refuses || slices.ContainsFunc(c.jumps, func(next string) bool { return refuses(chains, next, seen) })
}
