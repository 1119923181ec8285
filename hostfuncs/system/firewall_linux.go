package system

import (
	"context"
	"errors"
	"slices"
	"strings"

	"cordon/hostfuncs/abi"
)

// firewall judges the kernel's rules, which only root may read. For other users, a firewall
// service that is active is the evidence there is.
func (m machine) firewall(ctx context.Context) abi.Protection {
	ruleset, err := []byte(nil), errors.New("nft is not installed")
	for _, nft := range []string{"/usr/sbin/nft", "/sbin/nft"} {
		if m.isExecutable(nft) {
			ruleset, err = m.run(ctx, nft, "--terse", "--stateless", "list", "ruleset")
			break
		}
	}
	var rules abi.Protection
	if err == nil {
		rules = judgeRuleset(string(ruleset))
		if rules.State == abi.StateOn || m.value("/proc/net/ip_tables_names")+m.value("/proc/net/ip6_tables_names") == "" {
			return rules
		}
		err = errors.New("legacy iptables is in use")
	}
	active, ufw := m.activeUnits(&gaps{}), settings{}
	ufw.parse(m.value("/etc/ufw/ufw.conf"))
	switch {
	case active["firewalld.service"]:
		return protection(abi.StateOn, "firewalld is active; its rules were not read")
	case active["ufw.service"] && ufw.last("ENABLED") == "yes":
		return protection(abi.StateOn, "ufw is enabled; its rules were not read")
	}
	return protection(abi.StateUnknown, "neither ufw nor firewalld is active, and the kernel's rules could not be read: %v", err)
}

// chain is what matters of one nftables chain.
type chain struct {
	family, hook string
	closed       bool // it refuses whatever it does not accept
	ended        bool // a rule without conditions has made the rest unreachable
	refuses      bool // it refuses something
	jumps        []string
}

// judgeRuleset reads the output of `nft list ruleset`, and says what happens to inbound traffic.
func judgeRuleset(ruleset string) abi.Protection {
	chains := parseChains(ruleset)
	var ipv4, ipv6, some bool
	for name, c := range chains {
		if c.hook == "input" && c.closed {
			ipv4, ipv6 = ipv4 || c.family == "ip" || c.family == "inet", ipv6 || c.family == "ip6" || c.family == "inet"
		}
		if slices.Contains([]string{"input", "prerouting", "ingress"}, c.hook) {
			some = some || refuses(chains, name, map[string]bool{})
		}
	}
	switch {
	case ipv4 && ipv6:
		return protection(abi.StateOn, "nftables refuses inbound traffic by default")
	case ipv4:
		return protection(abi.StatePartial, "nftables refuses inbound IPv4 by default, but not IPv6")
	case ipv6:
		return protection(abi.StatePartial, "nftables refuses inbound IPv6 by default, but not IPv4")
	case some:
		return protection(abi.StatePartial, "nftables has rules that refuse inbound traffic, but its default is to accept")
	}
	return protection(abi.StateOff, "no nftables rule refuses inbound traffic in this network namespace")
}

func parseChains(ruleset string) map[string]*chain {
	chains := map[string]*chain{}
	var family, table string
	current := &chain{}
	for line := range strings.Lines(ruleset) {
		line, _, _ = strings.Cut(withoutText(line), " comment ")
		words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\n;,", r) })
		switch {
		case len(words) == 0 || words[0] == "#":
		case len(words) > 2 && words[0] == "table":
			family, table, current = words[1], words[1]+" "+words[2]+" ", &chain{}
		case len(words) > 1 && words[0] == "chain":
			current = &chain{family: family}
			chains[table+words[1]] = current
		default:
			current.read(words, table)
		}
	}
	return chains
}

// withoutText drops what a line has in quotes, such as the log prefix "input policy drop ". It keeps
// "REJECT", which is how nft prints that target of iptables.
func withoutText(line string) string {
	parts := strings.Split(line, `"`)
	for i := 1; i < len(parts); i += 2 {
		if parts[i] != "REJECT" || !strings.HasSuffix(parts[i-1], "target ") {
			parts[i] = ""
		}
	}
	return strings.Join(parts, `"`)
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
