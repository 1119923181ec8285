package osv

import (
	"cmp"
	"io"
	"slices"
	"sort"

	"cordon/modules/sdk/wire"
)

// An index has the records (headings and targets), then a table that is sorted by key, then a Summary, and last the
// offsets of the table and the summary. Only the build that wrote an index reads it, so it has no version.

const (
	rowBytes     = 12
	trailerBytes = 8
	// maxCached bounds the encoded size of the records that are kept for the next lock file.
	maxCached = 2 << 20
)

// A span places a record in the index, which the host holds to 1 GiB.
type span struct{ offset, size uint32 }

// A row of the table leads from a package to one target. Two packages may share a key.
type row struct {
	key uint32
	span
}

func (n packageName) key() uint32 {
	sum := hash(string(n.ecosystem), n.canonical)
	return uint32(sum ^ sum>>32)
}

// hash is FNV-1a, which unlike maphash gives the same in every instance.
func hash(texts ...string) uint64 {
	const basis, prime = 14695981039346656037, 1099511628211
	sum := uint64(basis)
	for _, text := range texts {
		for i := range len(text) {
			sum = (sum ^ uint64(text[i])) * prime
		}
		sum *= prime // a zero byte ends each text
	}
	return sum
}

func encodeRows(rows []row) []byte {
	encoded := make([]byte, 0, len(rows)*rowBytes)
	for _, r := range rows {
		encoded = le.AppendUint32(encoded, r.key)
		encoded = le.AppendUint32(encoded, r.offset)
		encoded = le.AppendUint32(encoded, r.size)
	}
	return encoded
}

// A table is encoded rows.
type table []byte

func (t table) len() int { return len(t) / rowBytes }

func (t table) row(i int) row {
	encoded := t[i*rowBytes:]
	return row{le.Uint32(encoded), span{le.Uint32(encoded[4:]), le.Uint32(encoded[8:])}}
}

// An IndexWriter joins batches into an index. It holds only their rows in memory.
type IndexWriter struct {
	Summary
	To      io.Writer
	written uint32
	rows    []row
}

// Add appends what Batch.Encode returned.
func (w *IndexWriter) Add(batch []byte) error {
	r := wire.Reader{Data: batch}
	w.merge(&r)
	records, rows := r.Bytes(), table(r.Bytes())
	for i := range rows.len() {
		moved := rows.row(i)
		moved.offset += w.written
		w.rows = append(w.rows, moved)
	}
	w.written += uint32(len(records))
	_, err := w.To.Write(records)
	return err
}

// Close writes the rest of the index.
func (w *IndexWriter) Close() error {
	slices.SortFunc(w.rows, func(a, b row) int { return cmp.Compare(a.key, b.key) })
	rest := wire.Writer{Data: encodeRows(w.rows)}
	summaryAt := w.written + uint32(len(rest.Data))
	w.encode(&rest)
	rest.Data = le.AppendUint32(rest.Data, w.written)
	rest.Data = le.AppendUint32(rest.Data, summaryAt)
	_, err := w.To.Write(rest.Data)
	return err
}

// An Index finds the advisories about a package. The zero value has none.
type Index struct {
	Summary
	file        io.ReaderAt
	table       table
	cache       map[span]*target
	cachedBytes uint32
}

// OpenIndex reads the table and the summary that an IndexWriter wrote.
func OpenIndex(file *io.SectionReader) (*Index, error) {
	trailer := make([]byte, trailerBytes)
	if _, err := file.ReadAt(trailer, file.Size()-trailerBytes); err != nil {
		return nil, err
	}
	tableAt, summaryAt := int64(le.Uint32(trailer)), int64(le.Uint32(trailer[4:]))
	rest := make([]byte, file.Size()-trailerBytes-tableAt)
	if _, err := file.ReadAt(rest, tableAt); err != nil {
		return nil, err
	}
	x := &Index{file: file, table: rest[:summaryAt-tableAt], cache: map[span]*target{}}
	x.merge(&wire.Reader{Data: rest[summaryAt-tableAt:]})
	return x, nil
}

// find places the targets that may be a package.
func (x *Index) find(name packageName) (found []span) {
	key := name.key()
	i := sort.Search(x.table.len(), func(i int) bool { return le.Uint32(x.table[i*rowBytes:]) >= key })
	for ; i < x.table.len() && x.table.row(i).key == key; i++ {
		found = append(found, x.table.row(i).span)
	}
	return found
}

func (x *Index) read(at span) (*wire.Reader, error) {
	encoded := make([]byte, at.size)
	_, err := x.file.ReadAt(encoded, int64(at.offset))
	return &wire.Reader{Data: encoded}, err
}

func (x *Index) target(at span) (*target, error) {
	if t := x.cache[at]; t != nil {
		return t, nil
	}
	r, err := x.read(at)
	if err != nil {
		return nil, err
	}
	t := decodeTarget(r, at.offset)
	if x.cachedBytes+at.size <= maxCached {
		x.cache[at] = t
		x.cachedBytes += at.size
	}
	return t, nil
}

func (x *Index) heading(t *target) (heading, error) {
	r, err := x.read(t.heading)
	if err != nil {
		return heading{}, err
	}
	return decodeHeading(r), nil
}
