package system

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/system/powershell"
)

func (m *machine) autoruns() ([]abi.Autorun, error) {
	answer := powershell.Read(m.powerShell(powershell.StartupScript))
	if answer.Tasks == nil {
		m.gap("scheduled tasks: " + answer.Why("tasks"))
	}
	if answer.Shortcuts == nil {
		m.gap("the targets of Startup shortcuts: " + answer.Why("shortcuts"))
	}
	rows := m.runKeys(registry.LOCAL_MACHINE, "HKLM", "", "")
	hives, err := registry.USERS.ReadSubKeyNames(-1)
	m.failed("HKU", err)
	for _, sid := range hives {
		if !strings.HasSuffix(sid, "_Classes") {
			rows = append(rows, m.runKeys(registry.USERS, "HKU", sid+`\`, m.account(sid))...)
		}
	}
	token := windows.GetCurrentProcessToken()
	rows = append(rows, m.startupFolder(windows.FOLDERID_CommonStartup, registry.LOCAL_MACHINE, "", answer)...)
	rows = append(rows, m.startupFolder(windows.FOLDERID_Startup, registry.CURRENT_USER, m.tokenUser(token), answer)...)
	for _, task := range answer.Tasks {
		rows = append(rows, scheduledTask(task))
	}
	if !token.IsElevated() {
		m.gap("without elevation, Windows hides some scheduled tasks")
	}
	m.gap("other users' Startup folders, Run keys of users who are logged off, WMI subscriptions, Winlogon and drivers")
	return rows, nil
}

const startupApproved = `Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\`

// runLists are the keys whose values run at logon. approvals is the key under StartupApproved that
// can switch a value off, and is empty where Windows consults none.
var runLists = []struct{ path, approvals string }{
	{`Software\Microsoft\Windows\CurrentVersion\Run`, "Run"},
	{`Software\Microsoft\Windows\CurrentVersion\RunOnce`, ""},
	{`Software\Microsoft\Windows\CurrentVersion\Policies\Explorer\Run`, ""},
	{`Software\WOW6432Node\Microsoft\Windows\CurrentVersion\Run`, "Run32"},
	{`Software\WOW6432Node\Microsoft\Windows\CurrentVersion\RunOnce`, ""},
	{`Software\WOW6432Node\Microsoft\Windows\CurrentVersion\Policies\Explorer\Run`, ""},
}

func (m *machine) runKeys(root registry.Key, rootName, prefix, user string) (rows []abi.Autorun) {
	for _, list := range runLists {
		key, err := openKey(root, prefix+list.path)
		if m.failed(strings.TrimSuffix(rootName+`\`+prefix, `\`), err) {
			continue
		}
		row := abi.Autorun{Kind: "run_key", Location: rootName + `\` + prefix + list.path, Trigger: "logon", User: user}
		names, err := key.ReadValueNames(-1)
		m.failed(row.Location, err)
		for _, name := range names {
			if command, _, _ := key.GetStringValue(name); command != "" {
				row.Name, row.Executable = name, commandProgram(command)
				row.Disabled = list.approvals != "" && m.switchedOff(root, prefix+startupApproved+list.approvals, name)
				rows = append(rows, row)
			}
		}
		key.Close()
	}
	return rows
}

// switchedOff reports whether an item was switched off in Task Manager or Settings. Those leave it
// in place, and set the lowest bit of a value with its name in a key of approvals.
func (m *machine) switchedOff(root registry.Key, approvals, name string) bool {
	state, err := registryValue(root, approvals, name, registry.Key.GetBinaryValue)
	return !m.failed(approvals, err) && len(state) > 0 && state[0]&1 != 0
}

// startupFolder lists a folder's items, whose approvals are under root.
func (m *machine) startupFolder(id *windows.KNOWNFOLDERID, root registry.Key, user string, answer powershell.Answer) (
	rows []abi.Autorun,
) {
	dir, err := windows.KnownFolderPath(id, windows.KF_FLAG_DONT_VERIFY)
	if m.failed("a Startup folder", err) {
		return nil
	}
	dir = expand(dir) // Windows leaves in a variable that our environment lacks
	entries, err := os.ReadDir(dir)
	m.failed(dir, err)
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), "desktop.ini") {
			continue
		}
		file := filepath.Join(dir, entry.Name())
		row := abi.Autorun{Kind: "startup_folder", Location: dir, Name: entry.Name(), Trigger: "logon", User: user}
		row.Executable, row.Disabled = executable(file), m.switchedOff(root, startupApproved+"StartupFolder", row.Name)
		for _, shortcut := range answer.Shortcuts {
			if shortcut.Target != "" && strings.EqualFold(shortcut.File, file) {
				row.Executable = checked(executable(shortcut.Target, shortcut.Arguments))
			}
		}
		rows = append(rows, row)
	}
	return rows
}

func scheduledTask(task powershell.Task) abi.Autorun {
	slices.Sort(task.Triggers)
	// People do put whole commands in the field for the program, so it is read as one.
	program := commandProgram(task.Execute)
	program.Unquoted = false
	program.TemporaryArgument = program.TemporaryArgument || inTemporaryFolder(task.Arguments)
	return abi.Autorun{
		Kind: "scheduled_task", Location: task.Folder, Name: task.Name, User: task.User, Disabled: task.State == "Disabled",
		Trigger: strings.ToLower(strings.Join(slices.Compact(task.Triggers), ", ")), Executable: program,
	}
}
