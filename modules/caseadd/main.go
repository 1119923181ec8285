// Command caseadd is the module behind case_add. It takes from its caller only a note, and the names
// of evidence, which it then copies for itself.
package main

import (
	"strings"

	"cordon/modules/internal/casefile"
	"cordon/modules/internal/logs"
	"cordon/modules/sdk"
)

type args struct {
	Case     string `json:"case" help:"A short name. A new one opens a case"`
	Note     string `json:"note" help:"What you conclude"`
	Refs     string `json:"refs,omitempty" help:"Evidence: refs from rows, or files' paths, with commas between"`
	Severity string `json:"severity,omitempty" enum:"low,medium,high,critical"`
	Status   string `json:"status,omitempty" enum:"open,closed"`
	Timezone string `json:"timezone,omitempty"`
	Encoding string `json:"encoding,omitempty"`
}

func init() {
	sdk.Tool("case_add", "Save a note and its evidence in a case, which outlasts this chat.", add)
	prepareData()
}

func main() {}

const maxNoteBytes = 4000

type totals struct {
	Case   string `json:"case"`
	Opened bool   `json:"opened,omitempty"`
	Added  int    `json:"evidence_added"`
}

func add(a args) (sdk.Text, error) {
	name, note := casefile.Name(a.Case), casefile.Plain(a.Note, 2*maxNoteBytes)
	switch {
	case name == "":
		return nil, sdk.Errorf(sdk.Invalid, "case needs a name with letters or digits in it, such as break-in")
	case len(note) > maxNoteBytes:
		return nil, sdk.Errorf(sdk.TooLarge, "a note may have %d bytes; add the rest in another call", maxNoteBytes)
	case note == "" && strings.TrimSpace(a.Refs+a.Severity+a.Status) == "":
		return nil, sdk.Errorf(sdk.Invalid, "there is nothing to add; give note or refs")
	}
	result, _ := sdk.NewResult(0) // only a later page can fail
	pieces, err := gather(result, a)
	if err != nil {
		return nil, sdk.Errorf(sdk.CodeOf(err), "nothing was added: %s", sdk.AsError(err).Message)
	}
	words := casefile.Item{Kind: casefile.Note, Summary: note, Severity: a.Severity, Status: a.Status}
	entries := []sdk.CaseEntry{words.Entry("")}
	for _, p := range pieces {
		p.SetFindings(p.findings)
		p.Reading = casefile.Reading{Encoding: casefile.Plain(a.Encoding, 60), Timezone: casefile.Plain(a.Timezone, 60)}
		entries = append(entries, p.Entry(p.place.Path))
	}
	changed, err := sdk.AddToCase(name, entries)
	if err != nil {
		return nil, err
	}
	return report(result, totals{name, changed.Opened, len(pieces)}, pieces)
}

// gather copies and judges all the evidence that the arguments name.
func gather(result *sdk.Result, a args) ([]*piece, error) {
	reader, err := logs.NewReader(a.Encoding, a.Timezone)
	if err != nil {
		return nil, err
	}
	pieces, err := resolve(reader, &result.Gaps, a.Refs)
	if err != nil || len(pieces) == 0 {
		return nil, err
	}
	if err := matchRules(reader, &result.Gaps, pieces); err != nil {
		return nil, err
	}
	return pieces, matchFeeds(result, pieces)
}

// report shows what was copied, so that a wrong ref is seen at once.
func report(result *sdk.Result, t totals, pieces []*piece) (sdk.Text, error) {
	result.Next = sdk.CallOf("case_show", "case", t.Case)
	if len(pieces) == 0 {
		return result.Object(t)
	}
	// This call cannot be repeated for a further page.
	const most = 6
	if len(pieces) > most {
		result.Note = "these are the first; case_show with view=timeline lists all"
	}
	return result.Table(t, []string{"time", "what", "found", "ref"}, min(len(pieces), most), func(i int) sdk.Row {
		p, found := pieces[i], ""
		if len(p.findings) > 0 {
			found = p.findings[0].Words()
		}
		return sdk.Row{sdk.Stamp(p.Time), sdk.Clip(p.Summary, 80), sdk.Clip(found, 80), p.ref()}
	})
}
