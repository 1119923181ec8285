package sigma

import (
	"bytes"
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	"cordon/modules/sdk/wire"
)

// words is a list of 32-bit numbers, used as it lies in an index.
type words []byte

func (w words) at(i uint32) uint32 { return binary.LittleEndian.Uint32(w[4*i:]) }

func (w words) len() uint32 { return uint32(len(w) / 4) }

func (w words) slice(from, to uint32) words { return w[4*from : 4*to] }

func (w words) has(n uint32) bool {
	for i := range w.len() {
		if w.at(i) == n {
			return true
		}
	}
	return false
}

func (w words) set(i, n uint32) { binary.LittleEndian.PutUint32(w[4*i:], n) }

func (w *words) add(numbers ...uint32) {
	for _, n := range numbers {
		*w = binary.LittleEndian.AppendUint32(*w, n)
	}
}

// An automaton finds many texts in one pass over a value, by Aho and Corasick's method. Its states are the
// prefixes of the texts, numbered by length and then in order, so a state's children are consecutive.
type automaton struct {
	// labels has the last byte of each state.
	labels []byte
	// children has the first child of each state, and then the number of states.
	children words
	// fallbacks has each state's longest proper suffix that is a state.
	fallbacks words
	// endings has the longest text that each state ends with, from 1, or 0 for none.
	endings words
	// shorter has the same for each text, leaving out the text itself.
	shorter words
	// firstLeaf and leaves are the dictionary's.
	firstLeaf, leaves words

	// rows has the next state for each byte, for the first states, where a scan spends most of its time.
	rows [][256]uint32
	// scanned counts bytes, until there have been enough to pay for more rows than the root's.
	scanned int
	// seen has the number of the last scan that found each text.
	seen  []uint32
	scans uint32
}

// A dictionary is what an automaton is built from, and a tenth of its size.
type dictionary struct {
	// texts are sorted, and none is empty. They are numbered from 1.
	texts []string
	// leaves[firstLeaf[t]:firstLeaf[t+1]] are the Literal nodes that have text t.
	firstLeaf, leaves words
}

func newDictionary(leavesOf map[string][]uint32) dictionary {
	d := dictionary{texts: slices.Sorted(maps.Keys(leavesOf))}
	d.firstLeaf.add(0, 0)
	for _, text := range d.texts {
		d.leaves.add(leavesOf[text]...)
		d.firstLeaf.add(d.leaves.len())
	}
	return d
}

func (d dictionary) encode() []byte {
	var w wire.Writer
	w.Texts(d.texts)
	w.Bytes(d.firstLeaf)
	w.Bytes(d.leaves)
	return w.Data
}

func decodeDictionary(r *wire.Reader) dictionary { return dictionary{r.Texts(), r.Bytes(), r.Bytes()} }

// prefixes counts the different prefixes of the texts, with the empty one.
func (d dictionary) prefixes() int {
	count, previous := 1, ""
	for _, text := range d.texts {
		shared := 0
		for shared < len(previous) && text[shared] == previous[shared] {
			shared++
		}
		count, previous = count+len(text)-shared, text
	}
	return count
}

func (d dictionary) build() *automaton {
	states := d.prefixes()
	a := &automaton{
		labels: make([]byte, 1, states), children: make(words, 0, 4*(states+1)), endings: make(words, 0, 4*states),
		shorter: make(words, 4*(len(d.texts)+1)), firstLeaf: d.firstLeaf, leaves: d.leaves,
	}
	a.addStates(d.texts)
	a.ready()
	a.addFallbacks()
	return a
}

// addStates builds the trie of some sorted texts, one depth at a time.
func (a *automaton) addStates(texts []string) {
	type sharers struct{ from, to int } // the texts that start with a state
	states, deeper := []sharers{{0, len(texts)}}, []sharers{}
	for depth := 0; len(states) > 0; depth++ {
		for _, s := range states {
			a.children.add(uint32(len(a.labels)))
			ending := 0
			if s.from < s.to && len(texts[s.from]) == depth {
				s.from++
				ending = s.from
			}
			a.endings.add(uint32(ending))
			for i := s.from; i < s.to; i++ {
				if i == s.from || texts[i][depth] != texts[i-1][depth] {
					a.labels = append(a.labels, texts[i][depth])
					deeper = append(deeper, sharers{from: i})
				}
				deeper[len(deeper)-1].to = i + 1
			}
		}
		states, deeper = deeper, states[:0]
	}
	a.children.add(uint32(len(a.labels)))
}

// ready makes what is not kept in an index.
func (a *automaton) ready() {
	a.seen = make([]uint32, a.shorter.len())
	a.rows = make([][256]uint32, 1)
	a.fillRow(0)
}

// fillRow puts a state's children in its row.
func (a *automaton) fillRow(state uint32) {
	for child := a.children.at(state); child < a.children.at(state+1); child++ {
		a.rows[state][a.labels[child]] = child
	}
}

// An automaton that has scanned busyBytes gets busyRows rows.
const (
	busyBytes = 128 << 10
	busyRows  = 256
)

