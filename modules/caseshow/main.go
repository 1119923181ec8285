// Command caseshow is the module behind case_show. It can read cases, and no file.
package main

import (
	"cmp"
	"slices"
	"strings"

	"cordon/modules/internal/casefile"
	"cordon/modules/sdk"
)

type args struct {
	Case   string `json:"case,omitempty" help:"Left out: list the cases"`
	View   string `json:"view,omitempty" enum:"summary,timeline,risk,related"`
	Entity string `json:"entity,omitempty" help:"A host, account, address, domain, file or process"`
	Offset int    `json:"offset,omitempty" paging:"true"`
}

func init() {
	sdk.Tool("case_show", "Recall a case: its state, timeline, risk, or an entity's links.", show)
}

func main() {}

// A view is one call's look at a case.
type view struct {
	*casefile.Case
	result *sdk.Result
	// nodes are the entities that the call names, if any.
	nodes []*casefile.Node
	all   []*casefile.Node
}

func show(a args) (sdk.Text, error) {
	result, err := sdk.NewResult(a.Offset)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(a.Case) == "" {
		return list(result)
	}
	v := view{result: result}
	if v.Case, err = casefile.Load(sdk.CaseRequest{Case: casefile.Name(a.Case)}); err != nil {
		return nil, withNames(err)
	}
	v.Report(&result.Gaps)
	if a.View != "timeline" || a.Entity != "" {
		v.all = v.Nodes()
	}
	if a.Entity != "" {
		if v.nodes = casefile.Find(v.all, a.Entity); v.nodes == nil {
			return nil, v.errNoEntity(a.Entity)
		}
	}
	switch {
	case a.View == "timeline":
		return v.timeline()
	case a.View == "risk":
		return v.risk()
	case a.View == "related" || a.Entity != "":
		return v.related()
	}
	return v.summary()
}

// withNames adds the cases that there are to the error for one that there is not.
func withNames(err error) error {
	all, listErr := sdk.Cases()
	if sdk.CodeOf(err) != sdk.NotFound || listErr != nil {
		return err
	}
	var names []string
	for _, c := range all.Cases {
		names = append(names, c.Name)
	}
	advice := "the cases are " + sdk.Clip(strings.Join(names, ", "), 600)
	if names == nil {
		advice = "case_add opens one"
	}
	return sdk.Errorf(sdk.NotFound, "%s; %s", sdk.AsError(err).Message, advice)
}

func (v *view) errNoEntity(words string) error {
	parts := append([]string{"its entities are " + cmp.Or(strings.Join(entityNames(v.all, 15), ", "), "none")},
		v.result.Sentences()...)
	return sdk.Errorf(sdk.NotFound, "no evidence in this case is about %q; %s", sdk.Clip(words, 100),
		strings.Join(parts, "; "))
}

func entityNames(nodes []*casefile.Node, most int) (names []string) {
	for _, n := range nodes[:min(len(nodes), most)] {
		names = append(names, sdk.Clip(string(n.Entity), 70))
	}
	return names
}

func list(result *sdk.Result) (sdk.Text, error) {
	all, err := sdk.Cases()
	if err != nil {
		return nil, err
	}
	for _, problem := range all.Unreadable {
		result.Incomplete(problem)
	}
	slices.SortStableFunc(all.Cases, func(a, b sdk.CaseHeader) int { return cmp.Compare(b.Opened, a.Opened) })
	if len(all.Cases) == 0 {
		result.Note = "case_add opens a case"
	} else if result.Offset() == 0 {
		result.Next = sdk.CallOf("case_show", "case", all.Cases[0].Name)
	}
	totals := struct {
		Cases int `json:"cases"`
	}{len(all.Cases)}
	columns := []string{"case", "status", "risk", "evidence", "changed"}
	return result.Table(totals, columns, len(all.Cases), func(i int) sdk.Row {
		c, err := casefile.Load(sdk.CaseRequest{Case: all.Cases[i].Name})
		if err != nil {
			result.Incomplete(all.Cases[i].Name + ": " + sdk.AsError(err).Message)
			return sdk.Row{all.Cases[i].Name, "", "", "", ""}
		}
		if c.Hidden+c.Damaged > 0 {
			result.Item("case", "with evidence that is left out", c.Name)
		}
		return sdk.Row{c.Name, c.Status, c.Risk().Score, len(c.Evidence), sdk.Stamp(c.Changed)}
	})
}
