package system

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
	"cordon/modules/host/posture"
)

// canary stands for a password in an argument or a variable.
const canary = "canary-7f3a"

var allowed = Config{Queries: true, EventChannels: []string{"System", "Security", "Microsoft-Windows-*"}}

// TestMain lets the test binary stand in for the programs that the tests start.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || !strings.HasPrefix(os.Args[1], "act-") {
		os.Exit(m.Run())
	}
	switch os.Args[1] {
	case "act-wait":
		fmt.Println("ready")
		_, _ = io.Copy(io.Discard, os.Stdin)
	case "act-hang":
		time.Sleep(time.Minute)
	case "act-flood":
		_, _ = os.Stdout.Write(make([]byte, programOutput+1))
	case "act-fail":
		fmt.Fprintln(os.Stderr, "not permitted\nsecond line")
		os.Exit(3)
	case "act-environment":
		fmt.Println(os.Environ())
	}
}

func underWine() bool { return runtime.GOOS == "windows" && os.Getenv("WINELOADER") != "" }

func thisProgram(t *testing.T) string {
	path, err := os.Executable()
	require.NoError(t, err)
	return path
}

// copyProgram puts a copy of the test binary in a folder.
func copyProgram(t *testing.T, dir, name string) string {
	content, err := os.ReadFile(thisProgram(t))
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(dir, 0o700))
	path := filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(path, content, 0o700))
	return path
}

// startWaiting starts a program with a secret in its arguments and its environment.
func startWaiting(t *testing.T, program string) int {
	cmd := exec.Command(program, "act-wait", "--password="+canary)
	cmd.Env = append(os.Environ(), "TOKEN=environment-"+canary)
	input, err := cmd.StdinPipe()
	require.NoError(t, err)
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		input.Close()
		assert.NoError(t, cmd.Wait())
	})
	_, err = bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)
	return cmd.Process.Pid
}

func only[Row any](t *testing.T, rows []Row, match func(Row) bool) Row {
	t.Helper()
	found := slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return !match(r) })
	require.Len(t, found, 1, "among %+v", rows)
	return found[0]
}

func processWithID(t *testing.T, c Config, pid int) abi.Process {
	t.Helper()
	found, err := c.Processes(t.Context())
	require.NoError(t, err)
	return only(t, found.Rows, func(p abi.Process) bool { return p.PID == pid })
}

func asJSON[T any](t *testing.T, value T) string {
	data, err := json.Marshal(value)
	require.NoError(t, err)
	return string(data)
}

func currentUser(t *testing.T) string {
	me, err := user.Current()
	require.NoError(t, err)
	return me.Username
}

func TestProcessesShowOneThatTheTestStarts(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	program := copyProgram(t, dir, "dropper.exe")
	p := processWithID(t, allowed, startWaiting(t, program))

	assert.Equal(t, "dropper.exe", p.Name)
	assert.Equal(t, os.Getpid(), p.ParentPID)
	assert.Equal(t, currentUser(t), p.User)
	assert.Equal(t, program, p.Executable.Path)
	assert.False(t, p.Executable.Deleted)
	if os.Getenv("TMPDIR") == "" && os.Getenv("GOTMPDIR") == "" {
		assert.True(t, p.Executable.Temporary)
	}
}

func TestCommandLinesStayHiddenUnlessPolicyAllows(t *testing.T) {
	pid := startWaiting(t, thisProgram(t))
	assert.NotContains(t, asJSON(t, processWithID(t, allowed, pid)), canary)

	if underWine() {
		t.Skip("Wine does not tell one process the command line of another")
	}
	shown := processWithID(t, Config{Queries: true, CommandLines: true}, pid)
	assert.Contains(t, shown.CommandLine, "act-wait --password="+canary)
	assert.NotContains(t, asJSON(t, shown), "environment-")
}

func TestListenersShowThoseThatTheTestOpens(t *testing.T) {
	for _, c := range []struct {
		network, address string
		exposed          bool
	}{{"tcp4", "127.0.0.1", false}, {"tcp4", "0.0.0.0", true}, {"tcp6", "::1", false}, {"tcp6", "::", true}} {
		t.Run(c.address, func(t *testing.T) {
			socket, err := net.Listen(c.network, net.JoinHostPort(c.address, "0"))
			if err != nil && c.network == "tcp6" {
				t.Skip("this machine has no IPv6:", err)
			}
			require.NoError(t, err)
			ours := func(l abi.Listener) bool {
				return l.Port == socket.Addr().(*net.TCPAddr).Port && l.Address == c.address
			}

			found, err := allowed.Listeners(t.Context())
			require.NoError(t, err)
			l := only(t, found.Rows, ours)
			assert.Equal(t, c.exposed, l.Exposed)
			assert.Equal(t, os.Getpid(), l.PID)
			assert.Equal(t, currentUser(t), l.User)
			assert.Equal(t, filepath.Base(thisProgram(t)), filepath.Base(l.Executable.Path))
			assert.Equal(t, c.exposed, slices.ContainsFunc(Config{}.Info(t.Context()).Exposed, ours), "the summary has exposed listeners only")

			require.NoError(t, socket.Close())
			found, err = allowed.Listeners(t.Context())
			require.NoError(t, err)
			assert.False(t, slices.ContainsFunc(found.Rows, ours))
		})
	}
}

