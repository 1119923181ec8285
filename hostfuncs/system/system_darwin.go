package system

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/system/macos"
)

func (m *machine) describe(info *abi.HostInfo) {
	m.describeUnix(info, "/Library/Receipts/InstallHistory.plist")
	version, err := unix.Sysctl("kern.osproductversion")
	m.failed("OS version", err)
	build, err := unix.Sysctl("kern.osversion")
	m.failed("patch level", err)
	info.OS, info.PatchLevel = "macOS "+version, "build "+build
	if boot, err := unix.SysctlTimeval("kern.boottime"); err == nil {
		info.UptimeSeconds = time.Now().Unix() - boot.Sec
	}
	for program, argument := range macos.StatusCommands {
		info.Evidence[path.Base(program)] = evidence(m.run(program, argument))
	}
}

func (m *machine) installed() (abi.Installed, error) {
	found := abi.Installed{Platform: "darwin"}
	for _, pattern := range []string{"/Applications/*.app", "/Applications/*/*.app"} {
		bundles, _ := filepath.Glob(pattern) // whose only error is a bad pattern
		for _, bundle := range bundles {
			text, err := m.read(bundle + "/Contents/Info.plist")
			m.failed(bundle, err)
			name := strings.TrimSuffix(path.Base(bundle), ".app")
			found.Rows = append(found.Rows, abi.Package{Manager: "macos", Name: name, Version: macos.ReadVersion(text)})
		}
	}
	m.gap("programs outside /Applications, such as Homebrew's")
	found.Gaps = m.sentences()
	return found, nil
}

func (m *machine) updates() (abi.Updates, error) {
	pending := evidence(m.run("/usr/sbin/softwareupdate", "--list", "--no-scan"))
	return abi.Updates{Evidence: map[string]abi.Evidence{"softwareupdate": pending}}, nil
}

func (m *machine) users() ([]abi.Account, error) {
	users, err := m.run("/usr/bin/dscl", ".", "-list", "/Users", "UniqueID")
	if err != nil {
		return nil, err
	}
	admins, err := m.run("/usr/bin/dscl", ".", "-read", "/Groups/admin", "GroupMembership")
	m.failed("the group admin", err)
	m.gap("whether accounts have a password, and their groups other than admin")
	return macos.ReadUsers(users, admins), nil
}

func (m *machine) processes(wanted func(pid int) bool) (rows []abi.Process, _ error) {
	const zombie = 5
	table, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, entry := range table {
		p := abi.Process{PID: int(entry.Proc.P_pid), ParentPID: int(entry.Eproc.Ppid), Kernel: entry.Proc.P_pid == 0}
		if !wanted(p.PID) {
			continue
		}
		p.Name = unix.ByteSliceToString(entry.Proc.P_comm[:])
		p.User = m.account(strconv.Itoa(int(entry.Eproc.Ucred.Uid)))
		running := process.Process{Pid: entry.Proc.P_pid}
		if file, err := running.ExeWithContext(m.ctx); err == nil {
			p.Name, p.Executable = path.Base(file), executable(file)
			p.Executable.Deleted = missing(file)
		} else if !p.Kernel && entry.Proc.P_stat != zombie {
			m.count(hiddenExecutables)
		}
		if m.policy.CommandLines {
			p.CommandLine, _ = running.CmdlineWithContext(m.ctx)
		}
		rows = append(rows, p)
	}
	return rows, err
}

func (m *machine) sockets(protocol string) (rows []abi.Listener, _ error) {
	output, err := m.run("/usr/sbin/netstat", macos.NetstatOptions, "-p", protocol)
	if err != nil {
		return nil, err
	}
	sockets, unreadable, err := macos.ReadListeners(output)
	// lsof fails when it finds nothing, and the caller reports the owners that are missing.
	selection := map[string][]string{"tcp": {"-iTCP", "-sTCP:LISTEN"}, "udp": {"-iUDP"}}[protocol]
	output, _ = m.run("/usr/sbin/lsof", append(selection, "-nPw", "-F", "ptn")...)
	owners := macos.ReadOwners(output)
	for _, socket := range sockets {
		rows = append(rows, listenerAt(socket.Addr(), int(socket.Port()), owners[socket]))
	}
	for range unreadable {
		m.count(unreadableListeners)
	}
	return rows, err
}

// launchd lists the jobs in a folder. Those that name no user run as the given one.
func (m *machine) launchd(dir, user string) (rows []abi.Autorun) {
	m.eachFile(dir, ".plist", func(file, text string) {
		if job, err := macos.ReadJob(text); !m.failed(file, err) {
			rows = append(rows, abi.Autorun{
				Kind: "launchd", Location: dir, Name: cmp.Or(job.Label, path.Base(file)), Trigger: job.Trigger,
				User: cmp.Or(job.User, user), Disabled: job.Disabled,
				Executable: m.program(job.Program, job.Arguments...),
			})
		}
	})
	return rows
}

func (m *machine) services() (rows []abi.Service, _ error) {
	var loaded map[string]int
	output, err := m.run("/bin/launchctl", "print", "system")
	if err == nil {
		loaded, err = macos.ReadLoaded(output)
	}
	stopped := "stopped"
	if err != nil {
		stopped = "unknown"
		m.gap("the state of services: " + err.Error())
	}
	add := func(service abi.Service) {
		service.State, service.PID = stopped, loaded[service.Name]
		if service.PID != 0 {
			service.State = "running"
		}
		delete(loaded, service.Name)
		rows = append(rows, service)
	}
	daemons := m.launchd("/Library/LaunchDaemons", "root")
	daemons = append(daemons, m.launchd("/System/Library/LaunchDaemons", "root")...)
	for _, job := range daemons {
		service := abi.Service{Name: job.Name, Start: "manual", User: job.User, Executable: job.Executable}
		if _, overridden := loaded[job.Name]; job.Disabled && !overridden {
			service.Start = "disabled"
		} else if job.Trigger == "load" {
			service.Start = "automatic"
		}
		add(service)
	}
	for label := range loaded {
		m.count("loaded services with no file in LaunchDaemons, so that their risks are unknown")
		add(abi.Service{Name: label, Start: "unknown"})
	}
	return rows, nil
}

func (m *machine) autoruns() ([]abi.Autorun, error) {
	rows := m.cron("/usr/lib/cron/tabs")
	rows = append(rows, m.launchd("/Library/LaunchDaemons", "root")...)
	rows = append(rows, m.launchd("/Library/LaunchAgents", "")...)
	if home, err := os.UserHomeDir(); !m.failed("this user's own autoruns", err) {
		rows = append(rows, m.launchd(home+"/Library/LaunchAgents", m.user())...)
	}
	m.gap("login items, shell start-up files, other users' agents, and Apple's own jobs on the sealed system volume")
	return rows, nil
}
