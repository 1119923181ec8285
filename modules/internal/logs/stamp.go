package logs

import (
	"slices"
	"strings"
	"time"
)

// A stamp is a time while it is being read.
type stamp struct {
	rest                                       string
	failed                                     bool
	year, month, day, hour, minute, second, ns int
	// offset is in seconds east of UTC, if hasZone.
	offset                         int
	hasZone, hasTime, isNumericDay bool
}

// sinceEpoch reads seconds, with or without a fraction, or milli-, micro- or nanoseconds, and .NET's /Date(ms)/.
func sinceEpoch(text string) time.Time {
	if inner, isDotNet := strings.CutPrefix(text, "/Date("); isDotNet {
		text = inner[:max(strings.IndexAny(inner, "+-)"), 0)]
	}
	const secondDigits = 10
	s := stamp{rest: text}
	seconds := s.number(secondDigits, secondDigits)
	if s.failed || !s.skip('.') && len(s.rest)%3 != 0 {
		return time.Time{}
	}
	ns := s.fraction()
	if s.rest != "" || seconds > 4e9 {
		return time.Time{}
	}
	return time.Unix(int64(seconds), int64(ns)).UTC()
}

func readStamp(text string) stamp {
	s := stamp{rest: text}
	s.skipWeekday()
	switch digits := countDigits(s.rest); digits {
	case 4:
		s.yearFirst()
	case 1, 2:
		s.numberFirst()
	default:
		s.monthNameFirst()
	}
	if !s.failed && s.rest != "" {
		s.timeOfDay()
	}
	return s
}

// yearFirst reads 2026-03-14 and 2026/03/14.
func (s *stamp) yearFirst() {
	s.year = s.number(4, 4)
	s.need("-/.")
	s.month = s.number(1, 2)
	s.need("-/.")
	s.day = s.number(1, 2)
}

// numberFirst reads 14/Mar/2026, 14 Mar 2026, 14.03.2026, 3/14/2026 and 14/03/26.
func (s *stamp) numberFirst() {
	s.day = s.number(1, 2)
	isDotted := strings.HasPrefix(s.rest, ".")
	s.need("-/. ")
	switch {
	case countDigits(s.rest) == 0:
		s.monthName()
	case isDotted:
		s.month = s.number(1, 2)
	default:
		s.month, s.day, s.isNumericDay = s.day, s.number(1, 2), true
	}
	s.need("-/. ")
	if countDigits(s.rest) == 2 {
		s.year = 2000 + s.number(2, 2)
	} else {
		s.year = s.number(4, 4)
	}
}

// monthNameFirst reads "Mar  4", "Mar 14 2026" and "Mar 14, 2026 @".
func (s *stamp) monthNameFirst() {
	s.monthName()
	s.need(" ")
	s.skip(' ')
	s.day = s.number(1, 2)
	s.skip(',')
	s.optionalYear()
	s.rest = strings.TrimPrefix(s.rest, " @")
}

func (s *stamp) optionalYear() {
	if s.year == 0 && strings.HasPrefix(s.rest, " 20") && countDigits(s.rest[1:]) == 4 {
		s.skip(' ')
		s.year = s.number(4, 4)
	}
}

func (s *stamp) timeOfDay() {
	s.skip(',')
	s.need("T :_-")
	s.skip(' ')
	s.hour = s.number(1, 2)
	s.need(":")
	s.minute = s.number(2, 2)
	if s.skip(':') {
		s.second = s.number(2, 2)
	}
	// After a comma, only milliseconds are a fraction: anything else is the next cell of a row.
	if strings.HasPrefix(s.rest, ".") || strings.HasPrefix(s.rest, ",") && countDigits(s.rest[1:]) == 3 {
		s.rest = s.rest[1:]
		s.ns = s.fraction()
	}
	s.halfOfDay()
	s.zone()
	s.optionalYear()
	s.failed = s.failed || s.hour > 23 || s.minute > 59 || s.second > 60
	s.hasTime = true
}

