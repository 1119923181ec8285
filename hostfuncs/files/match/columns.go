package match

import (
	"math/bits"
	"slices"
)

// A column is one position of an abi.HintColumns: for each half of a byte, a
// bit for every alternative that allows it.
type column struct {
	// Each table is repeated to fill the widest vector.
	low, high [64]byte
	// rough has, for each value of a byte's low six bits, what allows any such byte.
	rough  [64]byte
	offset int
	// rank is lower for a column that allows less of a sample.
	rank int
}

func (c *column) allows(b byte) byte { return c.low[b&15] & c.high[b>>4] }

// skipColumns returns a position from `from` on, no later than the first where the columns
// hold, and whether it knows that they hold there. A build with vector instructions replaces it.
var skipColumns = func(_ []column, _ []byte, from int) (at int, holds bool) { return from, false }

// newColumns returns a finder that tests first the columns that allow least of sample.
func newColumns(data, sample []byte) findFunc {
	var columns []column
	for halves := range slices.Chunk(data, 32) {
		low, high := slices.Repeat(halves[:16], 4), slices.Repeat(halves[16:], 4)
		c := column{low: [64]byte(low), high: [64]byte(high), offset: len(columns)}
		for b := range 256 {
			c.rough[b%len(c.rough)] |= c.allows(byte(b))
		}
		c.rank = int(bits.Reverse8(byte(c.offset))) // among equals, distant columns rule out more together
		for _, b := range sample[:min(len(sample), 1024)] {
			c.rank += 256 * bits.OnesCount8(c.allows(b))
		}
		columns = append(columns, c)
	}
	slices.SortFunc(columns, func(a, b column) int { return a.rank - b.rank })
	return func(text []byte, from int) int {
		for at, holds := skipColumns(columns, text, from); at+len(columns) <= len(text); at++ {
			alive := byte(0xff)
			for i := 0; !holds && i < len(columns) && alive != 0; i++ {
				alive &= columns[i].allows(text[at+columns[i].offset])
			}
			if alive != 0 {
				return at + len(columns) - 1
			}
		}
		return -1
	}
}
