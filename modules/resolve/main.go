// Command resolve is the module behind resolve_local_target. It is a module of its own so that
// nothing that can see the machine can also cause a DNS query. The host enforces the allow list.
package main

import (
	"net/netip"

	"cordon/modules/sdk"
)

type args struct {
	Target string `json:"target" help:"Such as localhost"`
}

type result struct {
	Target    string   `json:"target"`
	Addresses []string `json:"addresses"`
	// NotLocal repeats the public addresses, since a local name should have none.
	NotLocal []string `json:"not_local,omitempty"`
}

func init() {
	sdk.Tool("resolve_local_target", "Resolve a host name on the policy's allow list to IP addresses.", resolve)
	sdk.Warm[sdk.ResolveResponse]()
}

func resolve(a args) (result, error) {
	found, err := sdk.Resolve(a.Target)
	r := result{Target: found.Target, Addresses: found.Addresses}
	for _, text := range found.Addresses {
		if address, _ := netip.ParseAddr(text); address.IsGlobalUnicast() && !address.IsPrivate() {
			r.NotLocal = append(r.NotLocal, text)
		}
	}
	return r, err
}

func main() {}
