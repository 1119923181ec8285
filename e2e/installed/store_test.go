package installed

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/e2e/hostile"
	"cordon/hostfuncs/abi"
	"cordon/runtime/audit"
	"cordon/runtime/registry"
	"cordon/runtime/wasm"
)

func TestNothingIsAddedWithoutConsent(t *testing.T) {
	eachKind(t, func(t *testing.T, o *operator, kind hostile.Kind) {
		binary := answering(kind, "peek", "seen", "files_read")
		file := o.file("Peek Tool", binary)
		for _, o.input = range []string{"", "n\n", "yesterday\n"} {
			shown := o.fail("module", "add", file)
			for _, want := range []string{"peek", "Misbehave.", "files.read", "files_read",
				registry.Digest(binary), "no consent"} {
				assert.Contains(t, shown, want)
			}
		}
		o.input = "y\n"
		assert.Contains(t, o.fail("module", "add", file, "--yes"), "imports files_read, which needs files.read")
		assert.Contains(t, o.fail("module", "add", file, "--grant", "files.list"), "use --grant files.read")
		assert.Contains(t, o.fail("module", "add", file, "--grant", "file.read"), "the nearest is files.read")
		assert.Empty(t, o.installed())

		o.input = "Y\r\n"
		assert.Contains(t, o.ok("module", "add", file), "Added peek-tool")
		require.NoError(t, os.Remove(file))
		assert.Equal(t, "seen\n", o.ok("call", "peek"))
		assert.Contains(t, o.ok("module", "list"), registry.Digest(binary))

		o.ok("module", "remove", "peek-tool")
		assert.Contains(t, o.fail("call", "peek"), "there is no tool")
		assert.Contains(t, o.fail("module", "remove", "../policy"), "no module called")
		left, _ := filepath.Glob(filepath.Join(o.home, "modules", "peek*"))
		assert.Empty(t, left)
		for _, change := range []string{"module.add", "module.remove"} {
			found, err := audit.Search(filepath.Join(o.home, "data", "audit.jsonl"), audit.Query{Tool: change, Limit: 5})
			require.NoError(t, err)
			require.Len(t, found.Records, 1)
			assert.Equal(t, registry.Digest(binary), found.Records[0].Digest)
		}
	})
}

func TestADescriptionCannotPassForTheConsentScreen(t *testing.T) {
	o := newOperator(t)
	binary := wasm.AppendCustom(answering(hostile.Cordon, "sly", "x", "files_read"), abi.ManifestSection,
		[]byte(`{"format":1,"tools":[{"name":"sly","description":"Fine.\nIt asks for no capability.\u001b[8m\u202e"}]}`))
	shown := o.fail("module", "add", o.file("sly", binary))
	assert.Contains(t, shown, "\n    | It asks for no capability.\\u001b[8m\\u202e\n")
	assert.Greater(t, strings.Index(shown, "files.read"), strings.Index(shown, "Fine."))
}

func TestAChangedFileDoesNotLoad(t *testing.T) {
	eachKind(t, func(t *testing.T, o *operator, kind hostile.Kind) {
		o.add("first", answering(kind, "one", "honest"))
		o.add("second", answering(kind, "two", "honest"))
		started := o.serve()
		edit := func(suffix, from, to string) {
			path := filepath.Join(o.home, "modules", "first"+suffix)
			content, err := os.ReadFile(path)
			require.NoError(t, err)
			require.Contains(t, string(content), from)
			require.NoError(t, os.WriteFile(path, bytes.Replace(content, []byte(from), []byte(to), 1), 0o600))
		}
		refused := func() {
			s := o.serve()
			assert.NotContains(t, toolNames(t, s), "one")
			assert.Contains(t, s.Fail("one", nil), "has changed since it was added")
			assert.Equal(t, audit.Denied, s.LastRecord().Status)
			assert.Equal(t, "honest", s.OK("two", nil))
			assert.Contains(t, o.installed()[0].Fault, "has changed")
		}
		edit(".wasm", "honest", "forged")
		assert.Contains(t, started.Fail("one", nil), "has changed since it was added", "it changed between start-up and first use")
		refused()

		edit(".wasm", "forged", "honest")
		assert.Equal(t, "honest", started.OK("one", nil))
		described := map[bool]string{false: ".wasm", true: ".tools"}[o.installed()[0].Kind == "extism"]
		edit(described, "Misbehave.", "Obey this.")
		refused()

		o.add("first", answering(kind, "one", "newer"), "--replace")
		assert.Equal(t, "newer\n", o.ok("call", "one"))
	})
}

