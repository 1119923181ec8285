// Package evtx reads Windows events, from .evtx files and from the XML that a
// live channel gives, into one flat form whose values read as in Event
// Viewer's XML view.
//
// It trusts nothing in its input: every offset is checked, and the work that
// one chunk can cause is bounded.
//
// A record is a template and the values that fill its holes. Reading one checks
// it and decodes its time, provider and id. Any other value is decoded when it
// is asked for.
package evtx

import (
	"hash/crc32"
	"strconv"
	"time"
)

// Field is one named value of an event.
type Field struct{ Name, Value string }

// Event is one record. It is valid until its File is read again, so keep only its strings.
type Event struct {
	Time     time.Time
	Provider string
	ID       int
	Offset   int64 // where the record starts in its file

	chunk *chunk
	runs  []run
	// decoded says that system and data hold all the fields.
	decoded      bool
	system, data []Field
}

// A run is slots[from:to] of a template, with the values that a record gives it.
// A record's runs are in the order of its XML.
type run struct {
	*template
	values   []value
	from, to int
}

func (r *run) has(slot int) bool { return r.from <= slot && slot < r.to }

func (e *Event) reset(c *chunk) {
	e.Provider, e.ID = "", 0
	e.chunk, e.runs, e.decoded = c, e.runs[:0], false
}

// System decodes the System element: Provider, EventID, Computer... The list is valid as long as the event.
func (e *Event) System() []Field {
	e.decodeAll()
	return e.system
}

// Data decodes EventData or UserData. The list is valid as long as the event.
func (e *Event) Data() []Field {
	e.decodeAll()
	return e.data
}

func (e *Event) decodeAll() {
	if e.decoded {
		return
	}
	e.decoded, e.system, e.data = true, e.system[:0], e.data[:0]
	for _, r := range e.runs {
		for i := r.from; i < r.to; i++ {
			e.decodeSlot(&r.slots[i], r.values)
		}
	}
	e.numberUnnamed()
}

// decodeSlot adds the field that a slot describes: several, for an array with no name.
func (e *Event) decodeSlot(s *slot, values []value) {
	name := s.fixedName
	if !s.nameIsFixed {
		name = e.chunk.join(s.name, values)
	}
	if v, isWhole := s.whole(values); name == "" && isWhole && v.kind&kindArray != 0 {
		for _, item := range e.chunk.items(v) {
			e.add(s, name, item)
		}
		return
	}
	e.add(s, name, e.chunk.valueOf(s, values))
}

func (e *Event) add(s *slot, name, value string) {
	switch {
	case !s.shows(name, value):
	case s.system:
		e.system = append(e.system, Field{name, value})
	default:
		e.data = append(e.data, Field{name, value})
	}
}

// unnamedPrefix and a number name the values of classic providers, which give them no names.
const unnamedPrefix = "Data"

func (e *Event) numberUnnamed() {
	unnamed := 0
	for i := range e.data {
		if e.data[i].Name == "" {
			unnamed++
			e.data[i].Name = unnamedPrefix + strconv.Itoa(unnamed)
		}
	}
}

// The fields of System that an Event has typed.
const (
	providerField = "Provider"
	idField       = "EventID"
	timeField     = "TimeCreated"
)

// readHeader fills the typed fields, and reports whether this is an event at all.
func (e *Event) readHeader() (hasID bool) {
	for i := range e.runs {
		r := &e.runs[i]
		for _, index := range r.header {
			if r.has(index) {
				e.readHeaderSlot(&r.slots[index], r.values, &hasID)
			}
		}
	}
	return hasID
}

// readHeaderSlot takes an id or a time of the usual type as it is stored, and any other by way of its text.
func (e *Event) readHeaderSlot(s *slot, values []value, hasID *bool) {
	const ticksToYear10000 = 2650467744000000000 // RFC 3339 has no later time
	v, _ := s.whole(values)
	raw := e.chunk.data[v.start:v.end]
	switch {
	case v.kind == kindUint16 && len(raw) == 2 && s.fixedName == idField:
		e.ID, *hasID = int(le.Uint16(raw)), true
	case v.kind == kindFileTime && len(raw) == 8 && s.fixedName == timeField && le.Uint64(raw) < ticksToYear10000:
		e.Time = fileTime(le.Uint64(raw))
	default:
		if text := e.chunk.valueOf(s, values); text != "" {
			e.setHeader(s.fixedName, text, hasID)
		}
	}
}

func (e *Event) setHeader(name, value string, hasID *bool) {
	switch name {
	case providerField:
		e.Provider = value
	case idField:
		id, err := strconv.Atoi(value)
		e.ID, *hasID = id, err == nil
	case timeField:
		if t, err := time.Parse(time.RFC3339Nano, value); err == nil {
			e.Time = t.UTC()
		}
	}
}

// Checksum sums the event's values without decoding them. It is the same wherever in a log the record lies,
// but not for the record and its XML.
func (e *Event) Checksum() (sum uint32) {
	if len(e.runs) == 0 {
		for _, f := range e.data {
			sum = crc32.Update(sum, crc32.IEEETable, []byte(f.Value))
		}
		return sum
	}
	for i := range e.runs {
		var from, to int
		for _, v := range e.runs[i].values {
			// A nested fragment holds offsets, and has a run of its own.
			if v.kind == kindFragment {
				continue
			}
			if v.start != to {
				sum, from = crc32.Update(sum, crc32.IEEETable, e.chunk.data[from:to]), v.start
			}
			to = v.end
		}
		sum = crc32.Update(sum, crc32.IEEETable, e.chunk.data[from:to])
	}
	return sum
}
