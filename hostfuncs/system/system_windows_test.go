package system

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
	"golang.org/x/sys/windows/svc/mgr"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/system/powershell"
	"cordon/modules/host/posture"
)

// onlyUnderWine guards the tests that add services and autoruns, which should not happen to a
// developer's own Windows.
func onlyUnderWine(t *testing.T) string {
	if !underWine() {
		t.Skip("this test changes the system, so it runs only under Wine")
	}
	return fmt.Sprint("cordon-test-", os.Getpid())
}

func TestWindowsServices(t *testing.T) {
	name := onlyUnderWine(t)
	program := copyProgram(t, filepath.Join(t.TempDir(), "Acme Tools"), "agent.exe")
	manager, err := mgr.Connect()
	require.NoError(t, err)
	defer func() { assert.NoError(t, manager.Disconnect()) }()
	wide := windows.StringToUTF16Ptr
	handle, err := windows.CreateService(manager.Handle, wide(name), nil, windows.SERVICE_ALL_ACCESS, windows.SERVICE_WIN32_OWN_PROCESS,
		windows.SERVICE_DEMAND_START, windows.SERVICE_ERROR_IGNORE, wide(`"`+program+`" --key `+canary), nil, nil, nil, nil, nil)
	require.NoError(t, err)
	service := &mgr.Service{Name: name, Handle: handle}
	defer service.Close()
	defer func() { assert.NoError(t, service.Delete()) }()

	ours := func() abi.Service {
		found, err := allowed.Services(t.Context())
		require.NoError(t, err)
		assert.NotContains(t, asJSON(t, found), canary)
		return only(t, found.Rows, func(s abi.Service) bool { return s.Name == name })
	}
	want := abi.Service{Name: name, State: "stopped", Start: "manual", User: "LocalSystem", Executable: abi.Executable{Path: program, Temporary: true}}
	assert.Equal(t, want, ours())

	require.NoError(t, windows.ChangeServiceConfig(handle, windows.SERVICE_NO_CHANGE, windows.SERVICE_DISABLED, windows.SERVICE_NO_CHANGE,
		wide(program+" --key "+canary), nil, nil, nil, nil, nil, nil))
	want.Start, want.Executable.Unquoted = "disabled", true
	assert.Equal(t, want, ours())
}

func TestARunningServiceHasAProcess(t *testing.T) {
	// Windows always runs this one. Wine does not, in the session that sets it up.
	_ = exec.Command("net", "start", "EventLog").Run()
	found, err := allowed.Services(t.Context())
	require.NoError(t, err)
	service := only(t, found.Rows, func(s abi.Service) bool { return strings.EqualFold(s.Name, "EventLog") })
	assert.Equal(t, "running", service.State)
	assert.Equal(t, "automatic", service.Start)
	assert.Positive(t, service.PID)
}

