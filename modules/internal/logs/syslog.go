package logs

import (
	"slices"
	"strconv"
	"strings"

	"cordon/modules/internal/escape"
	"cordon/modules/sdk/record"
)

// Syslog is RFC 3164, with its own time or RFC 3339's, and RFC 5424.
var Syslog = &Format{
	Name:    "syslog",
	Event:   fields("program,outcome"),
	Columns: fields("host,program,message"),
	Session: fields("pid"),
	mapped:  withLogins(fieldMap{}),
	isLogon: hasOutcome,
}

// The columns of a syslog line. The message is last, as withPairs needs.
const (
	sysHost = iota
	sysProgram
	sysPID
	sysFacility
	sysSeverity
	sysMessageID
	sysStructured
	sysMessage
)

var (
	facilities = strings.Fields("kern user mail daemon auth syslog lpr news uucp cron authpriv ftp ntp audit alert " +
		"clock local0 local1 local2 local3 local4 local5 local6 local7")
	severities = strings.Fields("emerg alert crit err warning notice info debug")
)

type syslogReader struct {
	*file
	row withPairs
	// previous is the last line that was not "last message repeated", or "" after a jump.
	previous string
}

func sniffSyslog(f *file, head string) (layout, bool) {
	columns := newTable("", "host", "program", "pid", "facility", "severity", "msgid", "structured_data", "message")
	r := &syslogReader{file: f, row: withPairs{table: columns}}
	l := layout{format: Syslog, divisible: always, parse: r.parse, seek: func(int64) error {
		r.previous = ""
		return nil
	}}
	// Many other logs open with a time and a word. A program's name, with a colon, tells syslog from them.
	_, fits := fitsMost(head, layout{parse: func(line string, e *Entry) parsed {
		return recordIf(r.read(line, e) && (r.row.cells[sysProgram] != "" || line[0] == '<'))
	}})
	return l, fits
}

func (r *syslogReader) parse(line string, e *Entry) parsed {
	if strings.HasPrefix(line, "-- ") { // journalctl's remarks
		return isHeader
	}
	if !r.read(line, e) {
		return isBroken
	}
	message := &r.row.cells[sysMessage]
	if rest, repeats := strings.CutPrefix(*message, "last message repeated "); repeats {
		when := e.when
		if previous := r.lineBefore(e.Place.Offset); !r.read(previous, e) {
			r.read(line, e)
		}
		e.when, e.repeats = when, repeatCount(rest)
		return isRecord
	}
	if rest, repeats := strings.CutPrefix(*message, "message repeated "); repeats {
		if _, inner, isWhole := strings.Cut(rest, " times: ["); isWhole {
			*message, e.repeats = strings.TrimSpace(strings.TrimSuffix(inner, "]")), repeatCount(rest)
		}
	}
	r.previous = line
	return isRecord
}

// repeatCount reads "5 times". Any program can log those words, so the count is bounded.
func repeatCount(text string) int {
	const most = 1_000_000
	n, _ := strconv.Atoi(text[:min(countDigits(text), 9)]) // no digits give 0
	return min(max(n, 1), most)
}

// lineBefore returns the line that "last message repeated" stands for.
func (r *syslogReader) lineBefore(offset int64) string {
	if r.previous != "" {
		return r.previous
	}
	start := max(offset-headBytes, 0)
	before, _ := r.text(start, int(offset-start)) // without it, the line stands for itself
	for _, line := range slices.Backward(strings.Split(before, "\n")) {
		line = record.TrimLine([]byte(line))
		if line != "" && !strings.Contains(line, " last message repeated ") {
			r.previous = line
			break
		}
	}
	return r.previous
}

func (r *syslogReader) read(line string, e *Entry) bool {
	cells := r.row.cells
	clear(cells)
	line, hasPriority := cutPriority(cells, line)
	line, is5424 := strings.CutPrefix(line, "1 ")
	when, rest := r.clock.opening(line)
	e.own, e.when = &r.row, when
	if is5424 && hasPriority && (!when.IsZero() || strings.HasPrefix(line, "- ")) {
		return read5424(cells, strings.TrimLeft(rest, "- "))
	}
	rest, hasSpace := strings.CutPrefix(rest, " ")
	cells[sysHost], rest, _ = strings.Cut(rest, " ")
	if strings.HasSuffix(cells[sysHost], ":") { // a log of one machine may leave its name out
		cells[sysHost], rest = "", cells[sysHost]+" "+rest
	}
	if tag, message, _ := strings.Cut(rest, " "); strings.HasSuffix(tag, ":") {
		program, pid, _ := strings.Cut(tag[:len(tag)-1], "[")
		cells[sysProgram], cells[sysPID], rest = program, strings.TrimSuffix(pid, "]"), message
	}
	cells[sysMessage] = unescaped(strings.TrimLeft(rest, " "), '#', escape.Rsyslog)
	return !when.IsZero() && hasSpace && !isLevel(cells[sysHost]) && !isLevel(cells[sysProgram])
}

// isLevel reports whether a word is a level, as an application's log has where syslog has a host.
func isLevel(word string) bool {
	switch word {
	case "TRACE", "DEBUG", "INFO", "NOTICE", "WARN", "WARNING", "ERROR", "FATAL", "CRITICAL", "LOG":
		return true
	}
	return strings.HasPrefix(word, "[")
}

func cutPriority(cells []string, line string) (rest string, found bool) {
	if !strings.HasPrefix(line, "<") {
		return line, false
	}
	digits, rest, _ := strings.Cut(line[1:], ">")
	priority, err := strconv.Atoi(digits)
	if err != nil || priority < 0 || priority >= len(facilities)*len(severities) {
		return line, false
	}
	cells[sysFacility], cells[sysSeverity] = facilities[priority/len(severities)], severities[priority%len(severities)]
	return rest, true
}

// read5424 takes what follows the time: host, program, pid, message id, structured data and message.
func read5424(cells []string, rest string) (ok bool) {
	for _, column := range []int{sysHost, sysProgram, sysPID, sysMessageID} {
		cells[column], rest, ok = strings.Cut(rest, " ")
		if cells[column] == "-" {
			cells[column] = ""
		}
	}
	end := 0
	for inside := false; end < len(rest) && (inside || rest[end] == '['); end++ {
		if rest[end] == '\\' {
			end++
		} else {
			inside = rest[end] != ']'
		}
	}
	end = min(end, len(rest))
	cells[sysStructured], rest = rest[:end], rest[end:]
	if end == 0 {
		rest = strings.TrimPrefix(rest, "-")
	}
	cells[sysMessage] = unescaped(strings.TrimLeft(rest, " \ufeff"), '#', escape.Rsyslog)
	return ok
}
