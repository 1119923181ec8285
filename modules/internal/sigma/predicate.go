package sigma

import (
	"io"
	"math"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"cordon/modules/sdk/record"
)

// A test is a node other than a Literal, applied to one value.
type test func(v *view, value string) bool

// newTest takes what package compile has checked.
func newTest(op Op, texts []string) test {
	switch op {
	case Regexp:
		return (&timedRegexp{Regexp: regexp.MustCompile(texts[0]), credit: regexpCredit}).matches
	case Network:
		return networkTest(texts)
	case Compare:
		number, _ := ParseNumber(texts[1])
		return compareTest(Bound{texts[0], number}, TimeParts[texts[2]])
	case Reference:
		return referenceTest(texts[0], texts[1], texts[2] == "cased")
	}
	return func(*view, string) bool { return true }
}

// A regular expression takes time in proportion to its size and the value's together. It may use regexpCredit,
// and creditPerByte for each byte that it has read: some tens of times what the slowest real ones need.
const (
	regexpCredit  = time.Second
	creditPerByte = 10 * time.Microsecond
	// longValue is the size from which the clock is also read during a match.
	longValue = 1 << 10
)

// A timedRegexp has its rule abandoned if it runs out of credit.
type timedRegexp struct {
	*regexp.Regexp
	credit time.Duration
}

func (t *timedRegexp) matches(v *view, value string) (matched bool) {
	if v.matcher.Abandoned[v.rule] {
		return false
	}
	started, wasCut := time.Now(), false
	if len(value) < longValue {
		matched = t.MatchString(value)
	} else {
		reader := &timedReader{Reader: strings.NewReader(value), deadline: started.Add(t.credit)}
		matched = t.MatchReader(reader)
		wasCut = reader.isCut
	}
	t.credit += time.Duration(len(value))*creditPerByte - time.Since(started)
	if t.credit < 0 || wasCut {
		v.matcher.Abandoned[v.rule] = true
	}
	return matched
}

// A timedReader ends early once its deadline, which each byte puts off, has passed.
type timedReader struct {
	*strings.Reader
	deadline time.Time
	runes    int
	isCut    bool
}

func (r *timedReader) ReadRune() (rune, int, error) {
	r.runes++
	if r.runes%longValue == 0 {
		r.deadline = r.deadline.Add(longValue * creditPerByte)
		r.isCut = time.Now().After(r.deadline)
	}
	if r.isCut {
		return 0, 0, io.EOF
	}
	return r.Reader.ReadRune()
}

func networkTest(texts []string) test {
	networks := make([]netip.Prefix, len(texts))
	for i, text := range texts {
		networks[i] = netip.MustParsePrefix(text)
	}
	return func(_ *view, value string) bool {
		address, err := netip.ParseAddr(value)
		address = address.WithZone("")
		return err == nil && slices.ContainsFunc(networks, func(n netip.Prefix) bool {
			return n.Contains(address) || n.Contains(address.Unmap())
		})
	}
}

// ParseNumber reads a decimal number, or a hexadecimal one with 0x before it.
func ParseNumber(text string) (float64, bool) {
	if digits, isHex := strings.CutPrefix(text, "0x"); isHex {
		n, err := strconv.ParseUint(digits, 16, 64)
		return float64(n), err == nil
	}
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil && !math.IsInf(n, 0) && !math.IsNaN(n)
}

// TimeParts are the parts of a time that a Compare can take.
var TimeParts = map[string]func(time.Time) int{
	"minute": time.Time.Minute, "hour": time.Time.Hour, "day": time.Time.Day, "year": time.Time.Year,
	"month": func(t time.Time) int { return int(t.Month()) },
	"week": func(t time.Time) int {
		_, week := t.ISOWeek()
		return week
	},
}

func compareTest(bound Bound, part func(time.Time) int) test {
	if part == nil {
		return func(_ *view, value string) bool {
			n, isNumber := ParseNumber(value)
			return isNumber && bound.holds(n)
		}
	}
	return func(_ *view, value string) bool {
		t, isTime := parseTime(value)
		return isTime && bound.holds(float64(part(t)))
	}
}

// parseTime reads a time as it is written, in its own zone, or seconds since 1970.
func parseTime(text string) (time.Time, bool) {
	if seconds, isNumber := ParseNumber(text); isNumber {
		return time.Unix(int64(seconds), 0).UTC(), true
	}
	text = strings.Replace(text, " ", "T", 1)
	for _, missing := range []string{"", "Z", "T00:00:00Z"} {
		if t, err := record.ParseTime(text + missing); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

func referenceTest(other, position string, cased bool) test {
	related := func(value, reference string) bool { return value == reference }
	switch position {
	case "contains":
		related = strings.Contains
	case "startswith":
		related = strings.HasPrefix
	case "endswith":
		related = strings.HasSuffix
	}
	return func(v *view, value string) bool {
		return slices.ContainsFunc(v.log.fields.getter(other)(nil, v.matcher.entry), func(reference string) bool {
			if cased {
				return related(value, reference)
			}
			return related(Fold(value), Fold(reference))
		})
	}
}
