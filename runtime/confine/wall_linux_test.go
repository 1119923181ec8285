package confine

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// A trial has a subprocess make plain system calls, with none of Cordon's own checks in the way.
type trial struct {
	Rules    *Rules // nil leaves the wall down
	Attempts []attempt
}

type attempt struct{ Action, Target string }

func (a attempt) try(memory string) error {
	switch a.Action {
	case "read":
		return second(os.ReadFile(a.Target))
	case "list":
		return second(os.ReadDir(a.Target))
	case "write":
		return os.WriteFile(a.Target, []byte("changed"), 0o600)
	case "remove":
		return os.Remove(a.Target)
	case "replace":
		return errors.Join(os.WriteFile(a.Target+".new", nil, 0o600), os.Rename(a.Target+".new", a.Target))
	case "link":
		return os.Symlink("/", a.Target)
	case "run":
		return run(a.Target)
	case "run from memory":
		return run(memory, "act-nothing")
	case "mptcp":
		dialer := net.Dialer{}
		dialer.SetMultipathTCP(true)
		return second(dialer.Dial("tcp", a.Target))
	case "find open":
		return findOpen(a.Target)
	case "socket":
		return second(unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0))
	}
	return second(net.Dial(a.Action, a.Target))
}

// findOpen looks for a descriptor of this process that holds a path, and can neither read nor write it.
func findOpen(path string) error {
	runtime.GC() // which closes an os.File that nothing refers to
	var want, got unix.Stat_t
	if err := unix.Stat(path, &want); err != nil {
		return err
	}
	for fd := range 1024 {
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
		if err != nil || flags&unix.O_PATH == 0 {
			continue
		}
		if unix.Fstat(fd, &got) == nil && got.Dev == want.Dev && got.Ino == want.Ino {
			return nil
		}
	}
	return errors.New("not open")
}

func second[A any](_ A, err error) error { return err }

// run passes on our own streams, so that a refusal is of the program and not of /dev/null.
func run(program string, args ...string) error {
	return (&exec.Cmd{Path: program, Args: append([]string{program}, args...), Stdin: os.Stdin, Stdout: os.Stderr, Stderr: os.Stderr}).Run()
}

func runTrial(plan string) {
	var t trial
	_ = json.Unmarshal([]byte(plan), &t)
	program, _ := os.ReadFile(self) // which is static, so it needs no loader from the disk
	memory, _ := unix.MemfdCreate("program", 0)
	_, _ = unix.Write(memory, program)

	// The attempts are made on a thread that is older than the wall.
	started, raised, outcomes := make(chan bool), make(chan bool), make(chan []string)
	go func() {
		runtime.LockOSThread()
		started <- true
		<-raised
		var results []string
		for _, a := range t.Attempts {
			switch err := a.try(fmt.Sprint("/proc/self/fd/", memory)); {
			case err == nil:
				results = append(results, "done")
			case errors.Is(err, fs.ErrPermission):
				results = append(results, "refused")
			default:
				results = append(results, err.Error())
			}
		}
		outcomes <- results
	}()
	<-started
	if t.Rules != nil {
		if _, err := Raise(*t.Rules); err != nil {
			panic(err)
		}
	}
	close(raised)
	_ = json.NewEncoder(os.Stdout).Encode(<-outcomes)
}

// expect runs a trial, and checks that every attempt has one outcome.
func expect(t *testing.T, outcome string, rules *Rules, attempts []attempt, change ...func(*exec.Cmd)) {
	t.Helper()
	plan, err := json.Marshal(trial{rules, attempts})
	require.NoError(t, err)
	cmd := thisProgram(t, "act-trial", string(plan))
	cmd.Stderr = os.Stderr
	for _, apply := range change {
		apply(cmd)
	}
	output, err := cmd.Output()
	require.NoError(t, err)
	var outcomes []string
	require.NoError(t, json.Unmarshal(output, &outcomes))
	require.Len(t, outcomes, len(attempts))
	for i, a := range attempts {
		assert.Equal(t, outcome, outcomes[i], a)
	}
}

func tree(t *testing.T, files ...string) string {
	dir := t.TempDir()
	program, err := os.ReadFile("/bin/true")
	require.NoError(t, err)
	for _, file := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(dir+file), 0o700))
		require.NoError(t, os.WriteFile(dir+file, program, 0o700))
	}
	return dir
}

// connections opens sockets of the test's own, and returns an attempt to reach each.
func connections(t *testing.T) []attempt {
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	local, err := net.Listen("unix", filepath.Join(t.TempDir(), "s"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, errors.Join(tcp.Close(), udp.Close(), local.Close())) })
	return []attempt{{"tcp", tcp.Addr().String()}, {"mptcp", tcp.Addr().String()}, {"udp", udp.LocalAddr().String()}, {"unix", local.Addr().String()}, {"socket", ""}}
}

