package casefile

import (
	"cmp"
	"slices"
	"strings"

	"cordon/modules/sdk"
)

// The formula, which docs/cases.md gives in words. Each different rule, indicator and tactic counts once.

// weights has what a finding is worth: alone, if it is the gravest of its sort, or else as a further one.
var weights = map[string]struct{ alone, further int }{
	"low": {10, 1}, "medium": {30, 3}, "high": {55, 6}, "critical": {75, 10}, FeedHit: {20, 5},
}

const (
	mostFromFurtherRules      = 20
	mostFromFurtherIndicators = 10
	pointsForTactic           = 5
	mostFromTactics           = 20
	mostPoints                = 100
)

// A Risk is a score from 0 to 100, and why.
type Risk struct {
	Score int `json:"score"`
	// Level is none, low, medium, high or critical.
	Level string `json:"level"`
	// Reasons are all that added points, the weightiest first.
	Reasons []Reason `json:"reasons,omitempty"`
	// Tactics are in the order of an attack.
	Tactics []string `json:"tactics,omitempty"`
}

// A Reason is one term of a score.
type Reason struct {
	Points int    `json:"points"`
	Why    string `json:"why"`
	// Ref is the earliest evidence of it.
	Ref string `json:"ref,omitempty"`
}

// A sighting is a finding, and the earliest evidence that has it.
type sighting struct {
	*Finding
	first *Item
}

// sightings gathers different findings.
type sightings struct {
	all  []sighting
	seen map[*Finding]bool
}

func (s *sightings) add(f *Finding, it *Item) {
	const few = 8
	if s.seen == nil && len(s.all) > few {
		s.seen = map[*Finding]bool{}
		for _, one := range s.all {
			s.seen[one.Finding] = true
		}
	}
	switch {
	case s.seen[f], s.seen == nil && slices.ContainsFunc(s.all, func(one sighting) bool { return one.Finding == f }):
		return
	case s.seen != nil:
		s.seen[f] = true
	}
	s.all = append(s.all, sighting{f, it})
}

// Risk scores the whole case.
func (c *Case) Risk() Risk {
	var found sightings
	for _, it := range c.Evidence {
		for f := range c.EachFinding(it) {
			found.add(f, it)
		}
	}
	return found.risk()
}

func (s *sightings) risk() (r Risk) {
	s.terms(func(points int, one sighting) {
		r.Reasons = append(r.Reasons, Reason{points, one.Words(), one.first.Ref()})
	})
	r.Tactics = s.tactics()
	if points := tacticPoints(r.Tactics); points > 0 {
		why := sdk.Count(len(r.Tactics), "ATT&CK tactic") + ": " + strings.Join(r.Tactics, ", ")
		r.Reasons = append(r.Reasons, Reason{Points: points, Why: why})
	}
	slices.SortStableFunc(r.Reasons, func(a, b Reason) int { return b.Points - a.Points })
	r.Score = s.score()
	r.Level = levelOf(r.Score)
	return r
}

func (s *sightings) score() int {
	sum := tacticPoints(s.tactics())
	s.terms(func(points int, _ sighting) { sum += points })
	return min(sum, mostPoints)
}

// terms visits each rule and indicator that adds points.
func (s *sightings) terms(visit func(points int, one sighting)) {
	slices.SortStableFunc(s.all, func(a, b sighting) int {
		return cmp.Or(weights[b.Level].alone-weights[a.Level].alone, strings.Compare(a.ID, b.ID))
	})
	type sort struct {
		hasGravest bool
		room       int
	}
	rules, indicators := sort{room: mostFromFurtherRules}, sort{room: mostFromFurtherIndicators}
	for i, one := range s.all {
		own, weight := &rules, weights[one.Level]
		if one.Level == FeedHit {
			own = &indicators
		}
		points := weight.alone
		if own.hasGravest {
			points = min(weight.further, own.room)
		}
		// An update may have reworded a rule.
		if points == 0 || i > 0 && s.all[i-1].ID == one.ID {
			continue
		}
		if own.hasGravest {
			own.room -= points
		}
		own.hasGravest = true
		visit(points, one)
	}
}

// Tactics are ATT&CK's, in the order of an attack.
var Tactics = strings.Fields("reconnaissance resource-development initial-access execution persistence " +
	"privilege-escalation defense-evasion credential-access discovery lateral-movement " +
	"collection command-and-control exfiltration impact")

// tactics returns those of the rules that weigh anything.
func (s *sightings) tactics() (found []string) {
	if len(s.all) == 0 {
		return nil
	}
	for _, tactic := range Tactics {
		has := func(one sighting) bool { return slices.Contains(one.Tactics, tactic) && weights[one.Level].alone > 0 }
		if slices.ContainsFunc(s.all, has) {
			found = append(found, tactic)
		}
	}
	return found
}

func tacticPoints(tactics []string) int {
	return min(max(len(tactics)-1, 0)*pointsForTactic, mostFromTactics)
}

func levelOf(score int) string {
	const band = 25
	if score == 0 {
		return "none"
	}
	return []string{"low", "medium", "high", "critical", "critical"}[score/band]
}
