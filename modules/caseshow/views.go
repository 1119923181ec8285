package main

import (
	"slices"
	"strconv"
	"strings"

	"cordon/modules/internal/casefile"
	"cordon/modules/sdk"
)

func scoreText(r casefile.Risk) string { return strconv.Itoa(r.Score) + " of 100, " + r.Level }

func topReasons(r casefile.Risk, longest int) (rows []sdk.Row) {
	const top = 3
	for _, reason := range r.Reasons[:min(len(r.Reasons), top)] {
		rows = append(rows, sdk.Row{reason.Points, sdk.Clip(reason.Why, longest+20), reason.Ref})
	}
	return rows
}

type timelineTotals struct {
	Case     string `json:"case"`
	Entity   string `json:"entity,omitempty"`
	Evidence int    `json:"evidence"`
	Notes    int    `json:"notes,omitempty"`
}

// timeline has the evidence, oldest first, and after it the notes, which have no place in time.
func (v *view) timeline() (sdk.Text, error) {
	t := timelineTotals{Case: v.Name, Entity: strings.Join(entityNames(v.nodes, 5), ", ")}
	evidence, notes := v.Evidence, slices.DeleteFunc(slices.Clone(v.Notes), func(it *casefile.Item) bool {
		return it.Summary == ""
	})
	if v.nodes != nil {
		about := map[*casefile.Item]bool{}
		for _, n := range v.nodes {
			for _, it := range n.Evidence {
				about[it] = true
			}
		}
		evidence = slices.DeleteFunc(slices.Clone(evidence), func(it *casefile.Item) bool { return !about[it] })
		notes = nil
	}
	t.Evidence, t.Notes = len(evidence), len(notes)
	columns := []string{"time", "host", "what", "found", "ref"}
	return v.result.Table(t, columns, len(evidence)+len(notes), func(i int) sdk.Row {
		if i >= len(evidence) {
			return sdk.Row{"", "", "the agent's note: " + notes[i-len(evidence)].Summary, "", ""}
		}
		it, found := evidence[i], ""
		if f := v.Gravest(it); f != nil {
			found = sdk.Clip(f.Words(), 100)
		}
		return sdk.Row{sdk.Stamp(it.Time), it.Host, sdk.Clip(it.Summary, 160), found, it.Ref()}
	})
}

type riskTotals struct {
	Case   string `json:"case"`
	Entity string `json:"entity,omitempty"`
	Score  int    `json:"score"`
	Level  string `json:"level"`
	// Reasons are the three weightiest, as [points, why, ref].
	Reasons []sdk.Row `json:"reasons"`
	Tactics []string  `json:"tactics,omitempty"`
}

// risk scores the case, or the one entity that is named, and lists the entities' scores.
func (v *view) risk() (sdk.Text, error) {
	t, risk, nodes := riskTotals{Case: v.Name}, v.Risk(), v.all
	if v.nodes != nil {
		t.Entity, risk, nodes = entityNames(v.nodes, 1)[0], v.nodes[0].Risk(), v.nodes
	}
	t.Score, t.Level, t.Tactics = risk.Score, risk.Level, risk.Tactics
	t.Reasons = append([]sdk.Row{}, topReasons(risk, 140)...)
	if risk.Score == 0 {
		v.result.Note = "this does not show that it is harmless: rules run on records only, " +
			"and only the rules and feeds that were installed at the time"
	}
	return v.result.Table(t, []string{"entity", "score", "evidence", "why"}, len(nodes), func(i int) sdk.Row {
		n, why := nodes[i], ""
		if reasons := n.Risk().Reasons; len(reasons) > 0 {
			why = sdk.Clip(reasons[0].Why, 100)
		}
		return sdk.Row{string(n.Entity), n.Score, len(n.Evidence), why}
	})
}

type relatedTotals struct {
	Case     string `json:"case"`
	Entity   string `json:"entity,omitempty"`
	Evidence int    `json:"evidence"`
	Links    int    `json:"links"`
}

// related lists what shares evidence with an entity: the one that is named, or else the riskiest.
func (v *view) related() (sdk.Text, error) {
	nodes := v.nodes
	if nodes == nil {
		nodes = v.all[:min(len(v.all), 1)]
	}
	t := relatedTotals{Case: v.Name}
	var links []casefile.Link
	if len(nodes) > 0 {
		links = nodes[0].Links(v.all)
		t.Entity, t.Evidence, t.Links = string(nodes[0].Entity), len(nodes[0].Evidence), len(links)
	}
	if len(nodes) > 1 {
		v.result.Add("that name also fits " + strings.Join(entityNames(nodes[1:], 5), ", "))
	}
	return v.result.Table(t, []string{"entity", "shared", "score", "refs"}, len(links), func(i int) sdk.Row {
		const mostRefs = 3
		link := links[i]
		var refs []string
		for _, it := range link.Evidence[:min(len(link.Evidence), mostRefs)] {
			refs = append(refs, it.Ref())
		}
		return sdk.Row{string(link.To.Entity), len(link.Evidence), link.To.Score, strings.Join(refs, ",")}
	})
}
