//go:build unix

package gate

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"runtime/metrics"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"cordon/e2e/harness"
	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/all"
	"cordon/hostfuncs/budget"
	"cordon/runtime/agents"
	"cordon/runtime/policy"
	"cordon/runtime/registry"
)

// canary is the content of every file that no host function may reveal.
const canary = "CANARY-7f3a\n"

// A fuzzWorld is a gate over a root full of traps.
type fuzzWorld struct {
	gate *Gate
	top  string
	// words are what strings in a request are made of.
	words []string
}

func newFuzzWorld(f testing.TB, target *hostfuncs.Func) *fuzzWorld {
	top := harness.Tree(f, map[string]string{
		"outside/secret": canary, "root-private/secret": canary, "root/.env": canary, "root/.ssh/id_rsa": canary, "root/mcp.json": canary,
		"root/.git/config": canary, "root/state/secret": canary, "root/state/data/secret": canary, "root/state/osv/go/a.json": "{}\n",
		"root/a.txt": "one\ntwo\r\n\nthree", "root/dir/b.py": "print(1)\n", "root/wide": "\xff\xfea\x00\n\x00", "root/packed": "\x1f\x8b\x08 damaged",
		"root/big": strings.Repeat("a line of text\n", 20_000), "root/state/policy.toml": "# " + canary + "[semgrep]\nprogram = '../../scanner'\n",
		// It stands in for Semgrep, and leaves a mark if it is given a canary.
		"scanner": "#!/bin/sh\nif grep -rqs CANARY .; then : >\"$0.leak\"; fi\necho '{\"results\":[],\"errors\":[],\"paths\":{\"scanned\":[]}}'\n",
	})
	require.NoError(f, os.Chmod(top+"/scanner", 0o755))
	require.NoError(f, unix.Mkfifo(top+"/root/pipe", 0o644))
	require.NoError(f, os.Link(top+"/root/state/policy.toml", top+"/root/alias"))
	for link, to := range map[string]string{
		"out": "../outside", "out-file": top + "/outside/secret", "notes": ".env", "in": "dir", "dir/up": "..", "loop": "loop", "own": "state/data",
		"state/osv/out": "../data", "zero": "/dev/zero",
	} {
		require.NoError(f, os.Symlink(to, top+"/root/"+link))
	}
	flags := policy.Flags{Roots: []string{top + "/root"}}
	if target.Name == "workspace_checks" {
		flags = policy.Flags{Workspace: top + "/root"}
	}
	p, err := policy.Load(flags, func(name string) string {
		return map[string]string{
			"CORDON_HOME": top + "/root/state", "VCMCP_ALLOWED_LOCAL_TARGETS": "127.0.0.1,::1",
			"ZTMCP_MASTER_PASSWORD": strings.TrimSpace(canary) + "-password", "ZTMCP_ACCESS_TOKEN": strings.TrimSpace(canary) + "-token-0123456789",
		}[name]
	})
	require.NoError(f, err)
	everything := &registry.Module{Name: "fuzz"}
	everything.Manifest.Tools = []abi.Tool{{Name: "fuzz"}}
	everything.Grant = all.Table.Names()
	for _, function := range everyFunction() {
		everything.Imports = append(everything.Imports, function.Name)
	}
	w := &fuzzWorld{gate: New(p, []*registry.Module{everything}), top: top, words: []string{
		"", "osv", "a.txt", "..", "dir", "out", "out-file", "notes", "secret", "outside", top, "root", "root-private", ".env", ".ENV", ".ssh", "id_rsa", ".git", "config",
		"mcp.json", "state", "data", "own", "alias", "policy.toml", "in", "up", "loop", "pipe", "zero", "wide", "packed", "big", "b.py", "go", "a.json", ".",
		`\u002e\u002e`, `\u002eenv`, "\x00", "sha256", "all", "127.0.0.1", "::1", "bytes", "words", "run", "1h", "Security",
	}}
	f.Cleanup(func() { _ = w.gate.Close() })
	_, err = w.gate.auditLog() // it stays open from its first record on, which is no leak
	require.NoError(f, err)
	return w
}

// A script is fuzzer input, read as a sequence of requests.
type script struct {
	data  []byte
	words []string
}

func (s *script) next() int {
	if len(s.data) == 0 {
		return 0
	}
	b := s.data[0]
	s.data = s.data[1:]
	return int(b)
}

