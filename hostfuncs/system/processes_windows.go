package system

import (
	"context"
	"net/netip"
	"strings"

	"github.com/shirou/gopsutil/v4/net"
	"golang.org/x/sys/windows"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/internal/winapi"
)

// gopsutil's process package is not used here: importing it turns on SeDebugPrivilege for the
// whole server, and it takes a snapshot of every process to find each parent.

func (machine) processes(ctx context.Context, commandLines bool) (abi.Listing[abi.Process], error) {
	const idle, kernel = 0, 4
	entries, err := winapi.Processes()
	var rows []abi.Process
	users, hidden := accounts{}, 0
	for _, entry := range entries {
		if ctx.Err() != nil {
			break
		}
		p := abi.Process{PID: int(entry.ProcessID), ParentPID: int(entry.ParentProcessID), Name: windows.UTF16ToString(entry.ExeFile[:])}
		if p.Kernel = p.PID == idle || p.PID == kernel; !p.Kernel {
			if inspect(&p, users, commandLines); p.Executable.Path == "" {
				hidden++
			}
		}
		rows = append(rows, p)
	}
	var g gaps
	g.count(hidden, hiddenExecutables)
	return abi.Listing[abi.Process]{Rows: rows, Gaps: g}, err
}

// inspect adds what only a handle to the process can tell.
func inspect(p *abi.Process, users accounts, commandLine bool) {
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
		p.User = tokenUser(token, users)
	}
	if commandLine {
		p.CommandLine, _ = winapi.CommandLine(process)
	}
}

func tokenUser(token windows.Token, users accounts) string {
	owner, err := token.GetTokenUser()
	if err != nil {
		return ""
	}
	return users.name(owner.User.Sid.String())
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

func (m machine) listeners(ctx context.Context) (abi.Listing[abi.Listener], error) {
	var found abi.Listing[abi.Listener]
	sockets, err := net.ConnectionsWithContext(ctx, "tcp")
	if err != nil {
		return found, err
	}
	var g gaps
	// gopsutil hides a failure to read the table, and Windows always has some socket open.
	if len(sockets) == 0 {
		g = append(g, "Windows reported no TCP socket at all, so its table may not have been read")
	}
	unreadable := 0
	for _, socket := range sockets {
		if socket.Status != "LISTEN" {
			continue
		}
		address, err := netip.ParseAddr(socket.Laddr.IP)
		if err != nil {
			unreadable++
			continue
		}
		l := listenerAt(address, int(socket.Laddr.Port))
		l.PID = int(socket.Pid)
		found.Rows = append(found.Rows, l)
	}
	g.count(unreadable, unreadableListeners)
	processes, _ := m.processes(ctx, false)
	nameOwners(found.Rows, processes.Rows, &g)
	found.Gaps = g
	return found, nil
}
