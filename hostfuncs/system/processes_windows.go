package system

import (
	"net/netip"
	"strings"

	"github.com/shirou/gopsutil/v4/net"
	"golang.org/x/sys/windows"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/internal/winapi"
)

// gopsutil's process package is not used here: importing it turns on SeDebugPrivilege for the
// whole server, and it takes a snapshot of every process to find each parent.

func (m *machine) processes(wanted func(pid int) bool) (rows []abi.Process, _ error) {
	const idle, kernel = 0, 4
	entries, err := winapi.Processes()
	for _, entry := range entries {
		p := abi.Process{PID: int(entry.ProcessID), ParentPID: int(entry.ParentProcessID)}
		if !wanted(p.PID) || m.ctx.Err() != nil {
			continue
		}
		p.Name, p.Kernel = windows.UTF16ToString(entry.ExeFile[:]), p.PID == idle || p.PID == kernel
		if !p.Kernel {
			m.inspect(&p)
		}
		if !p.Kernel && p.Executable.Path == "" {
			m.count(hiddenExecutables)
		}
		rows = append(rows, p)
	}
	return rows, err
}

// inspect adds what only a handle to the process can tell.
func (m *machine) inspect(p *abi.Process) {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(p.PID))
	if err != nil {
		return
	}
	defer func() { _ = windows.CloseHandle(process) }()
	path, length := make([]uint16, windows.MAX_LONG_PATH), uint32(windows.MAX_LONG_PATH)
	if windows.QueryFullProcessImageName(process, 0, &path[0], &length) == nil {
		p.Executable = checked(executable(windows.UTF16ToString(path[:length])))
	}
	var token windows.Token
	if windows.OpenProcessToken(process, windows.TOKEN_QUERY, &token) == nil {
		defer token.Close()
		p.User = m.tokenUser(token)
	}
	if m.policy.CommandLines {
		p.CommandLine, _ = winapi.CommandLine(process)
	}
}

func (m *machine) tokenUser(token windows.Token) string {
	owner, err := token.GetTokenUser()
	if err != nil {
		return ""
	}
	return m.account(owner.User.Sid.String())
}

// accountName turns a SID into DOMAIN\name.
func accountName(id string) (string, error) {
	sid, err := windows.StringToSid(id)
	if err != nil {
		return "", err
	}
	name, domain, _, err := sid.LookupAccount("")
	return strings.TrimPrefix(domain+`\`+name, `\`), err
}

func (m *machine) sockets(protocol string) (rows []abi.Listener, _ error) {
	sockets, err := net.ConnectionsWithContext(m.ctx, protocol)
	// gopsutil hides a failure to read the table, and Windows always has some socket open.
	if len(sockets) == 0 {
		m.gap("Windows reported no " + strings.ToUpper(protocol) + " socket at all, so its table may not have been read")
	}
	for _, socket := range sockets {
		address, unreadable := netip.ParseAddr(socket.Laddr.IP)
		switch {
		case protocol == "tcp" && socket.Status != "LISTEN":
		case unreadable != nil:
			m.count(unreadableListeners)
		default:
			rows = append(rows, listenerAt(address, int(socket.Laddr.Port), int(socket.Pid)))
		}
	}
	return rows, err
}
