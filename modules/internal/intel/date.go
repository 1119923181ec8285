package intel

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"cordon/modules/sdk/record"
)

// An ending is when an indicator expires, in Unix microseconds. Its two ends differ if the date is in doubt.
type ending struct{ earliest, latest int64 }

// never is the expiry of a listing that has none.
const never = math.MaxInt64

var (
	endless       = ending{never, never}
	unknownEnding = ending{math.MinInt64, never}
)

func endingAt(t time.Time) ending {
	if t.IsZero() || t.Unix() == 0 {
		return endless
	}
	return ending{t.UnixMicro(), t.UnixMicro()}
}

// A dateOrder has a bit for each way of writing 3/4/2030 that some dates have shown.
type dateOrder uint8

const (
	dayFirst dateOrder = 1 << iota
	monthFirst
)

// A date is the two readings of a cell. They are the same unless the order of day and month matters.
type date struct {
	ifDayFirst, ifMonthFirst ending
	// proves is the order that the cell can only have.
	proves dateOrder
}

func certain(e ending) date { return date{ifDayFirst: e, ifMonthFirst: e} }

func (d date) isAmbiguous() bool { return d.ifDayFirst != d.ifMonthFirst }

// in returns the ending, given what the other dates have shown.
func (d date) in(order dateOrder) ending {
	switch order {
	case dayFirst:
		return d.ifDayFirst
	case monthFirst:
		return d.ifMonthFirst
	}
	return ending{min(d.ifDayFirst.earliest, d.ifMonthFirst.earliest), max(d.ifDayFirst.latest, d.ifMonthFirst.latest)}
}

// orderOf returns the order that a cell proves, if it opens with a date whose year is last.
func orderOf(cell string) dateOrder {
	first, second, _, ok := splitShortDate(cell)
	switch {
	case !ok || first > 31 || second > 31:
	case first > 12 && second <= 12:
		return dayFirst
	case second > 12 && first <= 12:
		return monthFirst
	}
	return 0
}

// splitShortDate reads 3/4/2030, 03-04-30 or 3.4.2030, and gives what follows the month and day.
func splitShortDate(text string) (first, second int, fromYear string, ok bool) {
	at := strings.IndexAny(text[:min(len(text), 3)], "/-.")
	if at < 1 {
		return 0, 0, "", false
	}
	middle, fromYear, _ := strings.Cut(text[at+1:], text[at:at+1])
	year := leadingDigits(fromYear)
	if !isNumber(text[:at]) || !isNumber(middle) || len(year) != 2 && len(year) != 4 {
		return 0, 0, "", false
	}
	first, _ = strconv.Atoi(text[:at]) // two digits
	second, err := strconv.Atoi(middle)
	isAddress := strings.HasPrefix(fromYear[len(year):], ".")
	return first, second, fromYear, err == nil && !isAddress && (text[at] != '.' || len(year) == 4 || len(middle) == 2)
}

func leadingDigits(text string) string {
	return text[:len(text)-len(strings.TrimLeft(text, "0123456789"))]
}

// parseDate reads a date as a spreadsheet or an export writes it. A day lasts to its end, in UTC.
func parseDate(text string) (date, bool) {
	if t, err := time.Parse(time.RFC3339Nano, text); err == nil {
		return certain(endingAt(t)), true
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		e, ok := numberedDate(number)
		return certain(e), ok
	}
	if first, second, fromYear, ok := splitShortDate(text); ok {
		return shortDate(first, second, fromYear, strings.Contains(text[:3], "."))
	}
	if len(leadingDigits(text)) == len("2006") {
		if period, err := record.ParsePeriod("", text, time.Time{}); err == nil && period.Until.Year() > 1 {
			return certain(endingAt(period.Until)), true
		}
	}
	e, ok := spelledDate(text)
	return certain(e), ok
}

