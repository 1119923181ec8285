package abi

import "encoding/binary"

// Rows are sequences of unsigned varints and length-prefixed strings. Only the
// host writes them and only guests read them.

// Kind is what a directory entry is.
type Kind byte

// The kinds of entry.
const (
	File Kind = iota
	Folder
	Link
	Special
)

func (k Kind) String() string { return [...]string{"file", "folder", "link", "special"}[k&3] }

// Entry is one row of a listing.
type Entry struct {
	// Path works when sent back.
	Path string
	Kind Kind
	// Withheld marks a credential file, which can be listed but not read.
	Withheld bool
	// Archive marks a folder that is a zip or tar file. Only a Selection with Archives meets one.
	Archive bool
	Size    int64
	// Modified is in Unix nanoseconds.
	Modified int64
}

const withheldFlag, archiveFlag = 1, 2

// AppendEntry encodes e.
func AppendEntry(b []byte, e Entry) []byte {
	b = appendNumbers(b, int64(e.Kind), bit(e.Withheld)*withheldFlag|bit(e.Archive)*archiveFlag, e.Size, e.Modified)
	return appendText(b, e.Path)
}

// NextEntry decodes the first entry of b and returns the rest.
func NextEntry(b []byte) (Entry, []byte) {
	r := rowReader{rows: b}
	kind, flags := Kind(r.number()), r.number()
	e := Entry{Kind: kind, Size: r.number(), Modified: r.number(), Path: string(r.text())}
	e.Withheld, e.Archive = flags&withheldFlag != 0, flags&archiveFlag != 0
	return e, b[r.at:]
}

// HitKind is what a row of a scan says.
type HitKind byte

// The kinds of scan row.
const (
	// HitFile opens a file's rows, or a part of them. Text is its path, and
	// Line is to be added to the line numbers that follow.
	HitFile HitKind = iota
	// HitSure is a line that matches.
	HitSure
	// HitMaybe is a line that the guest must confirm.
	HitMaybe
	// HitCount stands for Line lines that match.
	HitCount
)

// Hit is one row of a scan.
type Hit struct {
	Kind HitKind
	// Line is the line's number, from 1. It means nothing when only counting.
	Line int64
	// Offset and Length place the line, without its ending, in the file's text.
	Offset, Length int64
	// Text is the line from its byte Skipped on, clipped if it is long.
	Skipped int64
	Text    []byte
}

// AppendHit encodes h.
func AppendHit(b []byte, h Hit) []byte {
	return appendText(appendNumbers(b, int64(h.Kind), h.Line, h.Offset, h.Length, h.Skipped), h.Text)
}

// NextHit decodes the first row of b and returns the rest. Text aliases b.
func NextHit(b []byte) (Hit, []byte) {
	r := rowReader{rows: b}
	h := Hit{Kind: HitKind(r.number()), Line: r.number(), Offset: r.number(), Length: r.number(), Skipped: r.number(), Text: r.text()}
	return h, b[r.at:]
}

func bit(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

func appendNumbers(b []byte, numbers ...int64) []byte {
	for _, n := range numbers {
		b = binary.AppendUvarint(b, uint64(n))
	}
	return b
}

func appendText[T string | []byte](b []byte, text T) []byte {
	return append(binary.AppendUvarint(b, uint64(len(text))), text...)
}

// A rowReader moves an index, which costs a guest far less than storing a slice.
type rowReader struct {
	rows []byte
	at   int
}

func (r *rowReader) number() int64 {
	n, size := binary.Uvarint(r.rows[r.at:])
	r.at += size
	return int64(n)
}

func (r *rowReader) text() []byte {
	n := int(r.number())
	r.at += n
	return r.rows[r.at-n : r.at : r.at]
}
