package gate

import (
	"cordon/hostfuncs"
	"cordon/hostfuncs/resolve"
	"cordon/hostfuncs/system"
	"cordon/runtime/confine"
)

type hostState struct {
	wall confine.Status
	// helper is nil where there is no wall, or nothing to do outside it.
	helper *confine.Helper
}

func (g *Gate) openHost() { g.wall.Reason = "this command does not raise it" }

func (g *Gate) closeHost() error { //nolint:unparam // Close joins it with the others.
	if g.helper != nil {
		g.helper.Close()
	}
	return nil
}

func (g *Gate) equipHost(c *hostfuncs.Call, _ *attempt) {
	c.System = system.Config(g.policy.Host)
	c.Targets = resolve.Config{Allowed: g.policy.Network.AllowedTargets, Trail: c.Trail}
}

// invoke runs a host function, here or in the helper.
func (g *Gate) invoke(m *module, f *hostfuncs.Func, c *hostfuncs.Call, request []byte) ([]byte, error) {
	if f.Outside && g.helper != nil {
		return g.invokeOutside(m, f, c, request)
	}
	return f.Run(c, request)
}

// walls names the walls that are up, and says why if the second is not.
func (g *Gate) walls() []string { return []string{"wasm", g.wall.String()} }
