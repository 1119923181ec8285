package main

import (
	"path"
	"slices"
	"strings"
	"time"

	"cordon/modules/internal/casefile"
	"cordon/modules/internal/intel"
	"cordon/modules/internal/logs"
	"cordon/modules/internal/sigma"
	"cordon/modules/internal/sigma/rulebook"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
)

func prepareData() {
	intel.PrepareInstalled()
	rulebook.PrepareInstalled()
}

// maxRules is how many of the rules that match a record it keeps, the gravest.
const maxRules = 16

// matchRules gives each record the rules that detect_attacks would find in it.
func matchRules(reader *logs.Reader, gaps *sdk.Gaps, pieces []*piece) error {
	rules, err := rulebook.Load("")
	if err != nil {
		return err
	}
	if rules.Unusable != nil {
		gaps.Add("the installed Sigma rules were not run: " + sdk.AsError(rules.Unusable).Message)
	}
	sets := rules.Sets
	matcher, correlator := sigma.NewMatcher(sets...), sigma.NewCorrelator(sets...)
	matched := map[*piece][]int{}
	var related []*piece
	for _, p := range pieces {
		if p.Kind != casefile.LogRecord {
			continue
		}
		e, err := reader.LoadEntry(p.place)
		if err != nil {
			return err
		}
		matcher.Match(e, func(m sigma.Match) {
			if !m.Undecided && m.Level > 0 {
				matched[p] = append(matched[p], m.Rule)
			}
			if !m.Undecided && correlator.Reads(m.Rule) && !slices.Contains(related, p) {
				related = append(related, p)
			}
		})
	}
	if err := correlate(reader, gaps, sets, related, matched); err != nil {
		return err
	}
	for p, numbers := range matched {
		if err := p.describe(matcher, numbers); err != nil {
			return err
		}
	}
	return matcher.Err
}

// correlate adds the correlations that some records are part of. Those need the rest of each record's log.
func correlate(reader *logs.Reader, gaps *sdk.Gaps, sets []*sigma.Set, pieces []*piece,
	matched map[*piece][]int,
) error {
	for len(pieces) > 0 {
		name := logName(pieces[0].place.Path)
		isOther := func(p *piece) bool { return logName(p.place.Path) != name }
		own := slices.DeleteFunc(slices.Clone(pieces), isOther)
		pieces = slices.DeleteFunc(pieces, func(p *piece) bool { return !isOther(p) })
		pass := logs.Pass{Wanted: func(file string) bool { return logName(file) == name }}
		missed, err := correlateIn(reader, pass, gaps, sets, own, matched)
		// A walk passes over excluded folders, and over the second copy of an event.
		for err == nil && len(missed) > 0 {
			pass = logs.Pass{Path: missed[0].place.Path}
			_, err = correlateIn(reader, pass, gaps, sets, missed, matched)
			missed = slices.DeleteFunc(missed, func(p *piece) bool { return p.place.Path == pass.Path })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// logName is what the files of one log share, however it is rotated: auth for auth.log and for auth.log.2.gz.
func logName(file string) string {
	name := strings.TrimPrefix(strings.ToLower(path.Base(file)), "archive-")
	if at := strings.IndexAny(name, ".0123456789"); at >= 0 {
		name = name[:at]
	}
	return strings.TrimRight(name, "-_ ")
}

// correlateIn runs the correlations over a pass, near the times of some records. It returns those that it did not meet.
func correlateIn(reader *logs.Reader, pass logs.Pass, gaps *sdk.Gaps, sets []*sigma.Set, pieces []*piece,
	matched map[*piece][]int,
) (missed []*piece, err error) {
	type position struct {
		path   string
		offset int64
	}
	var span record.Span
	at, met := map[position]*piece{}, map[*piece]bool{}
	for _, p := range pieces {
		span.Add(p.Time)
		at[position{p.place.Path, p.place.Offset}] = p
	}
	const reach = 24 * time.Hour
	near := record.Period{Since: span.First.Add(-reach), Until: span.Last.Add(reach)}
	matcher, correlator := sigma.NewMatcher(sets...), sigma.NewCorrelator(sets...)
	pass.Visit = func(e *logs.Entry) {
		if !near.Holds(e) {
			return
		}
		met[at[position{e.Place.Path, e.Place.Offset}]] = true
		matcher.Match(e, func(m sigma.Match) {
			if !m.Undecided {
				correlator.Add(m, e)
			}
		})
	}
	covered, err := reader.ReadFiles(new(sdk.Result), pass)
	if err != nil {
		return nil, err
	}
	unchecked := correlator.Run(matcher.Abandoned, sdk.TimeIsShort, func(r sigma.Related) {
		if p := at[position{r.Path, r.Offset}]; p != nil && !slices.Contains(matched[p], r.Rule) {
			matched[p] = append(matched[p], r.Rule)
		}
	})
	if covered.Partial || len(unchecked) > 0 {
		gaps.Add("rules that count events may be missing: the log of " + pieces[0].ref() +
			" is too large to run them over in this call")
	}
	return slices.DeleteFunc(slices.Clone(pieces), func(p *piece) bool { return met[p] }), nil
}

func (p *piece) describe(matcher *sigma.Matcher, rules []int) error {
	var all []sigma.About
	for _, rule := range rules {
		about, err := matcher.About(rule)
		if err != nil {
			return err
		}
		all = append(all, about)
	}
	slices.SortStableFunc(all, func(a, b sigma.About) int { return int(b.Level - a.Level) })
	for _, a := range all[:min(len(all), maxRules)] {
		p.findings = append(p.findings, casefile.Finding{
			ID: a.ID, Title: a.Title, Level: a.Level.String(), Tactics: a.Tactics, Techniques: a.Techniques,
		})
	}
	return nil
}

// matchFeeds gives each piece the indicators in it that the installed feeds list.
func matchFeeds(result *sdk.Result, pieces []*piece) error {
	feeds, err := intel.Installed()
	if err != nil {
		result.Add("the evidence was not looked up in the feeds: " + sdk.AsError(err).Message)
	}
	if feeds == nil {
		return nil
	}
	for _, p := range pieces {
		listed, err := feeds.In(p.texts, result.Now())
		if err != nil {
			return err
		}
		for _, l := range listed[:min(len(listed), maxRules)] {
			p.findings = append(p.findings,
				casefile.Finding{ID: l.Indicator, Title: l.LinkedTo, Level: casefile.FeedHit})
		}
	}
	return nil
}
