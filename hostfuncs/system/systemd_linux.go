package system

import (
	"cmp"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"cordon/hostfuncs/abi"
)

// Units are read from their files. That needs no program and no bus, and it also works where
// systemd is installed but not running.

// systemUnitFolders are in order of precedence.
var systemUnitFolders = []string{
	"/etc/systemd/system.control", "/run/systemd/system.control", "/run/systemd/transient", "/run/systemd/generator.early",
	"/etc/systemd/system", "/run/systemd/system", "/run/systemd/generator",
	"/usr/local/lib/systemd/system", "/usr/lib/systemd/system", "/lib/systemd/system", "/run/systemd/generator.late",
}

func userUnitFolders(home string) []string {
	return []string{home + "/.config/systemd/user", "/etc/systemd/user", home + "/.local/share/systemd/user", "/usr/local/lib/systemd/user", "/usr/lib/systemd/user"}
}

// units indexes the unit folders of one systemd instance.
type units struct {
	*machine
	files   map[string]string   // by unit name; masked for one that is linked there
	aliases map[string]string   // another name of a unit
	wanted  map[string]bool     // linked from a .wants or .requires folder
	dropIns map[string][]string // the .d folders, by unit name
}

const (
	masked = "/dev/null"
	// activeUnit, with a unit's name after it, is a link that exists while that unit is started.
	activeUnit = "/run/systemd/units/invocation:"
)

func (m *machine) units(folders []string) units {
	u := units{m, map[string]string{}, map[string]string{}, map[string]bool{}, map[string][]string{}}
	for _, folder := range folders {
		for _, file := range m.list(folder) {
			u.add(file)
		}
	}
	for alias, name := range u.aliases {
		u.wanted[name] = u.wanted[name] || u.wanted[alias] || alias == "display-manager.service"
		delete(u.wanted, alias)
	}
	return u
}

func (u units) add(file string) {
	name := path.Base(file)
	switch suffix := path.Ext(name); suffix {
	case ".wants", ".requires", ".upholds":
		for _, link := range u.list(file) {
			u.wanted[path.Base(link)] = true
		}
	case ".d":
		name = strings.TrimSuffix(name, suffix)
		u.dropIns[name] = append(u.dropIns[name], file)
	case ".service", ".timer", ".socket", ".path":
		if u.has(name) {
			return
		}
		target, _ := os.Readlink(u.root + file)
		switch other := path.Base(target); {
		case target == masked:
			u.files[name] = masked
		case path.Ext(other) == suffix && other != name && other != template(name) && !outsideUnitFolders(target):
			u.aliases[name] = other
		case suffix == ".timer" && strings.HasSuffix(path.Dir(file), "/transient"):
			u.files[name], u.wanted[name] = file, true // systemd-run links its timers from nowhere
		default:
			u.files[name] = file
		}
	}
}

func (u units) has(name string) bool { return u.files[name] != "" || u.aliases[name] != "" }

// outsideUnitFolders tells a unit that is linked in from elsewhere from an alias of another unit.
func outsideUnitFolders(target string) bool {
	return strings.Contains(target, "/") && !strings.Contains(target, "/systemd/")
}

// template is getty@.service for getty@tty1.service.
func template(name string) string {
	if prefix, _, ok := strings.Cut(name, "@"); ok {
		return prefix + "@" + path.Ext(name)
	}
	return name
}

// load reads a unit and its drop-ins. The unit is nil if it is masked or not installed.
func (u units) load(name string) (file string, unit settings) {
	file = cmp.Or(u.files[name], u.files[template(name)])
	if file == "" || file == masked {
		return file, nil
	}
	text, err := u.read(file)
	u.failed(file, err)
	unit = settings{}
	unit.parse(text)
	dropIns := map[string]string{}
	for _, folder := range slices.Concat(u.dropIns[name], u.dropIns[template(name)], u.dropIns[path.Ext(name)[1:]]) {
		u.eachFile(folder, ".conf", func(file, text string) {
			if _, overridden := dropIns[path.Base(file)]; !overridden {
				dropIns[path.Base(file)] = text
			}
		})
	}
	for _, dropIn := range sortedKeys(dropIns) {
		unit.parse(dropIns[dropIn])
	}
	return file, unit
}

// settings holds the values of each key in a unit, a desktop entry or os-release. go-systemd's reader
// would not do: it stops at a line of 2 KiB, and continues lines by other rules than systemd's.
type settings map[string][]string

// lineEndings are the others that systemd accepts.
var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\n")

