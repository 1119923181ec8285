// Package resolve looks up the names on policy's allow list, and no others.
//
// A DNS query carries its name to whoever serves the domain, so a lookup is a way to send data out.
// The package therefore never looks up a module's text: it finds the entry of the list that the
// text spells, and looks up that entry. It trusts the list and the system's resolver.
package resolve

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
)

// Config is the part of policy that lookups obey.
type Config struct {
	// Allowed holds names and addresses. There are no wildcards, which would let data out.
	Allowed []string
	// Resolver is nil for the system's.
	Resolver *net.Resolver
	// Trail notes the names that are refused.
	Trail *trail.Trail
}

func (c Config) refusal() error {
	const reason = "target_not_allowed"
	if len(c.Allowed) == 0 {
		return trail.Faultf(reason, abi.Denied, "policy allows no target (network.allowed_targets is empty)")
	}
	return trail.Faultf(reason, abi.Denied,
		"that target is not allowed; give one of these, without a port or scheme: %s", strings.Join(c.Allowed, ", "))
}

// Resolve returns the addresses of an allowed target.
func (c Config) Resolve(ctx context.Context, request abi.ResolveRequest) (abi.ResolveResponse, error) {
	target := normalise(request.Target)
	entry := slices.IndexFunc(c.Allowed, func(allowed string) bool { return normalise(allowed) == target })
	if entry < 0 || target == "" {
		c.Trail.Refuse(request.Target)
		return abi.ResolveResponse{}, c.refusal()
	}
	response := abi.ResolveResponse{Target: target}
	if _, err := netip.ParseAddr(target); err == nil {
		response.Addresses = []string{target}
		return response, nil
	}

	// The operator's spelling decides whether search domains apply.
	addresses, err := c.Resolver.LookupNetIP(ctx, "ip", strings.TrimSpace(c.Allowed[entry]))
	var failure *net.DNSError
	switch isDNS := errors.As(err, &failure); {
	case isDNS && failure.IsNotFound:
		return response, abi.Errorf(abi.NotFound, "%s is allowed, but has no address", target)
	case isDNS && failure.IsTimeout:
		return response, abi.Errorf(abi.Timeout, "the resolver did not answer for %s", target)
	case err != nil:
		return response, abi.Errorf(abi.Unavailable, "the resolver could not look up %s", target)
	}
	for i, address := range addresses {
		addresses[i] = address.Unmap()
	}
	slices.SortFunc(addresses, netip.Addr.Compare)
	for _, address := range slices.Compact(addresses) {
		response.Addresses = append(response.Addresses, address.String())
	}
	return response, nil
}

// normalise gives one spelling to each address and name: [0:0::1] is ::1, and LocalHost. is localhost.
func normalise(target string) string {
	target = strings.TrimSpace(target)
	bare := target
	if strings.HasPrefix(bare, "[") && strings.HasSuffix(bare, "]") {
		bare = bare[1 : len(bare)-1]
	}
	if address, err := netip.ParseAddr(bare); err == nil {
		return address.Unmap().String()
	}
	return strings.ToLower(strings.TrimSuffix(target, "."))
}