func (s *stamp) halfOfDay() {
	if len(s.rest) < 3 || s.rest[0] != ' ' && s.rest[0] != "\u202f"[0] {
		return
	}
	rest := strings.TrimLeft(s.rest, " \u202f")
	if len(rest) < 2 || rest[1]|0x20 != 'm' || len(rest) > 2 && isLetter(rest[2]) {
		return
	}
	switch rest[0] | 0x20 {
	case 'a':
		s.hour, s.rest = s.hour%12, rest[2:]
	case 'p':
		s.hour, s.rest = s.hour%12+12, rest[2:]
	}
}

// zoneHours has the offsets of the abbreviations that mean one zone. Those in unclearZones mean several.
var (
	zoneHours = map[string]int{
		"WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "SAST": 2, "HKT": 8, "SGT": 8,
		"AWST": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "EDT": -4, "EST": -5,
		"CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8, "AKDT": -8, "AKST": -9, "HST": -10,
	}
	unclearZones = []string{"CST", "IST", "BST", "AST"}
)

func (s *stamp) namedZone(text string) bool {
	name, _, _ := strings.Cut(text, " ")
	hours, isClear := zoneHours[name]
	if isClear || slices.Contains(unclearZones, name) {
		s.rest, s.offset, s.hasZone = text[len(name):], hours*3600, isClear
		return true
	}
	return false
}

func (s *stamp) zone() {
	if s.skip('Z') {
		s.hasZone = true
		return
	}
	rest := strings.TrimPrefix(s.rest, " ")
	if rest != "" && rest[0]-'A' < 26 && s.namedZone(rest) {
		return
	}
	if strings.HasPrefix(rest, "UTC") || strings.HasPrefix(rest, "GMT") {
		rest = rest[len("UTC"):]
		s.rest, s.hasZone = rest, true
	}
	if rest == "" || rest[0] != '+' && rest[0] != '-' {
		return
	}
	offset := stamp{rest: rest[1:]}
	seconds := offset.number(2, 2) * 3600
	if offset.skip(':') || countDigits(offset.rest) > 0 {
		seconds += offset.number(2, 2) * 60
	}
	if offset.failed {
		return
	}
	if rest[0] == '-' {
		seconds = -seconds
	}
	s.rest, s.offset, s.hasZone = offset.rest, seconds, true
}

var weekdays = strings.Fields("Mon Tue Wed Thu Fri Sat Sun")

func (s *stamp) skipWeekday() {
	if len(s.rest) > 4 && isLetter(s.rest[0]) && slices.Contains(weekdays, s.rest[:3]) {
		s.rest = strings.TrimLeft(s.rest[3:], ", ")
	}
}

func (s *stamp) monthName() {
	const names = "JanFebMarAprMayJunJulAugSepOctNovDec"
	for at := 0; at < len(names); at += 3 {
		if strings.HasPrefix(s.rest, names[at:at+3]) {
			s.month, s.rest = at/3+1, s.rest[3:]
			return
		}
	}
	s.failed = true
}

func (s *stamp) number(fewest, most int) (n int) {
	digits := 0
	for ; digits < min(most, len(s.rest)) && isDigit(s.rest[digits]); digits++ {
		n = n*10 + int(s.rest[digits]-'0')
	}
	s.rest, s.failed = s.rest[digits:], s.failed || digits < fewest
	return n
}

// fraction reads the digits after a point, as nanoseconds.
func (s *stamp) fraction() (ns int) {
	digits := countDigits(s.rest)
	for i := range 9 {
		ns *= 10
		if i < digits {
			ns += int(s.rest[i] - '0')
		}
	}
	s.rest = s.rest[digits:]
	return ns
}

func (s *stamp) skip(b byte) bool {
	if s.rest == "" || s.rest[0] != b {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

func (s *stamp) need(oneOf string) {
	for i := range len(oneOf) {
		if s.skip(oneOf[i]) {
			return
		}
	}
	s.failed = true
}

func isDigit(b byte) bool  { return b-'0' <= 9 }
func isLetter(b byte) bool { return b|0x20-'a' < 26 }

func countDigits(text string) (n int) {
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}
