package logs

import (
	"errors"
	"strconv"
	"strings"

	"cordon/modules/internal/evidence"
	"cordon/modules/internal/evtx"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
	"cordon/modules/sdk/sweep"
)

// A loadedFile stays open, since the rows of a page are mostly from one file.
type loadedFile struct {
	path   string
	opened *sdk.File
	text   *file
	events *evtx.File
}

// Load reads an entry again. It implements record.Loader, and its record is an *Entry.
func (r *Reader) Load(at record.Place) (record.Record, error) { return r.LoadEntry(at) }

// LoadEntry is Load. The entry is valid until the reader's next call.
func (r *Reader) LoadEntry(at record.Place) (*Entry, error) {
	if strings.HasPrefix(at.Path, ChannelPrefix) && at.Length == 0 && at.Offset == 0 {
		if e := r.liveEntry(at); e != nil {
			return e, nil
		}
		return nil, record.ErrChanged(at)
	}
	if err := r.keepOpen(at.Path); err != nil {
		return nil, err
	}
	if r.loaded.events == nil {
		return r.loadText(r.loaded.text, at)
	}
	event, err := r.loaded.events.EventAt(at.Offset)
	if err != nil {
		return nil, err
	}
	r.entry.reset(at, Windows)
	r.entry.setWindows(event)
	return &r.entry, nil
}

// Assumptions adds what had to be assumed of the times in the file that was last loaded from.
func (r *Reader) Assumptions(gaps *sdk.Gaps) {
	if r.loaded.text != nil {
		r.loaded.text.clock.report(gaps, r.loaded.text.format, r.toldZone)
	}
}

func (r *Reader) keepOpen(path string) error {
	if r.loaded.path == path {
		return nil
	}
	if r.loaded.opened != nil {
		r.loaded.opened.Close()
	}
	r.loaded = loadedFile{}
	text, err := r.open(path)
	if err != nil {
		return err
	}
	if text != nil {
		r.loaded = loadedFile{path: path, opened: text.File, text: text}
		return nil
	}
	opened, events, err := evidence.OpenEvents(path, new(evtx.Damage))
	if errors.Is(err, evtx.ErrNotEVTX) {
		return errNotALog(path)
	}
	if err == nil {
		r.loaded = loadedFile{path: path, opened: opened, events: events}
	}
	return err
}

func (r *Reader) loadText(f *file, at record.Place) (*Entry, error) {
	if f.seek != nil {
		if err := f.seek(at.Offset); err != nil {
			return nil, err
		}
	}
	text := at.Text
	if text == "" {
		var err error
		if text, err = f.text(at.Offset, int(at.Length)); err != nil {
			return nil, err
		}
		if f.cutter == nil {
			text = record.TrimLine([]byte(text))
		}
	}
	if text == "" || r.parse(f, text, at) != isRecord {
		return nil, record.ErrChanged(at)
	}
	return &r.entry, nil
}

// A Ref names a record: PATH#N, or PATH:LINE as search prints it.
type Ref struct {
	Path   string
	Number int64
	IsLine bool
}

// ParseRef reads a ref, also with quotes around it, or the colon that search prints after it.
func ParseRef(text string) (Ref, error) {
	bare := strings.TrimSuffix(strings.Trim(text, " \"'`"), ":")
	at := strings.LastIndexAny(bare, "#:")
	number, err := strconv.ParseInt(bare[at+1:], 10, 64)
	if at <= 0 || err != nil || number < 0 {
		return Ref{}, sdk.Errorf(sdk.Invalid, "%q is not a ref; copy one from a row, such as logs/auth.log#120", text)
	}
	return Ref{Path: bare[:at], Number: number, IsLine: bare[at] == ':'}, nil
}

