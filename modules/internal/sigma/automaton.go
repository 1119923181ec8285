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
	// leaves[firstLeaf[t]:firstLeaf[t+1]] are the Literal nodes that have text t.
	firstLeaf, leaves words

	// fromRoot has the root's child for each byte, or the root.
	fromRoot [256]uint32
	// seen has the number of the last scan that found each text.
	seen  []uint32
	scans uint32
}

// buildAutomaton takes the leaves of each text. No text is empty.
func buildAutomaton(leavesOf map[string][]uint32) *automaton {
	texts := slices.Sorted(maps.Keys(leavesOf))
	a := &automaton{labels: []byte{0}, shorter: make(words, 4*(len(texts)+1))}
	a.firstLeaf.add(0, 0)
	for _, text := range texts {
		a.leaves.add(leavesOf[text]...)
		a.firstLeaf.add(a.leaves.len())
	}
	a.addStates(texts)
	a.indexRoot()
	a.addFallbacks()
	return a
}

// addStates builds the trie of some sorted texts, one depth at a time.
func (a *automaton) addStates(texts []string) {
	type sharers struct{ from, to int } // the texts that start with a state
	states := []sharers{{0, len(texts)}}
	for depth := 0; len(states) > 0; depth++ {
		var deeper []sharers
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
		states = deeper
	}
	a.children.add(uint32(len(a.labels)))
}

func (a *automaton) indexRoot() {
	for child := a.children.at(0); child < a.children.at(1); child++ {
		a.fromRoot[a.labels[child]] = child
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

func (a *automaton) encode(w *wire.Writer) {
	for _, table := range [][]byte{a.labels, a.children, a.fallbacks, a.endings, a.shorter, a.firstLeaf, a.leaves} {
		w.Bytes(table)
	}
}

func decodeAutomaton(r *wire.Reader) *automaton {
	a := &automaton{
		labels: r.Bytes(), children: r.Bytes(), fallbacks: r.Bytes(), endings: r.Bytes(),
		shorter: r.Bytes(), firstLeaf: r.Bytes(), leaves: r.Bytes(),
	}
	a.seen = make([]uint32, a.shorter.len())
	a.indexRoot()
	return a
}

func (a *automaton) step(state uint32, c byte) uint32 {
	for ; state != 0; state = a.fallbacks.at(state) {
		first := a.children.at(state)
		for i, label := range a.labels[first:a.children.at(state+1)] {
			if label == c {
				return first + uint32(i)
			}
		}
	}
	return a.fromRoot[c]
}

// scan calls found once for each text in a folded value, with its leaves and where it first ends.
func (a *automaton) scan(folded []byte, found func(leaves words, end int)) {
	a.scans++
	state := uint32(0)
	for i, c := range folded {
		state = a.step(state, c)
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
	// last is the value before this one, and lastLeaves its answer.
	last       string
	lastLeaves words
}

const (
	// maxKnownBytes bounds what one field remembers, and entryBytes is the cost of an answer beside its content.
	maxKnownBytes = 256 << 10
	entryBytes    = 64
)

// Scratch space. A guest has one thread.
var (
	foldedValue []byte
	foundLeaves words
)

func anchored(value string) []byte {
	foldedValue = append(appendFolded(append(foldedValue[:0], Start...), value), End...)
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
		clear(f.known)
		f.knownBytes = 0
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
