package system

import (
	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
)

// Family is the capabilities that look at this machine.
var Family = hostfuncs.Table{
	questions(abi.SystemInfo, hostfuncs.Always(thisMachine), question("system_info",
		"Get the OS, user, exposed listeners, and evidence of the machine's defences.",
		func(m *machine) (abi.HostInfo, error) { return m.info(), nil })),
	questions(abi.SystemProcesses, processesReach, question("system_processes",
		"List processes, without environments, and without command lines unless policy allows.",
		listing((*machine).allProcesses))),
	questions(abi.SystemServices, ifQueries, question("system_services",
		"List services, without their arguments.", listing((*machine).services))),
	questions(abi.SystemListeners, ifQueries,
		question("system_listeners", "List TCP listeners and their owners.", listing((*machine).listeners)),
		question("system_udp_listeners", "List UDP sockets that take packets from anyone, and their owners.",
			listing((*machine).udpListeners))),
	questions(abi.SystemDefender, ifQueries, question("system_defender",
		"Get the state of Microsoft Defender Antivirus.", guarded((*machine).defender))),
	questions(abi.SystemAutoruns, ifQueries, question("system_autoruns",
		"List programs that start at boot, at logon or on a schedule, without their arguments.",
		listing((*machine).autoruns))),
	questions(abi.SystemPackages, ifQueries,
		question("system_packages", "List the installed packages or programs.", guarded((*machine).installed)),
		question("system_updates", "Get evidence of pending updates, without asking any server.",
			guarded((*machine).updates))),
	questions(abi.SystemAccounts, ifQueries, question("system_accounts",
		"List local accounts and sudo's rules, without password hashes or commands.",
		guarded((*machine).localAccounts))),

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

// questions makes a capability whose functions run outside the second wall.
func questions(capability abi.Capability, reach func(*hostfuncs.Settings, hostfuncs.Scope) hostfuncs.Reach,
	funcs ...hostfuncs.Func,
) *hostfuncs.Capability {
	descriptor := hostfuncs.Descriptor{Outside: true, Reach: reach, Funcs: funcs}
	return hostfuncs.Define(capability, hostfuncs.SeesMetadata, descriptor)
}

// question makes a function that takes nothing from the module.
func question[Answer any](name, doc string, ask query[Answer]) hostfuncs.Func {
	run := func(c *hostfuncs.Call, _ abi.Empty) (Answer, error) { return ask(newMachine(c.Ctx, c.Env.Host)) }
	return hostfuncs.Handle(name, doc, run)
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
