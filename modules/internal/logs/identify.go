package logs

import (
	"slices"
	"strings"

	"cordon/modules/sdk/record"
)

// A keyedRecord names its own fields, as JSON and tables do.
type keyedRecord interface {
	content
	// Read takes the text of a record, and reports whether it is one.
	Read(text string) bool
}

// An identification is what some of a file's records show it to be.
type identification struct {
	format *Format
	// time finds a record's time, and jsonCells names the fields that hold JSON.
	time      getter
	jsonCells []string
}

// identify tells the format from the fields of some of a file's records, which it reads into probe.
// If it knows none, it makes one of that name.
func identify(name string, probe keyedRecord, samples []string) (found identification) {
	const enough = 8
	for _, text := range samples[:min(len(samples), enough)] {
		if !probe.Read(text) {
			continue
		}
		sample := Entry{own: probe, Format: new(Format)}
		found.format = knownFormat(&sample)
		// A table may be of a known format, and still keep most of its fields in a cell.
		if _, isJSON := probe.(*record.JSON); found.format == nil || !isJSON {
			if found.jsonCells == nil {
				found.jsonCells = jsonCellsOf(probe)
			}
			whole := nest(probe, found.jsonCells)
			whole.Read(text)
			sample.own = whole
			found.format = knownFormat(&sample)
		}
		if found.format != nil && found.format.time(&sample) != "" {
			found.time = found.format.time
		} else if found.time == nil { // exports name their time in many ways
			found.time = findTime(&sample)
		}
		if found.format != nil {
			break
		}
	}
	if found.format == nil {
		found.format = &Format{Name: name, Event: unknownEvent, mapped: unknownFields, isUnknown: true}
	}
	if found.time == nil {
		found.time = absent
	}
	return found
}

// keyed returns the layout of a file whose records are read into bare.
func keyed(f *file, found identification, bare keyedRecord) layout {
	format, own := found.format, nest(bare, found.jsonCells)
	return layout{format: format, parse: func(text string, e *Entry) parsed {
		if !own.Read(text) {
			return isBroken
		}
		e.own = own
		e.when = f.clock.whole(found.time(e))
		return recordIf(format.toWindows == nil || e.becomeWindows(format.toWindows))
	}}
}

func knownFormat(sample *Entry) *Format {
	for _, formats := range [][]*Format{catalog, windowsExports} {
		if at := slices.IndexFunc(formats, func(f *Format) bool { return f.fits(sample) }); at >= 0 {
			return formats[at]
		}
	}
	return nil
}

// timeWords rank the fields that may hold a record's time.
var timeWords = []string{"@timestamp", "timestamp", "time", "date", "ts", "created", "published", "when"}

// findTime returns the way to the field of a sample that is most likely its time, or nil.
func findTime(sample *Entry) getter {
	date, timeOfDay := first("date,Date"), first("time,Time")
	if joined := func(e *Entry) string { return date(e) + " " + timeOfDay(e) }; hasTimeOfDay(joined(sample)) {
		return joined
	}
	name := timeFieldOf(sample.Fields())
	if name == "" {
		return nil
	}
	field := record.Named(name)
	return func(e *Entry) string { return firstOf(e.Own(field)) }
}

// timeFieldOf returns the name of the field that most looks like a record's time, or "".
func timeFieldOf(all []Field) (best string) {
	const unnamed = 1000
	bestRank := unnamed + 1
	for _, f := range all {
		name := strings.ToLower(f.Name)
		rank := slices.Index(timeWords, name)
		isTimeWord := func(word string) bool { return len(word) > 2 && strings.Contains(name, word) }
		switch {
		case rank >= 0:
		case slices.ContainsFunc(timeWords, isTimeWord):
			rank = len(timeWords) + min(strings.Count(name, "."), 9)
		default:
			rank = unnamed
		}
		// A large number is a time only if its name says so.
		if rank < bestRank && (hasTimeOfDay(f.Value) || rank != unnamed && !sinceEpoch(f.Value).IsZero()) {
			best, bestRank = f.Name, rank
		}
	}
	return best
}

func hasTimeOfDay(text string) bool {
	s := readStamp(text)
	return !s.failed && s.hasTime && s.rest == ""
}

func firstOf(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return values[0]
}
