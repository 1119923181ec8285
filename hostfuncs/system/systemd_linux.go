package system

import (
	"cmp"
	"context"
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
	machine
	gaps    *gaps
	files   map[string]string   // by unit name
	masked  map[string]bool     // linked to /dev/null
	aliases map[string]string   // another name of a unit
	wanted  map[string]bool     // linked from a .wants or .requires folder
	dropIns map[string][]string // the .d folders, by unit name
}

func (m machine) units(folders []string, g *gaps) units {
	u := units{m, g, map[string]string{}, map[string]bool{}, map[string]string{}, map[string]bool{}, map[string][]string{}}
	for _, folder := range folders {
		if strings.HasPrefix(folder, "/lib/") && sameFile(m.root+folder, m.root+"/usr"+folder) {
			continue
		}
		for _, file := range m.list(folder, g) {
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
		for _, link := range u.list(file, u.gaps) {
			u.wanted[path.Base(link)] = true
		}
	case ".d":
		name = strings.TrimSuffix(name, suffix)
		u.dropIns[name] = append(u.dropIns[name], file)
	case ".service", ".timer", ".socket", ".path":
		if u.files[name] != "" || u.aliases[name] != "" {
			return
		}
		target, _ := os.Readlink(u.root + file)
		if other := path.Base(target); path.Ext(other) == suffix && other != name && other != template(name) && !outsideUnitFolders(target) {
			u.aliases[name] = other
			return
		}
		u.files[name], u.masked[name] = file, target == "/dev/null"
	}
}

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

// load reads a unit and its drop-ins. The file is empty for a unit that is masked or not installed.
func (u units) load(name string) (file string, unit settings) {
	file = cmp.Or(u.files[name], u.files[template(name)])
	if file == "" || u.masked[name] || u.masked[template(name)] {
		return "", nil
	}
	text, err := u.read(file)
	u.gaps.note(file, err)
	unit = settings{}
	unit.parse(text)
	dropIns := map[string]string{}
	for _, folder := range slices.Concat(u.dropIns[name], u.dropIns[template(name)], u.dropIns[path.Ext(name)[1:]]) {
		u.eachFile(folder, ".conf", u.gaps, func(file, text string) {
			if _, overridden := dropIns[path.Base(file)]; !overridden {
				dropIns[path.Base(file)] = text
			}
		})
	}
	for _, dropIn := range slices.Sorted(maps.Keys(dropIns)) {
		unit.parse(dropIns[dropIn])
	}
	return file, unit
}

// settings holds the values of each key in a unit, a desktop entry or os-release.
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
func (m machine) unitPrograms(unit settings, keys ...string) []abi.Executable {
	conditional := slices.ContainsFunc(slices.Collect(maps.Keys(unit)), func(key string) bool { return strings.HasPrefix(key, "Condition") })
	var programs []abi.Executable
	for _, key := range keys {
		for _, line := range unit[key] {
			command := strings.TrimLeft(line, "@-:+!|")
			program := m.firstWord(command)
			// These units expect their program to be absent at times, or find it under another root.
			if conditional || strings.HasPrefix(line, "-") || unit.last("RootDirectory")+unit.last("RootImage") != "" {
				program.Deleted = false
			}
			programs = append(programs, program)
		}
	}
	return programs
}

// firstWord describes the program of a command that no shell interprets.
func (m machine) firstWord(command string) abi.Executable {
	end := " \t"
	if command != "" && (command[0] == '"' || command[0] == '\'') && strings.Contains(command[1:], command[:1]) {
		end, command = command[:1], command[1:]
	}
	if i := strings.IndexAny(command, end); i >= 0 {
		return m.program(command[:i], command[i:])
	}
	return m.program(command)
}

func (m machine) systemdRuns() bool { return !missing(m.root + "/run/systemd/system") }

// activeUnits are the system's units that are started now.
func (m machine) activeUnits(g *gaps) map[string]bool {
	active := map[string]bool{}
	for _, link := range m.list("/run/systemd/units", g) {
		if name, ok := strings.CutPrefix(path.Base(link), "invocation:"); ok {
			active[name] = true
		}
	}
	return active
}

// servicePIDs gives the first process in each system service's control group.
func (m machine) servicePIDs() map[string]int {
	first := map[string]int{}
	pids, _ := m.pids()
	for _, pid := range pids {
		groups, _ := readProc(m.proc(pid, "cgroup"))
		for part := range strings.FieldsFuncSeq(groups, func(r rune) bool { return r == '/' || r == '\n' }) {
			if strings.HasSuffix(part, ".service") {
				first[part] = cmp.Or(first[part], pid)
				break
			}
		}
	}
	return first
}

func (m machine) services(context.Context) (abi.Listing[abi.Service], error) {
	var g gaps
	u := m.units(systemUnitFolders, &g)
	active, pids, stopped := m.activeUnits(&g), map[string]int{}, "unknown"
	if m.systemdRuns() {
		pids, stopped = m.servicePIDs(), "stopped"
	} else {
		g = append(g, "systemd is not running, so services are listed from their files and their state is unknown; see processes")
	}
	names := slices.Concat(slices.Collect(maps.Keys(u.files)), slices.Collect(maps.Keys(u.wanted)), slices.Collect(maps.Keys(active)))
	slices.Sort(names)

	var rows []abi.Service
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
		case file == "" && !u.masked[name]:
			continue // a link that outlived its unit
		}
		switch {
		case u.masked[name]:
			row.Start = "disabled"
		case u.wanted[name]:
			row.Start = "automatic"
		}
		if programs := m.unitPrograms(unit, "ExecStart"); len(programs) > 0 {
			row.Executable, row.User = programs[0], serviceUser(unit)
		}
		rows = append(rows, row)
	}
	for _, script := range m.list("/etc/init.d", &g) {
		if name := strings.TrimSuffix(path.Base(script), ".sh"); u.files[name+".service"]+u.aliases[name+".service"] == "" && m.isExecutable(script) {
			rows = append(rows, abi.Service{Name: name, State: "unknown", Start: "unknown", Executable: executable(script)})
		}
	}
	return abi.Listing[abi.Service]{Rows: rows, Gaps: g}, nil
}

func serviceUser(unit settings) string {
	if slices.Contains([]string{"yes", "true", "on", "1"}, unit.last("DynamicUser")) {
		return cmp.Or(unit.last("User"), "(dynamic)")
	}
	return cmp.Or(unit.last("User"), "root")
}

func (m machine) isExecutable(file string) bool {
	info, err := os.Stat(m.root + file)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}
