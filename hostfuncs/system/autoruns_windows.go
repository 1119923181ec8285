package system

import (
	"cmp"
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
	if answer.Consumers == nil {
		m.gap("WMI subscriptions: " + answer.Why("consumers"))
	}
	rows := m.runKeys(registry.LOCAL_MACHINE, "HKLM", "", "")
	rows = append(rows, m.winlogon(registry.LOCAL_MACHINE, "HKLM", "", "")...)
	hives, err := registry.USERS.ReadSubKeyNames(-1)
	m.failed("HKU", err)
	for _, sid := range hives {
		if !strings.HasSuffix(sid, "_Classes") {
			rows = append(rows, m.runKeys(registry.USERS, "HKU", sid+`\`, m.account(sid))...)
			rows = append(rows, m.winlogon(registry.USERS, "HKU", sid+`\`, m.account(sid))...)
		}
	}
	token := windows.GetCurrentProcessToken()
	rows = append(rows, m.startupFolder(windows.FOLDERID_CommonStartup, registry.LOCAL_MACHINE, "", answer)...)
	rows = append(rows, m.startupFolder(windows.FOLDERID_Startup, registry.CURRENT_USER, m.tokenUser(token), answer)...)
	for _, task := range answer.Tasks {
		rows = append(rows, scheduledTask(task))
	}
	for _, consumer := range answer.Consumers {
		rows = append(rows, wmiConsumer(consumer))
	}
	if !token.IsElevated() {
		m.gap("without elevation, Windows hides some scheduled tasks")
	}
	m.gap("other users' Startup folders, the keys of users who are logged off, and drivers")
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

// winlogon lists the programs that Winlogon starts. Each value is a list, with commas.
func (m *machine) winlogon(root registry.Key, rootName, prefix, user string) (rows []abi.Autorun) {
	path := prefix + `Software\Microsoft\Windows NT\CurrentVersion\Winlogon`
	row := abi.Autorun{Kind: "winlogon", Location: rootName + `\` + path, Trigger: "logon", User: user}
	for _, name := range []string{"Shell", "Userinit", "Taskman", "AppSetup"} {
		list, err := registryValue(root, path, name, registry.Key.GetStringValue)
		m.failed(row.Location, err)
		for command := range strings.SplitSeq(list, ",") {
			if command = strings.TrimSpace(command); command == "" {
				continue
			}
			row.Name, row.Executable = name, commandProgram(command)
			row.Arguments = strings.Trim(expand(command), `"`) != row.Executable.Path
			rows = append(rows, row)
			if row.Arguments { // so the next comma may be among them
				break
			}
		}
	}
	return rows
}

func wmiConsumer(consumer powershell.Consumer) abi.Autorun {
	program := commandProgram(cmp.Or(consumer.Program, consumer.Command))
	program.TemporaryArgument = program.TemporaryArgument || consumer.Program != "" && inTemporaryFolder(consumer.Command)
	return abi.Autorun{
		Kind: "wmi", Location: consumer.Namespace + ":" + consumer.Class, Name: consumer.Name,
		Trigger: "WMI event", User: "SYSTEM", Executable: program,
	}
}
