package installer

import (
	"errors"
	"fmt"
	"slices"

	"cordon/hostfuncs/abi"
	"cordon/runtime/policy"
)

// NoConnector is the error for a name that is none of a policy's connectors.
func NoConnector(p *policy.Policy, name string) error {
	return fmt.Errorf("the policy has no connector %.64q\nhint: add [connectors.NAME] to %s", name, p.File)
}

// Connect gives the candidate some of policy's connectors.
func (c *Candidate) Connect(names []string) error {
	for _, name := range names {
		if _, known := c.policy.Connectors[name]; !known {
			return NoConnector(c.policy, name)
		}
	}
	c.SetConnectors(slices.Compact(slices.Sorted(slices.Values(names))))
	c.Grant = c.Holds().Names()
	if len(names) > 0 && !slices.Contains(c.Grant, abi.NetHTTP) {
		return errors.New("it makes no HTTP request, so it has no use for a connector\nhint: leave out --connector")
	}
	return nil
}
