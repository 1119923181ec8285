package logs

import (
	"bytes"
	"errors"
	"strings"
	"time"
	_ "time/tzdata" // a guest has no zones of its own

	"cordon/modules/internal/evidence"
	"cordon/modules/internal/evtx"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
	"cordon/modules/sdk/sweep"
)

// A Reader reads the logs of one call.
type Reader struct {
	// Unparsed counts the lines that were no records.
	Unparsed record.Unparsed

	zone *time.Location
	// toldZone says that the caller named the zone.
	toldZone bool
	damage   evidence.Damage
	survey   survey
	entry    Entry
	// loaded is the file that Load last read from.
	loaded loadedFile
}

// NewReader takes a call's encoding and timezone arguments. The latter is the zone of times that have none:
// a name such as Europe/Berlin, or an offset such as +01:00. It is UTC if empty.
func NewReader(encoding, timezone string) (*Reader, error) {
	zone, err := parseZone(strings.TrimSpace(timezone))
	if err != nil {
		return nil, err
	}
	return &Reader{zone: zone, toldZone: timezone != ""}, sdk.UseEncoding(encoding)
}

func parseZone(name string) (*time.Location, error) {
	offset := strings.TrimPrefix(strings.TrimPrefix(strings.ToUpper(name), "UTC"), "GMT")
	if len(offset) == len("+1") || strings.Index(offset, ":") == len("+1") {
		offset = offset[:1] + "0" + offset[1:]
	}
	s := stamp{rest: offset}
	s.zone()
	if s.rest == "" {
		return time.FixedZone(name, s.offset), nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" {
		return nil, sdk.Errorf(sdk.Invalid, "timezone %q is not known; write a name such as Europe/Berlin, "+
			"or an offset such as +01:00", name)
	}
	return zone, nil
}

// open returns a text log, or nil for a binary file.
func (r *Reader) open(path string) (*file, error) {
	opened, err := sdk.OpenText(path)
	if err != nil {
		return nil, err
	}
	if opened.Binary {
		return nil, opened.Close()
	}
	f, err := sniff(opened, r.zone)
	if err != nil {
		opened.Close()
	}
	return f, err
}

// divisible is a sweep's Divisible.
func (r *Reader) divisible(path string) bool {
	f, err := r.open(path)
	if f == nil {
		return err == nil && evidence.IsEventLog(path)
	}
	defer f.Close()
	return !f.Decoded && f.divisible != nil && f.divisible()
}

// each visits the entries of the sweep's file, but for those that another file has had.
func (r *Reader) each(s *sweep.Sweep, visit func(*Entry)) error {
	once := func(e *Entry) {
		if e.Windows == nil || s.Single() {
			visit(e)
		} else if id := identity(e.Windows); id == 0 || !s.IsCopy(id) {
			visit(e)
		}
	}
	f, err := r.open(s.At.Path)
	if err != nil {
		return err
	}
	if f == nil {
		return r.eachEvent(s, once)
	}
	defer f.Close()
	if f.seek != nil && s.At.Offset > 0 && !s.InLaterRange() {
		if err := f.seek(s.At.Offset); err != nil {
			return err
		}
	}
	timeless, isFirst := false, !s.InLaterRange()
	f.cut(s, func(text string, at record.Place) {
		switch r.parse(f, text, at) {
		case isRecord:
			if isFirst {
				r.survey.add(text, &r.entry)
			}
			isFirst = false
			timeless = timeless || r.entry.when.IsZero()
			once(&r.entry)
		case isBroken:
			r.Unparsed.Add(at)
		}
	})
	if timeless && f.format != Text {
		s.Result.Add("there are " + f.format.Name + " records with no readable time")
	}
	f.clock.report(&s.Result.Gaps, f.format, r.toldZone)
	return nil
}

// parse reads one record into the reader's entry.
func (r *Reader) parse(f *file, text string, at record.Place) parsed {
	const longestKept = 8 << 10
	if f.Decoded && len(text) <= longestKept {
		at.Text = text
	}
	e := &r.entry
	e.reset(at, f.format)
	found := f.parse(text, e)
	if found == isRecord && f.numbering == byRecordID {
		e.Place.Number = recordID(e.Windows)
	}
	return found
}

// cut visits the text of each record in the sweep's share of the file.
func (f *file) cut(s *sweep.Sweep, visit func(text string, at record.Place)) {
	at := record.Place{Path: s.At.Path}
	if f.cutter == nil {
		s.Lines(f.File, func(line sweep.Line) {
			at.Number, at.Offset, at.Length = line.Number, line.Offset, int64(len(line.Text))
			if text := record.TrimLine(line.Text); text != "" {
				visit(text, at)
			}
		})
		return
	}
	if f.numbering == byLine && s.InRange() {
		s.Lines(f.File, func(line sweep.Line) {
			text := bytes.TrimRight(line.Text, "\r")
			at.Number, at.Offset, at.Length = line.Number, line.Offset, int64(len(text))
			if len(text) > 0 {
				visit(string(text), at)
			}
		})
		return
	}
	cutter, skippedLines := f.cutter(s.At.Offset), int64(0)
	counting := func(text []byte, atEnd bool) (skip, length int) {
		skip, length = cutter(text, atEnd)
		skippedLines += countLines(text[:skip])
		return skip, length
	}
	s.Records(f.File, counting, func(text []byte, offset int64) {
		switch f.numbering {
		case byPosition:
			s.At.Lines++
			at.Number = s.At.Lines
		case byLine:
			at.Number = s.At.Lines + skippedLines + 1
			s.At.Lines += skippedLines + countLines(text)
		}
		at.Offset, at.Length, skippedLines = offset, int64(len(text)), 0
		visit(string(text), at)
	})
}

func countLines(text []byte) int64 { return int64(bytes.Count(text, []byte("\n"))) }

// eachEvent reads a binary file, which is a log only if it is an .evtx.
func (r *Reader) eachEvent(s *sweep.Sweep, visit func(*Entry)) error {
	e := &r.entry
	err := evidence.Events(s, &r.damage, func(event *evtx.Event) {
		e.reset(record.Place{Path: s.At.Path, Number: recordID(event), Offset: event.Offset}, Windows)
		e.setWindows(event)
		visit(e)
	})
	switch {
	case !errors.Is(err, evtx.ErrNotEVTX):
		return err
	case s.Single():
		return errNotALog(s.At.Path)
	}
	s.Files-- // the sweep counts every file that gives no error
	s.Result.Item("binary file", "that cannot be read as a log", s.At.Path)
	return nil
}

// errNotALog gives what reading the file has shown, such as the encoding to try, or else what to do with it.
func errNotALog(path string) error {
	advice := new(sdk.Gaps).Sentences()
	if len(advice) == 0 {
		advice = []string{"export a journal with journalctl -o json",
			"for anything else, call " + sdk.CallOf("inspect_file", "path", path)}
	}
	return sdk.Errorf(sdk.Invalid, "%s is neither text nor an .evtx event log; %s", path, strings.Join(advice, "; "))
}
