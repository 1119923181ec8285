package scan

import (
	"cmp"
	"io"
	"regexp"
	"regexp/syntax"
	"runtime/debug"
	"slices"
	"unicode/utf8"

	"cordon/hostfuncs/abi"
	"cordon/modules/sdk"
)

const (
	// windowBytes is how much is held of a line that is too long to hold whole.
	windowBytes = 256 << 10
	// quickBytes is how much regexp may search with no look at the clock.
	quickBytes = 64 << 10
	// findsPerCheck is how many searches of one line share a look at the clock.
	findsPerCheck = 16
)

// longestHeld returns the length of the longest line that a Matcher holds whole: a third of the heap's limit.
var longestHeld = func() int64 { return min(debug.SetMemoryLimit(-1)/3, 64<<20) }

// A Matcher finds every match of one pattern in a line of any length. What the
// scan did not fetch it reads from the file, which needs files.read.
type Matcher struct {
	patterns *Patterns
	number   int
	// onward has, for an expression, one that skips a character and then matches it as group 1.
	onward map[*regexp.Regexp]*regexp.Regexp

	line *Line
	// held is the line from its byte heldFrom on.
	held     []byte
	heldFrom int
	buffer   []byte
	// file stays open from line to line, so that packed text is unpacked only once.
	file *sdk.File
}

// Matcher returns a matcher for the numbered pattern. Close it after use.
func (p *Patterns) Matcher(number int) *Matcher {
	return &Matcher{patterns: p, number: number, onward: map[*regexp.Regexp]*regexp.Regexp{}}
}

// Close releases the file that was read last.
func (m *Matcher) Close() {
	if m.file != nil {
		_ = m.file.Close() // it was only read
		m.file = nil
	}
}

// Each visits the matches in l that start at `from` or later, until visit returns false. It gives
// their positions as regexp's FindAllSubmatchIndex does, valid during the visit. Empty matches are
// left out, but for the first in a line that has no others. It may end with ErrTimeIsShort.
func (m *Matcher) Each(l *Line, from int, visit func(groups []int) bool) error {
	m.line, m.held, m.heldFrom = l, l.Text, int(l.Skipped)
	length := int(l.Length)
	if !l.Whole() && l.Length <= longestHeld() {
		if _, err := m.Text(0, length); err != nil {
			return err
		}
	}
	var empty []int
	onlyEmpty := from == 0
	for at, finds := from, 1; at <= length; finds++ {
		if finds%findsPerCheck == 0 && sdk.TimeIsShort() {
			return ErrTimeIsShort
		}
		groups, err := m.find(at)
		if err != nil {
			return err
		}
		if groups == nil {
			break
		}
		at = groups[1]
		if groups[0] < at {
			onlyEmpty = false
			if !visit(groups) {
				return nil
			}
			continue
		}
		if onlyEmpty && empty == nil {
			empty = slices.Clone(groups)
		}
		next, err := m.Text(at, min(at+utf8.UTFMax, length))
		if err != nil {
			return err
		}
		_, width := utf8.DecodeRune(next)
		at += max(width, 1)
	}
	if onlyEmpty && empty != nil {
		visit(empty)
	}
	return nil
}

// Text returns some bytes of the line that Each is visiting. They are valid until the next call.
func (m *Matcher) Text(from, to int) ([]byte, error) {
	if from < m.heldFrom || to > m.heldFrom+len(m.held) {
		if err := m.hold(from, min(max(to, from+windowBytes), int(m.line.Length))); err != nil {
			return nil, err
		}
	}
	return m.held[from-m.heldFrom : to-m.heldFrom], nil
}

