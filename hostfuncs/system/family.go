package system

import (
	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
)

// Family is the capabilities that look at this machine.
var Family = hostfuncs.Table{
	question(abi.SystemInfo, hostfuncs.Always(thisMachine), "system_info",
		"Get the OS, user, exposed listeners, and evidence of the machine's defences.",
		func(m *machine) (abi.HostInfo, error) { return m.info(), nil }),
	question(abi.SystemProcesses, processesReach, "system_processes",
		"List processes, without environments, and without command lines unless policy allows.",
		listing((*machine).allProcesses)),
	question(abi.SystemServices, ifQueries, "system_services",
		"List services, without their arguments.", listing((*machine).services)),
	question(abi.SystemListeners, ifQueries, "system_listeners",
		"List TCP listeners and their owners.", listing((*machine).listeners)),
	question(abi.SystemDefender, ifQueries, "system_defender",
		"Get the state of Microsoft Defender Antivirus.", guarded((*machine).defender)),
	question(abi.SystemAutoruns, ifQueries, "system_autoruns",
		"List programs that start at boot, at logon or on a schedule, without their arguments.",
		listing((*machine).autoruns)),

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
				read := func(m *machine) (abi.EventsResponse, error) { return m.events(r) }
				return guarded(read)(newMachine(c.Ctx, c.Env.Host))
			})},
	}),
}

// question makes the capability of one function, which takes nothing from the module.
func question[Answer any](capability abi.Capability, reach func(*hostfuncs.Settings, hostfuncs.Scope) hostfuncs.Reach,
	name, doc string, ask query[Answer],
) *hostfuncs.Capability {
	run := func(c *hostfuncs.Call, _ abi.Empty) (Answer, error) { return ask(newMachine(c.Ctx, c.Env.Host)) }
	return hostfuncs.Define(capability, hostfuncs.SeesMetadata, hostfuncs.Descriptor{
		Outside: true, Reach: reach, Funcs: []hostfuncs.Func{hostfuncs.Handle(name, doc, run)},
	})
}

const thisMachine = "this machine"

func ifQueries(s *hostfuncs.Settings, _ hostfuncs.Scope) hostfuncs.Reach {
	if !s.Host.Queries {
		return hostfuncs.Reach{Off: "host.queries is false"}
	}
	return hostfuncs.Reach{Scope: []string{thisMachine}}
}

func processesReach(s *hostfuncs.Settings, scope hostfuncs.Scope) hostfuncs.Reach {
	if s.Host.Queries && s.Host.CommandLines {
		return hostfuncs.Reach{Scope: []string{thisMachine + ", with command lines"}}
	}
	return ifQueries(s, scope)
}
