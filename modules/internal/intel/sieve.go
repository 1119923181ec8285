package intel

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"cordon/modules/internal/ioc"
	"cordon/modules/sdk/wire"
)

// A sieve is all that a part needs of an index. It passes every key that is listed, and a few that are not.
type sieve struct {
	sorts
	// words is a Bloom filter, in which each key has four bits of one word. Its length is a power of two.
	words []uint64
	own   ownFiles
}

// maxSieveWords keeps a sieve to 4 MiB, since each part is sent a copy.
const maxSieveWords = 1 << 19

func newSieve(listed sorts, slots []uint64, own ownFiles) *sieve {
	size := min(1<<bits.Len(uint(len(slots)/2)), maxSieveWords)
	s := &sieve{sorts: listed, words: make([]uint64, size), own: own}
	for _, slot := range slots {
		hash := slot >> offsetBits
		s.words[hash&uint64(size-1)] |= bitsOf(hash)
	}
	return s
}

func bitsOf(hash uint64) uint64 {
	hash *= golden
	return 1<<(hash>>58) | 1<<(hash>>52&63) | 1<<(hash>>46&63) | 1<<(hash>>40&63)
}

func (s *sieve) passes(hash uint64) bool {
	return bitsOf(hash)&^s.words[hash&uint64(len(s.words)-1)] == 0
}

func (s *sieve) encode() []byte {
	var w wire.Writer
	s.sorts.encode(&w)
	w.Texts(s.own.named)
	w.Texts(s.own.installed)
	for _, word := range s.words {
		w.Data = binary.LittleEndian.AppendUint64(w.Data, word)
	}
	return w.Data
}

func decodeSieve(data []byte) *sieve {
	r := &wire.Reader{Data: data}
	s := &sieve{sorts: decodeSorts(r), own: ownFiles{named: r.Texts(), installed: r.Texts()}}
	s.words = make([]uint64, len(r.Data)/8)
	for i := range s.words {
		s.words[i] = binary.LittleEndian.Uint64(r.Data[8*i:])
	}
	return s
}

// sorts says what sorts of value are listed, so that no other is looked up.
type sorts struct {
	// kinds has a bit for each ioc.Kind but the addresses.
	kinds int
	// ipv4 and ipv6 are the lengths of the prefixes in use, in the order that they came.
	ipv4, ipv6 []byte
	// nameParts is the most that a file's name has, as ioc.NameParts counts them.
	nameParts int
}

func (s *sorts) has(kind ioc.Kind) bool { return s.kinds>>kind&1 != 0 }

func (s *sorts) note(v value) {
	switch addr := v.network.Addr(); {
	case v.fileName:
		s.nameParts = max(s.nameParts, ioc.NameParts(v.text))
	case addr.Is4():
		s.ipv4 = appendNew(s.ipv4, byte(v.network.Bits()))
	case addr.Is6():
		s.ipv6 = appendNew(s.ipv6, byte(v.network.Bits()))
	default:
		s.kinds |= 1 << v.kind
	}
}

func (s *sorts) merge(other sorts) {
	s.kinds |= other.kinds
	s.nameParts = max(s.nameParts, other.nameParts)
	s.ipv4 = appendNew(s.ipv4, other.ipv4...)
	s.ipv6 = appendNew(s.ipv6, other.ipv6...)
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func (s *sorts) encode(w *wire.Writer) {
	w.Int(s.kinds)
	w.Bytes(s.ipv4)
	w.Bytes(s.ipv6)
	w.Int(s.nameParts)
}

func decodeSorts(r *wire.Reader) sorts { return sorts{r.Int(), r.Bytes(), r.Bytes(), r.Int()} }

// algorithm says what to ask of the host: "" if no digests are listed.
func (s *sorts) algorithm() (algorithm string) {
	for kind := ioc.MD5; kind.IsDigest(); kind++ {
		if s.has(kind) && algorithm != "" {
			return "all"
		} else if s.has(kind) {
			algorithm = kind.String()
		}
	}
	return algorithm
}
