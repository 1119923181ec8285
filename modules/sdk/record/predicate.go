package record

import (
	"net/netip"
	"slices"
	"strings"
)

// A Predicate chooses records. And, Or and Not make a tree of them.
type Predicate interface {
	// Holds reports whether a record is chosen.
	Holds(Record) bool
}

// And holds if all of its parts do, and so if it has none.
type And []Predicate

// Holds implements Predicate.
func (all And) Holds(r Record) bool {
	for _, p := range all {
		if !p.Holds(r) {
			return false
		}
	}
	return true
}

// Or holds if any of its parts does.
type Or []Predicate

// Holds implements Predicate.
func (some Or) Holds(r Record) bool {
	for _, p := range some {
		if p.Holds(r) {
			return true
		}
	}
	return false
}

// Not holds if its part does not.
type Not struct{ Predicate }

// Holds implements Predicate.
func (n Not) Holds(r Record) bool { return !n.Predicate.Holds(r) }

// Func is a Predicate that is written as code.
type Func func(Record) bool

// Holds implements Predicate.
func (f Func) Holds(r Record) bool { return f(r) }

// Is holds if a value of the field is one of some texts, whatever its case.
func Is(f *Field, texts ...string) Predicate {
	return Func(func(r Record) bool {
		for _, value := range f.Values(r) {
			for _, text := range texts {
				if strings.EqualFold(value, text) {
					return true
				}
			}
		}
		return false
	})
}

// Contains reads a contains argument: it holds if any value has that text, or one
// of a|b, or is an address in that network. An empty argument always holds.
func Contains(argument string) Predicate {
	if argument == "" {
		return And{}
	}
	choice := NewChoice(argument)
	var networks []netip.Prefix
	for text := range strings.SplitSeq(argument, "|") {
		if network, err := netip.ParsePrefix(text); err == nil {
			networks = append(networks, network)
		}
	}
	test := func(value string) bool {
		return Has(choice, value) ||
			slices.ContainsFunc(networks, func(n netip.Prefix) bool { return inNetwork(n, value) })
	}
	return Func(func(r Record) bool { return r.Any(test) })
}

// inNetwork allows for ::ffff:10.0.0.9, as Kerberos events write an IPv4 address.
func inNetwork(network netip.Prefix, value string) bool {
	addr, err := netip.ParseAddr(value)
	return err == nil && (network.Contains(addr.Unmap().WithZone("")) || network.Contains(addr))
}
