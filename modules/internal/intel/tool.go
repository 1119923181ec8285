// Package intel finds the indicators of threat feeds in evidence. It trusts neither the
// feeds nor the files that it searches.
package intel

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"cordon/modules/internal/filekind"
	"cordon/modules/internal/quote"
	"cordon/modules/sdk"
	"cordon/modules/sdk/sweep"
)

// Args are those of match_threat_intel.
type Args struct {
	Value    string `json:"value,omitempty" help:"One address, domain or hash to look up"`
	Path     string `json:"path,omitempty" default:"." help:". is all files"`
	Feed     string `json:"feed,omitempty" help:"Leave out for the installed feeds"`
	Encoding string `json:"encoding,omitempty"`
	Offset   int    `json:"offset,omitempty" paging:"true"`
	Resume   string `json:"resume,omitempty" default:"none"`
}

type totals struct {
	// Verdict comes first, where a small model reads it.
	Verdict string `json:"verdict,omitempty"`
	// Matched counts current and uncertain indicators, and SetApart the revoked and expired.
	Matched  int       `json:"matched"`
	SetApart int       `json:"matched_but_revoked_or_expired,omitempty"`
	Feed     feedCount `json:"feed"`
	Files    int       `json:"files"`
	Hashed   int       `json:"files_hashed,omitempty"`
}

// A call is what only its first instance knows: the parts have nothing but the sieve.
type call struct {
	result *sdk.Result
	index  *index
	// several is set unless one file was named as the feed.
	several bool
}

// Match is match_threat_intel.
func Match(a Args) (sdk.Text, error) {
	if a.Path == "" && namesEvidence(a.Value) {
		a.Path, a.Value = a.Value, ""
	}
	if a.Path != "" && a.Value != "" && a.Path != a.Value {
		return nil, sdk.Errorf(sdk.Invalid, "give path or value, not both: call %s",
			sdk.CallOf("match_threat_intel", "path", a.Path, "feed", a.Feed))
	}
	result, err := sdk.NewResult(a.Offset)
	if err != nil {
		return nil, err
	}
	in, err := sweep.New(result, a.Path, a.Resume)
	if err != nil {
		return nil, err
	}
	c := call{result: result}
	sieve, err := sdk.Once(func() ([]byte, error) { return c.load(a.Feed) })
	if err != nil {
		return nil, err
	}
	// The encoding is the evidence's, and not the feed's.
	if err := sdk.UseEncoding(a.Encoding); err != nil {
		return nil, err
	}
	s := newSearch(sieve)
	if a.Value != "" {
		err = s.value(a.Value)
		result.Note = "this says only whether a feed lists it; next finds who used it"
		result.Next = sdk.CallOf("search_text", "pattern", sdk.Clip(a.Value, 200), "literal", "true")
	} else {
		err = s.run(in)
	}
	if err != nil {
		return nil, err
	}
	return c.report(s, in.Files)
}

// namesEvidence reports that a value is a name such as invoice.pdf. Looked up as a domain, it would read as clean.
func namesEvidence(value string) bool {
	extension := strings.ToLower(path.Ext(value))
	isTopLevelDomain := extension == ".so" || extension == ".one"
	isEvidence := filekind.Of(value).Tool == "inspect_file" || extension == ".log" || extension == ".evtx"
	folder, _, hasFolder := strings.Cut(value, "/")
	isURL := hasFolder && strings.ContainsAny(folder, ".:")
	return isEvidence && !isTopLevelDomain && !isURL && !strings.Contains(value, "@")
}

// load opens the index of a feed, or of those that are installed, and returns its sieve.
func (c *call) load(feed string) (sieve []byte, err error) {
	if feed == "" {
		c.several = true
		c.index, err = loadInstalled()
	} else {
		var entry sdk.Entry
		if entry, err = sdk.Stat(feed); err != nil {
			return nil, fmt.Errorf("feed: %w", err)
		}
		c.several = entry.Kind == sdk.KindFolder
		c.index, err = loadNamed(feed, c.several, c.result.Now())
	}
	if err != nil {
		return nil, err
	}
	addGaps(&c.result.Gaps, &c.index.gaps)
	return c.index.sieve, nil
}

// tier puts current before set apart, and a file before a mention.
func (m *match) tier() (n int) {
	if m.status.isSetApart() {
		n += 2
	}
	if !m.Extra.file {
		n++
	}
	return n
}

func (c *call) report(s *search, files int) (sdk.Text, error) {
	t := totals{Feed: c.index.count(c.result.Now()), Files: files, Hashed: s.hashed}
	confirmed, err := s.confirm(c.index, c.result.Now())
	if err != nil {
		return nil, err
	}
	matches := slices.SortedFunc(maps.Values(confirmed),
		func(a, b *match) int { return cmp.Or(a.tier()-b.tier(), b.Count-a.Count, int(a.Order-b.Order)) })
	for _, m := range matches {
		if m.status.isSetApart() {
			t.SetApart++
		} else {
			t.Matched++
		}
		if m.status == uncertain {
			c.result.Add("uncertain means that the feed's date is unreadable, or has passed only if read " +
				"with day and month one way round; write dates as 2026-03-14")
		}
	}
	if c.result.Offset() == 0 {
		t.Verdict = c.verdict(t, matches)
	}
	columns := []string{"status", "indicator", "linked_to", "count", "first", "seen_as"}
	if c.several {
		t.Feed.Files = len(c.index.sources)
		columns = append(columns, "listed_in")
	}
	text, err := c.result.Table(t, columns, len(matches),
		func(i int) sdk.Row { return c.row(matches[i])[:len(columns)] })
	return text, cmp.Or(c.index.err, err)
}

// verdict tells of the first matches that are current, and of the first that are not.
func (c *call) verdict(t totals, ranked []*match) string {
	var known, setApart string
	if t.Matched > 0 {
		known = "Known threat: " +
			sdk.Some(t.Matched, 3*sdk.VerdictRoom()/2, func(i int) string { return c.tell(ranked[i]) })
	}
	if t.SetApart > 0 {
		setApart = "Listed, but no longer current: " + sdk.Some(t.SetApart, sdk.VerdictRoom()/2, func(i int) string {
			m := ranked[t.Matched+i]
			return m.indicator + " (" + string(m.status) + ")"
		})
	}
	return sdk.Sentences(known, setApart)
}

// tell says what a match is linked to, and where it was seen.
func (c *call) tell(m *match) string {
	told, first := m.indicator+" is listed", m.First()
	if m.Extra.file {
		told = "the file " + first.Path + " is listed"
	}
	if links, _ := c.index.describe(m.listings); len(links) > 0 {
		told += " as " + strings.Join(links, " and ")
	}
	if first.Unit != "" && !m.Extra.file {
		told += ", seen " + sdk.Count(m.Count, "time") + ", first at " + first.String()
		if first.IsLine() && filekind.Of(first.Path).IsLog {
			told += " (" + quote.Line(m.Extra.in, longestQuote) + ")"
		}
	}
	return told
}

func (c *call) row(m *match) sdk.Row {
	first, as := m.First().Path, m.Extra.as
	if m.First().Unit != "" { // a whole file has none, and nor has the value argument
		first = m.First().String()
	}
	if as == m.indicator {
		as = ""
	}
	links, feeds := c.index.describe(m.listings)
	return sdk.Row{m.status, sdk.Clip(m.indicator, 300), sdk.Clip(strings.Join(links, "; "), 300), m.Count,
		first, sdk.Clip(as, 200), sdk.Clip(strings.Join(feeds, "; "), 200)}
}