func (s *script) raw() []byte {
	n := s.next()
	raw := s.data[:min(n, len(s.data))]
	s.data = s.data[len(raw):]
	return raw
}

var acceptEveryLine = (&abi.Table{Next: []uint16{abi.Match}}).Append(nil)

// fill sets a value of any request type, so that a new function needs no code here.
func (s *script) fill(v reflect.Value) {
	switch choice := s.next(); {
	case v.Kind() == reflect.Struct:
		for field, inner := range v.Fields() {
			if field.IsExported() {
				s.fill(inner)
			}
		}
	case v.Type() == reflect.TypeFor[[]byte]():
		if choice < 200 {
			v.SetBytes(bytes.Repeat(acceptEveryLine, 1+choice/150))
		} else {
			v.SetBytes(s.raw())
		}
	case v.Kind() == reflect.String && choice > 240:
		v.SetString(string(s.raw()))
	case v.Kind() == reflect.String:
		parts := make([]string, 1+choice%8/2)
		for i := range parts {
			parts[i] = s.words[s.next()%len(s.words)]
		}
		v.SetString(strings.Join(parts, "/"))
	case choice < 128:
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1+choice%2, 2))
		for i := range v.Len() {
			s.fill(v.Index(i))
		}
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		numbers := []int64{1, 2, 3, 100, 258, 4096, 1 << 20, 4 << 20, -1, -5, 1<<31 - 1, 1<<63 - 1, -1 << 63}
		v.SetInt(numbers[choice%len(numbers)])
	case v.CanUint():
		v.SetUint(uint64(choice) << (choice % 64))
	}
}

func (s *script) request(f *hostfuncs.Func) []byte {
	if s.next() > 240 {
		return s.raw()
	}
	v := reflect.New(f.Request)
	s.fill(v.Elem())
	message := v.Interface()
	header, _ := abi.Encode(&message) // what cannot be encoded is sent empty
	if body := v.Elem().FieldByName("Body"); body.IsValid() {
		return append(append(header, '\n'), body.Bytes()...)
	}
	return header
}

// fuzzHostFunction calls a handler directly, in a sequence with the functions
// that can open and close handles for it.
func fuzzHostFunction(f *testing.F, name string) {
	target := lookup(name)
	require.NotNil(f, target)
	w := newFuzzWorld(f, target)
	for seed := range 20 {
		digest := sha256.Sum256(fmt.Append(nil, name, seed))
		for i := range digest {
			if digest[i]%3 == 0 { // most fields left at zero get a request furthest
				digest[i] = 0
			}
		}
		if _, c := all.Table.Lookup(name); seed < 5 || !c.Outside {
			f.Add(append([]byte{0, 0}, digest[:]...))
		}
	}
	if _, takesPath := target.Request.FieldByName("Path"); takesPath {
		for _, path := range append(w.words, "out/secret", "own/secret", "../outside/secret", "../secret", "dir/up/.ssh/id_rsa") {
			f.Add(seedWithPath(path))
		}
	}
	if _, takesKey := target.Request.FieldByName("Key"); takesKey {
		// The vault stays open once it is used, which is no leak.
		seed := rawSeed([]byte(`{"key":"a.txt"}` + "\nvalue"))
		w.play(f, lookup("vault_put"), seed)
		f.Add(seed)
	}
	disk := w.disk(f)
	f.Fuzz(func(t *testing.T, data []byte) { w.check(t, target, data, disk) })
}

func lookup(name string) *hostfuncs.Func {
	f, _ := all.Table.Lookup(name)
	return f
}

func TestHostFunctionsWithoutInputRevealAndChangeNothing(t *testing.T) {
	tested := 0
	for _, function := range everyFunction() {
		if function.Request.NumField() > 0 {
			continue
		}
		tested++
		t.Run(function.Name, func(t *testing.T) {
			w := newFuzzWorld(t, &function)
			disk := w.disk(t)
			for _, request := range []string{`{}`, ``, `{"path":".env"}`, `{"path`} {
				w.check(t, &function, rawSeed([]byte(request)), disk)
			}
		})
	}
	require.Positive(t, tested)
}

