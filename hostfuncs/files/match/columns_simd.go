//go:build goexperiment.simd && amd64

package match

import (
	"math/bits"
	"simd/archsimd"

	"cordon/hostfuncs/abi"
)

func init() {
	if archsimd.X86.AVX2() {
		skipColumns = skipColumnsAVX2
	}
}

// skipColumnsAVX2 tests 32 positions at once, through bounds-checked slices. It may
// look at text's spare capacity, which can only make it stop where the caller will not match.
func skipColumnsAVX2(columns []column, text []byte, at int) int {
	const windowBytes = abi.MaxColumns + 32
	nibble, sixteenth := archsimd.BroadcastUint8x32(15), archsimd.BroadcastUint16x16(1<<12)
	allows := func(c *column, window *[windowBytes]byte) archsimd.Uint8x32 {
		offset := uint(c.offset) % abi.MaxColumns // the same value, in a form that needs no bounds check
		v := archsimd.LoadUint8x32Slice(window[offset : offset+32])
		// A shift by four would compile to an SSE instruction, which stalls AVX on Intel processors.
		high := v.AsUint16x16().MulHigh(sixteenth).AsUint8x32()
		byLow := archsimd.LoadUint8x32(&c.low).PermuteOrZeroGrouped(v.And(nibble).AsInt8x32())
		return byLow.And(archsimd.LoadUint8x32(&c.high).PermuteOrZeroGrouped(high.And(nibble).AsInt8x32()))
	}
	a, b, c := &columns[0], &columns[min(1, len(columns)-1)], &columns[min(2, len(columns)-1)]
	for end := min(len(text), cap(text)-windowBytes); at < end; at += 32 {
		window := (*[windowBytes]byte)(text[at : at+windowBytes])
		alive := allows(a, window).And(allows(b, window)).And(allows(c, window))
		if alive.IsZero() {
			continue
		}
		for i := 3; i < len(columns) && !alive.IsZero(); i++ {
			alive = alive.And(allows(&columns[i], window))
		}
		if !alive.IsZero() {
			at += bits.TrailingZeros32(^alive.Equal(archsimd.Uint8x32{}).ToBits())
			break
		}
	}
	archsimd.ClearAVXUpperBits()
	return at
}