func (a *automaton) addRows() {
	a.rows = slices.Grow(a.rows, min(busyRows, len(a.labels)))
	for state := uint32(1); state < uint32(min(busyRows, len(a.labels))); state++ {
		a.rows = append(a.rows, a.rows[a.fallbacks.at(state)])
		a.fillRow(state)
	}
}

func (a *automaton) addFallbacks() {
	a.fallbacks = make(words, 4*len(a.labels))
	for parent := uint32(1); parent < uint32(len(a.labels)); parent++ {
		for child := a.children.at(parent); child < a.children.at(parent+1); child++ {
			fallback := a.step(a.fallbacks.at(parent), a.labels[child])
			a.fallbacks.set(child, fallback)
			if own := a.endings.at(child); own != 0 {
				a.shorter.set(own, a.endings.at(fallback))
			} else {
				a.endings.set(child, a.endings.at(fallback))
			}
		}
	}
}

func (a *automaton) encode() (c chunks) {
	for _, table := range [][]byte{a.labels, a.children, a.fallbacks, a.endings, a.shorter, a.firstLeaf, a.leaves} {
		c.addSized(table)
	}
	return c
}

func decodeAutomaton(r *wire.Reader) *automaton {
	a := &automaton{
		labels: r.Bytes(), children: r.Bytes(), fallbacks: r.Bytes(), endings: r.Bytes(),
		shorter: r.Bytes(), firstLeaf: r.Bytes(), leaves: r.Bytes(),
	}
	a.ready()
	return a
}

func (a *automaton) step(state uint32, c byte) uint32 {
	for ; int(state) >= len(a.rows); state = a.fallbacks.at(state) {
		first := a.children.at(state)
		for i, label := range a.labels[first:a.children.at(state+1)] {
			if label == c {
				return first + uint32(i)
			}
		}
	}
	return a.rows[state][c]
}

// scan calls found once for each text in a folded value, with its leaves and where it first ends.
func (a *automaton) scan(folded []byte, found func(leaves words, end int)) {
	a.scans++
	if len(a.rows) == 1 {
		a.scanned += len(folded)
		if a.scanned > busyBytes {
			a.addRows()
		}
	}
	state := uint32(0)
	for i, c := range folded {
		if int(state) < len(a.rows) {
			state = a.rows[state][c]
		} else {
			state = a.step(state, c)
		}
		for text := a.endings.at(state); text != 0 && a.seen[text] != a.scans; text = a.shorter.at(text) {
			a.seen[text] = a.scans
			found(a.leaves.slice(a.firstLeaf.at(text), a.firstLeaf.at(text+1)), i)
		}
	}
}

// A finder is an automaton that remembers its answers, since most values of a log repeat.
type finder struct {
	*automaton
	known      map[string]words
	knownBytes int
	// passed counts the new values since known became full.
	passed int
	// last is the value before this one, and lastLeaves its answer.
	last       string
	lastLeaves words
}

const (
	// maxKnownBytes bounds what one field remembers, and entryBytes is the cost of an answer beside its content.
	maxKnownBytes = 256 << 10
	entryBytes    = 64
	// patience is how many times as many new values as it holds a full memory passes over before it starts again.
	patience = 8
)

// Scratch space. A guest has one thread.
var (
	unfoldedValue string
	foldedValue   []byte
	foundLeaves   words
)

// anchored folds a value once for all the sections that scan it in turn.
func anchored(value string) []byte {
	if value != unfoldedValue || foldedValue == nil {
		unfoldedValue = value
		foldedValue = append(appendFolded(append(foldedValue[:0], Start...), value), End...)
	}
	return foldedValue
}

// find returns the leaves that have a text in the value.
func (f *finder) find(value string) words {
	if value == f.last && f.known != nil {
		return f.lastLeaves
	}
	leaves, isKnown := f.known[value]
	if !isKnown {
		foundLeaves = foundLeaves[:0]
		f.scan(anchored(value), func(leaves words, _ int) { foundLeaves = append(foundLeaves, leaves...) })
		leaves = bytes.Clone(foundLeaves)
		f.remember(value, leaves)
	}
	f.last, f.lastLeaves = value, leaves
	return leaves
}

func (f *finder) remember(value string, leaves words) {
	if f.known == nil {
		f.known = map[string]words{}
	}
	size := len(value) + len(leaves) + entryBytes
	if size > maxKnownBytes/16 {
		return
	}
	if f.knownBytes+size > maxKnownBytes {
		// Starting again at once would copy each value of a field that never repeats.
		f.passed++
		if f.passed < patience*len(f.known) {
			return
		}
		clear(f.known)
		f.knownBytes, f.passed = 0, 0
	}
	f.known[strings.Clone(value)] = leaves // a copy, since the value may be a part of a long line
	f.knownBytes += size
}

// locate returns about where a leaf's first text ends in a value, or -1.
func (f *finder) locate(value string, leaf uint32) int {
	at := -1
	f.scan(anchored(value), func(leaves words, end int) {
		if at < 0 && leaves.has(leaf) {
			at = min(end, len(value))
		}
	})
	return at
}