// Find returns the places of the records that a ref names. There is one, unless a Windows log
// has an id twice, as one that collects from several machines does.
func (r *Reader) Find(ref Ref) (found []record.Place, err error) {
	if err := r.keepOpen(ref.Path); err != nil {
		return nil, err
	}
	f := r.loaded.text
	var result sdk.Result
	s, _ := sweep.New(&result, ref.Path, "") // only a resume can be wrong
	err = s.RunFile(func() error {
		switch {
		case f == nil:
			found, err = r.findEvents(s, ref.Number)
		case f.cutter == nil:
			found = r.findLine(s, f, ref.Number)
		default:
			found, err = r.findRecords(s, f, ref)
		}
		return err
	})
	switch {
	case err != nil || len(found) > 0:
		return found, err
	case s.Stopped():
		return nil, sdk.Errorf(sdk.Timeout, "time ran out before record %d of %s was reached", ref.Number, ref.Path)
	}
	causes := append([]string{"copy a ref from a row of query_event_log"}, result.Sentences()...)
	return nil, sdk.Errorf(sdk.NotFound, "%s has no record %d; %s", ref.Path, ref.Number, strings.Join(causes, "; "))
}

// findEvents looks where the log's headers say, and else everywhere.
func (r *Reader) findEvents(s *sweep.Sweep, id int64) (found []record.Place, err error) {
	const most = 100
	note := func(event *evtx.Event) {
		if recordID(event) == id && len(found) < most {
			found = append(found, record.Place{Path: s.At.Path, Number: id, Offset: event.Offset})
		}
	}
	chunk, err := r.loaded.events.ChunkWith(id)
	if chunk >= 0 {
		err = r.loaded.events.ReadChunk(chunk, note)
	}
	if err == nil && found == nil {
		err = evidence.Events(s, new(evidence.Damage), note)
	}
	return found, err
}

// lineAt returns the place of a line, or false if the file has fewer.
func lineAt(s *sweep.Sweep, f *file, number int64) (at record.Place, found bool) {
	s.Lines(f.File, func(line sweep.Line) {
		if line.Number == number && !found {
			at = record.Place{Path: s.At.Path, Number: number, Offset: line.Offset, Length: int64(len(line.Text))}
			found, s.End = true, 0
		}
	})
	return at, found
}

func (r *Reader) findLine(s *sweep.Sweep, f *file, number int64) []record.Place {
	at, found := lineAt(s, f, number)
	if !found {
		return nil
	}
	if _, err := r.loadText(f, at); err != nil {
		s.Result.Add("that line is not a record of this " + f.format.Name + " log; read_text_file shows it")
		return nil
	}
	return []record.Place{at}
}

// findRecords takes a line to mean the one record that reaches into it.
func (r *Reader) findRecords(s *sweep.Sweep, f *file, ref Ref) (found []record.Place, _ error) {
	if !ref.IsLine && f.numbering != byLine {
		return r.findNumbered(s, f, ref.Number), nil
	}
	start, end := s.At, s.End
	line, exists := lineAt(s, f, ref.Number)
	if !exists {
		return nil, nil
	}
	s.At, s.End = start, end
	f.cut(s, func(text string, at record.Place) {
		reaches := at.Offset+int64(len(strings.TrimSpace(text))) > line.Offset
		isPast := at.Offset >= line.Offset+line.Length
		if reaches && !isPast && r.parse(f, text, at) == isRecord {
			found = append(found, r.entry.Place)
		}
		if isPast || len(found) > 1 {
			s.End = 0
		}
	})
	if len(found) > 1 {
		return nil, sdk.Errorf(sdk.Invalid, "line %d of %s holds several records, from %s on. To get the ref of one, "+
			"call %s with contains set to some text in it", ref.Number, ref.Path, found[0].Ref(),
			sdk.CallOf("query_event_log", "path", ref.Path))
	}
	return found, nil
}

func (r *Reader) findNumbered(s *sweep.Sweep, f *file, number int64) (found []record.Place) {
	f.cut(s, func(text string, at record.Place) {
		mayBe := f.numbering == byRecordID || at.Number == number
		if mayBe && r.parse(f, text, at) == isRecord && r.entry.Place.Number == number {
			found = append(found, r.entry.Place)
		}
		if f.numbering == byPosition && at.Number >= number {
			s.End = 0
		}
	})
	return found
}
