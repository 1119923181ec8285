// Command yara is the module behind scan_yara. It trusts neither the rules nor the files.
package main

import (
	"cordon/modules/sdk"
	"cordon/modules/sdk/sweep"
	"cordon/modules/sdk/wire"
	"cordon/modules/yara/engine"
)

type args struct {
	Path   string `json:"path,omitempty" default:"." help:". is all files"`
	Rule   string `json:"rule,omitempty" help:"Show this rule's matches"`
	Rules  string `json:"rules,omitempty" help:"Own rule file or folder"`
	Offset int    `json:"offset,omitempty" paging:"true"`
	Resume string `json:"resume,omitempty" default:"none"`
}

func init() {
	sdk.Tool("scan_yara", "Scan files with YARA rules.", scanYARA)
	installed.Prepare(prepare)
	// Each part reads the index, which takes as long as scanning several megabytes.
	sweep.PieceBytes = 32 << 20
}

func main() {}

// totals lead every result.
type totals struct {
	Files        int    `json:"files"`
	FilesMatched int    `json:"files_matched"`
	Rules        int    `json:"rules"`
	Refused      int    `json:"rules_refused,omitempty"`
	RuleSet      string `json:"rule_set"`
}

// A view gathers the outcomes of files, and shows them.
type view interface {
	sweep.Tally
	add(path string, outcome engine.Outcome)
	table(j *job, t totals) (sdk.Text, error)
}

// A job is one call.
type job struct {
	args
	*ruleSet
	result *sdk.Result
	sweep  *sweep.Sweep
	view   view
	// scanner is made for the first file, so an instance that leaves them all to parts makes none.
	scanner *engine.Scanner
	// chosen is the rule that the argument names.
	chosen       uint32
	filesMatched counter
	undecided    undecided
}

func scanYARA(a args) (sdk.Text, error) {
	result, err := sdk.NewResult(a.Offset)
	if err != nil {
		return nil, err
	}
	j := &job{args: a, result: result, view: overview{}, undecided: undecided{}}
	if j.sweep, err = sweep.New(result, a.Path, a.Resume); err != nil {
		return nil, err
	}
	j.sweep.WithArchives = true
	if j.ruleSet, err = loadRules(a.Rules); err != nil {
		return nil, err
	}
	if a.Rule != "" {
		j.view = newDetail(result)
		if j.chosen, err = j.find(a.Rule); err != nil {
			return nil, err
		}
	}
	if j.isShareable {
		j.sweep.Tallies = []sweep.Tally{j.view, &j.filesMatched, j.undecided}
	}
	if err := j.sweep.Run(nil, j.scanFile); err != nil {
		return nil, err
	}
	t, err := j.describe(result, a.Rule == "")
	if err != nil {
		return nil, err
	}
	if err := j.undecided.report(j.index, &result.Gaps); err != nil {
		return nil, err
	}
	t.Files, t.FilesMatched = j.sweep.Files, int(j.filesMatched)
	return j.view.table(j, t)
}

// A counter is a tally of one number.
type counter int

func (c *counter) Encode(w *wire.Writer) { w.Int(int(*c)) }

func (c *counter) Merge(r *wire.Reader, _ int64) { *c += counter(r.Int()) }
