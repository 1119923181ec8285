package main

import (
	"slices"

	"cordon/modules/internal/casefile"
	"cordon/modules/sdk"
)

// summaryBytes is the room in which a model gets the whole state of a case back.
const summaryBytes = 1500

type summary struct {
	Case   string `json:"case"`
	Status string `json:"status"`
	// Severity and Notes are the agent's words. Notes are the latest, in order.
	Severity string `json:"agent_says_severity,omitempty"`
	Risk     string `json:"risk"`
	// Why has the weightiest reasons for the risk, as [points, why, ref].
	Why      []sdk.Row `json:"why,omitempty"`
	Evidence int       `json:"evidence"`
	From     string    `json:"from,omitempty"`
	To       string    `json:"to,omitempty"`
	Entities []string  `json:"entities,omitempty"`
	// Story has the first and last evidence and the gravest between, as [time, host, what].
	Story    []sdk.Row `json:"story,omitempty"`
	AllNotes int       `json:"notes"`
	Notes    []string  `json:"agent_notes,omitempty"`
}

// detail says how much of each list a summary has, and of each text.
type detail struct{ entities, story, notes, text int }

var details = []detail{{8, 6, 4, 300}, {6, 5, 3, 160}, {6, 4, 3, 100}, {5, 3, 2, 80}, {4, 2, 2, 60}, {3, 0, 1, 40}}

// summary gives as much detail as fits.
func (v *view) summary() (text sdk.Text, err error) {
	risk := v.Risk()
	v.result.Next = sdk.CallOf("case_show", "case", v.Name, "view", "timeline")
	for _, d := range details {
		s := summary{
			Case: v.Name, Status: v.Status, Severity: v.Severity, Risk: scoreText(risk), Why: topReasons(risk, d.text),
			Evidence: len(v.Evidence), From: sdk.Stamp(v.Span.First), To: sdk.Stamp(v.Span.Last),
			Entities: entityNames(v.all, d.entities), AllNotes: len(v.Notes),
		}
		for _, it := range v.highlights(d.story) {
			s.Story = append(s.Story, sdk.Row{sdk.Stamp(it.Time), sdk.Clip(it.Host, 30),
				sdk.Clip(v.headline(it), d.text/2+20)})
		}
		for _, note := range slices.Backward(v.Notes) {
			if len(s.Notes) < d.notes && note.Summary != "" {
				s.Notes = slices.Insert(s.Notes, 0, sdk.Clip(note.Summary, 2*d.text))
			}
		}
		if text, err = v.result.Object(s); err != nil || len(text) <= summaryBytes {
			break
		}
	}
	return text, err
}

// headline is the gravest rule's title, or else what the record says.
func (v *view) headline(it *casefile.Item) string {
	if f := v.Gravest(it); f != nil && f.Level != casefile.FeedHit {
		return f.Title
	}
	return it.Summary
}

// highlights chooses up to n pieces of evidence that tell the story, each of a different kind if there are so many.
func (v *view) highlights(n int) []*casefile.Item {
	if len(v.Evidence) <= n || n == 0 {
		return v.Evidence[:min(n, len(v.Evidence))]
	}
	chosen := []int{0, len(v.Evidence) - 1}
	told := map[*casefile.Finding]bool{nil: true, v.Gravest(v.Evidence[0]): true}
	told[v.Gravest(v.Evidence[len(v.Evidence)-1])] = true
	var others []int
	for i, it := range v.Evidence {
		if f := v.Gravest(it); !told[f] {
			told[f], others = true, append(others, i)
		}
	}
	slices.SortStableFunc(others, func(a, b int) int {
		return v.Gravest(v.Evidence[b]).Weight() - v.Gravest(v.Evidence[a]).Weight()
	})
	chosen = append(chosen, others[:min(len(others), n-len(chosen))]...)
	// Where rules say little, evenly spaced pieces fill the rest.
	for i := 1; len(chosen) < n && i < n; i++ {
		if at := i * len(v.Evidence) / n; !slices.Contains(chosen, at) {
			chosen = append(chosen, at)
		}
	}
	slices.Sort(chosen)
	items := make([]*casefile.Item, len(chosen))
	for i, at := range chosen {
		items[i] = v.Evidence[at]
	}
	return items
}