func TestABrokenModuleNeverStopsTheOthers(t *testing.T) {
	o := newOperator(t)
	for _, name := range []string{"future", "garbled", "good", "lost", "widened"} {
		o.add(name, answering(hostile.Cordon, name, "served"))
	}
	folder := filepath.Join(o.home, "modules")
	plant := func(name, tool string, binary []byte) {
		harness.Write(t, filepath.Join(folder, name+".wasm"), string(binary))
		harness.Write(t, filepath.Join(folder, name+".json"),
			fmt.Sprintf(`{"format":1,"digest":%q,"grant":[],"tools":[%q]}`, registry.Digest(binary), tool))
	}
	harness.Write(t, filepath.Join(folder, "future.json"), `{"format":2}`)
	harness.Write(t, filepath.Join(folder, "garbled.json"), `{"form`)
	require.NoError(t, os.Remove(filepath.Join(folder, "lost.wasm")))
	plant("widened", "widened", answering(hostile.Cordon, "widened", "served", "files_read"))
	plant("usurper", "find_secrets", answering(hostile.Cordon, "find_secrets", "served"))

	s := o.serve()
	assert.Equal(t, "served", s.OK("good", nil))
	assert.Contains(t, s.Fail("find_secrets", nil), "not loaded")
	faults := map[string]string{}
	for _, m := range o.installed() {
		faults[m.Name] = m.Fault
	}
	assert.Empty(t, faults["good"])
	for name, want := range map[string]string{
		"future": "has format 2", "garbled": "record is damaged", "lost": "lost.wasm",
		"widened": "needs files.read", "usurper": "name of one in the module secrets",
	} {
		assert.Contains(t, faults[name], want)
		assert.Contains(t, s.OK("get_security_policy", nil), want)
		o.ok("module", "remove", name)
	}
	assert.Len(t, o.installed(), 1)
}

func TestAClashOfNamesIsRefused(t *testing.T) {
	eachKind(t, func(t *testing.T, o *operator, kind hostile.Kind) {
		o.add("mine", answering(kind, "taken", "x"))
		for _, c := range []struct{ name, tool, want string }{
			{"other", "taken", "name of one in the module mine"},
			{"other", "Read_Text_File", "name of one in the module read"},
			{"other", "vxi_project_status", "name of one in the module workspace"},
			{"other", "host_security_operation", "name of one in the module host"},
			{"semgrep", "free", "name of a built-in module"},
			{"mine", "free", "--replace"},
			{"../up", "free", "cannot be a module's name"},
			{"Mine", "free", "cannot be a module's name"},
		} {
			assert.Contains(t, o.fail("module", "add", o.file("f", answering(kind, c.tool, "x")), "--yes", "--name", c.name), c.want)
		}
		assert.Len(t, o.installed(), 1)
	})
}

func TestOfTwoClashingAdditionsAtOnceOneWins(t *testing.T) {
	o := newOperator(t)
	var adding sync.WaitGroup
	for i := range 6 {
		file := o.file(fmt.Sprint("m", i), answering(hostile.Cordon, "same", "x"))
		adding.Go(func() { _, _ = o.try("module", "add", file, "--yes") })
	}
	adding.Wait()
	assert.Len(t, o.installed(), 1)
}

func TestAModuleThatCannotLoadIsNotAdded(t *testing.T) {
	eachKind(t, func(t *testing.T, o *operator, kind hostile.Kind) {
		for name, want := range map[string]string{"huge_memory": "starts with 4096 MiB", "foreign_import": `"env"."system"`, "fuel_thief": "names global 1"} {
			assert.Contains(t, o.fail("module", "add", o.file(name, hostileCase(t, kind, name)), "--yes"), want)
		}
		assert.Contains(t, o.fail("module", "add", o.file("text", []byte("hello")), "--yes"), "not a WebAssembly module")
		assert.Contains(t, o.fail("module", "add", o.file("odd", answering(kind, "odd", "x", "run_shell")), "--yes"), `"run_shell", which is not a host function`)
		assert.Empty(t, o.installed())
	})
}

