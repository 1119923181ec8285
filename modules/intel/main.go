// Command intel is the module behind match_threat_intel. It trusts neither the
// feed nor the files that it searches.
package main

import (
	"cmp"
	"path"
	"strings"

	"cordon/modules/internal/evidence"
	"cordon/modules/internal/ioc"
	"cordon/modules/sdk"
	"cordon/modules/sdk/sweep"
)

type args struct {
	Path   string `json:"path" help:"File or folder to search"`
	Feed   string `json:"feed" help:"File: a STIX 2.1 bundle, or a plain or CSV list"`
	Offset int    `json:"offset,omitempty" paging:"true"`
	Resume string `json:"resume,omitempty" help:"From a partial result"`
}

type totals struct {
	// Matched counts current indicators, and SetApart the revoked and expired.
	Matched  int       `json:"matched"`
	SetApart int       `json:"matched_but_revoked_or_expired,omitempty"`
	Feed     feedCount `json:"feed"`
	Files    int       `json:"files"`
	Hashed   int       `json:"files_hashed,omitempty"`
}

func init() {
	sdk.Tool("match_threat_intel",
		"Find a threat feed's indicators in text, event logs and file hashes, and name the linked malware or campaign.", matchFeed)
}

func main() {}

// sighting is an entry of the feed that was found.
type sighting struct {
	entry *entry
	count int
	order int
	first evidence.Place
	as    string // the first text that matched, where it is not the entry's own
	line  int    // the last one counted
	file  bool   // a file is the thing itself, not a mention of it
}

type search struct {
	feed      *feed
	finder    ioc.Finder
	sightings []*sighting
	lines     int
	hashed    int
}

func matchFeed(a args) (sdk.Text, error) {
	result, err := sdk.NewResult(a.Offset)
	if err != nil {
		return nil, err
	}
	s, err := sweep.New(result, a.Path, a.Resume)
	if err != nil {
		return nil, err
	}
	f, err := loadFeed(a.Feed, result)
	if err != nil {
		return nil, err
	}
	found := &search{feed: f, finder: ioc.Finder{Eager: true}}
	if err := s.Run(nil, func() error { return found.file(s) }); err != nil {
		return nil, err
	}
	return found.report(result, totals{Feed: f.count, Files: s.Files, Hashed: found.hashed})
}

// file searches the file that a sweep has reached.
func (s *search) file(in *sweep.Sweep) error {
	if in.At.Path == s.feed.path {
		in.Result.Add("the feed itself was not searched")
		return nil
	}
	read, err := evidence.Text(in, func(text []byte, at evidence.Place) {
		s.lines++
		for _, hit := range s.finder.Find(text) {
			s.feed.match(hit, func(e *entry) { s.see(e, at, hit.Value) })
		}
	})
	if err != nil || in.Stopped() {
		return err
	}
	if !read {
		in.Result.Add("binary files were matched by digest and name only; give one as path to search its strings")
	}
	if err := s.identify(in.At.Path); err != nil {
		in.Fault(err)
	}
	return nil
}

func (s *search) see(e *entry, at evidence.Place, as []byte) *sighting {
	seen := e.seen
	if seen == nil {
		seen = &sighting{entry: e, order: len(s.sightings), first: at}
		if e.seen, s.sightings = seen, append(s.sightings, seen); string(as) != e.value {
			seen.as = string(as)
		}
	}
	if seen.line != s.lines {
		seen.count, seen.line = seen.count+1, s.lines
	}
	return seen
}

// identify looks up a file's name and digests.
func (s *search) identify(file string) error {
	s.lines++
	is := func(e *entry, how string) {
		if e == nil {
			return
		}
		if seen := s.see(e, evidence.Place{}, nil); !seen.file {
			seen.file, seen.first, seen.as = true, evidence.Place{Path: file}, how
		}
	}
	is(s.feed.fileNames[strings.ToLower(path.Base(file))], "this file's name")
	algorithm := s.feed.algorithm()
	if algorithm == "" {
		return nil
	}
	d, err := sdk.Hash(file, algorithm)
	if err != nil {
		return err
	}
	s.hashed++
	for _, digest := range []string{d.MD5, d.SHA1, d.SHA256, d.SHA512} {
		is(s.feed.values[digest], "this file's digest")
	}
	return nil
}

func (s *search) report(result *sdk.Result, t totals) (sdk.Text, error) {
	// Current before set apart, and a file before a mention.
	tier := func(s *sighting) (n int) {
		if s.entry.status != current {
			n += 2
		}
		if !s.file {
			n++
		}
		return n
	}
	top := sdk.NewTop(result,
		func(a, b *sighting) int { return cmp.Or(tier(a)-tier(b), b.count-a.count, a.order-b.order) })
	for _, seen := range s.sightings {
		top.Add(seen)
		if seen.entry.status == current {
			t.Matched++
		} else {
			t.SetApart++
		}
	}
	columns := []string{"status", "indicator", "linked_to", "count", "first", "seen_as"}
	return result.Table(t, columns, top.Len(), func(i int) sdk.Row {
		seen := top.At(i)
		first := seen.first.Path
		if !seen.file {
			first = seen.first.String()
		}
		e := seen.entry
		links := strings.Join(e.links, "; ")
		return sdk.Row{e.status, sdk.Clip(e.value, 300), sdk.Clip(links, 300), seen.count,
			first, sdk.Clip(seen.as, 200)}
	})
}
