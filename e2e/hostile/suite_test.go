package hostile

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"regexp"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/hostfuncs/abi"
	"cordon/runtime/audit"
	"cordon/runtime/gate"
	"cordon/runtime/policy"
	"cordon/runtime/registry"
	"cordon/runtime/wasm"
)

// The deadline is short so that the suite is quick; the promise is the slack.
const deadline, slack = time.Second, 250 * time.Millisecond

const poll = 10 * time.Millisecond

func TestCordonModules(t *testing.T) { runSuite(t, Cordon, Cases, describeCordon(t)) }

func TestPartsOfACall(t *testing.T) {
	cases := slices.Clone(Cases)
	for i, c := range cases {
		// The first instance has taken all of the memory that the two share.
		if c.Name == "fill_loop" || c.Name == "random_flood" {
			cases[i].Want = "ran out of memory"
		}
	}
	nested := Case{"nested_part", "a part starts no parts", func(k Kind, _ int) (Module, Code) {
		return Module{}, k.Invoke(len(k.Imports)-1, 0, 0)
	}}
	runSuite(t, InPart, append(cases, nested), describeCordon(t))
}

func describeCordon(t *testing.T) func(*registry.Module, []byte) {
	return func(m *registry.Module, binary []byte) {
		info, err := wasm.Inspect(binary)
		require.NoError(t, err)
		isConvention := func(name string) bool { return name == "take" || name == "finish" }
		m.Imports = slices.DeleteFunc(info.Names(abi.Namespace), isConvention)
	}
}

// runSuite sends each case through a real gate and sandbox, beside the built-in
// read module. describe completes a catalog entry for the kind. The catalog's own
// checks are skipped, so that the sandbox must refuse by itself.
func runSuite(t *testing.T, kind Kind, cases []Case, describe func(m *registry.Module, binary []byte)) {
	root, home := harness.Tree(t, map[string]string{"a.txt": "served\n"}), harness.Home(t)
	p, err := policy.Load(policy.Flags{Roots: []string{root}, Toolsets: []string{"files"}}, func(name string) string {
		return map[string]string{"CORDON_HOME": home}[name]
	})
	require.NoError(t, err)
	modules := registry.Load(p)
	p.Modules = map[string]policy.Module{}
	cases = slices.Concat([]Case{Holder}, cases)
	for _, c := range append(slices.Clone(cases), Scavenger) {
		binary := c.Binary(kind)
		m := &registry.Module{Name: c.Name, Grant: []abi.Capability{abi.FilesRead},
			Read: func() ([]byte, error) { return binary, nil }}
		m.Digest, m.Manifest = registry.Digest(binary),
			abi.Manifest{Format: abi.ManifestFormat, Tools: []abi.Tool{{Name: c.Name}}}
		describe(m, binary)
		modules, p.Modules[c.Name] = append(modules, m), policy.Module{CallSeconds: int(deadline.Seconds()), MemoryMiB: MemoryMiB}
	}
	stdout := captureStdout(t)
	g := gate.New(p, modules)
	defer g.Close()
	call := func(tool, arguments string) gate.Result {
		return g.Call(context.Background(), gate.Request{Tool: tool, Arguments: json.RawMessage(arguments)})
	}
	serves := func(t *testing.T) { assert.Contains(t, call("read_text_file", `{"path":"a.txt"}`).Text, "served\n") }
	serves(t)

	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			// A cancelled call compiles the module, which no deadline covers.
			cancelled, cancel := context.WithTimeout(context.Background(), deadline/10)
			g.Call(cancelled, gate.Request{Tool: c.Name})
			cancel()

			endsAsWanted := func(t *testing.T) {
				ended, start := make(chan gate.Result), time.Now()
				go func() { ended <- call(c.Name, "") }()
				serves(t)
				result := <-ended
				assert.Less(t, time.Since(start), deadline+slack)
				assert.True(t, result.IsError)
				assert.Regexp(t, c.Want, result.Text)
			}
			if c.Name == "foreign_handle" {
				whileRunning(t, g, Holder.Name, endsAsWanted)
			} else {
				endsAsWanted(t)
			}
			// The gate answers at the deadline whatever the guest does, so check
			// that the guest has really stopped.
			assert.Eventually(t, noGuestIsRunning, 2*slack, poll)

			records, err := audit.Search(p.Audit.File, audit.Query{Tool: c.Name, Limit: 1})
			require.NoError(t, err)
			require.Len(t, records.Records, 1)
			assert.NotEqual(t, audit.OK, records.Records[0].Status)
			if c.Want == outOfTime {
				whileRunning(t, g, c.Name, serves)
			}
			serves(t)
		})
	}
	t.Run(Scavenger.Name, func(t *testing.T) {
		for range 10 {
			serves(t)
			assert.Regexp(t, Scavenger.Want, call(Scavenger.Name, "").Text)
		}
	})
	assert.Empty(t, stdout())
}

// whileRunning calls a tool that never ends by itself, runs meanwhile once its guest is running,
// and then cancels the call. Had meanwhile waited for the tool, the tool would have met its
// deadline first, so the order of the two shows in how the call ended.
func whileRunning(t *testing.T, g *gate.Gate, tool string, meanwhile func(*testing.T)) {
	require.Eventually(t, noGuestIsRunning, 2*slack, poll)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	ended := make(chan gate.Result, 1)
	go func() { ended <- g.Call(ctx, gate.Request{Tool: tool}) }()
	// This is also the proof that guestIsRunning can see this guest.
	require.Eventually(t, guestIsRunning, deadline, poll, "the guest was never seen running")

	meanwhile(t)
	cancel()
	assert.Contains(t, (<-ended).Text, "the call was cancelled", "the other call waited for this one")
	// A module's initialisation belongs to no call, and so runs to its own deadline.
	require.Eventually(t, noGuestIsRunning, deadline+2*slack, poll)
}

// guestCall matches a stack frame of the methods of api.Function, through which all guest code is entered.
var guestCall = regexp.MustCompile(`(?m)^github\.com/tetratelabs/wazero/\S+\.Call(WithStack)?\(`)

// guestIsRunning looks for a goroutine in a guest. Taking the dump stops the
// world, so it also hangs the test if a guest never yields.
func guestIsRunning() bool {
	stacks := make([]byte, 1<<20)
	return guestCall.Match(stacks[:runtime.Stack(stacks, true)])
}

func noGuestIsRunning() bool { return !guestIsRunning() }

func captureStdout(t *testing.T) (written func() string) {
	f, err := os.Create(t.TempDir() + "/stdout")
	require.NoError(t, err)
	stdout, stderr := os.Stdout, os.Stderr
	os.Stdout, os.Stderr = f, f
	t.Cleanup(func() {
		os.Stdout, os.Stderr = stdout, stderr
		_ = f.Close()
	})
	return func() string {
		text, err := io.ReadAll(io.NewSectionReader(f, 0, 1000))
		require.NoError(t, err)
		return string(text)
	}
}