func TestSummaryGivesAReasonForEveryState(t *testing.T) {
	info := posture.Judge(allowed.Info(t.Context()))
	assert.Equal(t, currentUser(t), info.User)
	assert.NotEmpty(t, info.OS)
	assert.Regexp(t, `\d`, info.PatchLevel)
	assert.Positive(t, info.UptimeSeconds)
	platform := info.AccessControl
	if runtime.GOOS == "windows" {
		platform = info.Antivirus
	}
	for _, p := range []abi.Protection{info.Firewall, info.DiskEncryption, info.SecureBoot, platform} {
		assert.Contains(t, []abi.State{abi.StateOn, abi.StateOff, abi.StatePartial, abi.StateUnknown}, p.State)
		assert.NotEmpty(t, p.Detail)
	}
}

// A module that reads the verdicts, and not the evidence, must take none for "on" or "off".
func TestTheHostJudgesNothing(t *testing.T) {
	info := allowed.Info(t.Context())
	defences := []abi.Protection{
		info.Firewall, info.DiskEncryption, info.SecureBoot, info.Antivirus, info.AccessControl,
	}
	for _, p := range defences {
		assert.Equal(t, abi.StateUnknown, p.State)
		assert.NotEmpty(t, p.Detail)
	}
	assert.NotEmpty(t, info.Evidence)
}

func second[A any](_ A, err error) error { return err }

func TestPolicyCanLeaveOnlyTheSummary(t *testing.T) {
	off, ctx := Config{EventChannels: allowed.EventChannels}, t.Context()
	for _, err := range []error{
		second(off.Processes(ctx)), second(off.Services(ctx)), second(off.Listeners(ctx)), second(off.Autoruns(ctx)),
		second(off.Defender(ctx)), second(off.Events(ctx, abi.EventsRequest{Channel: "System"})),
		second(call[abi.Installed](ctx, off, "system_packages", abi.Empty{})),
		second(call[abi.Updates](ctx, off, "system_updates", abi.Empty{})),
		second(call[abi.Accounts](ctx, off, "system_accounts", abi.Empty{})),
		second(call[abi.Listing[abi.Listener]](ctx, off, "system_udp_listeners", abi.Empty{})),
	} {
		assert.Equal(t, abi.Denied, abi.CodeOf(err))
	}
	assert.NotEmpty(t, off.Info(ctx).OS)
	assert.ErrorContains(t, second(off.machine(ctx).run(thisProgram(t), "act-environment")), "policy allows no program")
}

func TestAListingCarriesItsGaps(t *testing.T) {
	found, err := listed(allowed.machine(t.Context()), func(m *machine) ([]int, error) {
		for range 2 {
			m.count("hidden rows")
			m.failed("a key", os.ErrPermission)
			m.failed("a place that is not there", os.ErrNotExist)
		}
		return []int{1}, nil
	})
	require.NoError(t, err)
	assert.Equal(t, []string{"hidden rows: 2", "a key: permission denied"}, found.Gaps)
}

func TestAQueryCutShortGivesNoRows(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	found, err := allowed.Processes(ctx)
	assert.Equal(t, abi.Timeout, abi.CodeOf(err))
	assert.Empty(t, found.Rows)
}

func TestProgramsRunWithLimitsAndNoEnvironment(t *testing.T) {
	t.Setenv("ZTMCP_MASTER_PASSWORD", canary)
	program, run := thisProgram(t), allowed.machine(t.Context()).run
	output, err := run(program, "act-environment")
	require.NoError(t, err)
	assert.Contains(t, string(output), "PATH=")
	assert.NotContains(t, string(output), canary)

	assert.ErrorContains(t, second(run(filepath.Base(program))), "not an absolute path")
	assert.ErrorContains(t, second(run(program, "act-flood")), "more than 8 MiB")
	assert.EqualError(t, second(run(program, "act-fail")), filepath.Base(program)+": not permitted")

	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	assert.ErrorContains(t, second(allowed.machine(ctx).runProgram(program, "act-hang")), "did not finish in time")
}

func TestUDPListenersShowOneThatTheTestOpens(t *testing.T) {
	// Wine refuses an option that net.ListenUDP sets.
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_DGRAM, 0)
	require.NoError(t, err)
	defer func() { _ = syscall.Close(socket) }()
	require.NoError(t, syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	bound, err := syscall.Getsockname(socket)
	require.NoError(t, err)
	found, err := listed(allowed.machine(t.Context()), (*machine).udpListeners)
	require.NoError(t, err)
	ours := only(t, found.Rows, func(l abi.Listener) bool {
		return l.Address == "127.0.0.1" && l.Port == bound.(*syscall.SockaddrInet4).Port
	})
	assert.False(t, ours.Exposed)
	assert.Equal(t, os.Getpid(), ours.PID)
}

func TestThisMachineHasAnAdministrator(t *testing.T) {
	found, err := allowed.machine(t.Context()).localAccounts()
	require.NoError(t, err)
	require.NotEmpty(t, found.Rows)
	if underWine() { // which lists no members of a group, and that must not read as an empty one
		assert.Contains(t, strings.Join(found.Gaps, " "), "the members of Administrators")
		return
	}
	isAdmin := func(u posture.User) bool { return len(u.Admin) > 0 }
	assert.True(t, slices.ContainsFunc(posture.Users(found), isAdmin), found)
}