func TestWindowsAutoruns(t *testing.T) {
	name := onlyUnderWine(t)
	t.Setenv("SERVER_SECRET", canary)
	key, _, err := registry.CreateKey(registry.CURRENT_USER, `Software\Microsoft\Windows\CurrentVersion\Run`, registry.SET_VALUE)
	require.NoError(t, err)
	t.Cleanup(func() { key.Close() })
	for suffix, command := range map[string]string{"-a": `"%SystemRoot%\notepad.exe" ` + canary, "-b": `%SERVER_SECRET%\x.exe`} {
		require.NoError(t, key.SetExpandStringValue(name+suffix, command))
		t.Cleanup(func() { assert.NoError(t, key.DeleteValue(name+suffix)) })
	}
	folder, err := windows.KnownFolderPath(windows.FOLDERID_Startup, windows.KF_FLAG_CREATE)
	require.NoError(t, err)
	shortcut := filepath.Join(folder, name+".lnk")
	require.NoError(t, os.WriteFile(shortcut, nil, 0o600))
	defer os.Remove(shortcut)

	// Wine has no PowerShell, so this stands in for its answer.
	m := allowed.machine(t.Context())
	m.run = func(program string, _ ...string) ([]byte, error) {
		assert.Regexp(t, `(?i)^C:\\windows\\system32\\WindowsPowerShell\\v1.0\\powershell.exe$`, program)
		return fmt.Appendf(nil, `{"errors":{},"shortcuts":[{"File":%q,"Target":"C:\\Temp\\a.exe","Arguments":%q}],"tasks":[{"Folder":"\\","Name":"Updater",
			"State":"Ready","User":"SYSTEM","Triggers":["Time","Logon","Time"],"Execute":"wscript.exe","Arguments":"%%TEMP%%\\%[2]s.vbs"}]}`, shortcut, canary), nil
	}
	found, err := listed(m, (*machine).autoruns)
	require.NoError(t, err)
	assert.NotContains(t, asJSON(t, found), canary)
	named := func(name string) abi.Autorun {
		return only(t, found.Rows, func(a abi.Autorun) bool { return a.Name == name })
	}
	assert.Equal(t, abi.Executable{Path: os.Getenv("SystemRoot") + `\notepad.exe`}, named(name+"-a").Executable)
	assert.Equal(t, currentUser(t), named(name+"-a").User)
	assert.Equal(t, `%SERVER_SECRET%\x.exe`, named(name+"-b").Executable.Path)
	assert.Equal(t, abi.Executable{Path: `C:\Temp\a.exe`, Temporary: true, Deleted: true}, named(name+".lnk").Executable)
	assert.Equal(t, abi.Autorun{
		Kind: "scheduled_task", Location: `\`, Name: "Updater", Trigger: "logon, time", User: "SYSTEM", Executable: abi.Executable{Path: "wscript.exe", TemporaryArgument: true},
	}, named("Updater"))

	found, err = allowed.Autoruns(t.Context())
	require.NoError(t, err)
	assert.Equal(t, shortcut, named(name+".lnk").Executable.Path)
	assert.Contains(t, found.Gaps[0], "scheduled tasks")
}

// setValue makes a registry value for the length of a test.
func setValue(t *testing.T, root registry.Key, path, name string, set func(registry.Key) error) {
	key, _, err := registry.CreateKey(root, path, registry.SET_VALUE)
	require.NoError(t, err)
	require.NoError(t, set(key))
	t.Cleanup(func() {
		assert.NoError(t, key.DeleteValue(name))
		key.Close()
	})
}

func TestItemsSwitchedOffInTaskManagerAreDisabled(t *testing.T) {
	prefix := onlyUnderWine(t)
	const native = `Software\Microsoft\Windows\CurrentVersion\`
	const wow = `Software\WOW6432Node\Microsoft\Windows\CurrentVersion\`
	const machineKey, userKey = registry.LOCAL_MACHINE, registry.CURRENT_USER
	inKey := func(root registry.Key, path string) func(name string) {
		return func(name string) {
			setValue(t, root, path, name, func(key registry.Key) error { return key.SetStringValue(name, "a.exe") })
		}
	}
	inFolder := func(id *windows.KNOWNFOLDERID) func(name string) {
		return func(name string) {
			folder, err := windows.KnownFolderPath(id, windows.KF_FLAG_CREATE)
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(filepath.Join(folder, name), nil, 0o600))
			t.Cleanup(func() { assert.NoError(t, os.Remove(filepath.Join(folder, name))) })
		}
	}
	want := map[string]bool{}
	for i, c := range []struct {
		add       func(name string)
		root      registry.Key
		approvals string
		state     []byte
		disabled  bool
	}{
		{inKey(userKey, native+"Run"), userKey, "Run", []byte{3, 0, 0, 0}, true},
		{inKey(userKey, native+"Run"), userKey, "Run", []byte{7, 0, 0, 0}, true},
		{inKey(machineKey, native+"Run"), machineKey, "Run", []byte{3, 0, 0, 0}, true},
		{inKey(machineKey, wow+"Run"), machineKey, "Run32", []byte{3, 0, 0, 0}, true},
		{inFolder(windows.FOLDERID_Startup), userKey, "StartupFolder", []byte{3, 0, 0, 0}, true},
		{inFolder(windows.FOLDERID_CommonStartup), machineKey, "StartupFolder", []byte{3, 0, 0, 0}, true},

		{inKey(userKey, native+"Run"), userKey, "Run", []byte{2, 0, 0, 0}, false},
		{inKey(userKey, native+"Run"), userKey, "Run", []byte{6, 0, 0, 0}, false},
		{inKey(userKey, native+"Run"), userKey, "Run", nil, false},
		// A namesake that is switched off elsewhere must not make a live item look harmless.
		{inKey(userKey, native+"RunOnce"), userKey, "Run", []byte{3, 0, 0, 0}, false},
		{inKey(machineKey, native+"Run"), userKey, "Run", []byte{3, 0, 0, 0}, false},
		{inKey(machineKey, wow+"Run"), machineKey, "Run", []byte{3, 0, 0, 0}, false},
		{inFolder(windows.FOLDERID_CommonStartup), userKey, "StartupFolder", []byte{3, 0, 0, 0}, false},
	} {
		name := fmt.Sprint(prefix, "-", i)
		c.add(name)
		setValue(t, c.root, native+`Explorer\StartupApproved\`+c.approvals, name, func(key registry.Key) error {
			return key.SetBinaryValue(name, c.state)
		})
		want[name] = c.disabled
	}

	found, err := allowed.Autoruns(t.Context())
	require.NoError(t, err)
	got := map[string]bool{}
	for _, row := range found.Rows {
		if strings.HasPrefix(row.Name, prefix) {
			got[row.Name] = row.Disabled
		}
	}
	assert.Equal(t, want, got)
}

// The test runs itself again, since the folders are found once in a process.
func TestTheMachinesFoldersDoNotComeFromTheEnvironment(t *testing.T) {
	names := []string{
		"SystemRoot", "windir", "SystemDrive", "ComSpec", "ProgramData", "ALLUSERSPROFILE", "PUBLIC",
		"ProgramFiles", "ProgramFiles(x86)", "ProgramW6432", "CommonProgramFiles", "CommonProgramFiles(x86)",
	}
	if os.Getenv("STRIPPED") == "" {
		cmd := exec.Command(thisProgram(t), "-test.v", "-test.run=^"+t.Name()+"$")
		cmd.Env = []string{"STRIPPED=1", "SystemRoot=" + os.Getenv("SystemRoot"), `ProgramFiles=C:\forged`}
		for _, name := range names {
			cmd.Env = append(cmd.Env, "WANT_"+name+"="+os.Getenv(name))
		}
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", output)
		assert.Contains(t, string(output), "--- PASS: "+t.Name())
		return
	}

	output, err := allowed.machine(t.Context()).runProgram(thisProgram(t), "act-environment")
	require.NoError(t, err)
	for _, name := range names {
		want := strings.ToLower(os.Getenv("WANT_" + name))
		require.NotEmpty(t, want, name)
		assert.Equal(t, want+`\a.exe`, strings.ToLower(commandProgram(`"%`+name+`%\a.exe" /s`).Path))
		assert.Contains(t, strings.ToLower(string(output)), strings.ToLower(name)+"="+want)
	}
}

func TestWithoutPowerShellNothingReadsAsOff(t *testing.T) {
	onlyUnderWine(t)
	info := posture.Judge(allowed.Info(t.Context()))
	for _, p := range []abi.Protection{info.Firewall, info.Antivirus, info.DiskEncryption} {
		assert.Equal(t, abi.StateUnknown, p.State, p.Detail)
	}
	assert.Equal(t, abi.Unavailable, abi.CodeOf(second(allowed.Defender(t.Context()))))
}

func TestTheWindowsEvidenceIsJudged(t *testing.T) {
	onlyUnderWine(t)
	m := allowed.machine(t.Context())
	m.run = func(string, ...string) ([]byte, error) {
		return []byte("\ufeff" + `{"bitlocker":[1],"updates":["2025-02-12 KB1"],"defender":[{"mode":"Normal"}]}`), nil
	}
	info := posture.Judge(m.info())
	assert.Equal(t, abi.StateOn, info.DiskEncryption.State)
	assert.Equal(t, "2025-02-12 KB1", info.LastUpdate)
	assert.Contains(t, info.SecureBoot.Detail, "records no Secure Boot state")
	status, err := m.defender()
	require.NoError(t, err)
	assert.Equal(t, "Normal", status.Mode)

	const key, name = `SYSTEM\CurrentControlSet\Control\SecureBoot\State`, "UEFISecureBootEnabled"
	for value, want := range []abi.State{abi.StateOff, abi.StateOn} {
		t.Run(string(want), func(t *testing.T) {
			set := func(k registry.Key) error { return k.SetDWordValue(name, uint32(value)) }
			setValue(t, registry.LOCAL_MACHINE, key, name, set)
			assert.Equal(t, want, posture.Judge(m.info()).SecureBoot.State)
		})
	}
}

func TestSharesAreNeverLookedAt(t *testing.T) {
	assert.True(t, onLocalDisk(os.Getenv("SystemRoot")))
	for _, path := range []string{`\\server\share\x.exe`, `//server/share/x.exe`, `\\?\UNC\server\share\x.exe`, `\\.\pipe\x`, `x.exe`, `C:x.exe`} {
		assert.False(t, onLocalDisk(path), path)
	}
}

func TestLiveEvents(t *testing.T) {
	request := abi.EventsRequest{Channel: "System", Limit: 2}
	page, err := allowed.Events(t.Context(), request)
	if underWine() {
		assert.Equal(t, abi.Unavailable, abi.CodeOf(err), "Wine keeps no channels, and that must not read as an empty one")
		return
	}
	require.NoError(t, err)
	assert.Equal(t, 2, page.Count)
	request.Before = page.Next
	older, err := allowed.Events(t.Context(), request)
	require.NoError(t, err)
	assert.Less(t, older.Next, page.Next)
}

// setMachineValue changes a string or a number in the machine's registry until the test ends.
func setMachineValue[Value string | uint32](t *testing.T, path, name string, value Value,
	set func(registry.Key, string, Value) error,
) {
	key, _, err := registry.CreateKey(registry.LOCAL_MACHINE, path, registry.ALL_ACCESS)
	require.NoError(t, err)
	require.NoError(t, set(key, name, value))
	t.Cleanup(func() { assert.NoError(t, errors.Join(key.DeleteValue(name), key.Close())) })
}

func TestWinlogonEntriesHaveNoArguments(t *testing.T) {
	onlyUnderWine(t)
	setMachineValue(t, `Software\Microsoft\Windows NT\CurrentVersion\Winlogon`, "Taskman",
		`userinit.exe, C:\a.exe /key `+canary+","+canary, registry.Key.SetStringValue)
	found, err := allowed.Autoruns(t.Context())
	require.NoError(t, err)
	assert.NotContains(t, asJSON(t, found), canary)
	for path, arguments := range map[string]bool{"userinit.exe": false, `C:\a.exe`: true} {
		row := only(t, found.Rows, func(a abi.Autorun) bool { return a.Name == "Taskman" && a.Executable.Path == path })
		assert.Equal(t, arguments, row.Arguments)
	}
}

func TestAWMIConsumerHasNoArguments(t *testing.T) {
	row := wmiConsumer(powershell.Consumer{Command: `powershell.exe -File C:\Temp\a.ps1 ` + canary})
	assert.Equal(t, abi.Executable{Path: "powershell.exe", TemporaryArgument: true}, row.Executable)
}

func TestRemoteDesktopAndSMB1AreReadFromTheRegistry(t *testing.T) {
	onlyUnderWine(t)
	setMachineValue(t, rdpPolicyKey, "fDenyTSConnections", 0, registry.Key.SetDWordValue)
	setMachineValue(t, servicesKey+"mrxsmb10", "Start", 2, registry.Key.SetDWordValue)
	info := allowed.Info(t.Context())
	rdp, _ := posture.RDP(info)
	smb, _ := posture.SMB1(info)
	uac, _ := posture.UAC(info)
	assert.Equal(t, []abi.State{abi.StateOn, abi.StateOn}, []abi.State{rdp.State, smb.State})
	assert.NotEqual(t, abi.StateUnknown, uac.State)
}

func TestInstalledPrograms(t *testing.T) {
	name := onlyUnderWine(t)
	path := `Software\WOW6432Node\Microsoft\Windows\CurrentVersion\Uninstall\cordon-test`
	setMachineValue(t, path, "DisplayName", name, registry.Key.SetStringValue)
	setMachineValue(t, path, "DisplayVersion", "1.2", registry.Key.SetStringValue)
	found, err := allowed.machine(t.Context()).installed()
	require.NoError(t, err)
	assert.Contains(t, found.Rows, abi.Package{Manager: "windows", Name: name, Version: "1.2"})
}
