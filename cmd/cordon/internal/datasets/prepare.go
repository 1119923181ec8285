package datasets

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"cordon/hostfuncs"
	"cordon/hostfuncs/all"
	"cordon/hostfuncs/data"
	"cordon/runtime/gate"
	"cordon/runtime/policy"
	"cordon/runtime/registry"
)

// prepare has every module that prepares one of some sets do so now, whichever toolsets are on.
// It confines this process as a server does, so it must come last.
func (in *Installer) prepare(ctx context.Context, sets []*Set) (err error) {
	p := *in.policy
	p.Workspace, p.Profile, p.Toolsets = "", all.Usual, policy.Toolsets()
	isNeeded := func(m *registry.Module) bool {
		return slices.ContainsFunc(sets, func(set *Set) bool { return slices.Contains(m.Manifest.Prepares, set.Name) })
	}
	if !slices.ContainsFunc(registry.Load(&p), isNeeded) {
		return nil
	}
	g := gate.NewConfined(&p)
	defer g.Close()
	for _, set := range sets {
		for _, m := range g.Registry().Modules {
			if !slices.Contains(m.Manifest.Prepares, set.Name) {
				continue
			}
			in.say("preparing %s for the module %s", set.Name, m.Name)
			failure := g.Prepare(ctx, m, func(c *hostfuncs.Call) error { return data.Prepare(c, set.Name) })
			if failure != nil {
				failure = fmt.Errorf("%s is installed, but %s could not prepare it: %w", set.Name, m.Name, failure)
			}
			err = errors.Join(err, failure)
		}
	}
	return err
}
