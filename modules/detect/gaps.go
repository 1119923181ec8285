package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"cordon/modules/internal/sigma"
	"cordon/modules/internal/sigma/rulebook"
	"cordon/modules/sdk"
)

// addGaps says what the rules could not see. For a listing, it speaks of the listed rule alone.
func (h *hunt) addGaps() error {
	if h.rules.Unusable != nil {
		h.result.NotChecked("only the built-in rules ran, since the installed ones cannot be used: " +
			h.rules.Unusable.Error())
	}
	if h.findings.timeless > 0 {
		h.result.Add(sdk.Count(h.findings.timeless, "record") + " with no time left out by since or until")
	}
	if h.correlator.Timeless > 0 {
		h.result.Add(sdk.Count(h.correlator.Timeless, "event") + " with no time left out of correlations")
	}
	if h.covered.Partial && h.correlator.Counts() {
		h.result.Add("correlations saw only the events that this call read")
	}
	if err := h.addLackingFields(); err != nil {
		return err
	}
	err := h.nameRules("rule", "stopped for taking too long", sortedKeys(h.matcher.Abandoned))
	if err != nil {
		return err
	}
	err = h.nameRules("rule", "undecided, for want of a field that the log does not record",
		sortedKeys(h.findings.undecided))
	if err != nil || h.listing != nil {
		return err
	}
	if h.findings.unread > 0 {
		h.result.Add(sdk.Count(h.findings.unread, "record") + " of a kind that no rule reads, the first in " +
			h.findings.firstUnread)
	}
	if refused := h.rules.Refused(); len(refused) > 0 {
		h.result.Add(sdk.Count(len(refused), "rule") + " refused: " + refusalsByReason(refused))
	}
	if sentence := blindSentence(h.matcher.Blind()); sentence != "" {
		h.result.Add(sentence)
	}
	if h.args.Rules == "" && h.rules.Installed == nil && h.rules.Unusable == nil {
		h.result.Note = "built-in rules only; the user can add the community's with `cordon data update sigma`"
	}
	return nil
}

// addLackingFields names what the rules test and the logs do not have.
func (h *hunt) addLackingFields() error {
	const mostNamed, fieldBytes, titleBytes = 4, 40, 40
	if count := h.matcher.NoCommandLine; count > 0 {
		h.result.Add(sdk.Count(count, "process event") + " had no command line, so rules could not see the arguments")
	}
	if h.matcher.Watches == nil {
		return nil
	}
	var named []string
	for _, lack := range slices.Concat(h.correlator.Lacking(), h.matcher.Lacking()) {
		if h.listing != nil && !h.asksAbout(lack.Rule, 0) {
			continue
		}
		about, err := h.matcher.About(lack.Rule)
		if err != nil {
			return err
		}
		named = append(named, sdk.Clip(lack.Field, fieldBytes)+" ("+sdk.Clip(about.Title, titleBytes)+")")
	}
	count := len(named)
	if count > mostNamed {
		named = append(named[:mostNamed], "…")
	}
	if count > 0 {
		h.result.Add(sdk.Count(count, "field") + " that a rule needs and none of its records had: " +
			strings.Join(named, ", "))
	}
	return nil
}

// nameRules adds a gap that names the gravest of some rules, leaving out those that the call does not ask about.
func (h *hunt) nameRules(noun, what string, rules []int) error {
	const room = 120
	var asked []sigma.About
	for _, rule := range rules {
		about, err := h.matcher.About(rule)
		if err != nil {
			return err
		}
		if h.listing.isOf(rule) || h.listing == nil && about.Level >= h.minLevel() {
			asked = append(asked, about)
		}
	}
	if len(asked) == 0 {
		return nil
	}
	slices.SortStableFunc(asked, func(a, b sigma.About) int { return cmp.Compare(b.Level, a.Level) })
	names := sdk.Clip(asked[0].Title, room)
	for _, about := range asked[1:] {
		if len(names)+len(about.Title) > room {
			names += ", …"
			break
		}
		names += ", " + about.Title
	}
	h.result.Add(sdk.Count(len(asked), noun) + " " + what + ": " + names)
	return nil
}

// refusalsByReason names as many as fit in a gap. Asking for any other by rule gives its reason.
func refusalsByReason(refused []sigma.Refusal) string {
	const room = 370
	most := min(len(refused), 8)
	for most > 1 && len(rulebook.Refusals(refused, most)) > room {
		most--
	}
	return rulebook.Refusals(refused, most)
}

// blindSentence counts the rules that had no log of their source, by the logs that most of them need.
func blindSentence(blind map[sigma.Logsource]int) string {
	const named = 4
	byLog, total := map[string]int{}, 0
	for source, count := range blind {
		byLog[logName(source)] += count
		total += count
	}
	if total == 0 {
		return ""
	}
	names := slices.SortedFunc(maps.Keys(byLog), func(a, b string) int {
		return cmp.Or(byLog[b]-byLog[a], strings.Compare(a, b))
	})
	var parts []string
	rest := total
	for _, name := range names[:min(len(names), named)] {
		parts = append(parts, "no "+sdk.Clip(name, 40)+" "+strconv.Itoa(byLog[name]))
		rest -= byLog[name]
	}
	if rest > 0 {
		parts = append(parts, "others "+strconv.Itoa(rest))
	}
	return fmt.Sprintf("%s had nothing to read: %s", sdk.Count(total, "rule"), strings.Join(parts, ", "))
}

// logName names the log that a user would have to add for a source.
func logName(source sigma.Logsource) string {
	switch {
	case source.IsSysmon():
		return "Sysmon"
	case strings.HasPrefix(source.Category, "ps_"), strings.HasPrefix(source.Service, "powershell"):
		return "PowerShell"
	case source.Product == "windows", source.Product == "linux":
		return strings.TrimSpace(source.Product + " " + cmp.Or(source.Category, source.Service))
	}
	return cmp.Or(source.Product, source.Category, source.Service, "log")
}
