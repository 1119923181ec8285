package main

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"

	"cordon/modules/internal/ioc"
	"cordon/modules/sdk"
)

const delimiters = ",;\t|"

// role is what a column of a table holds.
type role int

const (
	other role = iota
	indicators
	labels
	expiry
	revocation
)

// headings are in lower case, without separators.
var headings = map[role][]string{
	indicators: strings.Fields("indicator indicators indicatorvalue ioc iocs iocvalue value observable ip ips ipaddress ipv4 ipv6 dstip srcip" +
		" address cidr network domain domains domainname host hostname fqdn url email hash filehash md5 sha1 sha256 sha512 md5hash sha1hash sha256hash cve"),
	labels: strings.Fields("malware malwareprintable malwarefamily family signature threat threatname campaign actor threatactor" +
		" name label description comment note notes tags"),
	expiry:     strings.Fields("validuntil expires expiresat expiry expirydate expiration expirationdate"),
	revocation: {"revoked"},
}

func roleOf(heading string) role {
	heading = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
	for r, names := range headings {
		if slices.Contains(names, heading) {
			return r
		}
	}
	return other
}

// newlines turns CRLF, and the CR that Excel for Mac can end lines with, into LF.
type newlines struct {
	source  io.Reader
	afterCR bool
}

func (r *newlines) Read(p []byte) (int, error) {
	n, err := r.source.Read(p)
	out := p[:0]
	for _, b := range p[:n] {
		if b == '\r' {
			out = append(out, '\n')
		} else if b != '\n' || !r.afterCR {
			out = append(out, b)
		}
		r.afterCR = b == '\r'
	}
	return len(out), err
}

// readList reads a table if its opening has a heading for the indicators, and
// else a plain list. Without the heading, a column of references would be taken
// for indicators too.
func (f *feed) readList(source io.Reader) error {
	r, head, err := peek(source)
	if err != nil {
		return err
	}
	var (
		roles       []role
		delimiter   rune
		read, start int
	)
	// The last candidate wins: a title above it may also say "Indicators".
	for line := range bytes.Lines(head) {
		if values, _ := f.plainLine(string(line)); len(values) > 0 {
			break
		}
		read += len(line)
		if candidate, d := header(string(line)); candidate != nil {
			roles, delimiter, start = candidate, d, read
		}
	}
	if roles == nil {
		return f.readPlain(r)
	}
	linesBefore := bytes.Count(head[:start], []byte("\n"))
	if _, err := r.Discard(start); err != nil {
		return err
	}
	return f.readTable(r, roles, delimiter, linesBefore)
}

// header may be a comment, as in the lists of abuse.ch.
func header(line string) ([]role, rune) {
	delimiter := ','
	for _, d := range delimiters {
		if strings.Count(line, string(d)) > strings.Count(line, string(delimiter)) {
			delimiter = d
		}
	}
	var roles []role
	for heading := range strings.SplitSeq(line, string(delimiter)) {
		roles = append(roles, roleOf(heading))
	}
	if len(roles) < 2 || !slices.Contains(roles, indicators) {
		return nil, 0
	}
	return roles, delimiter
}

func (f *feed) readTable(r io.Reader, roles []role, delimiter rune, linesBefore int) error {
	table := csv.NewReader(r)
	table.Comma, table.Comment, table.FieldsPerRecord, table.ReuseRecord = delimiter, '#', -1, true
	table.TrimLeadingSpace = delimiter != '\t'
	for {
		cells, err := table.Read()
		var malformed *csv.ParseError
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.As(err, &malformed):
			return sdk.Errorf(sdk.Invalid, "line %d: %v; quote the whole cell, and double the quotes in it",
				linesBefore+malformed.StartLine, malformed.Err)
		case err != nil:
			return err
		}
		line, _ := table.FieldPos(0)
		if err := f.tableRow(cells, roles, linesBefore+line); err != nil {
			return err
		}
	}
}

func (f *feed) tableRow(cells []string, roles []role, line int) error {
	var (
		values     []value
		label      []string
		validUntil time.Time
		isRevoked  bool
		unreadable string
	)
	for i, cell := range cells[:min(len(cells), len(roles))] {
		switch cell = strings.TrimSpace(cell); {
		case slices.Contains([]string{"", "-", "n/a", "na", "null", "none"}, strings.ToLower(cell)):
		case roles[i] == indicators:
			if v, ok := f.recognise(cell); ok {
				values = append(values, v)
			} else if roleOf(cell) != indicators { // else the header again, where two files were joined
				unreadable = cell
			} else {
				return nil
			}
		case roles[i] == labels:
			label = append(label, sdk.Clip(strings.Join(strings.Fields(cell), " "), 120))
		case roles[i] == revocation:
			isRevoked = slices.Contains([]string{"true", "yes", "y", "1", "x", "revoked"}, strings.ToLower(cell))
		case roles[i] == expiry && !strings.EqualFold(cell, "never"):
			var err error
			if validUntil, err = f.validUntil(cell); err != nil {
				return fmt.Errorf("line %d: %w", line, err)
			}
		}
	}
	if len(values) == 0 {
		unreadable = strings.Trim(strings.Join(cells, " "), " \t")
	}
	if unreadable != "" {
		f.cannotEvaluate(notEvaluated, fmt.Sprintf("line %d: %s", line, unreadable))
	}
	return f.addAll(values, strings.Join(label, ", "), isRevoked, validUntil)
}

func (f *feed) addAll(values []value, label string, isRevoked bool, validUntil time.Time) error {
	var links []string
	if label != "" {
		links = []string{label}
	}
	for _, v := range values {
		if err := f.add([]value{v}, links, isRevoked, validUntil); err != nil {
			return err
		}
	}
	return nil
}

func (f *feed) readPlain(r io.Reader) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxFeedBytes)
	for number := 1; lines.Scan(); number++ {
		values, label := f.plainLine(lines.Text())
		if len(values) == 0 && label != "" && (number > 1 || roleOf(label) != indicators) {
			f.cannotEvaluate(notEvaluated, fmt.Sprintf("line %d: %s", number, label))
		}
		if err := f.addAll(values, sdk.Clip(label, 120), false, time.Time{}); err != nil {
			return err
		}
	}
	return lines.Err()
}

// plainLine takes the indicators that open a line or a cell of it. The other
// words are their label. A comment gives neither.
func (f *feed) plainLine(line string) (values []value, label string) {
	line = strings.TrimSpace(line)
	if line == "" || strings.IndexByte("#;!", line[0]) >= 0 || strings.HasPrefix(line, "//") {
		return nil, ""
	}
	line, comment, _ := strings.Cut(strings.ReplaceAll(line, "\t#", " #"), " #")
	var words []string
	for _, cell := range strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(delimiters, r) }) {
		rest := strings.Fields(strings.Trim(strings.TrimSuffix(strings.TrimPrefix(cell, `["`), `"]`), ` "'`))
		// A hosts file's address, or a bullet.
		if len(rest) > 1 && slices.Contains([]string{"0.0.0.0", "127.0.0.1", "-", "*"}, rest[0]) {
			rest = rest[1:]
		}
		for ; len(rest) > 0; rest = rest[1:] {
			v, ok := f.recognise(rest[0])
			// After a digest, loader.exe is its file's name.
			if !ok || v.kind == ioc.Ambiguous && (len(values) > 0 || len(words) > 0) {
				break
			}
			values = append(values, v)
		}
		words = append(words, rest...)
	}
	return values, strings.Join(append(words, strings.Fields(comment)...), " ")
}
