package match

import (
	"math/bits"
	"slices"
)

// A column is one position of an abi.HintColumns: for each half of a byte, a
// bit for every alternative that allows it.
type column struct {
	// Each table is there twice, as a 32-byte vector needs it.
	low, high [32]byte
	offset    int
	// rank is lower for a column that allows less of a sample.
	rank int
}

func (c *column) allows(b byte) byte { return c.low[b&15] & c.high[b>>4] }

// skipColumns returns a position from `from` on, no later than the first where
// the columns hold. A build with vector instructions replaces it.
var skipColumns = func(_ []column, _ []byte, from int) int { return from }

// newColumns returns a finder that tests first the columns that allow least of sample.
func newColumns(data, sample []byte) findFunc {
	var columns []column
	for halves := range slices.Chunk(data, 32) {
		low, high := slices.Repeat(halves[:16], 2), slices.Repeat(halves[16:], 2)
		c := column{low: [32]byte(low), high: [32]byte(high), offset: len(columns)}
		c.rank = int(bits.Reverse8(byte(c.offset))) // among equals, distant columns rule out more together
		for _, b := range sample[:min(len(sample), 1024)] {
			c.rank += 256 * bits.OnesCount8(c.allows(b))
		}
		columns = append(columns, c)
	}
	slices.SortFunc(columns, func(a, b column) int { return a.rank - b.rank })
	return func(text []byte, from int) int {
		for at := skipColumns(columns, text, from); at+len(columns) <= len(text); at++ {
			alive := byte(0xff)
			for i := 0; i < len(columns) && alive != 0; i++ {
				alive &= columns[i].allows(text[at+columns[i].offset])
			}
			if alive != 0 {
				return at + len(columns) - 1
			}
		}
		return -1
	}
}
