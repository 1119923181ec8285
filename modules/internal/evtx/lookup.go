package evtx

import (
	"slices"
	"strings"
)

// A Key asks events for the fields that have a name, or one of several. It is
// resolved against each template once, so make it once and keep it.
type Key struct {
	names []string
	index int
}

var (
	keyCount   int
	keysByName = map[string]*Key{}
)

// NewKey returns a key for the fields with any of these names.
func NewKey(names ...string) *Key {
	keyCount++
	return &Key{names: names, index: keyCount - 1}
}

// KeyOf returns the key for one name, the same each time.
func KeyOf(name string) *Key {
	k := keysByName[name]
	if k == nil {
		k = NewKey(name)
		keysByName[name] = k
	}
	return k
}

// A rank says how well a field answers a key. The lowest is the best.
type rank int

const (
	exactData rank = iota
	exactSystem
	foldedData
	foldedSystem
	noMatch
)

func (k *Key) rank(name string, system bool) rank {
	best := noMatch
	for _, wanted := range k.names {
		switch {
		case len(name) != len(wanted):
		case name == wanted:
			best = exactData
		case strings.EqualFold(name, wanted):
			best = min(best, foldedData)
		}
	}
	if system && best != noMatch {
		best++
	}
	return best
}

// matches are the slots of a template that answer a key.
type matches struct {
	slots []match
	// varies says that others may too, in some records: their names come from values, or are numbered.
	varies bool
}

type match struct {
	slot int
	rank rank
}

func (t *template) resolve(k *Key) *matches {
	if k.index < len(t.matches) && t.matches[k.index] != nil {
		return t.matches[k.index]
	}
	for len(t.matches) <= k.index {
		t.matches = append(t.matches, nil)
	}
	t.matches[k.index] = t.search(k)
	return t.matches[k.index]
}

func (t *template) search(k *Key) *matches {
	m := new(matches)
	for i := range t.slots {
		s := &t.slots[i]
		switch rank := k.rank(s.fixedName, s.system); {
		case !s.nameIsFixed, s.fixedName == "" && slices.ContainsFunc(k.names, mayBeUnnamed):
			m.varies = true
		case rank != noMatch:
			m.slots = append(m.slots, match{i, rank})
		}
	}
	return m
}

func mayBeUnnamed(name string) bool {
	return name == "" || strings.HasPrefix(strings.ToLower(name), strings.ToLower(unnamedPrefix))
}

// each visits the fields that answer a key, in order within Data and within System.
// It decodes no others, unless only their values can tell their names.
func (e *Event) each(k *Key, visit func(Field, rank)) {
	for i := range e.runs {
		if t := e.runs[i].template; t.singleUse || t.resolve(k).varies {
			e.decodeAll()
			e.eachDecoded(k, visit)
			return
		}
	}
	if len(e.runs) == 0 { // it came as XML
		e.eachDecoded(k, visit)
	}
	for i := range e.runs {
		r := &e.runs[i]
		for _, m := range r.matches[k.index].slots {
			if !r.has(m.slot) {
				continue
			}
			s := &r.slots[m.slot]
			if value := e.chunk.valueOf(s, r.values); s.shows(s.fixedName, value) {
				visit(Field{s.fixedName, value}, m.rank)
			}
		}
	}
}

func (e *Event) eachDecoded(k *Key, visit func(Field, rank)) {
	for _, f := range e.data {
		if rank := k.rank(f.Name, false); rank != noMatch {
			visit(f, rank)
		}
	}
	for _, f := range e.system {
		if rank := k.rank(f.Name, true); rank != noMatch {
			visit(f, rank)
		}
	}
}

// Find returns the value of a key's field. An exact spelling wins, because the ProcessId
// that an event is about differs from the ProcessID that logged it. Then Data wins over System.
func (e *Event) Find(k *Key) (value string, found bool) {
	best := noMatch
	e.each(k, func(f Field, r rank) {
		if r < best {
			value, best = f.Value, r
		}
	})
	return value, best != noMatch
}

// AppendValues is Find for a field that may repeat.
func (e *Event) AppendValues(values []string, k *Key) []string {
	best, before := noMatch, len(values)
	e.each(k, func(f Field, r rank) {
		if r < best {
			values, best = values[:before], r
		}
		if r == best {
			values = append(values, f.Value)
		}
	})
	return values
}

// EachData visits, in order, the fields of Data whose names are spelt exactly as in a key.
func (e *Event) EachData(k *Key, visit func(Field)) {
	e.each(k, func(f Field, r rank) {
		if r == exactData {
			visit(f)
		}
	})
}

// Lookup is Find by name.
func (e *Event) Lookup(name string) (string, bool) { return e.Find(KeyOf(name)) }

// Get is Lookup for callers to whom a missing field is an empty one.
func (e *Event) Get(name string) string {
	value, _ := e.Lookup(name)
	return value
}
