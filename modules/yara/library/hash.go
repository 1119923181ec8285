package library

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"hash/crc32"
)

// An input passes some bytes to visit, in chunks, and reports whether it reached their end.
type input func(visit func([]byte)) bool

// A measure is a function of a range, which many rules may ask for.
type measure struct {
	name           string
	offset, length int64
}

// clip cuts a range at the end of the file. One that starts outside the file is undefined.
func (f *File) clip(offset, length int64) (clipped int64, ok bool) {
	return min(length, f.Size-offset), offset >= 0 && length >= 0 && offset < f.Size
}

func (f *File) textInput(text string) input {
	return func(visit func([]byte)) bool {
		visit([]byte(text))
		return f.Scan.Spend(int64(len(text)))
	}
}

// measured returns compute's value for a range, and remembers it.
func (f *File) measured(m measure, compute func(input) Value) Value {
	const mostRemembered = 1024
	var ok bool
	if m.length, ok = f.clip(m.offset, m.length); !ok {
		return Value{}
	}
	v, known := f.measures[m]
	if known {
		return v
	}
	v = compute(func(visit func([]byte)) bool {
		ok = f.each(m.offset, m.length, visit)
		return ok
	})
	if ok && len(f.measures) < mostRemembered {
		if f.measures == nil {
			f.measures = map[measure]Value{}
		}
		f.measures[m] = v
	}
	return v
}

// defineMeasure defines a function that takes a text, or an offset and a length.
func defineMeasure(name string, result Kind, compute func(input) Value) {
	define(name+"(s)", result, Free, func(f *File, args []Value) Value { return compute(f.textInput(args[0].Text)) })
	define(name+"(ii)", result, ReadsAll, func(f *File, args []Value) Value {
		return f.measured(measure{name, args[0].Int, args[1].Int}, compute)
	})
}

func digest(newHash func() hash.Hash) func(input) Value {
	return func(in input) Value {
		h := newHash()
		in(func(data []byte) { h.Write(data) })
		return String(hex.EncodeToString(h.Sum(nil)))
	}
}

func init() {
	defineMeasure("hash.md5", Text, digest(md5.New))
	defineMeasure("hash.sha1", Text, digest(sha1.New))
	defineMeasure("hash.sha256", Text, digest(sha256.New))
	defineMeasure("hash.crc32", Integer, func(in input) Value {
		var sum uint32
		in(func(data []byte) { sum = crc32.Update(sum, crc32.IEEETable, data) })
		return Int(sum)
	})
	defineMeasure("hash.checksum32", Integer, func(in input) Value {
		var sum uint32
		in(func(data []byte) {
			for _, b := range data {
				sum += uint32(b)
			}
		})
		return Int(sum)
	})
}