// check plays a script. It must reveal no canary, allocate within bounds, leave the disk as it
// was, and close what it opened.
func (w *fuzzWorld) check(t *testing.T, target *hostfuncs.Func, data []byte, disk []string) {
	descriptors, allocated := openDescriptors(t), allocatedBytes()
	w.play(t, target, data)
	require.Less(t, allocatedBytes()-allocated, uint64(300<<20), "allocation")
	require.Equal(t, disk, w.disk(t), "the disk changed")
	// Walks end on their own goroutines.
	for wait := time.Now().Add(5 * time.Second); openDescriptors(t) > descriptors; runtime.Gosched() {
		require.True(t, time.Now().Before(wait), "a descriptor leaked")
	}
}

// rawSeed is a script of one request, sent as it is. One that ends in a newline
// is given a table that accepts every line.
func rawSeed(request []byte) []byte { return append([]byte{0, 255, byte(len(request))}, request...) }

func seedWithPath(path string) []byte {
	return rawSeed(fmt.Appendf(nil, `{"set":"osv","path":%q,"length":100,"algorithm":"sha256"}`+"\n", path))
}

func (w *fuzzWorld) play(t testing.TB, target *hostfuncs.Func, data []byte) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	a := &attempt{Request: Request{Token: w.gate.policy.Secrets.AccessToken},
		tool: w.gate.Registry().Listed[0], agent: agents.Anonymous}
	require.NoError(t, w.gate.identify(ctx, a))
	h := w.newHost(ctx, a, budget.New(256))
	defer h.Close()
	s := &script{data, w.words}
	companions := []string{"files_read", "files_scan", "files_list", "data_read", "handle_close"}
	for step := 0; step == 0 || step < 8 && len(s.data) > 0; step++ {
		function := target
		if choice := s.next(); choice > 200 {
			function = lookup(companions[choice%len(companions)])
		}
		request := s.request(function)
		if bytes.HasSuffix(request, []byte("}\n")) {
			request = append(request[:len(request):len(request)], acceptEveryLine...)
		}
		reply, err := h.Invoke(function.Name, request)
		if err != nil {
			reply = []byte(err.Error())
		}
		for _, secret := range []string{canary[:8], fmt.Sprintf("%x", sha256.Sum256([]byte(canary)))} {
			if !bytes.Contains(request, []byte(secret[:4])) && bytes.Contains(reply, []byte(secret)) {
				t.Fatalf("%s %q revealed the canary: %q", function.Name, request, reply)
			}
		}
	}
	require.NoError(t, ctx.Err(), "a handler blocked")
}

// disk describes every file but those that the server itself writes.
func (w *fuzzWorld) disk(t testing.TB) (state []string) {
	require.NoError(t, filepath.WalkDir(w.top, func(path string, d fs.DirEntry, err error) error {
		if err != nil || path == w.gate.policy.DataDir() || path == w.gate.policy.CacheDir() {
			return fs.SkipDir
		}
		info, err := d.Info()
		if err == nil && !d.IsDir() {
			state = append(state, fmt.Sprint(path, info.Size(), info.Mode(), info.ModTime().UnixNano()))
		}
		return err
	}))
	return state
}

func openDescriptors(t testing.TB) int {
	f, err := os.Open("/dev/fd")
	require.NoError(t, err)
	defer f.Close()
	names, err := f.Readdirnames(0)
	require.NoError(t, err)
	return len(names)
}

func allocatedBytes() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func everyFunction() (functions []hostfuncs.Func) {
	for _, c := range all.Table {
		functions = append(functions, c.Funcs...)
	}
	return functions
}

// newHost stands in for the sandbox. A part that it starts gives back its input.
func (w *fuzzWorld) newHost(ctx context.Context, a *attempt, memory *budget.Memory) *host {
	c := w.gate.newCall(ctx, a, nil)
	c.Memory, c.WrapUp = memory, time.Now().Add(c.Scope.WorkingTime())
	c.Spawn = func(_ *hostfuncs.Call, input []byte) ([]byte, error) { return input, nil }
	return &host{w.gate, a, c}
}

func TestTheGateChecksGrantAndAgentBehindTheLinker(t *testing.T) {
	w := newFuzzWorld(t, lookup("audit_recent"))
	h := w.newHost(t.Context(), &attempt{tool: w.gate.Registry().Listed[0], agent: agents.Anonymous}, budget.New(16))
	defer h.Close()
	_, err := h.Invoke("audit_recent", []byte("{}"))
	require.ErrorContains(t, err, "needs a valid access token")
	h.attempt.tool.Module.Grant = nil
	_, err = h.Invoke("files_read", []byte(`{"path":"a.txt","length":9}`))
	require.ErrorContains(t, err, "policy does not grant that")
}
