package library

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A histogram counts each byte value.
type histogram struct {
	counts [256]int64
	total  int64
	// of is the range that was counted, if it was counted to its end.
	of measure
}

func (h *histogram) add(data []byte) {
	for _, b := range data {
		h.counts[b]++
	}
	h.total += int64(len(data))
}

// average returns the mean of a function of each byte, which is undefined for no bytes.
func (h *histogram) average(of func(b float64) float64) Value {
	if h.total == 0 {
		return Value{}
	}
	var sum float64
	for b, count := range h.counts {
		sum += of(float64(b)) * float64(count)
	}
	return Real(sum / float64(h.total))
}

func (h *histogram) entropy() Value {
	var bits float64
	for _, count := range h.counts {
		if count > 0 {
			share := float64(count) / float64(h.total)
			bits -= share * math.Log2(share)
		}
	}
	return Real(bits)
}

// histogramOf counts a range, unless it was the last to be counted. It returns nil if the range is undefined.
func (f *File) histogramOf(offset, length int64) *histogram {
	length, ok := f.clip(offset, length)
	if !ok {
		return nil
	}
	if wanted := (measure{"counts", offset, length}); f.counted.of != wanted {
		f.counted = histogram{}
		if f.each(offset, length, f.counted.add) {
			f.counted.of = wanted
		}
	}
	f.Scan.Spend(int64(len(f.counted.counts)))
	return &f.counted
}

// defineStatistic defines a function of a histogram, for a range and for the whole file or a text. Its one other
// argument, if it has one, is a byte that comes first or a float that comes last.
func defineStatistic(name, first, last string, result Kind, compute func(h *histogram, argument Value) Value) {
	of := func(h *histogram, args []Value) Value {
		switch {
		case h == nil:
			return Value{}
		case first != "":
			return compute(h, args[0])
		case last != "":
			return compute(h, args[len(args)-1])
		}
		return compute(h, Value{})
	}
	define(name+"("+first+"ii"+last+")", result, ReadsAll, func(f *File, args []Value) Value {
		return of(f.histogramOf(args[len(first)].Int, args[len(first)+1].Int), args)
	})
	if first != "" || result == Integer {
		define(name+"("+first+")", result, ReadsAll, func(f *File, args []Value) Value {
			return of(f.histogramOf(0, f.Size), args)
		})
		return
	}
	define(name+"(s"+last+")", result, Free, func(f *File, args []Value) Value {
		var h histogram
		f.textInput(args[0].Text)(h.add)
		return of(&h, args)
	})
}

func isByte(v Value) bool { return v.Int >= 0 && v.Int <= 255 }

func init() {
	defineMeasure("math.entropy", Float, func(in input) Value {
		var h histogram
		in(h.add)
		return h.entropy()
	})
	defineMeasure("math.serial_correlation", Float, serialCorrelation)
	defineMeasure("math.monte_carlo_pi", Float, monteCarloPi)
	defineStatistic("math.mean", "", "", Float, func(h *histogram, _ Value) Value {
		return h.average(func(b float64) float64 { return b })
	})
	defineStatistic("math.deviation", "", "f", Float, func(h *histogram, mean Value) Value {
		return h.average(func(b float64) float64 { return math.Abs(b - mean.Number()) })
	})
	defineStatistic("math.mode", "", "", Integer, func(h *histogram, _ Value) Value {
		return Int(slices.Index(h.counts[:], slices.Max(h.counts[:])))
	})
	defineStatistic("math.count", "i", "", Integer, func(h *histogram, b Value) Value {
		if !isByte(b) {
			return Value{}
		}
		return Int(h.counts[b.Int])
	})
	defineStatistic("math.percentage", "i", "", Float, func(h *histogram, b Value) Value {
		if !isByte(b) || h.total == 0 {
			return Value{}
		}
		return Real(float64(float32(h.counts[b.Int]) / float32(h.total)))
	})
}