func TestTheKernelHoldsTheServerToItsRules(t *testing.T) {
	needLandlock(t)
	dir := tree(t, "/root/log", "/root/old", "/root/true", "/root-private/secret", "/state/policy.toml", "/state/data/audit.jsonl", "/state/data/true")
	require.NoError(t, os.Symlink(dir+"/root-private/secret", dir+"/root/link"))
	rules := &Rules{Read: []string{dir + "/root", dir + "/state/policy.toml", dir + "/missing"}, Write: []string{dir + "/state/data"}}
	expect(t, "done", rules, []attempt{
		{"read", dir + "/root/log"}, {"list", dir + "/root"}, {"read", dir + "/state/policy.toml"}, {"write", dir + "/state/data/new"}, {"replace", dir + "/state/data/audit.jsonl"},
	})

	forbidden := slices.Concat(connections(t), []attempt{
		{"read", dir + "/root-private/secret"}, {"read", dir + "/root/link"}, {"list", dir}, {"read", fmt.Sprintf("/proc/%d/environ", os.Getpid())},
		{"write", dir + "/root/log"}, {"write", dir + "/root/new"}, {"remove", dir + "/root/old"},
		{"write", dir + "/state/policy.toml"}, {"write", dir + "/state/new"}, {"link", dir + "/state/data/link"},
		{"run", "/bin/true"}, {"run", dir + "/root/true"}, {"run", dir + "/state/data/true"}, {"run from memory", ""},
	})
	expect(t, "refused", rules, forbidden)
	expect(t, "done", nil, forbidden) // so it was the wall that refused
}

func TestAListedFolderCannotBeRead(t *testing.T) {
	needLandlock(t)
	dir := tree(t, "/main.go", "/deep/inner.go")
	rules := &Rules{List: []string{dir}}
	expect(t, "done", rules, []attempt{{"list", dir}, {"list", dir + "/deep"}})
	expect(t, "refused", rules, []attempt{{"read", dir + "/main.go"}, {"read", dir + "/deep/inner.go"}})
}

func TestAProgramGetsAWallOfItsOwn(t *testing.T) {
	needLandlock(t)
	dir := tree(t, "/staged/a.py", "/staged/home/.keep", "/root/.env")
	confined := func(cmd *exec.Cmd) { require.NoError(t, Command(cmd, []string{dir + "/staged"}, dir+"/staged/home")) }
	expect(t, "done", nil, []attempt{{"read", dir + "/staged/a.py"}, {"write", dir + "/staged/home/log"}, {"run", "/bin/true"}}, confined)
	expect(t, "refused", nil, append(connections(t),
		attempt{"read", dir + "/root/.env"}, attempt{"write", dir + "/staged/a.py"}, attempt{"run", dir + "/staged/a.py"},
		attempt{"read", fmt.Sprintf("/proc/%d/environ", os.Getpid())}), confined)
}

// On 9p, a rule matches only while its path is open.
func TestThePathOfEveryRuleStaysOpen(t *testing.T) {
	needLandlock(t)
	dir := tree(t, "/listed/a", "/read/a", "/written/a", "/policy.toml")
	held := []attempt{
		{"find open", dir + "/listed"}, {"find open", dir + "/read"},
		{"find open", dir + "/written"}, {"find open", dir + "/policy.toml"},
	}
	readable := []string{dir + "/read", dir + "/policy.toml"}
	expect(t, "done", &Rules{List: []string{dir + "/listed"}, Read: readable, Write: []string{dir + "/written"}}, held)
	expect(t, "done", nil, held[1:], func(cmd *exec.Cmd) { require.NoError(t, Command(cmd, readable, dir+"/written")) })
	expect(t, "not open", nil, held)
}

func TestAnInstallationLeavesOutTheRestOfItsHomeFolder(t *testing.T) {
	home, err := filepath.EvalSymlinks(tree(t, "/python/bin/python3", "/venv/bin/.keep", "/bin/.keep"))
	require.NoError(t, err)
	require.NoError(t, errors.Join(
		os.WriteFile(home+"/venv/bin/tool", []byte("#!"+home+"/venv/bin/python\n"), 0o700),
		os.Symlink(home+"/python/bin/python3", home+"/venv/bin/python"),
		os.Symlink("../venv/bin/tool", home+"/bin/tool")))
	folders := installation(home + "/bin/tool")
	assert.Subset(t, folders, []string{home + "/venv/lib", home + "/venv/pyvenv.cfg", home + "/python/lib"})
	assert.NotContains(t, folders, home)
}
