// Package evidence reads, in a sweep, what a person could read in any file. It trusts nothing in one.
package evidence

import (
	"errors"
	"strconv"
	"strings"

	"cordon/modules/internal/evtx"
	"cordon/modules/internal/printable"
	"cordon/modules/sdk"
	"cordon/modules/sdk/sweep"
)

// Place is where some text was found.
type Place struct {
	Path   string
	Unit   string // ":" before a line's number, " record " or " byte "
	Number int64
}

func (p Place) String() string { return p.Path + p.Unit + strconv.FormatInt(p.Number, 10) }

// Text visits the sweep's file: the lines of a text, the values in an event log, or
// the strings of another binary file if it was named by itself. It reports whether
// it did: a binary file in a folder is counted as skipped.
func Text(s *sweep.Sweep, visit func(text []byte, at Place)) (read bool, err error) {
	path := s.At.Path
	f, err := sdk.OpenText(path)
	if err != nil {
		return false, err
	}
	defer f.Close()
	if !f.Binary {
		s.Lines(f, func(line sweep.Line) { visit(line.Text, Place{path, ":", line.Number}) })
		return true, nil
	}
	// An event's values lie end to end, so its strings would give wrong addresses.
	var damage Damage
	var text []byte
	err = Events(s, &damage, func(e *evtx.Event) {
		text = appendValues(text[:0], e)
		record, _ := strconv.ParseInt(e.Get("EventRecordID"), 10, 64) // zero if it has none
		visit(text, Place{path, " record ", record})
	})
	switch {
	case damage.Total() != evtx.Damage{}:
		s.Fault(errors.New("the event log is damaged, and only its readable records were searched"))
		return true, err
	case !errors.Is(err, evtx.ErrNotEVTX):
		return true, err
	case !s.Single():
		s.Result.Skip(sdk.Coverage{Binary: 1})
		return false, nil
	}
	visitRun := func(r printable.Run) { visit(r.Text, Place{path, " byte ", r.Offset}) }
	s.At.Offset, err = printable.Scan(f, s.At.Offset, visitRun, s.Stop)
	return true, err
}

func appendValues(text []byte, e *evtx.Event) []byte {
	for _, field := range e.Data() {
		// Only its name tells 9.8.6.0 from an address.
		isVersion := strings.HasSuffix(field.Name, "Version") || strings.HasSuffix(field.Name, "version")
		if isVersion && field.Value != "" {
			text = append(text, "Version="...)
		}
		text = append(append(text, field.Value...), ' ')
	}
	return text
}
