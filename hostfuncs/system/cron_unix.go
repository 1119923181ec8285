//go:build unix

package system

import (
	"path"
	"slices"
	"strings"

	"cordon/hostfuncs/abi"
)

// cron lists the jobs of /etc/crontab, and of the users' crontabs in the spool folders.
func (m *machine) cron(spools ...string) []abi.Autorun {
	text, err := m.read("/etc/crontab")
	m.failed("/etc/crontab", err)
	rows := m.crontab("/etc/crontab", text, "")
	for _, spool := range spools {
		m.eachFile(spool, "", func(file, text string) {
			rows = append(rows, m.crontab(file, text, path.Base(file))...)
		})
	}
	return rows
}

const (
	// A field of a schedule has numbers and names, with the signs of lists, ranges and steps between them.
	cronName = `(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|` +
		`sep(?:tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?|` +
		`(?:sun|mon|fri)(?:day)?|tue(?:sday)?|wed(?:nesday)?|thu(?:rsday)?|sat(?:urday)?)`
	cronField = `(?:[0-9*~,/-]|` + cronName + `)+`
	// What follows the first unescaped % is the command's input.
	cronCommand = `((?:[^%\\]|\\.)*)`
)

var (
	// cronJob matches what looks like a job. Comments and settings, which may be secrets, do not.
	cronJob = lazyRegexp(`^-*(?:@[^\s=]*|[0-9*~][^\s=]*(?:\s+[^\s=]+){4})\s+\S`)
	// cronLine parts a well-formed one into its schedule and the rest.
	cronLine = lazyRegexp(`^-*(@\w+|(?:` + cronField + `[ \t]+){4}` + cronField + `)[ \t]+` + cronCommand)
	// userName matches what can be the name of an account.
	userName = lazyRegexp(`^[\pL\w.@\\-]+$`)
)

// crontab lists each program of each job. Without an owner, each line names its user.
func (m *machine) crontab(file, text, owner string) (rows []abi.Autorun) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if !cronJob().MatchString(line) {
			continue
		}
		job := abi.Autorun{Kind: "cron", Location: file, User: owner}
		var programs []abi.Executable
		// If a field is missing, any of the words may be an argument, and none is shown.
		if parts := cronLine().FindStringSubmatch(line); parts != nil {
			user, command := owner, parts[2]
			if owner == "" {
				user, command, _ = strings.Cut(strings.ReplaceAll(command, "\t", " "), " ")
			}
			if owner != "" || userName().MatchString(user) {
				job.Trigger, job.User = strings.Join(strings.Fields(parts[1]), " "), user
				programs = m.shellPrograms(command)
			}
		}
		// Any user but root may be a program in a line that lacks its user, and then the next word is an argument.
		if owner == "" && job.User != "root" && len(programs) > 0 && !m.isPlainlyAProgram(programs[0].Path) {
			programs[0].Path = ""
		}
		if len(programs) == 0 || programs[0].Path == "" {
			m.count("cron lines whose program could not be told from its arguments")
		}
		rows = append(rows, autorunsOf(job, programs)...)
	}
	return rows
}

// isPlainlyAProgram reports whether a word is written as a path, or names a program that is installed.
func (m *machine) isPlainlyAProgram(word string) bool {
	folders := []string{"/usr/local/sbin/", "/usr/local/bin/", "/usr/sbin/", "/usr/bin/", "/sbin/", "/bin/"}
	start, _, isPath := strings.Cut(word, "/")
	return isPath && slices.Contains([]string{"", ".", "~", "$HOME"}, start) ||
		slices.ContainsFunc(folders, func(folder string) bool { return m.isExecutable(folder + word) })
}

// autorunsOf makes a row for each program of a job. A job whose program cannot be told still gets one.
func autorunsOf(job abi.Autorun, programs []abi.Executable) []abi.Autorun {
	rows := []abi.Autorun{job}
	for i, program := range programs {
		job.Executable = program
		rows = append(rows[:i], job)
	}
	return rows
}
