package record

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"cordon/modules/sdk"
)

// Period is a span of time with both ends included. A zero end is open.
type Period struct{ Since, Until time.Time }

// ParsePeriod reads the since and until arguments. Each is a date, a time
// (UTC unless it has an offset), or an age such as 24h.
func ParsePeriod(since, until string, now time.Time) (p Period, err error) {
	if p.Since, _, err = parseMoment("since", since, now); err != nil {
		return p, err
	}
	end, unit, err := parseMoment("until", until, now)
	if err != nil {
		return p, err
	}
	// "Until the 5th" includes the 5th, and a time copied from a result
	// includes the fractions of that second.
	if p.Until = end; unit > 0 {
		p.Until = end.Add(unit - 1)
	}
	if !p.Until.IsZero() && p.Until.Before(p.Since) {
		return p, sdk.Errorf(sdk.Invalid, "since (%s) is after until (%s); swap them", since, until)
	}
	return p, nil
}

var (
	age      = regexp.MustCompile(`^-?(\d{1,5}) ?(M|MIN|MINUTE|H|HOUR|D|DAY|W|WEEK)S?(?: AGO)?$`)
	ageUnits = map[byte]time.Duration{'M': time.Minute, 'H': time.Hour, 'D': 24 * time.Hour, 'W': 7 * 24 * time.Hour}
	layouts  = []struct {
		text string
		unit time.Duration
	}{{"2006-01-02T15:04:05", time.Second}, {"2006-01-02T15:04", time.Minute}, {"2006-01-02T15", time.Hour}, {"2006-01-02", 24 * time.Hour}}
)

// parseMoment also gives the last unit that was written.
func parseMoment(name, value string, now time.Time) (time.Time, time.Duration, error) {
	text := strings.ToUpper(strings.TrimSpace(value))
	switch m := age.FindStringSubmatch(text); {
	case text == "":
		return time.Time{}, 0, nil
	case text == "NOW":
		return now, 0, nil
	case m != nil:
		n, _ := strconv.Atoi(m[1]) // at most five digits
		return time.Unix(now.Unix()-int64(n)*int64(ageUnits[m[2][0]].Seconds()), 0), 0, nil
	}
	text = strings.ReplaceAll(text, "/", "-") // only a leading year will parse
	text = strings.Replace(strings.TrimSuffix(text, " UTC"), " ", "T", 1)
	for _, layout := range layouts {
		for _, zone := range []string{"", "Z07:00", "Z0700"} {
			if t, err := time.Parse(layout.text+zone, text); err == nil {
				if strings.Contains(text, ".") {
					return t, 0, nil
				}
				return t, layout.unit, nil
			}
		}
	}
	return time.Time{}, 0, sdk.Errorf(sdk.Invalid,
		"%s=%q is not a time; write 2026-03-14, 2026-03-14T09:30:00Z, or an age such as 24h or 7d", name, value)
}

// Includes reports whether t is in the period.
func (p Period) Includes(t time.Time) bool {
	return (p.Since.IsZero() || !t.Before(p.Since)) && (p.Until.IsZero() || !t.After(p.Until))
}

// Holds makes a Period a Predicate. A record with no time is in no period.
func (p Period) Holds(r Record) bool {
	return p == Period{} || !r.Time().IsZero() && p.Includes(r.Time())
}

func isBounded(p Predicate) bool {
	period, ok := p.(Period)
	return ok && period != Period{}
}

// Span is the earliest and latest of some times.
type Span struct{ First, Last time.Time }

// Add widens the span. The zero time, which a record without one has, does not.
func (s *Span) Add(t time.Time) {
	if !t.IsZero() && (s.First.IsZero() || t.Before(s.First)) {
		s.First = t
	}
	if t.After(s.Last) {
		s.Last = t
	}
}

// Merge widens the span by another.
func (s *Span) Merge(other Span) {
	s.Add(other.First)
	s.Add(other.Last)
}
