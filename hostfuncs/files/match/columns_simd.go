//go:build goexperiment.simd && amd64

package match

import (
	"math/bits"
	"simd/archsimd"

	"cordon/hostfuncs/abi"
)

// These loops test many positions at once, through bounds-checked slices. They may look at
// text's spare capacity, which can only make them stop where the caller will not match.
// The compiler moves no load out of a loop, so the first columns' tables are loaded by hand.

func init() {
	switch {
	case archsimd.X86.AVX512VBMI():
		skipColumns = skipColumnsAVX512
	case archsimd.X86.AVX2():
		skipColumns = skipColumnsAVX2
	}
}

// place returns the column's offset, in a form that needs no bounds check.
func (c *column) place() uint { return uint(c.offset) % abi.MaxColumns }

func skipColumnsAVX2(columns []column, text []byte, at int) (_ int, holds bool) {
	const windowBytes = abi.MaxColumns + 32
	type vector = archsimd.Uint8x32
	nibble, sixteenth := archsimd.BroadcastUint8x32(15), archsimd.BroadcastUint16x16(1<<12)
	tables := func(c *column) (low, high vector, place uint) {
		return archsimd.LoadUint8x32Slice(c.low[:]), archsimd.LoadUint8x32Slice(c.high[:]), c.place()
	}
	allows := func(low, high vector, place uint, window *[windowBytes]byte) vector {
		v := archsimd.LoadUint8x32Slice(window[place : place+32])
		// A shift by four would compile to an SSE instruction, which stalls AVX on Intel processors.
		shifted := v.AsUint16x16().MulHigh(sixteenth).AsUint8x32()
		byLow := low.PermuteOrZeroGrouped(v.And(nibble).AsInt8x32())
		return byLow.And(high.PermuteOrZeroGrouped(shifted.And(nibble).AsInt8x32()))
	}
	last := len(columns) - 1
	lowA, highA, a := tables(&columns[0])
	lowB, highB, b := tables(&columns[min(1, last)])
	lowC, highC, c := tables(&columns[min(2, last)])
	for end := min(len(text), cap(text)-windowBytes); at < end; at += 32 {
		window := (*[windowBytes]byte)(text[at : at+windowBytes])
		alive := allows(lowA, highA, a, window).And(allows(lowB, highB, b, window)).And(allows(lowC, highC, c, window))
		if alive.IsZero() {
			continue
		}
		for i := 3; i <= last && !alive.IsZero(); i++ {
			low, high, place := tables(&columns[i])
			alive = alive.And(allows(low, high, place, window))
		}
		if !alive.IsZero() {
			at += bits.TrailingZeros32(^alive.Equal(vector{}).ToBits())
			holds = true
			break
		}
	}
	archsimd.ClearAVXUpperBits()
	return at, holds
}

// skipColumnsAVX512 tries four columns with one lookup each, before it tests them all exactly.
func skipColumnsAVX512(columns []column, text []byte, at int) (_ int, holds bool) {
	const windowBytes = abi.MaxColumns + 64
	type vector = archsimd.Uint8x64
	load := func(place uint, window *[windowBytes]byte) vector {
		return archsimd.LoadUint8x64Slice(window[place : place+64])
	}
	table := func(c *column) (rough vector, place uint) { return archsimd.LoadUint8x64(&c.rough), c.place() }
	last := len(columns) - 1
	roughA, a := table(&columns[0])
	roughB, b := table(&columns[min(1, last)])
	roughC, c := table(&columns[min(2, last)])
	roughD, d := table(&columns[min(3, last)])
	none, sixteenth := vector{}, archsimd.BroadcastUint16x32(1<<12)
	for end := min(len(text), cap(text)-windowBytes); at < end; at += 64 {
		window := (*[windowBytes]byte)(text[at : at+windowBytes])
		alive := roughA.Permute(load(a, window)).And(roughB.Permute(load(b, window)))
		alive = alive.And(roughC.Permute(load(c, window)).And(roughD.Permute(load(d, window))))
		places := alive.NotEqual(none).ToBits()
		if places == 0 {
			continue
		}
		for i := last; i >= 0 && places != 0; i-- {
			v := load(columns[i].place(), window)
			shifted := v.AsUint16x32().MulHigh(sixteenth).AsUint8x64()
			alive = alive.And(archsimd.LoadUint8x64(&columns[i].low).Permute(v))
			alive = alive.And(archsimd.LoadUint8x64(&columns[i].high).Permute(shifted))
			places = alive.NotEqual(none).ToBits()
		}
		if places != 0 {
			at += bits.TrailingZeros64(places)
			holds = true
			break
		}
	}
	archsimd.ClearAVXUpperBits()
	return at, holds
}
