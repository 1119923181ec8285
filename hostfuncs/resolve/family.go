package resolve

import (
	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
)

const effects = hostfuncs.ReachesNetwork | hostfuncs.LooksUpNames | hostfuncs.QuotesNames

// Family is net.resolve.
var Family = hostfuncs.Table{
	hostfuncs.Define(abi.NetResolve, effects, hostfuncs.Descriptor{
		Outside: true,
		Reach: func(s *hostfuncs.Settings, _ hostfuncs.Scope) hostfuncs.Reach {
			return hostfuncs.ReachOf(s.Network.AllowedTargets, "network.allowed_targets is empty")
		},
		Funcs: []hostfuncs.Func{
			hostfuncs.Handle("net_resolve", "Get the addresses of a name on the allow list.", resolve),
		},
	}),
}

func resolve(c *hostfuncs.Call, r abi.ResolveRequest) (abi.ResolveResponse, error) {
	return Config{Allowed: c.Env.Network.AllowedTargets, Trail: c.Trail}.Resolve(c.Ctx, r)
}
