package inventory

import (
	"cmp"
	"slices"
	"strings"

	"cordon/runtime/registry"
)

// origin writes where a module came from, if that was recorded.
func (p *page) origin(o registry.Origin) {
	p.field("from", o.Source)
	if o.Manifest != "" {
		p.field("manifest", o.Manifest)
		p.field("signed by", cmp.Or(o.Signer, "NOT CHECKED (--unsigned)"))
	}
}

// Replacement is what a person should read, after Consent, before one module takes the place of another.
// It ends with the capabilities that the old one was not granted.
func Replacement(old, next *registry.Module) string {
	var p page
	p.line("")
	p.line("It replaces %s, sha256 %s", old.Name, cmp.Or(old.Digest, "unknown"))
	p.origin(old.Origin)
	if old.Origin.Signer != "" && old.Origin.Signer != next.Origin.Signer {
		p.field("worth a look", "the replacement was not checked against that signer")
	}
	var added []string
	for _, capability := range next.Grant {
		if !slices.Contains(old.Grant, capability) {
			added = append(added, string(capability))
		}
	}
	for _, connector := range next.Connectors {
		if !slices.Contains(old.Connectors, connector) {
			added = append(added, "the connector "+connector)
		}
	}
	if len(added) == 0 {
		p.line("It asks for nothing that the installed one was not granted.")
	} else {
		p.line("NEW capabilities: %s", strings.Join(added, ", "))
	}
	return p.String()
}
