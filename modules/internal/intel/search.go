package intel

import (
	"bytes"
	"encoding/binary"
	"net/netip"
	"path"
	"time"

	"cordon/modules/internal/evidence"
	"cordon/modules/internal/ioc"
	"cordon/modules/internal/ioc/seen"
	"cordon/modules/internal/quote"
	"cordon/modules/sdk"
	"cordon/modules/sdk/sweep"
	"cordon/modules/sdk/wire"
)

// A sighting is a key that passed the sieve. Its Count is in lines.
type sighting = seen.Value[details]

type details struct {
	as   string // the first text that matched
	in   string // the start of the line that it was in
	line int    // the last one counted
	file bool   // a file is the thing itself, not a mention of it
}

// anyKind is the kind of every sighting: a key says what it is.
const anyKind = ioc.Kinds

// A search gathers sightings, on every core. Confirm then keeps those that are listed.
type search struct {
	sieve     *sieve
	finder    ioc.Finder
	sightings seen.Table[details]
	lines     int
	hashed    int
	// at, as and in are the place, the text and the line that are being looked up.
	at     evidence.Place
	as, in []byte
	// key is room to make one in.
	key []byte
}

func newSearch(encodedSieve []byte) *search {
	sieve := decodeSieve(encodedSieve)
	return &search{sieve: sieve, finder: ioc.Finder{Eager: true, FileNameParts: sieve.nameParts}}
}

// maxHeld is the sightings' share of a call's memory.
const maxHeld = 64 << 20

// run searches the files of a sweep.
func (s *search) run(in *sweep.Sweep) error {
	in.Full = func() bool { return s.sightings.Bytes > maxHeld }
	in.Tallies = []sweep.Tally{s}
	in.Divisible = func(file string) bool { return evidence.IsDivisible(file) && !s.sieve.own.has(file) }
	endOfFile := in.End
	return in.Run(nil, func() error {
		if !in.InRange() && s.sieve.own.has(in.At.Path) {
			in.Result.Add("the feed itself was not searched")
			return nil
		}
		read, err := evidence.Text(in, s.line)
		// Of a file's ranges, only the last identifies it.
		if err != nil || in.Stopped() || in.End != endOfFile {
			return err
		}
		if !read {
			in.Result.Add("binary files were matched by digest and name only; give one as path to search its strings")
		}
		if err := s.identify(in.At.Path); err != nil {
			in.Fault(err)
		}
		return nil
	})
}

// value searches one indicator, which is read as a feed's would be.
func (s *search) value(text string) error {
	v, ok := newFeed(nil, "", time.Time{}).recognise(text)
	if !ok || v.network.IsValid() && !v.network.IsSingleIP() || v.last.IsValid() {
		return sdk.Errorf(sdk.Invalid, "value must be one address, domain, URL, e-mail address, hash or CVE id")
	}
	if !v.network.Addr().Is6() {
		s.line(ioc.ASCII(v.kind, []byte(v.text)), evidence.Place{})
		return nil
	}
	// The finder passes over addresses that open with a short group.
	s.lines++
	s.hit(ioc.Hit{Kind: ioc.IPv6, Value: []byte(v.text)})
	return nil
}

func (s *search) line(text []byte, at evidence.Place) {
	s.lines++
	s.at, s.in = at, text
	for _, hit := range s.finder.Find(text) {
		s.hit(hit)
	}
	if !s.sieve.has(ioc.URL) {
		return
	}
	for _, hit := range s.finder.Find(splitURL(text)) {
		s.hit(hit)
	}
}

