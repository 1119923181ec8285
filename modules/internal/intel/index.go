package intel

import (
	"encoding/binary"
	"io"
	"slices"
	"sort"
	"time"

	"cordon/modules/sdk"
	"cordon/modules/sdk/wire"
)

// feedCount counts the feeds' indicators: STIX objects, or values in a list.
type feedCount struct {
	Indicators int `json:"indicators"`
	Revoked    int `json:"revoked,omitempty"`
	Expired    int `json:"expired,omitempty"`
	// Files is left out for a feed that was named by itself.
	Files int `json:"files,omitempty"`
}

// An index reads what a builder wrote. After a failed read its answers are empty, and err is set.
type index struct {
	pageCache
	slotsAt             int64
	slots, expiries     int
	indicators, revoked int
	sources             []source
	gaps                sdk.Gaps
	sieve               []byte
}

func openIndex(stored *io.SectionReader) (*index, error) {
	x := &index{pageCache: pageCache{stored: stored, pages: map[int64][]byte{}}}
	r := x.record(int64(x.word(stored.Size() - wordBytes)))
	if x.err != nil {
		return nil, x.err
	}
	x.slotsAt, x.slots, x.expiries = r.Int64(), r.Int(), r.Int()
	x.indicators, x.revoked = r.Int(), r.Int()
	for range r.Int() {
		x.sources = append(x.sources, source{r.Text(), r.Int64()})
	}
	x.gaps.Merge(r)
	x.sieve = r.Bytes()
	return x, nil
}

func (x *index) word(offset int64) uint64 {
	var word [wordBytes]byte
	x.read(word[:], offset)
	return binary.LittleEndian.Uint64(word[:])
}

func (x *index) record(offset int64) *wire.Reader {
	record := make([]byte, x.word(offset))
	x.read(record, offset+wordBytes)
	return &wire.Reader{Data: record}
}

// tableWord returns a slot, or past the last of those an expiry.
func (x *index) tableWord(i int) uint64 { return x.word(x.slotsAt + wordBytes*int64(i)) }

func (x *index) count(now time.Time) feedCount {
	isCurrent := func(i int) bool { return int64(x.tableWord(x.slots+i)) > now.UnixMicro() }
	return feedCount{Indicators: x.indicators, Revoked: x.revoked, Expired: sort.Search(x.expiries, isCurrent)}
}

// lookUp visits, in the feeds' order, the listings whose keys have one of the hashes.
// It goes through the slots and then the records, each from start to end.
func (x *index) lookUp(hashes []uint64, visit func(l listing, offset int64)) error {
	slices.Sort(hashes)
	var offsets []int64
	next := 0
	for _, hash := range slices.Compact(hashes) {
		for next = x.seek(next, hash); next < x.slots && x.err == nil; next++ {
			slot := x.tableWord(next)
			if slot>>offsetBits != hash {
				break
			}
			offsets = append(offsets, int64(slot&(1<<offsetBits-1)))
		}
	}
	slices.Sort(offsets)
	for _, offset := range offsets {
		r := x.record(offset)
		if x.err != nil {
			break
		}
		visit(decodeListing(r), offset)
	}
	return x.err
}

// seek returns the first slot, from a given one, whose hash is not lower. The nearer it is, the fewer are read.
func (x *index) seek(from int, hash uint64) int {
	reached := func(i int) bool { return from+i >= x.slots || x.tableWord(from+i)>>offsetBits >= hash }
	bound := 1
	for !reached(bound - 1) {
		bound *= 2
	}
	return from + sort.Search(bound-1, reached)
}

// describe returns the links of the listings at some offsets, and the names of their feeds.
func (x *index) describe(offsets []int64) (links, feeds []string) {
	for _, offset := range offsets {
		feed := sort.Search(len(x.sources), func(i int) bool { return offset < x.sources[i].end })
		feeds = appendNew(feeds, x.sources[feed].name)
		if len(links) < maxLinks {
			links = appendNew(links, x.links(offset)...)
		}
	}
	return links[:min(len(links), maxLinks)], feeds
}

func (x *index) links(offset int64) []string {
	r := x.record(offset)
	if x.err != nil {
		return nil
	}
	back := decodeListing(r).linksBack
	if back == 0 {
		return nil
	}
	r = x.record(offset - back)
	if x.err != nil {
		return nil
	}
	return r.Texts()
}
