package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// An outcome is a client, judged.
type outcome struct {
	*client
	success    logon
	hasSuccess bool
}

func outcomeOf(c *client) outcome {
	success, hasSuccess := c.gotIn()
	return outcome{c, success, hasSuccess}
}

func (o outcome) brokeIn() bool { return o.hasSuccess && o.isGuessing() }

// example returns the success after the failures, or else the first failure, or else the first success.
func (o outcome) example() logon {
	switch {
	case o.hasSuccess:
		return o.success
	case len(o.earliest) > 0:
		return o.earliest[0]
	}
	return slices.MinFunc(o.entries, compareLogons)
}

// outcomes puts those first that got in by guessing, and then those that failed most.
func (l *logons) outcomes() (all []outcome) {
	routes := slices.SortedFunc(maps.Keys(l.clients), func(a, b route) int {
		return cmp.Or(cmp.Compare(a.source, b.source), strings.Compare(l.texts[a.host], l.texts[b.host]))
	})
	var ofSource []*client
	for i, r := range routes {
		ofSource = append(ofSource, l.clients[r])
		if i+1 == len(routes) || routes[i+1].source != r.source {
			all, ofSource = append(all, judgeSource(ofSource)...), ofSource[:0]
		}
	}
	slices.SortStableFunc(all, func(a, b outcome) int {
		switch {
		case a.brokeIn() == b.brokeIn():
			return cmp.Or(b.failed().count-a.failed().count, b.successes-a.successes,
				strings.Compare(a.source, b.source))
		case a.brokeIn():
			return -1
		}
		return 1
	})
	return all
}

// judgeSource takes a source's hosts together, since a domain controller logs the failures for a success
// elsewhere. But if it broke in on several, each of those stands alone, so that the first does not hide the others.
func judgeSource(byHost []*client) (outcomes []outcome) {
	if len(byHost) == 1 {
		return []outcome{outcomeOf(byHost[0])}
	}
	var others []*client
	for _, c := range byHost {
		if o := outcomeOf(c); o.brokeIn() {
			outcomes = append(outcomes, o)
		} else {
			others = append(others, c)
		}
	}
	if len(outcomes) < 2 {
		outcomes, others = nil, byHost
	}
	if len(others) > 0 {
		outcomes = append(outcomes, outcomeOf(together(others)))
	}
	return outcomes
}

func together(byHost []*client) *client {
	all := &client{source: byHost[0].source, hosts: len(byHost)}
	for _, c := range byHost {
		all.failures.absorb(c.failures)
		all.attempts.absorb(c.attempts)
		all.successes += c.successes
		all.span.Merge(c.span)
		all.isTimeless = all.isTimeless || c.isTimeless
		all.isChosen = all.isChosen || c.isChosen
		all.entries = append(all.entries, c.entries...)
		for _, one := range c.earliest {
			all.noteFailure(one)
		}
	}
	return all
}

func (t *tries) absorb(other tries) {
	if t.users == nil {
		t.users = map[int32]struct{}{}
	}
	t.count += other.count
	maps.Copy(t.users, other.users)
}
