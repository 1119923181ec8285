package main

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"strings"
	"time"

	"cordon/modules/internal/ioc"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
)

// Limits of a feed, which must be read whole before the search can start.
const (
	maxFeedBytes  = 64 << 20
	maxFeedValues = 250_000
	maxLinks      = 16 // for one value
)

type status string

const (
	current status = "current"
	expired status = "expired"
	revoked status = "revoked"
)

// entry is one value that the feed lists, however often.
type entry struct {
	value  string
	status status
	links  []string
	seen   *sighting
}

// feedCount counts a feed's indicators: STIX objects, or values in a list.
type feedCount struct {
	Indicators int `json:"indicators"`
	Revoked    int `json:"revoked,omitempty"`
	Expired    int `json:"expired,omitempty"`
}

type feed struct {
	path  string
	now   time.Time
	count feedCount
	// gaps takes the indicators that cannot be looked for.
	gaps *sdk.Gaps

	values    map[string]*entry // no two kinds are spelt alike
	fileNames map[string]*entry
	ipv4      map[uint64]*entry // an address is a network of one
	ipv6      map[netip.Prefix]*entry
	lengths   [2][]int // of the IPv4 and IPv6 prefixes in use
	kinds     [ioc.Kinds]bool
	finder    ioc.Finder
	lastDate  string
	lastEnd   time.Time
}

func loadFeed(path string, result *sdk.Result) (*feed, error) {
	file, err := sdk.OpenText(path)
	if err != nil {
		return nil, fmt.Errorf("feed: %w", err)
	}
	defer file.Close()
	switch {
	case file.Size > maxFeedBytes:
		return nil, errFeedTooLarge
	case file.Binary:
		return nil, sdk.Errorf(sdk.Invalid,
			"feed %s is not text; save it as a STIX bundle, CSV or a plain list, in UTF-8", file.Path)
	}
	f, err := parseFeed(&bounded{source: file, left: maxFeedBytes}, result)
	if err != nil {
		return nil, fmt.Errorf("feed %s: %w", file.Path, err)
	}
	f.path = file.Path
	return f, nil
}

var errFeedTooLarge = sdk.Errorf(sdk.TooLarge, "a feed may hold %d MiB and %d values; split it",
	maxFeedBytes>>20, maxFeedValues)

var errFeedTooSlow = sdk.Errorf(sdk.Timeout,
	"too large to read in the time allowed; split it, or raise limits.call_seconds")

// bounded fails where a plain limit would pass for the end of the feed.
type bounded struct {
	source io.Reader
	left   int
}

func (b *bounded) Read(p []byte) (int, error) {
	if sdk.TimeIsShort() {
		return 0, errFeedTooSlow
	}
	n, err := b.source.Read(p)
	if b.left -= n; b.left < 0 {
		return 0, errFeedTooLarge
	}
	return n, err
}

func parseFeed(source io.Reader, result *sdk.Result) (*feed, error) {
	f := &feed{
		now: result.Now(), gaps: &result.Gaps, values: map[string]*entry{}, fileNames: map[string]*entry{},
		ipv4: map[uint64]*entry{}, ipv6: map[netip.Prefix]*entry{}, finder: ioc.Finder{Eager: true},
	}
	r, head, err := peek(source)
	if err != nil {
		return nil, err
	}
	squeezed := bytes.Join(bytes.Fields(head[:min(len(head), 4096)]), nil)
	switch {
	case bytes.HasPrefix(squeezed, []byte("{")), bytes.HasPrefix(squeezed, []byte("[{")):
		err = f.readSTIX(r)
	case bytes.Contains(squeezed, []byte(`"objects":[`)):
		err = sdk.Errorf(sdk.Invalid, "it holds a STIX bundle with other text before it; remove all before the first {")
	default:
		err = f.readList(&newlines{source: r})
	}
	switch {
	case err != nil:
		return nil, err
	case f.size() > 0:
		return f, nil
	case len(f.gaps.Sentences()) > 0:
		return nil, sdk.Errorf(sdk.Invalid, "nothing in it can be looked for (%s); "+
			"it must list addresses, domains, URLs, e-mail addresses, hashes or CVE ids",
			strings.Join(f.gaps.Sentences(), "; "))
	}
	return nil, sdk.Errorf(sdk.Invalid,
		"it has no indicators; give a STIX 2.1 bundle, CSV, or a list with one on each line")
}

// peek returns the opening of a stream, and a reader of all of it.
func peek(source io.Reader) (*bufio.Reader, []byte, error) {
	r := bufio.NewReaderSize(source, 256<<10)
	head, err := r.Peek(r.Size())
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return r, head, err
}

// validUntil reads an end date. Feeds repeat them, and reading one is slow.
func (f *feed) validUntil(text string) (time.Time, error) {
	if t, err := time.Parse(time.RFC3339Nano, text); err == nil {
		return t, nil
	}
	if text != f.lastDate {
		period, err := record.ParsePeriod("", text, f.now)
		if err != nil {
			return time.Time{}, sdk.Errorf(sdk.Invalid,
				"cannot tell which day %q is; write dates as 2026-03-14", sdk.Clip(text, 40))
		}
		f.lastDate, f.lastEnd = text, period.Until
	}
	return f.lastEnd, nil
}

