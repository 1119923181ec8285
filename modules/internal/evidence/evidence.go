// Package evidence reads, in a sweep, what a person could read in any file. It trusts nothing in one.
package evidence

import (
	"bytes"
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

// IsLine reports whether the place is a line of text.
func (p Place) IsLine() bool { return p.Unit == ":" }

var errDamaged = errors.New("the event log is damaged, and only its readable records were searched")

// IsDivisible is a sweep's Divisible for a visitor that calls Text. In mail, a line depends on those before it.
func IsDivisible(path string) bool {
	if !sweep.IsPlainText(path) {
		return IsEventLog(path)
	}
	f, err := sdk.OpenText(path)
	if err != nil {
		return false
	}
	defer f.Close()
	return !opensAsMail(path, f)
}

func opensAsMail(path string, f *sdk.File) bool {
	var opening [64]byte
	n, _ := f.ReadAt(opening[:], 0) // reading the lines meets the same fault
	first, _, _ := bytes.Cut(opening[:n], []byte("\n"))
	return isMail(path, first)
}

// Text visits the sweep's file: the lines of a text or of decoded mail, the values in an event log, or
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
		return true, lines(s, f, visit)
	}
	// An event's values lie end to end, so its strings would give wrong addresses.
	var damage Damage
	var text []byte
	isWhole := s.At.Offset == 0 && s.End >= f.Size
	err = Events(s, &damage, func(e *evtx.Event) {
		text = appendValues(text[:0], e)
		record, _ := strconv.ParseInt(e.Get("EventRecordID"), 10, 64) // zero if it has none
		visit(text, Place{path, " record ", record})
	})
	switch isDamaged := damage.Total() != (evtx.Damage{}); {
	case isDamaged && isWhole:
		s.Fault(errDamaged)
		return true, err
	case isDamaged: // each range may find it so, and it is said once
		s.Result.Incomplete(path + ": " + errDamaged.Error())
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

func lines(s *sweep.Sweep, f *sdk.File, visit func(text []byte, at Place)) error {
	path := s.At.Path
	m := mail{
		visit: func(text []byte, number int64) { visit(text, Place{path, ":", number}) },
		skip: func(number int64) {
			s.Result.Item("binary attachment", "not searched", Place{path, ":", number}.String())
		},
	}
	inMail := s.At.Offset > 0 && opensAsMail(path, f)
	if inMail {
		if err := m.catchUp(f, s.At); err != nil {
			return err
		}
	}
	s.Lines(f, func(line sweep.Line) {
		if line.Offset == 0 {
			inMail = isMail(path, line.Text)
		}
		if inMail {
			m.read(line.Text, line.Number)
		} else {
			visit(line.Text, Place{path, ":", line.Number})
		}
	})
	if !s.Stopped() { // else the call that resumes has the rest of the line
		m.flush()
	}
	return nil
}

func appendValues(text []byte, e *evtx.Event) []byte {
	for _, field := range e.Data() {
		// Only its name tells 9.8.6.0 from an address.
		isVersion := strings.HasSuffix(field.Name, "Version") || strings.HasSuffix(field.Name, "version")
		if isVersion && field.Value != "" {
			text = append(text, "Version="...)
		} else if strings.HasSuffix(field.Name, "OID") && field.Value != "" {
			text = append(text, "OID="...)
		}
		text = append(append(text, field.Value...), ' ')
	}
	return text
}
