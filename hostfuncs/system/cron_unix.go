//go:build unix

package system

import (
	"path"
	"slices"
	"strings"

	"cordon/hostfuncs/abi"
)

// cron lists the jobs of /etc/crontab, and of the users' crontabs in the spool folders.
func (m machine) cron(g *gaps, spools ...string) []abi.Autorun {
	text, err := m.read("/etc/crontab")
	g.note("/etc/crontab", err)
	rows := m.crontab("/etc/crontab", text, "")
	for _, spool := range spools {
		m.eachFile(spool, "", g, func(file, text string) {
			rows = append(rows, m.crontab(file, text, path.Base(file))...)
		})
	}
	return rows
}

// crontab lists each program of each job. Without an owner, each line names its user.
func (m machine) crontab(file, text, owner string) []abi.Autorun {
	var rows []abi.Autorun
	for line := range strings.Lines(text) {
		// A schedule starts with one of these. Comments and settings, which may be secrets, do not.
		line = strings.TrimLeft(strings.TrimSpace(line), "-")
		if line == "" || !strings.ContainsRune("0123456789*@~", rune(line[0])) {
			continue
		}
		fields := 5
		if line[0] == '@' {
			fields = 1
		}
		job := abi.Autorun{Kind: "cron", Location: file, User: owner}
		job.Trigger, line = cutFields(line, fields)
		if owner == "" {
			job.User, line = cutFields(line, 1)
		}
		switch {
		case line == "" || strings.Contains(job.Trigger, "="):
		case !isSchedule(job.Trigger) || strings.Contains(job.User, "/"):
			// A field is missing, so any of the words may be an argument.
			rows = append(rows, abi.Autorun{Kind: "cron", Location: file, User: owner})
		default:
			rows = append(rows, autorunsOf(job, m.shellPrograms(cronCommand(line)))...)
		}
	}
	return rows
}

// scheduleStarts are the ways in which a field of a schedule can begin.
var scheduleStarts = strings.Fields(`0 1 2 3 4 5 6 7 8 9 * ~ @
	jan feb mar apr may jun jul aug sep oct nov dec sun mon tue wed thu fri sat`)

func isSchedule(text string) bool {
	for field := range strings.FieldsSeq(strings.ToLower(text)) {
		if !slices.ContainsFunc(scheduleStarts, func(start string) bool { return strings.HasPrefix(field, start) }) {
			return false
		}
	}
	return true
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

func cutFields(line string, n int) (fields, rest string) {
	words := make([]string, n)
	for i := range words {
		end := strings.IndexAny(line, " \t")
		if end < 0 {
			return "", ""
		}
		words[i], line = line[:end], strings.TrimLeft(line[end:], " \t")
	}
	return strings.Join(words, " "), line
}

// cronCommand drops what follows the first unescaped %, which cron sends to the command as input.
func cronCommand(line string) string {
	for i := range len(line) {
		if line[i] == '%' && (i == 0 || line[i-1] != '\\') {
			return line[:i]
		}
	}
	return line
}
