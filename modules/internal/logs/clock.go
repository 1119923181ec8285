package logs

import (
	"strconv"
	"strings"
	"time"

	"cordon/modules/sdk"
)

// A clock reads the times of one file, in the ways that logs write them, and notes what it had to assume.
type clock struct {
	// zone is that of a time that has none.
	zone *time.Location
	// latest is when the log ended at the latest. A time with no year is the last such before it.
	latest time.Time
	// sample gives some of the file's text, in which to look for the order of its dates. It is asked once.
	sample func() string
	order  dateOrder
	assumed
}

// assumed is what a clock has made of the times that it has read.
type assumed struct {
	noZone, guessedOrder, mixedOrder bool
	// years are the earliest and latest that were assumed.
	years [2]int

	lastHour  hourOf
	lastStart time.Time
}

// A dateOrder says how to read 03/04/2026.
type dateOrder int

const (
	unknownOrder dateOrder = iota
	monthFirst
	dayFirst
)

// whole reads a value that is a time and nothing else: also a date alone, or a count since 1970.
func (c *clock) whole(text string) time.Time {
	text = strings.TrimSpace(text)
	if t := sinceEpoch(text); !t.IsZero() {
		return t
	}
	if s := readStamp(text); !s.failed && s.rest == "" {
		return c.settle(&s)
	}
	return time.Time{}
}

// opening reads the date and time that open a text, and returns what follows. It returns the zero time for none.
func (c *clock) opening(text string) (t time.Time, rest string) {
	if s := readStamp(text); !s.failed && s.hasTime {
		return c.settle(&s), s.rest
	}
	// Squid and journalctl -o short-unix count seconds, with a fraction.
	const secondDigits = 10
	if countDigits(text) == secondDigits && strings.HasPrefix(text[secondDigits:], ".") {
		end := secondDigits + 1 + countDigits(text[secondDigits+1:])
		return sinceEpoch(text[:end]), text[end:]
	}
	return time.Time{}, text
}

// orderIn looks at the dates that open the lines and cells of a text. A day past the 12th settles their order.
func orderIn(text string) dateOrder {
	for cell := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("\n,;\t|\"[", r) }) {
		switch s := readStamp(cell); {
		case s.failed || !s.isNumericDay:
		case s.month > 12:
			return dayFirst
		case s.day > 12:
			return monthFirst
		}
	}
	return unknownOrder
}

func (c *clock) settle(s *stamp) time.Time {
	if s.isNumericDay {
		c.orderDate(s)
	}
	c.noZone = c.noZone || !s.hasZone
	// A log's records come mostly in order, and finding the hour is most of the work.
	hour := hourOf{s.year, s.month, s.day, s.hour, s.offset, s.hasZone}
	if hour != c.lastHour || c.lastStart.IsZero() {
		c.lastHour, c.lastStart = hour, c.startOf(hour)
	}
	if c.lastStart.IsZero() {
		return time.Time{}
	}
	return time.Unix(c.lastStart.Unix()+int64(s.minute*60+s.second), int64(s.ns)).UTC()
}

// hourOf is the part of a stamp that calendars and zones bear on.
type hourOf struct {
	year, month, day, hour, offset int
	hasZone                        bool
}

// startOf returns the zero time for a date that no calendar has.
func (c *clock) startOf(h hourOf) time.Time {
	zone := c.zone
	if h.hasZone {
		zone = time.UTC
	}
	in := func(year int) time.Time {
		t := time.Date(year, time.Month(h.month), h.day, h.hour, 0, 0, 0, zone)
		if int(t.Month()) != h.month || h.day < 1 || h.day > 31 {
			return time.Time{}
		}
		return t.Add(-time.Duration(h.offset) * time.Second)
	}
	if h.year != 0 {
		return in(h.year)
	}
	const leapYearsApart = 8
	for year := c.latest.Year(); year >= c.latest.Year()-leapYearsApart; year-- {
		if t := in(year); !t.IsZero() && t.Before(c.latest) {
			c.noteYear(year)
			return t
		}
	}
	return time.Time{}
}

// orderDate takes a date that was read month first.
func (c *clock) orderDate(s *stamp) {
	if c.sample != nil {
		c.order, c.sample = orderIn(c.sample()), nil
	}
	c.guessedOrder = c.guessedOrder || c.order == unknownOrder && s.day != s.month
	if c.order == dayFirst {
		s.month, s.day = s.day, s.month
	}
	if s.month > 12 {
		s.month, s.day, c.mixedOrder = s.day, s.month, true
	}
}

func (c *clock) noteYear(year int) {
	if c.years[0] == 0 {
		c.years[0] = year
	}
	c.years = [2]int{min(c.years[0], year), max(c.years[1], year)}
}

// report says what the clock had to assume. Told says that the caller named the zone.
func (c *clock) report(gaps *sdk.Gaps, format *Format, told bool) {
	times := format.Name + " times "
	if c.noZone && !told && !format.utc {
		gaps.Add(times + "have no zone, so UTC was assumed; timezone= names another")
	}
	for year := c.years[0]; year != 0 && year <= c.years[1]; year++ {
		gaps.Add(times + "have no year, so " + strconv.Itoa(year) + " was assumed from the file's date")
	}
	if c.mixedOrder {
		gaps.Add(times + "have the day first in places, so those up to the 12th may be wrong")
	} else if c.guessedOrder {
		gaps.Add(times + "do not show whether the day or the month is first; the month was assumed")
	}
}
