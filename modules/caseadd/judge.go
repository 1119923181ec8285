package main

import (
	"slices"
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

// correlate adds the correlations that some records are part of. Those need the rest of each record's file.
func correlate(reader *logs.Reader, gaps *sdk.Gaps, sets []*sigma.Set, pieces []*piece,
	matched map[*piece][]int,
) error {
	for len(pieces) > 0 {
		file := pieces[0].place.Path
		own := slices.DeleteFunc(slices.Clone(pieces), func(p *piece) bool { return p.place.Path != file })
		pieces = slices.DeleteFunc(pieces, func(p *piece) bool { return p.place.Path == file })
		var span record.Span
		for _, p := range own {
			span.Add(p.Time)
		}
		const reach = 24 * time.Hour
		near := record.Period{Since: span.First.Add(-reach), Until: span.Last.Add(reach)}
		matcher, correlator := sigma.NewMatcher(sets...), sigma.NewCorrelator(sets...)
		covered, err := reader.ReadFiles(new(sdk.Result), logs.Pass{Path: file, Visit: func(e *logs.Entry) {
			if near.Holds(e) {
				matcher.Match(e, func(m sigma.Match) {
					if !m.Undecided {
						correlator.Add(m, e)
					}
				})
			}
		}})
		if err != nil {
			return err
		}
		unchecked := correlator.Run(matcher.Abandoned, sdk.TimeIsShort, func(r sigma.Related) {
			for _, p := range own {
				if p.place.Offset == r.Offset {
					matched[p] = append(matched[p], r.Rule)
				}
			}
		})
		if covered.Partial || len(unchecked) > 0 {
			gaps.Add("rules that count events may be missing: " + file + " is too large to run them over in this call")
		}
	}
	return nil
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
