// Package system answers the fixed questions that a module may ask about the machine: its
// defences, processes, services, listeners, autoruns and event logs.
//
// Only the event query takes values from a module, and those never reach a command line. The
// package trusts the kernel and the system's own programs. It does not trust what it reads about
// other programs, and it removes their arguments here, before a module can see them, because
// arguments hold passwords and tokens.
package system

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"runtime"
	"slices"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
)

// Config is the part of policy that the queries obey.
type Config hostfuncs.HostSettings

// machine is the computer being asked. Each platform's files supply its methods.
type machine struct {
	// root goes before every Unix path. It is empty except in tests, which build a machine in a folder.
	root string //nolint:nolintlint,unused // Windows has no use for it.
	run  runner
}

func (c Config) machine() machine {
	if !c.Queries {
		return machine{run: func(context.Context, string, ...string) ([]byte, error) {
			return nil, errors.New("policy allows no program to be run (host.queries is false)")
		}}
	}
	return machine{run: runProgram}
}

// Info summarises the machine's defences. It fails in parts, each with its reason, never as a whole.
func (c Config) Info(ctx context.Context) abi.HostInfo {
	m := c.machine()
	info := abi.HostInfo{Platform: runtime.GOOS, Architecture: runtime.GOARCH}
	m.describe(ctx, &info)
	var err error
	if info.Hostname, err = os.Hostname(); err != nil {
		info.Gaps = append(info.Gaps, "hostname: "+err.Error())
	}
	listeners, err := m.listeners(ctx)
	if err = errors.Join(err, ctx.Err()); err != nil {
		info.Gaps = append(info.Gaps, "listeners: "+err.Error())
		return info
	}
	info.Exposed, info.Gaps = []abi.Listener{}, append(info.Gaps, listeners.Gaps...)
	for _, l := range listeners.Rows {
		if l.Executable = (abi.Executable{}); l.Exposed {
			info.Exposed = append(info.Exposed, l)
		}
	}
	return info
}

// Processes lists the running processes.
func (c Config) Processes(ctx context.Context) (abi.Listing[abi.Process], error) {
	return ask(ctx, c, func(m machine, ctx context.Context) (abi.Listing[abi.Process], error) {
		return m.processes(ctx, c.CommandLines)
	})
}

// Services lists the system's services.
func (c Config) Services(ctx context.Context) (abi.Listing[abi.Service], error) {
	return ask(ctx, c, machine.services)
}

// Listeners lists the TCP sockets that accept connections.
func (c Config) Listeners(ctx context.Context) (abi.Listing[abi.Listener], error) {
	return ask(ctx, c, machine.listeners)
}

// Autoruns lists the programs that start at boot, at logon or on a schedule.
func (c Config) Autoruns(ctx context.Context) (abi.Listing[abi.Autorun], error) {
	return ask(ctx, c, machine.autoruns)
}

// Defender reports the state of Microsoft Defender Antivirus.
func (c Config) Defender(ctx context.Context) (abi.Defender, error) {
	return ask(ctx, c, machine.defender)
}

// ask runs a query if policy lets it. A query that was cut short gives no rows, since they would
// look complete.
func ask[Answer any](ctx context.Context, c Config, query func(machine, context.Context) (Answer, error)) (Answer, error) {
	var none Answer
	if !c.Queries {
		return none, trail.Faultf("host_queries_off", abi.Denied,
			"host queries are switched off by policy (host.queries); only the host summary is available")
	}
	answer, err := query(c.machine(), ctx)
	var typed *abi.Error
	switch {
	case ctx.Err() != nil:
		return none, abi.Errorf(abi.Timeout, "the system did not answer in time")
	case errors.As(err, &typed):
		return none, err
	case err != nil:
		return none, abi.Errorf(abi.Unavailable, "could not check: %v", err)
	}
	return answer, nil
}

func protection(state abi.State, format string, args ...any) abi.Protection {
	return abi.Protection{State: state, Detail: fmt.Sprintf(format, args...)}
}

// gaps collects what a query could not look at.
type gaps []string

// note records why a place could not be read. A place that does not exist hides nothing.
func (g *gaps) note(place string, err error) {
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return
	}
	var pathErr *fs.PathError
	if errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	if text := fmt.Sprintf("%s: %v", place, err); !slices.Contains(*g, text) {
		*g = append(*g, text)
	}
}

// count records that n rows lack something. The text has a %d for n.
func (g *gaps) count(n int, text string) {
	if n > 0 {
		*g = append(*g, fmt.Sprintf(text, n))
	}
}

// accounts remembers the names of user ids for one query.
type accounts map[string]string

func (a accounts) name(id string) string {
	if _, seen := a[id]; !seen {
		a[id] = id
		if name, err := accountName(id); err == nil {
			a[id] = name
		}
	}
	return a[id]
}

func listenerAt(address netip.Addr, port int) abi.Listener {
	address = address.Unmap()
	return abi.Listener{Address: address.String(), Port: port, Exposed: !address.IsLoopback()}
}

// nameOwners fills in who holds each listener, from its PID.
func nameOwners(listeners []abi.Listener, processes []abi.Process, g *gaps) {
	byPID := make(map[int]abi.Process, len(processes))
	for _, p := range processes {
		byPID[p.PID] = p
	}
	unknown := 0
	for i := range listeners {
		l := &listeners[i]
		p, ok := byPID[l.PID]
		if l.PID == 0 || !ok {
			unknown++
			continue
		}
		l.Process, l.Executable = p.Name, p.Executable
		if p.User != "" {
			l.User = p.User
		}
	}
	g.count(unknown, "listeners whose process this user cannot see: %d")
}

const (
	hiddenExecutables   = "processes whose executable this user cannot see, so that its risks are unknown: %d"
	unreadableListeners = "listeners left out because their address could not be read: %d"
)
