package system

import (
	"cmp"
	"os"
	"path"
	"strings"

	"cordon/hostfuncs/abi"
)

func (m *machine) autoruns() ([]abi.Autorun, error) {
	spools := []string{"/var/spool/cron/crontabs", "/var/spool/cron/tabs"}
	if missing(m.root+spools[0]) && missing(m.root+spools[1]) {
		spools = []string{"/var/spool/cron"}
	}
	rows := m.cron(spools...)
	m.eachFile("/etc/cron.d", "", func(file, text string) { rows = append(rows, m.crontab(file, text, "")...) })
	addScript := func(kind, location, trigger, script string) {
		if m.isExecutable(script) {
			rows = append(rows, abi.Autorun{
				Kind: kind, Location: location, Trigger: trigger, User: "root", Executable: executable(script),
			})
		}
	}
	for _, period := range []string{"hourly", "daily", "weekly", "monthly", "yearly"} {
		for _, script := range m.list("/etc/cron." + period) {
			addScript("cron", path.Dir(script), "@"+period, script)
		}
	}
	addScript("rc_local", "/etc/rc.local", "boot", "/etc/rc.local")
	rows = append(rows, m.units(systemUnitFolders).autoruns("", "boot")...)
	rows = append(rows, m.desktopEntries("/etc/xdg/autostart", "")...)
	if home, err := os.UserHomeDir(); !m.failed("this user's own autoruns", err) {
		rows = append(rows, m.units(userUnitFolders(home)).autoruns(m.user(), "logon")...)
		rows = append(rows, m.desktopEntries(home+"/.config/autostart", m.user())...)
	}
	m.gap("shell start-up files, and the systemd and desktop autoruns of other users")
	return rows, nil
}

var commandKeys = []string{"ExecCondition", "ExecStartPre", "ExecStart", "ExecStartPost", "ExecStop", "ExecStopPost"}

// autoruns lists the programs of the enabled services, which have the given trigger, and of the services
// that enabled timers, sockets and paths start. The owner is empty for the system's own units.
func (u units) autoruns(owner, trigger string) (rows []abi.Autorun) {
	for _, name := range sortedKeys(u.wanted) {
		file, unit := u.load(name)
		if unit == nil || !u.wanted[name] {
			continue
		}
		job := abi.Autorun{Kind: "systemd", Location: path.Dir(file), Name: name, Trigger: trigger}
		if kind := path.Ext(name); kind != ".service" {
			job.Trigger = cmp.Or(unit.last("OnCalendar"), kind[1:])
			stem := strings.TrimSuffix(name, kind)
			service := cmp.Or(unit.last("Unit"), unit.last("Service"), stem+".service")
			if _, unit = u.load(cmp.Or(u.aliases[service], service)); unit == nil {
				_, unit = u.load(stem + "@.service") // a socket that starts a service for each connection
			}
		}
		job.User = cmp.Or(owner, serviceUser(unit))
		rows = append(rows, autorunsOf(job, u.unitPrograms(unit, commandKeys...))...)
	}
	return rows
}

func (m *machine) desktopEntries(dir, owner string) (rows []abi.Autorun) {
	m.eachFile(dir, ".desktop", func(file, text string) {
		entry := settings{}
		entry.parse(text)
		row := abi.Autorun{Kind: "desktop_autostart", Location: dir, Name: path.Base(file), Trigger: "logon"}
		row.User, row.Disabled = owner, entry.last("Hidden") == "true"
		if commands := entry["Exec"]; len(commands) > 0 { // later ones belong to menu actions
			row.Executable = m.firstWord(commands[0])
		}
		rows = append(rows, row)
	})
	return rows
}
