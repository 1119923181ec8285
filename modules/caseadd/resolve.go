package main

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"cordon/modules/internal/casefile"
	"cordon/modules/internal/casefile/take"
	"cordon/modules/internal/logs"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
)

// A piece is evidence on its way into a case.
type piece struct {
	*casefile.Item
	place record.Place
	// texts are what to look up in the feeds.
	texts    []string
	findings []casefile.Finding
}

func (p *piece) ref() string {
	if p.Kind == casefile.WholeFile {
		return p.place.Path
	}
	return p.place.Ref()
}

// resolve copies the evidence that some refs name, or fails at the first that names none.
func resolve(reader *logs.Reader, gaps *sdk.Gaps, refs string) (pieces []*piece, err error) {
	for _, text := range splitRefs(refs) {
		found, err := resolveOne(reader, gaps, text)
		if err != nil {
			return nil, err
		}
		for _, p := range found {
			if !slices.ContainsFunc(pieces, func(other *piece) bool { return other.place == p.place }) {
				pieces = append(pieces, p)
			}
		}
		if len(pieces) >= sdk.MaxCaseEntries {
			return nil, sdk.Errorf(sdk.TooLarge, "one call takes %d refs at most", sdk.MaxCaseEntries-1)
		}
		if sdk.TimeIsShort() {
			return nil, sdk.Errorf(sdk.Timeout, "time ran out at %s; give fewer refs in each call", text)
		}
	}
	return pieces, nil
}

// splitRefs cuts at commas and line breaks, but not at a comma in the name of a file that exists.
func splitRefs(argument string) (refs []string) {
	parts := strings.Split(strings.ReplaceAll(strings.Trim(argument, " []"), "\n", ","), ",")
	const mostCommas = 3
	for len(parts) > 0 {
		n := 1
		for joined := 2; joined <= min(len(parts), 1+mostCommas) && !exists(parts[0]); joined++ {
			if exists(strings.Join(parts[:joined], ",")) {
				n = joined
				break
			}
		}
		if ref := trimRef(strings.Join(parts[:n], ",")); ref != "" {
			refs = append(refs, ref)
		}
		parts = parts[n:]
	}
	return refs
}

func trimRef(text string) string { return strings.Trim(text, " \t\r\"'`") }

func exists(text string) bool {
	name := trimRef(text)
	if ref, err := logs.ParseRef(name); err == nil {
		name = ref.Path
	}
	found, err := sdk.Stat(name)
	return name == "" || err == nil && found.Kind != sdk.KindFolder
}

var rangeOfRecords = regexp.MustCompile(`[#:]\d+(-|\.\.)#?\d+$`)

func resolveOne(reader *logs.Reader, gaps *sdk.Gaps, text string) ([]*piece, error) {
	ref, err := logs.ParseRef(text)
	switch {
	case rangeOfRecords.MatchString(text) && !exists(text):
		return nil, sdk.Errorf(sdk.Invalid, "%.200s is a range; give each record's ref, with commas between", text)
	case err != nil:
		gaps.Add("no rule is run on a whole file; for a log, add the refs of its records")
		return wholeFile(text)
	case strings.HasPrefix(ref.Path, logs.ChannelPrefix):
		return nil, sdk.Errorf(sdk.Invalid, "%s is of a live channel, which has no file to check it against later; "+
			"the user can save the channel as .evtx under a root", text)
	}
	places, err := reader.Find(ref)
	if sdk.CodeOf(err) == sdk.NotFound && !exists(text) {
		// A file's own name may end like a ref.
		if found, fileErr := wholeFile(text); fileErr == nil {
			return found, nil
		}
	}
	if len(places) > 1 {
		gaps.Add(text + " names " + sdk.Count(len(places), "event") + ", and all were added")
	}
	var pieces []*piece
	for _, at := range places {
		e, err := reader.LoadEntry(at)
		if err != nil {
			return nil, err
		}
		p := &piece{place: at}
		if p.Item, err = take.Record(e); err != nil {
			return nil, err
		}
		for _, f := range e.Fields() {
			p.texts = append(p.texts, f.Value)
		}
		pieces = append(pieces, p)
	}
	var assumptions sdk.Gaps
	reader.Assumptions(&assumptions)
	for _, p := range pieces {
		p.Assumed = len(assumptions.Sentences()) > 0
	}
	reader.Assumptions(gaps)
	return pieces, err
}

func wholeFile(name string) ([]*piece, error) {
	digests, err := sdk.Hash(name, "all")
	if err != nil {
		return nil, err
	}
	opened, err := sdk.Read(sdk.ReadRequest{Path: name})
	if err != nil {
		return nil, err
	}
	base := casefile.Plain(path.Base(digests.Path), 200)
	it := &casefile.Item{
		Kind: casefile.WholeFile, Time: time.Unix(0, opened.Modified).UTC(),
		Summary: "file last changed: " + base + ", " + sdk.Count(digests.Bytes, "byte"),
	}
	it.SetEntities([]casefile.Entity{casefile.Entity(casefile.File + ":" + base)})
	texts := []string{digests.SHA256, digests.SHA1, digests.MD5, digests.SHA512, path.Base(digests.Path)}
	return []*piece{{Item: it, place: record.Place{Path: digests.Path, Offset: -1}, texts: texts}}, nil
}
