package intel

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"cordon/modules/internal/ioc"
	"cordon/modules/sdk"
)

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
	h, start := f.findHeader(head)
	if h == nil {
		return f.readPlain(r)
	}
	linesBefore := bytes.Count(head[:start], []byte("\n"))
	if _, err := r.Discard(start); err != nil {
		return err
	}
	return f.readTable(r, h, linesBefore)
}

// findHeader returns the header, if there is one before the first indicator, and where the rows start.
// The fullest candidate wins, and then the last: a title above it may also say "Indicators".
func (f *feed) findHeader(head []byte) (best *header, start int) {
	list := plainList{feed: f}
	read, inComment := 0, false
	for raw := range bytes.Lines(head) {
		line := string(raw)
		if len(list.parse(line).values) > 0 {
			if inComment && strings.Count(line, string(best.delimiter)) < len(best.roles)-1 {
				return nil, 0 // it was prose
			}
			break
		}
		read += len(line)
		if h := parseHeader(line); h != nil && (best == nil || h.known >= best.known || inComment && !isComment(line)) {
			best, start, inComment = h, read, isComment(line)
		}
	}
	return best, start
}

func isComment(line string) bool {
	return line == "" || strings.IndexByte("#;!", line[0]) >= 0 || strings.HasPrefix(line, "//") ||
		strings.HasPrefix(line, "[Adblock")
}

func (f *feed) addAll(values []value, label string, isRevoked bool, expires ending) error {
	var links []string
	if label != "" {
		links = []string{label}
	}
	for _, v := range values {
		if err := f.add([]value{v}, links, isRevoked, expires); err != nil {
			return err
		}
	}
	return nil
}

// A plainList reads a feed that has no header.
type plainList struct {
	*feed
	zone zone
}

// An entry is what a line of a list says. A comment has neither values nor a label.
type entry struct {
	values []value
	// label is the other words. Without values, it is what could not be read.
	label string
	// isGuessedRange says that two addresses were taken for a range, on no more than their being close.
	isGuessedRange bool
}

func (f *feed) readPlain(r io.Reader) error {
	list := plainList{feed: f}
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxFeedBytes)
	for number := 1; lines.Scan(); number++ {
		e := list.parse(lines.Text())
		switch {
		case e.isGuessedRange:
			f.gaps.Item("pair", "of addresses in the feed taken for a range",
				fmt.Sprintf("%sline %d: %s", f.label, number, e.values[0].text))
		case len(e.values) == 0 && e.label != "" && (number > 1 || roleOf(e.label) != indicators):
			f.cannotEvaluate(notEvaluated, fmt.Sprintf("line %d: %s", number, e.label))
		}
		if err := f.addAll(e.values, sdk.Clip(e.label, 120), false, endless); err != nil {
			return err
		}
	}
	return lines.Err()
}

func (l *plainList) parse(line string) entry {
	line = strings.TrimSpace(line)
	if isComment(line) || line == "server:" { // Unbound's
		return entry{}
	}
	line, comment, _ := strings.Cut(strings.ReplaceAll(line, "\t#", " #"), " #")
	line, comment = strings.TrimSpace(line), strings.Join(strings.Fields(comment), " ")
	for _, read := range ruleReaders {
		if names, isRule := read(line); isRule {
			return l.blocked(names, line, comment)
		}
	}
	if strings.ContainsAny(line, " \t") || l.zone.inSOA {
		record, remark, _ := strings.Cut(line, ";")
		words := strings.Fields(record)
		if isHostsPreamble(words) || l.zone.isOwnRecord(words) {
			return entry{}
		}
		if names, isRule := l.zone.rule(words); isRule {
			return l.blocked(names, line, strings.TrimSpace(remark))
		}
	}
	e := l.cells(line)
	e.label = strings.TrimSpace(e.label + " " + comment)
	return e
}

// blocked makes an entry of the names that a rule blocks.
func (l *plainList) blocked(names []string, rule, label string) entry {
	e := entry{label: label}
	for _, name := range names {
		if v, ok := l.recognise(name); ok {
			e.values = append(e.values, v)
		}
	}
	if len(e.values) == 0 {
		e.label = rule
	}
	return e
}

// cells takes the indicators that open a line or a cell of it. The other words are their label.
func (l *plainList) cells(line string) (e entry) {
	// PeerGuardian's lists have name:first-last.
	if colon := strings.LastIndexByte(line, ':'); colon > 0 && strings.Contains(line[colon:], "-") {
		if v, ok := parseNetwork(line[colon+1:]); ok && v.network.Addr().Is4() {
			return entry{values: []value{v}, label: line[:colon]}
		}
	}
	var words []string
	for _, cell := range strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(delimiters, r) }) {
		rest := strings.Fields(strings.Trim(strings.TrimSuffix(strings.TrimPrefix(cell, `["`), `"]`), ` "'`))
		if len(rest) > 1 && (rest[0] == "-" || rest[0] == "*") { // a bullet
			rest = rest[1:]
		}
		for len(rest) > 0 {
			v, used := l.opening(rest)
			// After a digest, loader.exe is its file's name.
			if used == 0 || v.kind == ioc.Ambiguous && (len(words) > 0 || len(withoutSinkhole(e.values)) > 0) {
				break
			}
			e.values, rest = append(e.values, v), rest[used:]
		}
		words = append(words, rest...)
	}
	if len(e.values) > 1 && !e.values[1].network.IsValid() || len(words) > 0 {
		e.values = withoutSinkhole(e.values)
	}
	if len(e.values) > 1 && line[0] != '[' {
		e.joinAddresses()
	}
	e.label = strings.Join(words, " ")
	return e
}

// opening reads the indicator that some words open with, and returns how many of them it took.
func (l *plainList) opening(words []string) (_ value, used int) {
	if v, used := openingNetwork(words); used > 0 {
		return v, used
	}
	if v, ok := l.recognise(words[0]); ok {
		return v, 1
	}
	return value{}, 0
}

// withoutSinkhole drops the address that opens a line of a hosts file.
func withoutSinkhole(values []value) []value {
	if len(values) > 0 && slices.Contains(sinkholes, values[0].text) {
		return values[1:]
	}
	return values
}

// joinAddresses makes one value of two addresses that are a network and its mask, or the ends of a range.
func (e *entry) joinAddresses() {
	first, second := e.values[0], e.values[1]
	if !first.network.IsValid() || !second.network.IsValid() {
		return
	}
	if slices.Contains(sinkholes, first.text) {
		e.values = e.values[1:]
		return
	}
	if v, used := openingNetwork([]string{first.text, second.text}); used > 0 {
		e.values = slices.Replace(e.values, 0, 2, v)
		return
	}
	v, ok, isSure := pairAsRange(first, second)
	switch {
	case isSure:
		e.values = append([]value{v}, slices.DeleteFunc(e.values[2:], describesRange)...)
	case ok && len(e.values) == 2:
		e.values, e.isGuessedRange = []value{v}, true
	}
}

// describesRange reports whether a value after a range is its owner's e-mail address or its netmask.
func describesRange(v value) bool {
	_, isMask := maskLength(v.text)
	return isMask || v.kind == ioc.Email
}
