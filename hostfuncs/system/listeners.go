package system

import (
	"cmp"
	"net/netip"

	"cordon/hostfuncs/abi"
)

const unreadableListeners = "listeners left out because their address could not be read"

func listenerAt(address netip.Addr, port, pid int) abi.Listener {
	address = address.Unmap()
	return abi.Listener{Address: address.String(), Port: port, Exposed: !address.IsLoopback(), PID: pid}
}

func (m *machine) listeners() ([]abi.Listener, error)    { return m.ownedSockets("tcp") }
func (m *machine) udpListeners() ([]abi.Listener, error) { return m.ownedSockets("udp") }

// ownedSockets names the process that holds each of the platform's listening sockets.
func (m *machine) ownedSockets(protocol string) ([]abi.Listener, error) {
	rows, err := m.sockets(protocol)
	wanted, owners := map[int]bool{}, map[int]abi.Process{}
	for _, l := range rows {
		wanted[l.PID] = l.PID != 0
	}
	// The gaps of the whole table of processes are not this answer's.
	aside := newMachine(m.ctx, m.policy)
	aside.root = m.root
	processes, _ := aside.processes(func(pid int) bool { return wanted[pid] })
	for _, p := range processes {
		owners[p.PID] = p
	}
	for i, l := range rows {
		owner, known := owners[l.PID]
		if !known {
			m.count("listeners whose process this user cannot see")
		}
		rows[i].Process, rows[i].Executable, rows[i].User = owner.Name, owner.Executable, cmp.Or(owner.User, l.User)
	}
	return rows, err
}
