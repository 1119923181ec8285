// Package wire writes and reads the bytes that one instance of a module hands to another: the outcome
// of a part, or an index. Both ends are the same code, so there are no names and no checks beyond Go's own.
package wire

import (
	"encoding/binary"
	"time"
)

// A Writer collects values. The zero value is ready.
type Writer struct{ Data []byte }

// Int64 adds a number.
func (w *Writer) Int64(n int64) { w.Data = binary.AppendVarint(w.Data, n) }

// Int adds a number.
func (w *Writer) Int(n int) { w.Int64(int64(n)) }

// Bool adds a truth value.
func (w *Writer) Bool(b bool) {
	if b {
		w.Int(1)
	} else {
		w.Int(0)
	}
}

// Text adds a string.
func (w *Writer) Text(text string) {
	w.Int(len(text))
	w.Data = append(w.Data, text...)
}

// Bytes adds some bytes.
func (w *Writer) Bytes(data []byte) {
	w.Int(len(data))
	w.Data = append(w.Data, data...)
}

// Texts adds a list of strings.
func (w *Writer) Texts(texts []string) {
	w.Int(len(texts))
	for _, text := range texts {
		w.Text(text)
	}
}

// Time adds an instant, without its zone.
func (w *Writer) Time(t time.Time) {
	w.Int64(t.Unix())
	w.Int(t.Nanosecond())
}

// A Reader gives back a Writer's values, in the same order.
type Reader struct{ Data []byte }

// Int64 takes a number.
func (r *Reader) Int64() int64 {
	n, size := binary.Varint(r.Data)
	if size <= 0 {
		panic("wire: more was read than was written")
	}
	r.Data = r.Data[size:]
	return n
}

// Int takes a number.
func (r *Reader) Int() int { return int(r.Int64()) }

// Bool takes a truth value.
func (r *Reader) Bool() bool { return r.Int() != 0 }

// Text takes a string.
func (r *Reader) Text() string { return string(r.Bytes()) }

// Bytes takes some bytes, which alias Data.
func (r *Reader) Bytes() (data []byte) {
	size := r.Int()
	data, r.Data = r.Data[:size:size], r.Data[size:]
	return data
}

// Texts takes a list of strings.
func (r *Reader) Texts() (texts []string) {
	for range r.Int() {
		texts = append(texts, r.Text())
	}
	return texts
}

// Time takes an instant, in UTC.
func (r *Reader) Time() time.Time { return time.Unix(r.Int64(), r.Int64()).UTC() }
