package system

import (
	"cmp"
	"context"
	"os"
	"path"
	"strconv"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/system/macos"
)

func (m machine) describe(ctx context.Context, info *abi.HostInfo) {
	describeUser(info)
	var g gaps
	version, err := unix.Sysctl("kern.osproductversion")
	g.note("OS version", err)
	build, err := unix.Sysctl("kern.osversion")
	g.note("patch level", err)
	info.OS, info.PatchLevel = "macOS "+version, "build "+build
	if boot, err := unix.SysctlTimeval("kern.boottime"); err == nil {
		info.UptimeSeconds = time.Now().Unix() - boot.Sec
	}
	if history, err := os.Stat("/Library/Receipts/InstallHistory.plist"); err == nil {
		info.LastUpdate = history.ModTime().UTC().Format(time.DateOnly)
	} else {
		g = append(g, "last update: "+err.Error())
	}
	check := func(c macos.Check) abi.Protection { return c.Read(m.run(ctx, c.Program, c.Argument)) }
	info.Firewall, info.DiskEncryption = check(macos.Firewall), check(macos.FileVault)
	info.Antivirus, info.AccessControl = check(macos.Gatekeeper), check(macos.Integrity)
	info.SecureBoot = protection(abi.StateUnknown, "not read on macOS; see Startup Security Utility")
	info.Gaps = g
}

func (machine) processes(ctx context.Context, commandLines bool) (abi.Listing[abi.Process], error) {
	const zombie = 5
	table, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	var rows []abi.Process
	users, hidden := accounts{}, 0
	for i := range table {
		entry := &table[i]
		p := abi.Process{
			PID: int(entry.Proc.P_pid), ParentPID: int(entry.Eproc.Ppid), Kernel: entry.Proc.P_pid == 0,
			Name: unix.ByteSliceToString(entry.Proc.P_comm[:]), User: users.name(strconv.Itoa(int(entry.Eproc.Ucred.Uid))),
		}
		running := process.Process{Pid: entry.Proc.P_pid}
		if file, err := running.ExeWithContext(ctx); err == nil {
			p.Name, p.Executable = path.Base(file), executable(file)
			p.Executable.Deleted = missing(file)
		} else if !p.Kernel && entry.Proc.P_stat != zombie {
			hidden++
		}
		if commandLines {
			p.CommandLine, _ = running.CmdlineWithContext(ctx)
		}
		rows = append(rows, p)
	}
	var g gaps
	g.count(hidden, hiddenExecutables)
	return abi.Listing[abi.Process]{Rows: rows, Gaps: g}, err
}

func (m machine) listeners(ctx context.Context) (abi.Listing[abi.Listener], error) {
	var found abi.Listing[abi.Listener]
	output, err := m.run(ctx, "/usr/sbin/netstat", macos.NetstatArguments...)
	if err != nil {
		return found, err
	}
	sockets, unreadable, err := macos.ReadListeners(output)
	// lsof fails when it finds nothing, and nameOwners reports the owners that are missing.
	output, _ = m.run(ctx, "/usr/sbin/lsof", "-nPw", "-iTCP", "-sTCP:LISTEN", "-F", "ptn")
	owners := macos.ReadOwners(output)
	for _, socket := range sockets {
		l := listenerAt(socket.Addr(), int(socket.Port()))
		l.PID = owners[socket]
		found.Rows = append(found.Rows, l)
	}
	var g gaps
	g.count(unreadable, unreadableListeners)
	processes, _ := m.processes(ctx, false)
	nameOwners(found.Rows, processes.Rows, &g)
	found.Gaps = g
	return found, err
}

func (m machine) eachJob(dir string, g *gaps, visit func(macos.Job, abi.Executable)) {
	m.eachFile(dir, ".plist", g, func(file, text string) {
		job, err := macos.ReadJob(text)
		if g.note(file, err); err == nil {
			job.Label = cmp.Or(job.Label, path.Base(file))
			visit(job, m.program(job.Program, job.Arguments...))
		}
	})
}

func (m machine) services(ctx context.Context) (abi.Listing[abi.Service], error) {
	var g gaps
	var loaded map[string]int
	output, err := m.run(ctx, "/bin/launchctl", "print", "system")
	if err == nil {
		loaded, err = macos.ReadLoaded(output)
	}
	stopped := "stopped"
	if err != nil {
		stopped, g = "unknown", append(g, "the state of services: "+err.Error())
	}
	var rows []abi.Service
	add := func(service abi.Service) {
		if service.State, service.PID = stopped, loaded[service.Name]; service.PID != 0 {
			service.State = "running"
		}
		delete(loaded, service.Name)
		rows = append(rows, service)
	}
	for _, dir := range []string{"/Library/LaunchDaemons", "/System/Library/LaunchDaemons"} {
		m.eachJob(dir, &g, func(job macos.Job, program abi.Executable) {
			service := abi.Service{Name: job.Label, Start: "manual", User: cmp.Or(job.User, "root"), Executable: program}
			if _, overridden := loaded[job.Label]; job.Disabled && !overridden {
				service.Start = "disabled"
			} else if job.Trigger == "load" {
				service.Start = "automatic"
			}
			add(service)
		})
	}
	g.count(len(loaded), "loaded services with no file in LaunchDaemons, so that their risks are unknown: %d")
	for label := range loaded {
		add(abi.Service{Name: label, Start: "unknown"})
	}
	return abi.Listing[abi.Service]{Rows: rows, Gaps: g}, nil
}

func (m machine) autoruns(context.Context) (abi.Listing[abi.Autorun], error) {
	var g gaps
	rows := m.cron(&g, "/usr/lib/cron/tabs")
	launchd := func(dir, user string) {
		m.eachJob(dir, &g, func(job macos.Job, program abi.Executable) {
			rows = append(rows, abi.Autorun{Kind: "launchd", Location: dir, Name: job.Label, Trigger: job.Trigger, User: cmp.Or(job.User, user), Disabled: job.Disabled, Executable: program})
		})
	}
	launchd("/Library/LaunchDaemons", "root")
	launchd("/Library/LaunchAgents", "")
	if dir, name := home(&g); dir != "" {
		launchd(dir+"/Library/LaunchAgents", name)
	}
	g = append(g, "login items, shell start-up files, other users' agents, and Apple's own jobs on the sealed system volume")
	return abi.Listing[abi.Autorun]{Rows: rows, Gaps: g}, nil
}