// numberedDate reads a spreadsheet's count of days, 20300403, or Unix time in seconds or milliseconds.
func numberedDate(n float64) (ending, bool) {
	const excelDaysBefore1970, secondsInDay = 25569, 24 * 60 * 60
	switch {
	case n == 0:
		return endless, true
	case n > 30_000 && n < 100_000:
		if n == math.Floor(n) {
			n++
		}
		return endingAt(time.Unix(int64((n-excelDaysBefore1970)*secondsInDay), 0)), true
	case n > 1e7 && n < 1e8:
		return dayAndTime(int(n)/10_000, int(n)/100%100, int(n)%100, "")
	case n > 1e9 && n < 1e11:
		return endingAt(time.Unix(int64(n), 0)), true
	case n > 1e12 && n < 1e14:
		return endingAt(time.UnixMilli(int64(n))), true
	}
	return ending{}, false
}

func shortDate(first, second int, fromYear string, hasDots bool) (date, bool) {
	digits := leadingDigits(fromYear)
	year, _ := strconv.Atoi(digits) // two or four digits
	ifDayFirst, dayFits := dayAndTime(year, second, first, fromYear[len(digits):])
	ifMonthFirst, monthFits := dayAndTime(year, first, second, fromYear[len(digits):])
	switch {
	case dayFits && (hasDots || !monthFits): // no country puts the month first between dots
		return date{ifDayFirst, ifDayFirst, dayFirst}, true
	case monthFits && !dayFits:
		return date{ifMonthFirst, ifMonthFirst, monthFirst}, true
	}
	return date{ifDayFirst: ifDayFirst, ifMonthFirst: ifMonthFirst}, dayFits
}

// The parts of a date in words.
const (
	weekdayPart = `^(?:[a-z]+,? )?`
	dayPart     = `(\d\d?)(?:st|nd|rd|th)?[-.,/ ]+`
	monthPart   = `([a-z]{3})[a-z]*[-.,/ ]+`
	yearPart    = `(\d{4}|\d\d)\b(.*)$`
)

var (
	yearFirst    = regexp.MustCompile(`^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(.*)$`)
	dayThenMonth = regexp.MustCompile(weekdayPart + dayPart + monthPart + yearPart)
	monthThenDay = regexp.MustCompile(weekdayPart + monthPart + dayPart + yearPart)
	months       = strings.Fields("jan feb mar apr may jun jul aug sep oct nov dec")
)

// spelledDate reads 3-Apr-30, April 3, 2030 or 2030/4/3.
func spelledDate(text string) (ending, bool) {
	text = strings.ToLower(text)
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // at most four digits
		return n
	}
	if m := yearFirst.FindStringSubmatch(text); m != nil {
		return dayAndTime(number(m[1]), number(m[2]), number(m[3]), m[4])
	}
	if m := dayThenMonth.FindStringSubmatch(text); m != nil {
		return dayAndTime(number(m[3]), slices.Index(months, m[2])+1, number(m[1]), m[4])
	}
	if m := monthThenDay.FindStringSubmatch(text); m != nil {
		return dayAndTime(number(m[3]), slices.Index(months, m[1])+1, number(m[2]), m[4])
	}
	return ending{}, false
}

var clockLayouts = []string{
	"15:04", "15:04:05", "3:04PM", "3:04:05PM", "15:04:05Z07:00", "15:04:05Z0700", "3:04:05PMZ07:00",
}

// dayAndTime reports false if there is no such day, or clock is not a time of day. Without one, the day's end is meant.
func dayAndTime(year, month, day int, clock string) (ending, bool) {
	if year < 100 {
		year += 2000
	}
	midnight := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if int(midnight.Month()) != month || midnight.Day() != day {
		return ending{}, false
	}
	clock = strings.TrimLeft(strings.ToUpper(strings.Join(strings.Fields(clock), "")), ",T")
	clock = strings.TrimSuffix(strings.TrimSuffix(clock, "UTC"), "GMT")
	if clock == "" {
		return endingAt(midnight.Add(24*time.Hour - time.Microsecond)), true
	}
	for _, layout := range clockLayouts {
		if t, err := time.Parse(layout, clock); err == nil {
			return endingAt(midnight.Add(t.Sub(time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC)))), true
		}
	}
	return ending{}, false
}