func (m *Matcher) hold(from, to int) (err error) {
	if m.file == nil || m.file.Path != m.line.Path {
		m.Close()
		if m.file, err = sdk.OpenText(m.line.Path); err != nil {
			return err
		}
	}
	if size := to - from; size > len(m.buffer) {
		// A guest's memory never shrinks, so the buffer grows in few steps.
		m.buffer = make([]byte, max(size, min(2*len(m.buffer), int(longestHeld()))))
	}
	n, err := m.file.ReadAt(m.buffer[:to-from], m.line.Offset+int64(from))
	m.held, m.heldFrom = m.buffer[:n], from
	if err == io.EOF { //nolint:errorlint // ReadAt returns it bare
		return abi.Errorf(abi.Failed, "%s changed while it was being read", m.line.Path)
	}
	return err
}

// find returns the first match that starts at `at` or later, or nil.
func (m *Matcher) find(at int) ([]int, error) {
	one, whole := m.patterns.each[m.number], len(m.held) == int(m.line.Length)
	if b := one.backtracker(); b != nil && whole {
		if groups, ok := b.FindFrom(m.held, at); ok {
			return groups, nil
		}
	}
	at, err := m.skip(at)
	if err != nil {
		return nil, err
	}
	var re *regexp.Regexp
	if whole {
		re = m.patterns.Regexp(m.number, m.held)
	} else {
		re = one.whole()
	}
	if at == 0 {
		return m.search(re, 0)
	}
	// regexp starts only at the start of a text, and \b and ^ must see the byte before.
	onward, err := m.onwardOf(re)
	if err != nil {
		return nil, err
	}
	groups, err := m.search(onward, at-1)
	if groups == nil {
		return nil, err
	}
	return groups[2:], err
}

// skip passes over text in which no match can start, far faster than regexp would.
func (m *Matcher) skip(at int) (int, error) {
	b := m.patterns.each[m.number].backtracker()
	for b != nil {
		text, err := m.Text(at, min(at+quickBytes, int(m.line.Length)))
		if err != nil {
			return 0, err
		}
		skipped := b.EarliestStart(text)
		at += skipped
		if skipped < quickBytes/2 {
			break
		}
		if sdk.TimeIsShort() {
			return 0, ErrTimeIsShort
		}
	}
	return at, nil
}

func (m *Matcher) onwardOf(re *regexp.Regexp) (*regexp.Regexp, error) {
	if onward := m.onward[re]; onward != nil {
		return onward, nil
	}
	// Written out afresh, the expression has no open \Q to swallow the bracket.
	tree, _ := syntax.Parse(re.String(), syntax.Perl) // it has been compiled
	onward, err := regexp.Compile("(?s:.)(" + tree.String() + ")")
	if err != nil {
		return nil, explain(err)
	}
	if len(m.onward) >= maxNarrowed {
		clear(m.onward)
	}
	m.onward[re] = onward
	return onward, nil
}

// search runs re on the line from `from` on, and returns positions in the whole line.
func (m *Matcher) search(re *regexp.Regexp, from int) (groups []int, err error) {
	if length := int(m.line.Length); length-from <= quickBytes {
		var rest []byte
		rest, err = m.Text(from, length)
		groups = re.FindSubmatchIndex(rest)
	} else {
		runes := &runeReader{matcher: m, at: from}
		groups = re.FindReaderSubmatchIndex(runes)
		err = runes.err
	}
	if err != nil {
		return nil, err
	}
	for i, position := range groups {
		if position >= 0 {
			groups[i] += from
		}
	}
	return groups, nil
}

// A runeReader reads a matcher's line, and keeps the error that regexp would take for the end of it.
type runeReader struct {
	matcher  *Matcher
	at, read int
	err      error
}

func (r *runeReader) ReadRune() (c rune, size int, err error) {
	r.read++
	if r.read%quickBytes == 0 && sdk.TimeIsShort() {
		r.err = ErrTimeIsShort
	}
	var next []byte
	if r.err == nil {
		next, r.err = r.matcher.Text(r.at, min(r.at+utf8.UTFMax, int(r.matcher.line.Length)))
	}
	if len(next) == 0 {
		return 0, 0, cmp.Or(r.err, io.EOF)
	}
	c, size = utf8.DecodeRune(next)
	r.at += size
	return c, size, nil
}
