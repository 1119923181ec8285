package evtx

import "strings"

// A Sieve tries every field of an event. Most values repeat from one record to the
// next, and one that it has just rejected is neither decoded nor tried again.
type Sieve struct {
	// NoNumbers promises that the test fails every number, time and GUID, which then need not be decoded.
	NoNumbers bool

	keeps        func(Field) bool
	data, system []Field
}

// NewSieve takes a test whose answer depends on the field alone.
func NewSieve(keeps func(Field) bool) *Sieve { return &Sieve{keeps: keeps} }

// numberKinds has a bit for each kind of value that is written with numberCharacters alone, even at a wrong size.
const (
	numberKinds uint64 = 1<<kindInt8 | 1<<kindUint8 | 1<<kindInt16 | 1<<kindUint16 | 1<<kindInt32 | 1<<kindUint32 |
		1<<kindInt64 | 1<<kindUint64 | 1<<kindBinary | 1<<kindGUID | 1<<kindSize | 1<<kindFileTime |
		1<<kindSystemTime | 1<<kindHex32 | 1<<kindHex64
	numberCharacters = "0123456789abcdefx{}-:.tz"
)

// MayBeInNumber reports whether some text, in any case, could be part of a number, a time or a GUID.
func MayBeInNumber(text string) bool {
	return strings.Trim(strings.ToLower(text), numberCharacters) == ""
}

// Sift returns the fields that pass: those of Data, then those of System. The list is valid until the next call.
func (v *Sieve) Sift(e *Event) []Field {
	v.data, v.system = v.data[:0], v.system[:0]
	if e.namesAreFixed() {
		for i := range e.runs {
			v.siftRun(e.chunk, &e.runs[i])
		}
	} else {
		v.data = v.appendKept(v.data, e.Data())
		v.system = v.appendKept(v.system, e.System())
	}
	v.data = append(v.data, v.system...)
	return v.data
}

// namesAreFixed reports whether an event has templates, and they alone name its fields.
func (e *Event) namesAreFixed() bool {
	for i := range e.runs {
		if e.runs[i].namesVary {
			return false
		}
	}
	return len(e.runs) > 0
}

func (v *Sieve) appendKept(kept, fields []Field) []Field {
	for _, f := range fields {
		if v.keeps(f) {
			kept = append(kept, f)
		}
	}
	return kept
}

func (v *Sieve) siftRun(c *chunk, r *run) {
	var skipped uint64
	if v.NoNumbers {
		skipped = numberKinds
	}
	for i := r.from; i < r.to; i++ {
		s := &r.slots[i]
		if whole, _ := s.whole(r.values); skipped>>whole.kind&1 != 0 {
			continue
		}
		last := c.recall(s, r.values)
		f := Field{Name: s.fixedName}
		switch {
		case last == nil:
			f.Value = c.join(s.value, r.values)
		case last.rejectedBy == v:
			continue
		default:
			f.Value = last.text
		}
		switch passes := s.shows(f.Name, f.Value) && v.keeps(f); {
		case passes && s.system:
			v.system = append(v.system, f)
		case passes:
			v.data = append(v.data, f)
		case last != nil:
			last.rejectedBy = v
		}
	}
}
