package intel

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"hash/maphash"
	"io"
	"slices"
	"strings"
	"time"

	"cordon/modules/internal/ioc"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
	"cordon/modules/sdk/wire"
)

// Limits of a feed, which must be read whole before the search can start.
const (
	maxFeedBytes  = 64 << 20
	maxFeedValues = 250_000
	maxLinks      = 16 // for one value
)

// A feed reads one file, and writes its listings as it goes.
type feed struct {
	contents
	out io.Writer
	// label opens what is said of its indicators, where there are several feeds.
	label string
	// now is only for dates such as "7d", which are always past.
	now time.Time
	// distinct has a full word's hash of each key, to count them.
	distinct map[uint64]struct{}
	seed     maphash.Seed
	finder   ioc.Finder
	record   wire.Writer
	lastDate string
	lastEnd  time.Time
}

func newFeed(out io.Writer, label string, now time.Time) *feed {
	return &feed{
		out: out, label: label, now: now, finder: ioc.Finder{Eager: true},
		distinct: map[uint64]struct{}{}, seed: maphash.MakeSeed(),
	}
}

// read takes a file that was opened as text, and closes it.
func (f *feed) read(file *sdk.File) error {
	defer file.Close()
	switch {
	case file.Size > maxFeedBytes:
		return errFeedTooLarge
	case file.Binary:
		return sdk.Errorf(sdk.Invalid, "it is not text; save it as a STIX bundle, CSV or a plain list, in UTF-8")
	}
	return f.parse(&bounded{source: file, left: maxFeedBytes})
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

func (f *feed) parse(source io.Reader) error {
	r, head, err := peek(source)
	if err != nil {
		return err
	}
	squeezed := bytes.Join(bytes.Fields(head[:min(len(head), 4096)]), nil)
	isJSON := bytes.HasPrefix(squeezed, []byte("{")) || bytes.HasPrefix(squeezed, []byte("[{"))
	switch key := firstTellingKey(head); {
	case isJSON && key != "" && !slices.Contains(stixKeys, key):
		err = f.readMISP(r, key == "to_ids" && squeezed[0] == '[')
	case isJSON:
		err = f.readSTIX(r)
	case bytes.Contains(squeezed, []byte(`"objects":[`)):
		err = sdk.Errorf(sdk.Invalid, "it holds a STIX bundle with other text before it; remove all before the first {")
	case bytes.Contains(squeezed, []byte(`"Attribute":[`)), bytes.Contains(squeezed, []byte(`"Event":{`)):
		err = sdk.Errorf(sdk.Invalid, "it holds a MISP export with other text before it; remove all before the first {")
	default:
		err = f.readList(&newlines{source: r})
	}
	switch {
	case err != nil:
		return err
	case len(f.slots) > 0:
		return nil
	case len(f.gaps.Sentences()) > 0:
		return sdk.Errorf(sdk.Invalid, "nothing in it can be looked for (%s); "+
			"it must list addresses, domains, URLs, e-mail addresses, hashes or CVE ids",
			strings.Join(f.gaps.Sentences(), "; "))
	}
	return sdk.Errorf(sdk.Invalid,
		"it has no indicators; give a STIX 2.1 bundle, a MISP export, CSV, or a list with one on each line")
}

// These keys tell the two forms of JSON apart.
var (
	stixKeys = []string{"objects", "pattern", "spec_version"}
	mispKeys = []string{"response", "Event", "Attribute", "Object", "to_ids"}
)

// firstTellingKey returns the first of those in some text.
func firstTellingKey(head []byte) (first string) {
	for _, key := range slices.Concat(stixKeys, mispKeys) {
		if at := bytes.Index(head, []byte(`"`+key+`"`)); at >= 0 {
			first, head = key, head[:at]
		}
	}
	return first
}

// readDocuments calls read for each JSON document. They may follow one another, as when pages of a feed are joined.
func readDocuments(d *json.Decoder, format string, read func() error) error {
	err := read()
	for err == nil && d.More() {
		err = read()
	}
	if err == nil {
		if _, err = d.Token(); errors.Is(err, io.EOF) {
			return nil
		}
	}
	if refusal := (*sdk.Error)(nil); errors.As(err, &refusal) {
		return err
	}
	return sdk.Errorf(sdk.Invalid, "not a valid %s, near byte %d: %v", format, d.InputOffset(), err)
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

// add counts one indicator, and lists its values.
func (f *feed) add(values []value, links []string, isRevoked bool, expires ending) error {
	l := listing{revoked: isRevoked, expiry: expires}
	f.indicators++
	if isRevoked {
		f.revoked++
	} else if expires.latest != never {
		f.expiries = append(f.expiries, expires.latest)
	}
	linksAt := f.size
	if len(links) > 0 && len(values) > 0 {
		f.record.Texts(links)
		if err := f.writeRecord(); err != nil {
			return err
		}
	}
	for _, v := range values {
		for _, l.value = range v.blocks() {
			if len(links) > 0 {
				l.linksBack = f.size - linksAt
			}
			if err := f.list(&l); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *feed) list(l *listing) error {
	key := l.key()
	f.distinct[maphash.Bytes(f.seed, key)] = struct{}{}
	if len(f.distinct) > maxFeedValues || len(f.slots) >= maxListings {
		return errFeedTooLarge
	}
	f.slots = append(f.slots, hashKey(key)<<offsetBits|uint64(f.size))
	f.sorts.note(l.value)
	l.encode(&f.record)
	return f.writeRecord()
}

func (f *feed) writeRecord() error {
	n, err := writeRecord(f.out, f.record.Data)
	f.size += int64(n)
	f.record.Data = f.record.Data[:0]
	return err
}

// The reasons for cannotEvaluate.
const (
	notEvaluated    = "not evaluated"
	partlyEvaluated = "evaluated only in some alternatives"
	notForDetection = "not used, being context (to_ids is off, or it is a link)"
	allowed         = "not used, being allowed by the feed"
)

// cannotEvaluate notes an indicator that will not be looked for, or not in full.
func (f *feed) cannotEvaluate(reason, indicator string) {
	f.gaps.Item("feed indicator", reason, f.label+sdk.Clip(indicator, 120))
}
