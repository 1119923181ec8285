package intel

import (
	"encoding/binary"
	"io"
	"slices"

	"cordon/modules/sdk"
	"cordon/modules/sdk/wire"
)

// An index has the same form for installed feeds, where it is prepared once, and for those that a call names:
//
//	records    each feed's listings and their links, in the feed's order
//	slots      a word for each listing, sorted: its key's hash, then its offset
//	expiries   a word for each indicator that has an end and is not revoked, sorted
//	summary    one record: the counts, the gaps, the feeds' names and the sieve
//	           and last a word, which is the summary's offset
//
// A word is eight bytes. A record opens with a word, which is its length.
const (
	wordBytes  = 8
	offsetBits = 30
	// maxListings and maxRecordBytes are for all the feeds together.
	maxListings    = 2_000_000
	maxRecordBytes = 768 << 20
)

var errIndexFull = sdk.Errorf(sdk.TooLarge, "the feeds together may list %d values, in %d MiB; remove some",
	maxListings, maxRecordBytes>>20)

// contents describe the records of one feed, or of several.
type contents struct {
	// size is the length of the records.
	size                int64
	slots               []uint64
	expiries            []int64
	indicators, revoked int
	sorts               sorts
	gaps                sdk.Gaps
}

func (c *contents) encode(w *wire.Writer) {
	w.Int64(c.size)
	encodeWords(w, c.slots)
	encodeWords(w, c.expiries)
	w.Int(c.indicators)
	w.Int(c.revoked)
	c.sorts.encode(w)
	c.gaps.Encode(w)
}

func decodeContents(r *wire.Reader) *contents {
	c := &contents{
		size: r.Int64(), slots: decodeWords[uint64](r), expiries: decodeWords[int64](r),
		indicators: r.Int(), revoked: r.Int(), sorts: decodeSorts(r),
	}
	c.gaps.Merge(r)
	return c
}

type word interface{ int64 | uint64 }

func encodeWords[W word](w *wire.Writer, words []W) {
	w.Int(len(words))
	for _, one := range words {
		w.Int64(int64(one))
	}
}

func decodeWords[W word](r *wire.Reader) []W {
	words := make([]W, r.Int())
	for i := range words {
		words[i] = W(r.Int64())
	}
	return words
}

// A source is a feed that is in an index.
type source struct {
	name string
	// end is the offset that follows its records.
	end int64
}

// A builder writes an index. Each feed's records go to out first, and then its contents to add.
type builder struct {
	contents
	out     io.Writer
	sources []source
	own     ownFiles
}

// hasRoom returns errIndexFull if a feed does not fit beside the others.
func (b *builder) hasRoom(c *contents) error {
	if len(b.slots)+len(c.slots) > maxListings || b.size+c.size > maxRecordBytes {
		return errIndexFull
	}
	return nil
}

func (b *builder) add(name string, c *contents) error {
	if err := b.hasRoom(c); err != nil {
		return err
	}
	for _, slot := range c.slots {
		b.slots = append(b.slots, slot+uint64(b.size))
	}
	b.size += c.size
	b.expiries = append(b.expiries, c.expiries...)
	b.indicators += c.indicators
	b.revoked += c.revoked
	b.sorts.merge(c.sorts)
	addGaps(&b.gaps, &c.gaps)
	b.sources = append(b.sources, source{name, b.size})
	return nil
}

func addGaps(to, from *sdk.Gaps) {
	var w wire.Writer
	from.Encode(&w)
	to.Merge(&wire.Reader{Data: w.Data})
}

// leaveOut names a feed that cannot be used.
func (b *builder) leaveOut(name string, why error) {
	b.gaps.NotChecked("feed " + name + ": " + sdk.AsError(why).Message)
}

func (b *builder) finish() error {
	slices.Sort(b.slots)
	slices.Sort(b.expiries)
	if err := writeWords(b.out, b.slots...); err != nil {
		return err
	}
	if err := writeWords(b.out, b.expiries...); err != nil {
		return err
	}
	var summary wire.Writer
	summary.Int64(b.size)
	for _, n := range []int{len(b.slots), len(b.expiries), b.indicators, b.revoked, len(b.sources)} {
		summary.Int(n)
	}
	for _, s := range b.sources {
		summary.Text(s.name)
		summary.Int64(s.end)
	}
	b.gaps.Encode(&summary)
	summary.Bytes(newSieve(b.sorts, b.slots, b.own).encode())
	if _, err := writeRecord(b.out, summary.Data); err != nil {
		return err
	}
	return writeWords(b.out, b.size+wordBytes*int64(len(b.slots)+len(b.expiries)))
}

func writeWords[W word](out io.Writer, words ...W) error {
	var buffer [wordBytes]byte
	for _, one := range words {
		binary.LittleEndian.PutUint64(buffer[:], uint64(one))
		if _, err := out.Write(buffer[:]); err != nil {
			return err
		}
	}
	return nil
}

func writeRecord(out io.Writer, record []byte) (written int, err error) {
	if err := writeWords(out, int64(len(record))); err != nil {
		return 0, err
	}
	n, err := out.Write(record)
	return wordBytes + n, err
}
