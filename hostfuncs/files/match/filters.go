package match

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"cordon/hostfuncs/abi"
)

// A filter skips text that a hint rules out.
type filter struct {
	// tune returns a finder that suits text like the sample.
	tune  func(sample []byte) findFunc
	reach int
}

// A findFunc returns a position from `from` on, no later than the last byte of
// the first place where a hint holds, or -1 if it holds nowhere.
type findFunc func(text []byte, from int) int

func compileHints(hints []abi.Hint) (filters []filter, err error) {
	const maxHints, maxHintBytes = 8, 1 << 20
	if len(hints) > maxHints {
		return nil, abi.Errorf(abi.TooLarge, "a scan takes at most %d hints", maxHints)
	}
	for _, h := range hints {
		f, data := filter{reach: h.Reach}, bytes.Clone(h.Data)
		switch {
		case len(h.Data) == 0 || len(h.Data) > maxHintBytes || h.Reach < 0 || h.Reach > maxHintBytes || h.Length > maxHintBytes:
			return nil, abi.Errorf(abi.Invalid, "a hint is empty or too large")
		case h.Kind == abi.HintBytes && len(h.Data) <= 256:
			f.tune = func(sample []byte) findFunc { return rarest(data, sample) }
		case h.Kind == abi.HintColumns && h.Length >= 1 && h.Length <= abi.MaxColumns && len(data) == 32*h.Length:
			f.tune = func(sample []byte) findFunc { return newColumns(data, sample) }
		case h.Kind == abi.HintWords && h.Length >= 3 && len(h.Data)%h.Length == 0:
			g := newGrams(data, h.Length)
			f.tune = func([]byte) findFunc { return g.find }
		case h.Kind == abi.HintRun && h.Length >= 1:
			r := newRun(data, h.Length)
			f.tune = func([]byte) findFunc { return r.find }
		default:
			return nil, abi.Errorf(abi.Invalid, "a hint has an unknown kind or a bad length")
		}
		filters = append(filters, f)
	}
	return filters, nil
}

// rarest returns a finder for the byte of needs that is least common in sample.
func rarest(needs, sample []byte) findFunc {
	best, fewest := byte(0), len(sample)+1
	for i, b := range needs {
		if n := bytes.Count(sample, needs[i:i+1]); n < fewest {
			best, fewest = b, n
		}
	}
	return func(text []byte, from int) int {
		if i := bytes.IndexByte(text[from:], best); i >= 0 {
			return from + i
		}
		return -1
	}
}

// grams finds words by sampling. A word of n bytes holds n-3 four-byte pieces,
// so looking at every (n-3)th position of the text meets one of them.
type grams struct {
	// known has a bit for each offset at which a piece with that hash occurs in a word.
	known [1 << gramBits]uint16
	// firsts and lasts mark the hashes of the words' first and last pieces.
	firsts, lasts [1 << gramBits]bool
	mask          uint32
	stride        int
}

const (
	gramBits, maxStride = 13, 16
	// anyCase makes letters lower case, and confuses a few other bytes.
	anyCase = 0x20202020
)

func hash(piece uint32) uint32 { return piece * 0x9e3779b1 >> (32 - gramBits) }

func (g *grams) at(text []byte, i int) uint32 {
	return hash(binary.LittleEndian.Uint32(text[i:i+4]) | g.mask)
}

func newGrams(words []byte, length int) *grams {
	g := &grams{mask: anyCase, stride: min(length-3, maxStride-1)}
	if length == 3 {
		g.mask, g.stride = anyCase|0xff<<24, 1
	}
	padded := append(bytes.Clone(words), 0)
	for word := 0; word < len(words); word += length {
		for i := range g.stride {
			g.known[g.at(padded, word+i)] |= 1 << i
		}
		g.firsts[g.at(padded, word)], g.lasts[g.at(padded, word+g.stride-1)] = true, true
	}
	return g
}

func (g *grams) find(text []byte, from int) int {
	for i := g.skip(text, from); i+4 <= len(text); i = g.skip(text, i+g.stride) {
		if at := g.wordEnd(text, i, g.known[g.at(text, i)]); at >= 0 {
			return at
		}
	}
	return -1
}

// skip passes over the samples that are no known piece.
func (g *grams) skip(text []byte, i int) int {
	for i+4 <= len(text) && g.known[g.at(text, i)] == 0 {
		i += g.stride
	}
	return i
}

// wordEnd returns the last byte of the first word that could start and end
// around the piece at i, or -1.
func (g *grams) wordEnd(text []byte, i int, offsets uint16) int {
	for offsets != 0 {
		offset := bits.Len16(offsets) - 1
		offsets &^= 1 << offset
		if start := i - offset; start >= 0 && start+g.stride+3 <= len(text) && g.firsts[g.at(text, start)] && g.lasts[g.at(text, start+g.stride-1)] {
			return start + g.stride + 1
		}
	}
	return -1
}

// run finds a long run of bytes from a set by looking at where it would end,
// and jumping past any byte that is not in the set.
type run struct {
	member [256]bool
	length int
}

func newRun(set []byte, length int) *run {
	r := &run{length: length}
	for _, b := range set {
		r.member[b] = true
	}
	r.member['\n'] = false
	return r
}

func (r *run) find(text []byte, from int) int {
	// Bytes from `from` up to checked are known members, so none is read twice.
	checked := from
	for last := from + r.length - 1; last < len(text); last = from + r.length - 1 {
		i := last
		for i >= checked && r.member[text[i]] {
			i--
		}
		if i < checked {
			return from
		}
		from, checked = i+1, last+1
	}
	return -1
}
