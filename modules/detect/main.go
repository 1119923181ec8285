// Command detect is the module behind detect_attacks. It trusts nothing in a log or in a rule.
package main

import (
	"slices"
	"strings"

	"cordon/modules/internal/logs"
	"cordon/modules/internal/sigma"
	"cordon/modules/internal/sigma/compile"
	"cordon/modules/internal/sigma/rulebook"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
	"cordon/modules/sdk/sweep"
)

const toolName = "detect_attacks"

type args struct {
	Path     string `json:"path,omitempty" default:"." help:". is all files"`
	Channel  string `json:"channel,omitempty" default:"none"`
	MinLevel string `json:"min_level" enum:"informational,low,medium,high,critical" default:"medium"`
	Rule     string `json:"rule,omitempty" help:"Id or title: list its events"`
	Rules    string `json:"rules,omitempty" help:"Your own Sigma file or folder"`
	Since    string `json:"since,omitempty" default:"none"`
	Until    string `json:"until,omitempty" default:"none"`
	Timezone string `json:"timezone,omitempty"`
	Encoding string `json:"encoding,omitempty"`
	Offset   int    `json:"offset,omitempty" paging:"true"`
	Resume   string `json:"resume,omitempty" default:"none"`
}

func init() {
	sdk.Tool(toolName, "Say if we were hacked: finds attacks in all logs, with their hosts and ATT&CK techniques. "+
		"Needs no arguments.", detect)
	rulebook.PrepareInstalled()
}

func main() {}

// A hunt is one call: its rules, and what they have found so far.
type hunt struct {
	args   args
	result *sdk.Result
	period record.Period
	rules  *rulebook.Rules

	matcher    *sigma.Matcher
	correlator *sigma.Correlator
	findings   *findings
	// listing is set when the call asks for one rule's events.
	listing *listing
	reader  *logs.Reader
	covered logs.Covered
}

func detect(a args) (_ sdk.Text, err error) {
	h := &hunt{args: a, findings: newFindings()}
	if h.result, err = sdk.NewResult(a.Offset); err != nil {
		return nil, err
	}
	if h.period, err = record.ParsePeriod(a.Since, a.Until, h.result.Now()); err != nil {
		return nil, err
	}
	// The rules come before the reader, whose encoding is that of the logs alone.
	if h.rules, err = rulebook.Load(a.Rules); err != nil {
		return nil, err
	}
	h.matcher, h.correlator = sigma.NewMatcher(h.rules.Sets...), sigma.NewCorrelator(h.rules.Sets...)
	h.matcher.Lenient = a.Rules != ""
	if a.Rule != "" {
		chosen, err := h.rules.Named(a.Rule)
		if err != nil {
			return nil, err
		}
		h.listing = newListing(h.result, chosen)
		for _, rule := range chosen {
			h.listing.under = append(h.listing.under, h.correlator.Under(rule)...)
		}
	}
	if a.Rule != "" || a.Rules != "" {
		h.matcher.Watches = h.asksAbout
	}
	if err := h.read(); err != nil {
		return nil, err
	}
	if err := h.correlate(); err != nil {
		return nil, err
	}
	if h.listing != nil {
		return h.listEvents()
	}
	return h.verdict()
}

// asksAbout reports whether the result rests on a rule. The level is zero for one that only feeds correlations.
func (h *hunt) asksAbout(rule int, level sigma.Level) bool {
	if h.listing != nil {
		return h.listing.isOf(rule) || slices.Contains(h.listing.under, rule)
	}
	return level == 0 || level >= h.minLevel()
}

// read runs the plain rules over the path or the channel.
func (h *hunt) read() error {
	reader, err := logs.NewReader(h.args.Encoding, h.args.Timezone)
	if err != nil {
		return err
	}
	h.reader = reader
	pass := logs.Pass{
		Path: h.args.Path, Channel: h.args.Channel, Resume: h.args.Resume, Narrowed: logs.Narrowed{Period: h.period},
		Wanted:  func(path string) bool { return !compile.IsRuleFile(path) }, // a rule would find its own keywords
		Tallies: []sweep.Tally{h.matcher, h.correlator, h.findings}, Visit: h.visit,
	}
	if h.listing != nil {
		pass.Tallies = append(pass.Tallies, h.listing)
	}
	if h.covered, err = reader.Read(h.result, pass); err != nil {
		return err
	}
	if h.args.Channel == "" && h.covered.Files == 0 && !h.covered.Partial {
		causes := append(h.result.Sentences(), "give path for a saved log, or channel for a live one")
		return sdk.Errorf(sdk.NotFound, "no log could be read there; %s", strings.Join(causes, "; "))
	}
	return h.matcher.Err
}

func (h *hunt) visit(e *logs.Entry) {
	if !h.period.Holds(e) {
		if e.Time().IsZero() {
			h.findings.timeless++
		}
		return
	}
	h.findings.records++
	if isRead := h.matcher.Match(e, func(m sigma.Match) { h.take(m, e) }); !isRead {
		h.findings.addUnread(1, e.Place.Path)
	}
}

func (h *hunt) take(m sigma.Match, e *logs.Entry) {
	if !m.Undecided {
		h.correlator.Add(m, e)
	}
	isListed := h.listing.isOf(m.Rule)
	if !isListed && (h.listing != nil || m.Level == 0) {
		return
	}
	hit, host := record.Hit{Place: e.Place, Time: e.Time()}, logs.Host.Value(e)
	hit.Text = "" // it is never read again
	evidence := m.Evidence
	if m.Undecided {
		h.findings.undecided[m.Rule] += e.Repeats()
		evidence = func() []sigma.Evidence { return slices.Concat(undecidedMark, m.Evidence()) }
	} else {
		h.findings.add(m.Rule, hit, host, e.Repeats())
	}
	if isListed {
		h.listing.add(hit, host, func() []sigma.Evidence { return withActors(evidence(), e) })
	}
}

// correlate runs the correlations over what read has kept for them.
func (h *hunt) correlate() error {
	unchecked := h.correlator.Run(h.matcher.Abandoned, h.isOutOfTime, func(r sigma.Related) {
		if h.listing != nil && !h.listing.isOf(r.Rule) {
			return
		}
		h.findings.add(r.Rule, r.Hit, r.Host, r.Repeats)
		h.findings.byRule[r.Rule].close(r.Hit)
		if h.listing != nil {
			h.listing.add(r.Hit, r.Host, func() []sigma.Evidence { return r.Evidence })
		}
	})
	return h.nameRules("correlation", "had more events than time or memory allows; narrow path or since", unchecked)
}

// isOutOfTime is false if reading has stopped early: the time that it kept back is for this.
func (h *hunt) isOutOfTime() bool { return h.result.Resume == "" && sdk.TimeIsShort() }
