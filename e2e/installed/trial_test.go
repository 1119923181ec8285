package installed

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/e2e/hostile"
)

const crashingTool = `package main

import "fmt"
import "cordon/modules/sdk"

func init() { sdk.Tool("crash", "Crash.", crash) }

func crash(struct{}) (sdk.Text, error) {
	fmt.Println("debug on stdout")
	print("debug on stderr")
	panic("boom")
}
`

func (o *operator) auditLog() string {
	log, err := os.ReadFile(filepath.Join(o.home, "data", "audit.jsonl"))
	require.NoError(o.t, err)
	return string(log)
}

func TestTheAuthorSeesPrintsAndATraceAndTheModelOnlyThePanic(t *testing.T) {
	t.Parallel()
	o, dir := newOperator(t), filepath.Join(t.TempDir(), "lines")
	o.ok("module", "new", dir)
	harness.Write(t, filepath.Join(dir, "crash.go"), crashingTool)
	assert.Contains(t, o.ok("module", "run", dir, "lines_count", "path=auth.log", "--root", dir), `"matched":3`)
	for how, flag := range map[string]string{"interpreted": "--compile=false", "compiled": "--compile"} {
		shown := o.fail("module", "run", dir, "crash", flag)
		assert.Contains(t, shown, "Running lines once, "+how+", with files.read.\n| debug on stdout\n| debug on stderr")
		assert.Regexp(t, `\| main\.crash\(.*\n\| \texample.com/lines/crash.go:11\b`, shown)
	}
	assert.Empty(t, o.installed())
	assert.NoFileExists(t, filepath.Join(dir, "lines.wasm"))

	o.ok("module", "add", strings.TrimSpace(o.ok("module", "build", dir)), "--yes", "--grant", "files.read")
	told := o.serve().Fail("crash", nil)
	assert.Contains(t, told, `saying "panic: boom"`)
	assert.NotContains(t, told+o.auditLog(), "debug on")

	harness.Write(t, filepath.Join(dir, "start.go"), "package main\nfunc init() { panic(\"early\") }\n")
	assert.Contains(t, o.fail("module", "run", dir, "crash"), "example.com/lines/start.go:2")
}

func TestATrialPassesTheGateAndIsAudited(t *testing.T) {
	eachKind(t, func(t *testing.T, o *operator, kind hostile.Kind) {
		root := harness.Tree(t, map[string]string{".env": "private"})
		file := o.file("peek", asking(kind, "peek", "files_read", `{"path":".env","length":100}`))
		assert.Contains(t, o.fail("module", "run", file, "peek", "--root", root), "denied")
		assert.Regexp(t, `"tool":"module.run".*\n.*"tool":"peek"`, o.auditLog())
		assert.Contains(t, o.fail("module", "run", file, "hash_file", "path=.env"), "its tools are peek")
		assert.Contains(t, o.fail("module", "run", file), "usage: ")
		clash := o.file("clash", answering(kind, "hash_file", "answered"))
		assert.Contains(t, o.fail("module", "run", clash, "hash_file"), "has the name of one in the module hash")
	})
}

func TestATrialNeedsAGrantToDoMoreThanRead(t *testing.T) {
	eachKind(t, func(t *testing.T, o *operator, kind hostile.Kind) {
		file := o.file("m", answering(kind, "t", "answered", "files_read", "net_resolve"))
		run := []string{"module", "run", file, "t"}
		assert.Contains(t, o.fail(run...), "use --grant files.read --grant net.resolve")
		assert.Contains(t, o.fail(append(run, "--grant", "net.resolve")...), "needs files.read")
		shown := o.ok(append(run, "--grant", "net.resolve,files.read")...)
		assert.Contains(t, shown, "Worth a look: files.read with net.resolve")
		assert.Contains(t, shown, "answered")

		reader := o.file("m", answering(kind, "t", "answered", "files_read"))
		assert.Contains(t, o.fail("module", "run", reader, "t", "--grant", "files.list"), "needs files.read")
	})
}

func TestATrialReachesTheBroker(t *testing.T) {
	o := newOperator(t)
	file := o.file("m", asking(hostile.Cordon, "t", "system_info", "{}"))
	assert.Contains(t, o.ok("module", "run", file, "t", "--grant", "system.info"), `"hostname"`)
}

func TestPolicyRestrictsATrial(t *testing.T) {
	o := newOperator(t)
	file := o.file("m", answering(hostile.Cordon, "t", "answered", "files_read"))
	for policy, want := range map[string]string{
		"modules.m.disabled = true":                               "policy disables m",
		"modules.m.grants = ['files.list']":                       "policy does not grant that",
		"approvals.require = ['t']\napprovals.wait_seconds = 1\n": "The request's id is",
	} {
		o.policy(policy)
		assert.Contains(t, o.fail("module", "run", file, "t"), want)
	}
}

func TestATrialDoesNotGetAModulesPrivilegesByHavingItsName(t *testing.T) {
	o, root := newOperator(t), harness.Tree(t, map[string]string{".env": "private"})
	o.policy("modules.m.allow_credentials = ['.env']\nmodules.m.settings.key = 'private'\n" +
		"approvals.waive = ['t']\napprovals.wait_seconds = 1\n")

	file := o.file("m", asking(hostile.Cordon, "t", "files_read", `{"path":".env","length":100}`))
	assert.Contains(t, o.fail("module", "run", file, "t", "--root", root), "denied")
	assert.Contains(t, o.ok("module", "run", file, "t", "--root", root, "--name", "m"), "private")

	file = o.file("m", hostile.ShowSetting("t", "key"))
	assert.NotContains(t, o.fail("module", "run", file, "t"), "private")
	assert.Contains(t, o.fail("module", "run", file, "t", "--name", "m"), "private")

	file = o.file("m", answering(hostile.Cordon, "t", "answered", "cases_add"))
	assert.Contains(t, o.fail("module", "run", file, "t", "--grant", "cases.write"), "The request's id is")
	assert.Contains(t, o.ok("module", "run", file, "t", "--grant", "cases.write", "--name", "m"), "answered")
}