func serialCorrelation(in input) Value {
	var first, last, n, products, sum, squares float64
	in(func(data []byte) {
		if n == 0 && len(data) > 0 {
			first = float64(data[0])
		}
		for _, b := range data {
			x := float64(b)
			products, sum, squares = products+last*x, sum+x, squares+x*x
			last = x
		}
		n += float64(len(data))
	})
	products += last * first
	variance := n*squares - sum*sum
	if variance == 0 {
		return Real(-100000)
	}
	return Real((n*products - sum*sum) / variance)
}

// monteCarloPi takes each six bytes for a point, and returns the relative error of the pi that they give.
func monteCarloPi(in input) Value {
	const radius = 1<<24 - 1
	var point, n, inside uint64
	in(func(data []byte) {
		for _, b := range data {
			point = point<<8 | uint64(b)
			n++
			if x, y := point>>24&radius, point&radius; n%6 == 0 && x*x+y*y <= radius*radius {
				inside++
			}
		}
	})
	if n < 6 {
		return Value{}
	}
	return Real(math.Abs((4*(float64(inside)/float64(n/6)) - math.Pi) / math.Pi))
}

// These read nothing of the file.
func init() {
	pure := func(name string, result Kind, compute func(args []Value) Value) {
		define(name, result, Free, func(_ *File, args []Value) Value { return compute(args) })
	}
	pure("math.MEAN_BYTES", Float, func([]Value) Value { return Real(127.5) })
	pure("math.in_range(fff)", Integer, func(a []Value) Value {
		return Bool(a[1].Number() <= a[0].Number() && a[0].Number() <= a[2].Number())
	})
	pure("math.max(ii)", Integer, func(a []Value) Value { return Int(max(uint64(a[0].Int), uint64(a[1].Int))) })
	pure("math.min(ii)", Integer, func(a []Value) Value { return Int(min(uint64(a[0].Int), uint64(a[1].Int))) })
	pure("math.abs(i)", Integer, func(a []Value) Value { return Int(max(a[0].Int, -a[0].Int)) })
	pure("math.to_number(i)", Integer, func(a []Value) Value { return Bool(a[0].Int != 0) })
	pure("math.to_string(i)", Text, func(a []Value) Value { return formatInteger(a[0].Int, 10) })
	pure("math.to_string(ii)", Text, func(a []Value) Value { return formatInteger(a[0].Int, a[1].Int) })
	pure("string.length(s)", Integer, func(a []Value) Value { return Int(len(a[0].Text)) })
	pure("string.to_int(s)", Integer, func(a []Value) Value { return parseInteger(a[0].Text, 0) })
	pure("string.to_int(si)", Integer, func(a []Value) Value { return parseInteger(a[0].Text, a[1].Int) })
	pure("time.now()", Integer, func([]Value) Value { return Int(time.Now().Unix()) })
	for name := range strings.FieldsSeq("log(s) log(i) log(f) log(ss) log(si) log(sf) hex(i) hex(si)") {
		pure("console."+name, Integer, func([]Value) Value { return Bool(true) })
	}
}

func formatInteger(n, base int64) Value {
	switch base {
	case 10:
		return String(strconv.FormatInt(n, 10))
	case 8, 16:
		return String(strconv.FormatUint(uint64(n), int(base)))
	}
	return Value{}
}

// parseInteger reads a whole text as C's strtoll does.
func parseInteger(text string, base int64) Value {
	text = strings.TrimLeft(text, " \t\n\v\f\r")
	digits := strings.TrimLeft(text, "+-")
	sign := text[:len(text)-len(digits)]
	switch hex, isHex := strings.CutPrefix(Lower(digits), "0x"); {
	case isHex && (base == 0 || base == 16):
		digits, base = hex, 16
	case base == 0 && strings.HasPrefix(digits, "0"):
		base = 8
	case base == 0:
		base = 10
	}
	if base < 2 || base > 36 {
		return Value{}
	}
	n, err := strconv.ParseInt(sign+digits, int(base), 64)
	if err != nil {
		return Value{}
	}
	return Int(n)
}
