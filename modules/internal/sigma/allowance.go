package sigma

import (
	"io"
	"regexp"
	"strings"
	"time"
)

// heavyRule is the weight, in nodes and steps of regular expressions, above which a rule is timed. A lighter one
// cannot take much longer than it would be allowed, so most rules never depend on the clock.
const heavyRule = 300

// A heavy rule may take firstAllowance, and then perEntry for each entry and perByte for each byte of the longest
// value that it reads there. That is many times what the slowest public rule needs.
const (
	firstAllowance = 2 * time.Second
	perEntry       = 100 * time.Microsecond
	perByte        = 10 * time.Microsecond
)

// An allowance is the time that a heavy rule has left. A nil one has no end.
type allowance struct {
	left time.Duration
	// deadline and longest are for the entry in hand.
	deadline time.Time
	longest  int
}

func (a *allowance) start() { a.deadline, a.longest = time.Now().Add(a.left+perEntry), 0 }

// stop reports whether the rule kept within its time.
func (a *allowance) stop() bool {
	a.left = time.Until(a.deadline)
	return a.left >= 0
}

// read notes how much of a value has been read.
func (a *allowance) read(bytes int) {
	if a != nil && bytes > a.longest {
		a.deadline, a.longest = a.deadline.Add(time.Duration(bytes-a.longest)*perByte), bytes
	}
}

func (a *allowance) isSpent() bool { return time.Now().After(a.deadline) }

// clockBytes is how much of a value a regular expression reads between two looks at the clock.
const clockBytes = 512

// match gives up, with an answer that means nothing, once the time is spent.
func (a *allowance) match(re *regexp.Regexp, value string) bool {
	switch {
	case a == nil:
		return re.MatchString(value)
	case a.isSpent():
		return false
	case len(value) <= clockBytes:
		a.read(len(value))
		return re.MatchString(value)
	}
	r := &timedReader{Reader: strings.NewReader(value), allowance: a}
	matched := re.MatchReader(r)
	if r.isCut {
		a.deadline = time.Time{} // nothing that is read later may make up for it
	}
	return matched
}

// A timedReader ends early when an allowance does.
type timedReader struct {
	*strings.Reader
	allowance *allowance
	runes     int
	isCut     bool
}

func (r *timedReader) ReadRune() (rune, int, error) {
	r.runes++
	if r.runes%clockBytes == 0 {
		r.allowance.read(r.runes)
		r.isCut = r.allowance.isSpent()
	}
	if r.isCut {
		return 0, 0, io.EOF
	}
	return r.Reader.ReadRune()
}
