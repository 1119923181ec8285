package pattern

import (
	"bytes"
	"math/bits"
)

// A Sieve looks for a few weak patterns at once by the shift-and method: each column is one bit of a word.
type Sieve struct {
	// allows has, for each byte, the columns that allow it.
	allows      [256]uint64
	first, last uint64
	// At the bit of a pattern's last column, patterns has its number and widths its count of columns.
	patterns [64]uint32
	widths   [64]uint8
	used     int
	// A sieve with one pattern may skip from one needle to the next: the only byte that one of its columns allows.
	hasNeedle bool
	needle    byte
	needleAt  int
}

// Skipping to a rare byte is several times faster than a sieve, so it pays for this many patterns.
const (
	maxNeedles    = 4
	maxNeedleRate = 0.005
)

// Sieves returns as many sieves as some weak patterns need.
func (t *Tables) Sieves(patterns []uint32) (sieves []*Sieve) {
	var shared *Sieve
	for _, number := range patterns {
		columns := []Class{anyByte}
		if stored := Of(t.Columns, t.Patterns[number].columns); len(stored) > 0 {
			columns = columns[:0]
			for _, class := range stored {
				columns = append(columns, t.Classes[class])
			}
		}
		if at, isRare := rarest(columns); isRare && len(patterns) <= maxNeedles {
			alone := &Sieve{hasNeedle: true, needleAt: at}
			alone.needle, _, _ = columns[at].asMask()
			alone.add(number, columns)
			sieves = append(sieves, alone)
			continue
		}
		if shared == nil || shared.used+len(columns) > 64 {
			shared = new(Sieve)
			sieves = append(sieves, shared)
		}
		shared.add(number, columns)
	}
	return sieves
}

// rarest returns the column that allows only the rarest byte, and reports whether there is one worth skipping to.
func rarest(columns []Class) (at int, isRare bool) {
	least := maxNeedleRate
	for i, class := range columns {
		if class.size() == 1 && class.rate() <= least {
			at, least, isRare = i, class.rate(), true
		}
	}
	return at, isRare
}

func (s *Sieve) add(pattern uint32, columns []Class) {
	s.first |= 1 << s.used
	for _, class := range columns {
		for b := range class.bytes() {
			s.allows[b] |= 1 << s.used
		}
		s.used++
	}
	end := s.used - 1
	s.last |= 1 << end
	s.patterns[end], s.widths[end] = pattern, uint8(len(columns))
}

// Done reports that every pattern has been dropped.
func (s *Sieve) Done() bool { return s.last == 0 }

// Find calls found for each position from `from` up to `to` at which a pattern's columns fit. It drops a
// pattern for good once skip marks it.
func (s *Sieve) Find(skip []bool, data []byte, from, to int, found func(p uint32, at int)) {
	data = data[:min(to+maxColumns-1, len(data))]
	var state uint64
	for i := from; i < len(data) && !s.Done(); {
		i, state = s.advance(data, i, state)
		for ends := state & s.last; ends != 0; ends &= ends - 1 {
			bit := bits.TrailingZeros64(ends)
			if at := i - int(s.widths[bit]); skip[s.patterns[bit]] {
				s.last &^= 1 << bit
			} else if at < to {
				found(s.patterns[bit], at)
			}
		}
	}
}

// advance reads until a pattern's last column fits, or data ends, and returns the next position.
func (s *Sieve) advance(data []byte, from int, state uint64) (int, uint64) {
	if s.hasNeedle {
		return s.skip(data, from, state)
	}
	first, last := s.first, s.last
	for i, b := range data[from:] {
		state = (state<<1 | first) & s.allows[b]
		if state&last != 0 {
			return from + i + 1, state
		}
	}
	return len(data), state
}

// skip is advance for a sieve that has a needle. Its state is nonzero only just after a fit.
func (s *Sieve) skip(data []byte, from int, state uint64) (int, uint64) {
	start := from
	if state != 0 {
		start -= s.used - 1
	}
	for ; start+s.used <= len(data); start++ {
		distance := bytes.IndexByte(data[start+s.needleAt:], s.needle)
		start += distance
		if distance < 0 || start+s.used > len(data) {
			break
		}
		column := 0
		for column < s.used && s.allows[data[start+column]]>>column&1 != 0 {
			column++
		}
		if column == s.used {
			return start + s.used, s.last
		}
	}
	return len(data), 0
}