func (f *feed) size() int { return len(f.values) + len(f.fileNames) + len(f.ipv4) + len(f.ipv6) }

// add lists a value. If the feed has it twice, a current listing wins.
func (f *feed) add(v value, s status, links []string) error {
	var e *entry
	switch {
	case v.fileName:
		e = entryIn(f.fileNames, strings.ToLower(v.text))
	case v.network.IsValid():
		addr, length, lengths := v.network.Addr(), v.network.Bits(), &f.lengths[0]
		if addr.Is4() {
			e = entryIn(f.ipv4, ipv4Key(binary.BigEndian.Uint32(addr.AsSlice()), length))
		} else {
			e, lengths = entryIn(f.ipv6, v.network), &f.lengths[1]
		}
		if !slices.Contains(*lengths, length) {
			*lengths = append(*lengths, length)
		}
	case v.kind == ioc.URL:
		start, end := urlKey([]byte(v.text))
		e, f.kinds[v.kind] = entryIn(f.values, v.text[start:end]), true
	default:
		e, f.kinds[v.kind] = entryIn(f.values, v.text), true
	}
	if e.status == "" || s == current && e.status != current {
		*e = entry{value: v.text, status: s, links: slices.Clip(links)}
	} else if s == e.status {
		for _, link := range links {
			if len(e.links) < maxLinks && !slices.Contains(e.links, link) {
				e.links = append(e.links, link)
			}
		}
	}
	if f.size() > maxFeedValues {
		return errFeedTooLarge
	}
	return nil
}

// urlKey leaves out the scheme, and all from the first comma or semicolon on: in a
// list or a log, that may as well be the next cell.
func urlKey(url []byte) (start, end int) {
	if end = bytes.IndexAny(url, ",;"); end < 0 {
		end = len(url)
	}
	return bytes.IndexByte(url, ':') + 1, end
}

func entryIn[K comparable](entries map[K]*entry, key K) *entry {
	e := entries[key]
	if e == nil {
		e = new(entry)
		entries[key] = e
	}
	return e
}

// tally counts one indicator, and gives its status.
func (f *feed) tally(isRevoked bool, validUntil time.Time) status {
	f.count.Indicators++
	switch {
	case isRevoked:
		f.count.Revoked++
		return revoked
	case !validUntil.IsZero() && !f.now.Before(validUntil):
		f.count.Expired++
		return expired
	}
	return current
}

// The reasons for cannotEvaluate.
const (
	notEvaluated    = "not evaluated"
	partlyEvaluated = "evaluated only in some alternatives"
)

// cannotEvaluate notes an indicator that will not be looked for, or not in full.
func (f *feed) cannotEvaluate(reason, indicator string) {
	f.gaps.Item("feed indicator", reason, sdk.Clip(indicator, 120))
}

// algorithm says what to ask of the host: "" if the feed has no digests.
func (f *feed) algorithm() (algorithm string) {
	for kind := ioc.MD5; kind.IsDigest(); kind++ {
		if f.kinds[kind] && algorithm != "" {
			return "all"
		} else if f.kinds[kind] {
			algorithm = kind.String()
		}
	}
	return algorithm
}

// match visits the entries that cover a hit. Only whole values match.
func (f *feed) match(hit ioc.Hit, visit func(*entry)) {
	try := func(key []byte) {
		if e := f.values[string(key)]; e != nil {
			visit(e)
		}
	}
	switch v := hit.Value; hit.Kind {
	case ioc.Domain, ioc.Ambiguous: // and its parents
		for more := f.kinds[ioc.Domain] || f.kinds[ioc.Ambiguous]; more; _, v, more = bytes.Cut(v, []byte(".")) {
			try(v)
		}
	case ioc.URL: // under any scheme, and with any query added
		if !f.kinds[ioc.URL] {
			return
		}
		start, end := urlKey(v)
		v = v[start:end]
		try(v)
		if query := bytes.IndexAny(v, "?#"); query >= 0 {
			try(v[:query])
		}
		if slash := bytes.IndexByte(v[2:], '/'); slash >= 0 { // a listed site covers its pages
			try(v[:2+slash])
		}
	case ioc.IPv4:
		for _, length := range f.lengths[0] {
			if e := f.ipv4[ipv4Key(hit.Bits, length)]; e != nil {
				visit(e)
			}
		}
	case ioc.IPv6:
		for _, length := range f.lengths[1] {
			if e := f.ipv6[netip.PrefixFrom(netip.MustParseAddr(string(v)), length).Masked()]; e != nil {
				visit(e)
			}
		}
	default:
		try(v)
	}
}

// ipv4Key packs a network into the sort of key that a map finds fastest.
func ipv4Key(bits uint32, length int) uint64 { return uint64(bits)>>(32-length)<<8 | uint64(length) }
