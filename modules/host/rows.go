package main

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"cordon/modules/host/posture"
	"cordon/modules/sdk"
)

// name clips a value that another program chose, so that one row cannot fill a page.
func name(text string) string { return sdk.Clip(text, 120) }

// place writes a path as every tool does. A long one loses its middle, which says least.
func place(path string) string {
	const most = 300
	if !strings.HasPrefix(path, "/") {
		path = slashed(path)
	}
	if len(path) <= most {
		return path
	}
	return sdk.Clip(path, most/2) + strings.ToValidUTF8(path[len(path)-most/2:], "")
}

func byName(x, y string) int { return cmp.Compare(strings.ToLower(x), strings.ToLower(y)) }

// first orders the rows that have a quality before those that lack it.
func first(x, y bool) int {
	switch {
	case x == y:
		return 0
	case x:
		return -1
	}
	return 1
}

// processID is the cell of an id for which zero means none.
func processID(pid int) any {
	if pid == 0 {
		return nil
	}
	return pid
}

func processTable(processes []sdk.Process) *table {
	// Sorting pointers spares a guest, where moving a struct is slow, most of the copying.
	type sorted struct {
		*sdk.Process
		lowerName string
	}
	order, names := make([]sorted, len(processes)), make(map[int]string, len(processes))
	for i, p := range processes {
		order[i], names[p.PID] = sorted{&processes[i], strings.ToLower(p.Name)}, name(p.Name)
	}
	delete(names, 0) // which stands for no parent
	slices.SortFunc(order, func(x, y sorted) int {
		return cmp.Or(first(!x.Kernel, !y.Kernel), cmp.Compare(x.lowerName, y.lowerName), cmp.Compare(x.PID, y.PID))
	})

	t := newTable("pid", "name", "ppid", "parent", "user", "executable", "kernel")
	commandLines := slices.ContainsFunc(order, func(p sorted) bool { return p.CommandLine != "" })
	if commandLines {
		t.columns = append(t.columns, "command_line")
	}
	for _, p := range order {
		r := t.add(assess(p.Executable, running), p.PID, name(p.Name), processID(p.ParentPID), names[p.ParentPID],
			name(p.User), place(p.Executable.Path), p.Kernel)
		if commandLines {
			r.cells = append(r.cells, sdk.Clip(p.CommandLine, 600))
		}
	}
	return t
}

func serviceTable(services []sdk.Service) *table {
	slices.SortFunc(services, func(x, y sdk.Service) int {
		return cmp.Or(
			first(x.State == "running", y.State == "running"),
			first(x.Start == "automatic", y.Start == "automatic"),
			byName(x.Name, y.Name),
		)
	})
	t := newTable("name", "state", "start", "pid", "user", "executable")
	for _, s := range services {
		// Systems ship services for optional programs. A missing one matters if it is meant to run.
		s.Executable.Deleted = s.Executable.Deleted && (s.State == "running" || s.Start == "automatic")
		t.add(assess(s.Executable, service),
			name(s.Name), s.State, s.Start, processID(s.PID), name(s.User), place(s.Executable.Path))
	}
	return t
}

// inOrder puts exposed listeners first, and drops repeats: one process may listen many times on a port.
func inOrder(listeners []sdk.Listener) []sdk.Listener {
	slices.SortFunc(listeners, func(x, y sdk.Listener) int {
		return cmp.Or(
			first(x.Exposed, y.Exposed),
			cmp.Compare(x.Port, y.Port),
			cmp.Compare(x.Address, y.Address),
			cmp.Compare(x.PID, y.PID),
		)
	})
	return slices.Compact(listeners)
}

func listenerTable(listeners []sdk.Listener) *table {
	t := newTable("address", "port", "scope", "pid", "process", "user", "executable")
	for _, l := range inOrder(listeners) {
		scope := "loopback"
		if l.Exposed {
			scope = "exposed"
		}
		r := t.add(assess(l.Executable, running),
			l.Address, l.Port, scope, processID(l.PID), name(l.Process), name(l.User), place(l.Executable.Path))
		// People search for 0.0.0.0:22 or [::1]:631.
		address, _ := netip.ParseAddr(l.Address)
		r.keywords += " " + netip.AddrPortFrom(address, uint16(l.Port)).String()
	}
	return t
}

// stock says that a location is where the system keeps its own hundreds of autoruns. They are listed, but last.
func stock(location string) bool {
	return strings.HasPrefix(location, "/Microsoft/Windows/") ||
		strings.Contains(location, "/lib/systemd/") && !strings.Contains(location, "/local/")
}

func autorunTable(autoruns []sdk.Autorun) *table {
	for i := range autoruns {
		autoruns[i].Location = place(autoruns[i].Location)
	}
	slices.SortStableFunc(autoruns, func(x, y sdk.Autorun) int {
		return cmp.Or(
			first(!x.Disabled, !y.Disabled),
			first(!stock(x.Location), !stock(y.Location)),
			cmp.Compare(x.Kind, y.Kind),
			cmp.Compare(x.Location, y.Location),
			byName(x.Name, y.Name),
		)
	})
	t := newTable("kind", "name", "trigger", "user", "executable", "location", "disabled")
	for _, a := range autoruns {
		a.Executable.Deleted = a.Executable.Deleted && !a.Disabled
		t.add(assessAutorun(a),
			a.Kind, name(a.Name), name(a.Trigger), name(a.User), place(a.Executable.Path), a.Location, a.Disabled)
	}
	return t
}

func users() (sdk.Listing[posture.User], error) {
	found, err := sdk.LocalAccounts()
	return sdk.Listing[posture.User]{Rows: posture.Users(found), Gaps: found.Gaps}, err
}

func accountTable(users []posture.User) *table {
	slices.SortFunc(users, func(x, y posture.User) int {
		return cmp.Or(first(len(x.Admin) > 0, len(y.Admin) > 0), first(x.CanLogIn(), y.CanLogIn()),
			byName(x.Name, y.Name))
	})
	t := newTable("name", "id", "admin", "sudo", "can_log_in", "password", "groups")
	for _, u := range users {
		var found risk
		for _, r := range u.Risks {
			found.add(riskLevels[r.Severity], r.Risk)
		}
		r := t.add(found, name(u.Name), u.ID, strings.Join(u.Admin, ", "), u.Sudo, u.CanLogIn(),
			cmp.Or(u.Password, unknown), sdk.Clip(strings.Join(u.Groups, ","), 300))
		if len(u.Admin) > 0 {
			r.keywords += " administrators"
		}
		if u.Sudo != "" {
			r.keywords += " sudoers"
		}
	}
	return t
}

func packages() (sdk.Listing[sdk.Package], error) {
	found, err := sdk.Packages()
	return sdk.Listing[sdk.Package]{Rows: found.Rows, Gaps: found.Gaps}, err
}

func packageTable(packages []sdk.Package) *table {
	slices.SortFunc(packages, func(x, y sdk.Package) int {
		return cmp.Or(byName(x.Name, y.Name), cmp.Compare(x.Version, y.Version))
	})
	t := newTable("name", "version", "source", "manager")
	for _, p := range slices.Compact(packages) { // one package may be there for two architectures
		t.add(risk{}, name(p.Name), name(p.Version), name(p.Source), p.Manager)
	}
	return t
}
