package system

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/system/powershell"
)

func (m machine) autoruns(ctx context.Context) (abi.Listing[abi.Autorun], error) {
	var g gaps
	var startup powershell.Startup
	output, err := m.powerShell(ctx, powershell.StartupScript)
	if err == nil {
		startup, err = powershell.ReadStartup(output)
	}
	if err != nil {
		startup.Gaps = []string{"scheduled tasks and the targets of Startup shortcuts: " + err.Error()}
	}
	g = append(g, startup.Gaps...)

	users := accounts{}
	rows := runKeys(registry.LOCAL_MACHINE, "HKLM", "", "", &g)
	hives, err := registry.USERS.ReadSubKeyNames(-1)
	g.note("HKU", err)
	for _, sid := range hives {
		if !strings.HasSuffix(sid, "_Classes") {
			rows = append(rows, runKeys(registry.USERS, "HKU", sid+`\`, users.name(sid), &g)...)
		}
	}
	token := windows.GetCurrentProcessToken()
	common := startupFolder(windows.FOLDERID_CommonStartup, "", startup.Shortcuts, &g)
	markDisabled(common, registry.LOCAL_MACHINE, startupApproved+"StartupFolder", &g)
	own := startupFolder(windows.FOLDERID_Startup, tokenUser(token, users), startup.Shortcuts, &g)
	markDisabled(own, registry.CURRENT_USER, startupApproved+"StartupFolder", &g)
	rows = slices.Concat(rows, common, own)
	for _, task := range startup.Tasks {
		rows = append(rows, scheduledTask(task))
	}
	if !token.IsElevated() {
		g = append(g, "without elevation, Windows hides some scheduled tasks")
	}
	g = append(g, "other users' Startup folders, Run keys of users who are logged off, WMI subscriptions, Winlogon and drivers")
	return abi.Listing[abi.Autorun]{Rows: rows, Gaps: g}, nil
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

func runKeys(root registry.Key, rootName, prefix, user string, g *gaps) []abi.Autorun {
	var rows []abi.Autorun
	for _, list := range runLists {
		key, err := openKey(root, prefix+list.path)
		g.note(strings.TrimSuffix(rootName+`\`+prefix, `\`), err)
		if err != nil {
			continue
		}
		row := abi.Autorun{Kind: "run_key", Location: rootName + `\` + prefix + list.path, Trigger: "logon", User: user}
		names, err := key.ReadValueNames(-1)
		g.note(row.Location, err)
		first := len(rows)
		for _, name := range names {
			if command := text(key, name); command != "" {
				row.Name, row.Executable = name, commandProgram(command)
				rows = append(rows, row)
			}
		}
		key.Close()
		if list.approvals != "" {
			markDisabled(rows[first:], root, prefix+startupApproved+list.approvals, g)
		}
	}
	return rows
}

// markDisabled marks the rows that were switched off in Task Manager or Settings. Those leave an
// item in place, and set the lowest bit of a value with its name in a key of approvals.
func markDisabled(rows []abi.Autorun, root registry.Key, approvals string, g *gaps) {
	key, err := openKey(root, approvals)
	if err != nil {
		g.note(approvals, err)
		return
	}
	defer key.Close()
	for i := range rows {
		state, _, _ := key.GetBinaryValue(rows[i].Name) // an item without one runs
		rows[i].Disabled = len(state) > 0 && state[0]&1 != 0
	}
}

func startupFolder(id *windows.KNOWNFOLDERID, user string, shortcuts []powershell.Shortcut, g *gaps) []abi.Autorun {
	dir, err := windows.KnownFolderPath(id, windows.KF_FLAG_DONT_VERIFY)
	if g.note("a Startup folder", err); err != nil {
		return nil
	}
	dir = expand(dir) // Windows leaves in a variable that our environment lacks
	entries, err := os.ReadDir(dir)
	g.note(dir, err)
	var rows []abi.Autorun
	for _, entry := range entries {
		file := filepath.Join(dir, entry.Name())
		if strings.EqualFold(entry.Name(), "desktop.ini") {
			continue
		}
		row := abi.Autorun{Kind: "startup_folder", Location: dir, Name: entry.Name(), Trigger: "logon", User: user, Executable: executable(file)}
		if i := slices.IndexFunc(shortcuts, func(s powershell.Shortcut) bool { return s.Target != "" && strings.EqualFold(s.File, file) }); i >= 0 {
			row.Executable = checked(executable(shortcuts[i].Target, shortcuts[i].Arguments))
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
