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

	// fromRoot has the root's child for each byte, or the root.
	fromRoot [256]uint32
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