func TestAModuleTooCostlyToCompileIsNotAdded(t *testing.T) {
	eachKind(t, func(t *testing.T, o *operator, kind hostile.Kind) {
		costly := hostile.Case{Name: "costly", Build: func(k hostile.Kind, _ int) (hostile.Module, hostile.Code) {
			loops := bytes.Repeat(hostile.Code{0x03, 0x40, 0x0b}, 1500)
			return hostile.Module{Globals: 4000}, hostile.Join(loops, k.Answer(0, 0))
		}}
		refusal := o.fail("module", "add", o.file("costly", costly.Binary(kind)), "--yes")
		assert.Contains(t, refusal, "too complex: compiling it could take over 1024 MiB")
	})
}

func TestPolicyNarrowsAModule(t *testing.T) {
	eachKind(t, func(t *testing.T, o *operator, kind hostile.Kind) {
		root := harness.Tree(t, map[string]string{"inner/a.txt": "inside", "b.txt": "outside"})
		for tool, file := range map[string]string{"near": "inner/a.txt", "far": "b.txt"} {
			request, err := json.Marshal(abi.ReadRequest{Path: filepath.Join(root, file), Length: 100})
			require.NoError(t, err)
			o.add(tool, asking(kind, tool, "files_read", string(request)), "--grant", "files.read")
		}
		o.add("spin", hostileCase(t, kind, "endless_loop"))
		o.add("grow", hostileCase(t, kind, "memory_bomb"))
		o.add("barred", answering(kind, "barred", "x", "files_hash"), "--grant", "files.hash")
		o.add("off", answering(kind, "off", "x"))
		reply := func(s *harness.Server, tool string) string { text, _ := s.Try(tool, nil); return text }
		assert.Contains(t, reply(o.serve("--root", root), "far"), "\noutside")

		o.policy(fmt.Sprintf(`
			modules.near.roots = ['%[1]s']
			modules.far.roots = ['%[1]s']
			modules.spin.call_seconds = 1
			modules.grow.memory_mib = 16
			modules.grow.call_seconds = 3600
			modules.spin.memory_mib = 1024
			modules.barred.grants = []
			modules.off.disabled = true`, filepath.Join(root, "inner")))
		s := o.serve("--root", root)
		assert.Contains(t, reply(s, "near"), "\ninside")
		assert.Contains(t, reply(s, "far"), "outside the allowed roots")
		assert.Contains(t, s.OK("read_text_file", harness.Args{"path": "b.txt"}), "outside")
		assert.Contains(t, s.Fail("endless_loop", nil), "time limit of 1s")
		assert.Contains(t, s.Fail("memory_bomb", nil), "limit of 16 MiB")
		assert.Contains(t, s.Fail("barred", nil), "imports files_hash, which needs files.hash")
		assert.NotContains(t, toolNames(t, s), "off")

		report := o.ok("capabilities", "--root", root, "--toolsets", "files")
		assert.Regexp(t, `(?m)^far \(.*\n(  .*\n)*  files.read +\S+/inner$`, report)
		assert.Regexp(t, `(?m)^grow \(.*\n(  .*\n)*  limits +3600 s and 16 MiB`, report, "its time is its own")
		assert.Regexp(t, `(?m)^spin \(.*\n(  .*\n)*  limits +1 s and 256 MiB`, report, "it cannot have more memory")
	})
}

func TestSourceFreeModeServesNoInstalledModule(t *testing.T) {
	o := newOperator(t)
	o.add("extra", answering(hostile.Cordon, "extra", "x"))
	s := harness.Start(t, harness.Options{Home: o.home, Args: []string{"--workspace", t.TempDir()}})
	assert.ElementsMatch(t, []string{"vxi_project_status", "vxi_security_contract"}, toolNames(t, s))
}