// hit tries each key that would cover a hit. Only whole values match.
func (s *search) hit(hit ioc.Hit) {
	s.as = hit.Value
	switch hit.Kind {
	case ioc.Domain, ioc.Ambiguous: // and its parents
		more := s.sieve.has(ioc.Domain) || s.sieve.has(ioc.Ambiguous)
		for name := ioc.ASCII(hit.Kind, hit.Value); more; {
			s.try(name)
			dot := bytes.IndexByte(name, '.')
			name, more = name[dot+1:], dot >= 0
		}
	case ioc.URL:
		if s.sieve.has(ioc.URL) {
			s.url(urlKey(ioc.ASCII(hit.Kind, hit.Value)))
		}
	case ioc.IPv4:
		for _, length := range s.sieve.ipv4 {
			if key := ipv4Key(hit.Bits, int(length)); s.sieve.passes(hashWord(key)) {
				s.key = binary.LittleEndian.AppendUint64(s.key[:0], key)
				s.see(s.key)
			}
		}
	case ioc.IPv6:
		if len(s.sieve.ipv6) > 0 {
			s.ipv6(netip.MustParseAddr(string(hit.Value)))
		}
	case ioc.FileName:
		s.fileName(hit.Value)
	default:
		s.try(ioc.ASCII(hit.Kind, hit.Value))
	}
}

func (s *search) fileName(name []byte) *sighting {
	s.key = appendFileNameKey(s.key[:0], name)
	return s.try(s.key)
}

// url matches under any scheme, and with any query added.
func (s *search) url(key []byte) {
	s.try(key)
	if query := bytes.IndexAny(key, "?#"); query >= 0 {
		s.try(key[:query])
	}
	if slash := bytes.IndexByte(key[2:], '/'); slash >= 0 { // a listed site covers its pages
		s.try(key[:2+slash])
	}
}

func (s *search) ipv6(addr netip.Addr) {
	for _, length := range s.sieve.ipv6 {
		s.key = appendIPv6Key(s.key[:0], netip.PrefixFrom(addr, int(length)))
		s.try(s.key)
	}
}

// try returns the sighting of a key, or nil if it is surely not listed.
func (s *search) try(key []byte) *sighting {
	if !s.sieve.passes(hashKey(key)) {
		return nil
	}
	return s.see(key)
}

func (s *search) see(key []byte) *sighting {
	found := s.sightings.Find(anyKind, key, &s.at)
	if found.Count == 0 {
		s.setFirst(found, s.as, s.in)
	}
	if found.Extra.line != s.lines {
		found.Count++
		found.Extra.line = s.lines
	}
	return found
}

// longestQuote is the most bytes of a line that a verdict shows.
const longestQuote = 120

func (s *search) setFirst(found *sighting, as, in []byte) {
	found.Extra.as, found.Extra.in = found.Text, string(in[:min(len(in), quote.LineBytes+1)])
	s.sightings.Bytes += len(found.Extra.in)
	if string(as) != found.Text {
		found.Extra.as = string(as)
		s.sightings.Bytes += len(as)
	}
}

// isFile notes that the thing itself was found, which takes the place of any mention.
func (s *search) isFile(found *sighting, at evidence.Place, how string) {
	if found != nil && !found.Extra.file {
		found.Extra.file, found.Extra.as = true, how
		s.sightings.SetFirst(found, at)
	}
}

// identify looks up a file's name and digests.
func (s *search) identify(file string) error {
	s.lines++
	s.at, s.as, s.in = evidence.Place{Path: file}, nil, nil
	s.isFile(s.fileName([]byte(path.Base(file))), s.at, "this file's name")
	algorithm := s.sieve.algorithm()
	if algorithm == "" {
		return nil
	}
	d, err := sdk.Hash(file, algorithm)
	if err != nil {
		return err
	}
	s.hashed++
	for _, digest := range []string{d.MD5, d.SHA1, d.SHA256, d.SHA512} {
		s.isFile(s.try([]byte(digest)), s.at, "this file's digest")
	}
	return nil
}

// Encode implements sweep.Tally.
func (s *search) Encode(w *wire.Writer) {
	w.Int(s.hashed)
	s.sightings.EncodeWith(w, func(found *sighting) {
		w.Text(found.Extra.as)
		w.Text(found.Extra.in)
		w.Bool(found.Extra.file)
	})
}

// Merge implements sweep.Tally.
func (s *search) Merge(r *wire.Reader, linesBefore int64) {
	s.hashed += r.Int()
	s.sightings.MergeWith(r, linesBefore, func(found *sighting, at evidence.Place) {
		as, in, isFile := r.Bytes(), r.Bytes(), r.Bool()
		if isFile {
			s.isFile(found, at, string(as))
		} else if found.Count == 0 {
			s.setFirst(found, as, in)
		}
	})
}
