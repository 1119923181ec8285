// Package introspect lets a module see Cordon's own policy, and the calling agent's audit records.
package introspect

import (
	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/files"
)

// Family is audit.read and policy.read.
var Family = hostfuncs.Table{
	hostfuncs.Define(abi.AuditRead, hostfuncs.SeesMetadata|hostfuncs.NeedsAgent, hostfuncs.Descriptor{
		Reach: hostfuncs.Always("the calling agent's records"),
		Funcs: []hostfuncs.Func{
			hostfuncs.Handle("audit_recent", "Read the calling agent's newest audit records.", recentCalls),
		},
	}),
	hostfuncs.Define(abi.PolicyRead, hostfuncs.SeesPolicy, hostfuncs.Descriptor{
		Reach: hostfuncs.Always("roots, limits, toolsets, grants and walls"),
		// It opens each root, to say which are missing.
		Rules: func(s *hostfuncs.Settings) hostfuncs.Rules { return hostfuncs.Rules{List: s.Files.Roots} },
		Funcs: []hostfuncs.Func{
			hostfuncs.Handle("policy_view", "Read a fixed view of policy, without any module's settings.", view),
		},
	}),
}

func recentCalls(c *hostfuncs.Call, r abi.CallsRequest) (abi.Calls, error) {
	return c.Env.RecentCalls(c.Agent, r)
}

func view(c *hostfuncs.Call, _ abi.Empty) (abi.PolicyView, error) {
	v := c.Env.View()
	v.Roots = files.Roots(c.Ctx, c.Env.Settings)
	return v, nil
}
