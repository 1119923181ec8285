package sigma

import (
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
		re := regexp.MustCompile(texts[0])
		return func(v *view, value string) bool { return v.allowance.match(re, value) }
	case Run:
		length, _ := strconv.Atoi(texts[1])
		return runTest(texts[0], length)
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

func runTest(bytes string, length int) test {
	var isAllowed [256]bool
	for _, c := range []byte(bytes) {
		isAllowed[c] = true
	}
	return func(_ *view, value string) bool {
		// Each try goes backwards, so a byte that is not allowed rules out every run that has it.
		for start := 0; start+length <= len(value); {
			at := start + length - 1
			for at >= start && isAllowed[value[at]] {
				at--
			}
			if at < start {
				return true
			}
			start = at + 1
		}
		return false
	}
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
