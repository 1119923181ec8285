// Package system answers the fixed questions that a module may ask about the machine: its
// defences, processes, services, listeners, autoruns, packages, accounts and event logs. It collects
// and redacts. What the answers mean is for modules to say.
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
	"slices"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
)

// machine is the computer, as one query sees it. Each platform's files supply its methods.
type machine struct {
	ctx    context.Context
	policy hostfuncs.HostSettings
	// root goes before every Unix path. It is empty except in tests, which build a machine in a folder.
	root string
	// run runs one of the system's programs. Callers pass constants only.
	run func(program string, args ...string) ([]byte, error)

	// gaps say what the query could not look at, and counts how often for those that are counted.
	gaps   []string
	counts map[string]int
	// accounts remembers the names of user ids.
	accounts map[string]string
}

func newMachine(ctx context.Context, policy hostfuncs.HostSettings) *machine {
	m := &machine{ctx: ctx, policy: policy, counts: map[string]int{}, accounts: map[string]string{}}
	m.run = m.runProgram
	return m
}

// A query asks the machine one thing.
type query[Answer any] func(*machine) (Answer, error)

// guarded runs a query if policy lets it. One that was cut short gives no answer, since that would look complete.
func guarded[Answer any](ask query[Answer]) query[Answer] {
	return func(m *machine) (none Answer, _ error) {
		if !m.policy.Queries {
			return none, trail.Faultf("host_queries_off", abi.Denied,
				"host queries are switched off by policy (host.queries); only the host summary is available")
		}
		answer, err := ask(m)
		switch {
		case m.ctx.Err() != nil:
			return none, abi.Errorf(abi.Timeout, "the system did not answer in time")
		case abi.CodeOf(err) == abi.Failed: // it has no kind of its own
			return none, abi.Errorf(abi.Unavailable, "could not check: %v", err)
		}
		return answer, err
	}
}

// listing is guarded for a query of rows, and adds its gaps to them.
func listing[Row any](ask query[[]Row]) query[abi.Listing[Row]] {
	return guarded(func(m *machine) (abi.Listing[Row], error) {
		rows, err := ask(m)
		return abi.Listing[Row]{Rows: rows, Gaps: m.sentences()}, err
	})
}

// gap records something that the query did not look at.
func (m *machine) gap(text string) {
	if !slices.Contains(m.gaps, text) {
		m.gaps = append(m.gaps, text)
	}
}

// count records one more row of a kind that lacks something.
func (m *machine) count(kind string) {
	m.gap(kind)
	m.counts[kind]++
}

// failed reports whether a place could not be read, and records why. One that does not exist hides nothing.
func (m *machine) failed(place string, err error) bool {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		m.gap(place + ": " + err.Error())
	}
	return err != nil
}

// sentences returns the gaps, with their counts.
func (m *machine) sentences() (all []string) {
	for _, text := range m.gaps {
		if n := m.counts[text]; n > 0 {
			text = fmt.Sprintf("%s: %d", text, n)
		}
		all = append(all, text)
	}
	return all
}

func (m *machine) allProcesses() ([]abi.Process, error) {
	return m.processes(func(int) bool { return true })
}

const hiddenExecutables = "processes whose executable this user cannot see, so that its risks are unknown"

// account returns the name of a user, or the id if it has none.
func (m *machine) account(id string) string {
	if _, seen := m.accounts[id]; !seen {
		m.accounts[id] = id
		if name, err := accountName(id); err == nil {
			m.accounts[id] = name
		}
	}
	return m.accounts[id]
}