func (s settings) parse(text string) {
	var pending strings.Builder
	for line := range strings.Lines(lineEndings.Replace(text) + "\n\n") {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "#") || strings.HasPrefix(line, ";") {
			continue
		}
		// Backslashes escape each other, so only an odd one at the end continues the line.
		backslashes := len(line) - len(strings.TrimRight(line, `\`))
		if backslashes%2 == 1 {
			pending.WriteString(line[:len(line)-1] + " ")
			continue
		}
		pending.WriteString(line)
		key, value, ok := strings.Cut(pending.String(), "=")
		pending.Reset()
		if key, value = strings.TrimSpace(key), strings.TrimSpace(value); value != "" {
			s[key] = append(s[key], value)
		} else if ok {
			delete(s, key) // an empty value clears a list
		}
	}
}

func (s settings) last(key string) string {
	if values := s[key]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// unitPrograms describes the programs that a unit runs for the given keys.
func (m *machine) unitPrograms(unit settings, keys ...string) []abi.Executable {
	conditional := slices.ContainsFunc(sortedKeys(unit), func(key string) bool {
		return strings.HasPrefix(key, "Condition") || key == "RootDirectory" || key == "RootImage"
	})
	var programs []abi.Executable
	for _, key := range keys {
		for _, line := range unit[key] {
			command := strings.TrimLeft(line, "@-:+!|")
			program := m.firstWord(command)
			// These units expect their program to be absent at times, or find it under another root.
			if conditional || strings.HasPrefix(line, "-") {
				program.Deleted = false
			}
			programs = append(programs, program)
		}
	}
	return programs
}

// firstWord describes the program of a command that no shell interprets.
func (m *machine) firstWord(command string) abi.Executable {
	end := " \t"
	if command != "" && (command[0] == '"' || command[0] == '\'') && strings.Contains(command[1:], command[:1]) {
		end, command = command[:1], command[1:]
	}
	if i := strings.IndexAny(command, end); i >= 0 {
		return m.program(command[:i], command[i:])
	}
	return m.program(command)
}

// servicePIDs gives the first process in each system service's control group.
func (m *machine) servicePIDs() map[string]int {
	first := map[string]int{}
	for _, pid := range m.pids() {
		groups, _ := m.readProc(pid, "cgroup")
		if before, _, found := strings.Cut(strings.ReplaceAll(groups, "\n", "/"), ".service/"); found {
			name := path.Base(before) + ".service"
			first[name] = cmp.Or(first[name], pid)
		}
	}
	return first
}

func (m *machine) services() (rows []abi.Service, _ error) {
	u := m.units(systemUnitFolders)
	pids, stopped := map[string]int{}, "unknown"
	if missing(m.root + "/run/systemd/system") {
		m.gap("systemd is not running, so services are listed from their files and their state is unknown; " +
			"see processes")
	} else {
		pids, stopped = m.servicePIDs(), "stopped"
	}
	active := map[string]bool{}
	for _, link := range m.list(path.Dir(activeUnit)) {
		if name, ok := strings.CutPrefix(link, activeUnit); ok {
			active[name] = true
		}
	}
	names := slices.Concat(sortedKeys(u.files), sortedKeys(u.wanted), sortedKeys(active))
	slices.Sort(names)

	for _, name := range slices.Compact(names) {
		if !strings.HasSuffix(name, ".service") || strings.HasSuffix(name, "@.service") {
			continue
		}
		file, unit := u.load(name)
		row := abi.Service{Name: strings.TrimSuffix(name, ".service"), State: stopped, Start: "manual", PID: pids[name]}
		switch {
		case row.PID != 0:
			row.State = "running"
		case active[name]:
			row.State = "active"
		case file == "":
			continue // a link that outlived its unit
		}
		switch {
		case file == masked:
			row.Start = "disabled"
		case u.wanted[name]:
			row.Start = "automatic"
		}
		if programs := m.unitPrograms(unit, "ExecStart"); len(programs) > 0 {
			row.Executable, row.User = programs[0], serviceUser(unit)
		}
		rows = append(rows, row)
	}
	for _, script := range m.list("/etc/init.d") {
		if name := strings.TrimSuffix(path.Base(script), ".sh"); !u.has(name+".service") && m.isExecutable(script) {
			rows = append(rows, abi.Service{Name: name, State: "unknown", Start: "unknown", Executable: executable(script)})
		}
	}
	return rows, nil
}

func sortedKeys[Value any](m map[string]Value) []string { return slices.Sorted(maps.Keys(m)) }

func serviceUser(unit settings) string {
	if slices.Contains([]string{"yes", "true", "on", "1"}, unit.last("DynamicUser")) {
		return cmp.Or(unit.last("User"), "(dynamic)")
	}
	return cmp.Or(unit.last("User"), "root")
}
