package system

import (
	"context"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
)

// Family is the capabilities that look at this machine.
var Family = hostfuncs.Table{
	hostfuncs.Define(abi.SystemInfo, hostfuncs.SeesMetadata, hostfuncs.Descriptor{
		Outside: true, Reach: hostfuncs.Always(thisMachine),
		Funcs: query("system_info", "Get the OS, user, state of the machine's defences, and exposed listeners.",
			func(c Config, ctx context.Context) (abi.HostInfo, error) { return c.Info(ctx), nil }),
	}),
	hostfuncs.Define(abi.SystemProcesses, hostfuncs.SeesMetadata, hostfuncs.Descriptor{
		Outside: true,
		Reach: func(s *hostfuncs.Settings, scope hostfuncs.Scope) hostfuncs.Reach {
			if s.Host.Queries && s.Host.CommandLines {
				return hostfuncs.Reach{Scope: []string{thisMachine + ", with command lines"}}
			}
			return ifQueries(s, scope)
		},
		Funcs: query("system_processes",
			"List processes, without environments, and without command lines unless policy allows.", Config.Processes),
	}),
	hostfuncs.Define(abi.SystemServices, hostfuncs.SeesMetadata, hostfuncs.Descriptor{
		Outside: true, Reach: ifQueries,
		Funcs: query("system_services", "List services, without their arguments.", Config.Services),
	}),
	hostfuncs.Define(abi.SystemListeners, hostfuncs.SeesMetadata, hostfuncs.Descriptor{
		Outside: true, Reach: ifQueries,
		Funcs: query("system_listeners", "List TCP listeners and their owners.", Config.Listeners),
	}),
	hostfuncs.Define(abi.SystemDefender, hostfuncs.SeesMetadata, hostfuncs.Descriptor{
		Outside: true, Reach: ifQueries,
		Funcs: query("system_defender", "Get the state of Microsoft Defender Antivirus.", Config.Defender),
	}),
	hostfuncs.Define(abi.SystemAutoruns, hostfuncs.SeesMetadata, hostfuncs.Descriptor{
		Outside: true, Reach: ifQueries,
		Funcs: query("system_autoruns",
			"List programs that start at boot, at logon or on a schedule, without their arguments.", Config.Autoruns),
	}),
	// Not Outside: there are channels only on Windows, which has no second wall.
	hostfuncs.Define(abi.SystemEvents, hostfuncs.SeesContent, hostfuncs.Descriptor{
		Reach: func(s *hostfuncs.Settings, scope hostfuncs.Scope) hostfuncs.Reach {
			if !s.Host.Queries {
				return ifQueries(s, scope)
			}
			return hostfuncs.ReachOf(s.Host.EventChannels, "host.event_channels is empty")
		},
		Funcs: []hostfuncs.Func{hostfuncs.Handle("system_events",
			"Read events from a Windows channel that policy allows, by id, provider and time.",
			func(c *hostfuncs.Call, r abi.EventsRequest) (abi.EventsResponse, error) {
				return Config(c.Env.Host).Events(c.Ctx, r)
			})},
	}),
}

const thisMachine = "this machine"

func ifQueries(s *hostfuncs.Settings, _ hostfuncs.Scope) hostfuncs.Reach {
	if !s.Host.Queries {
		return hostfuncs.Reach{Off: "host.queries is false"}
	}
	return hostfuncs.Reach{Scope: []string{thisMachine}}
}

// query makes the one function of a question that takes nothing from the module.
func query[Answer any](name, doc string, ask func(Config, context.Context) (Answer, error)) []hostfuncs.Func {
	return []hostfuncs.Func{hostfuncs.Handle(name, doc, func(c *hostfuncs.Call, _ abi.Empty) (Answer, error) {
		return ask(Config(c.Env.Host), c.Ctx)
	})}
}
