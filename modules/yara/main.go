// Command yara is the module behind scan_yara. It trusts neither the rules nor the files.
package main

import (
	"errors"
	"strconv"

	"cordon/modules/sdk"
	"cordon/modules/sdk/sweep"
	"cordon/modules/sdk/wire"
	"cordon/modules/yara/engine"
	"cordon/modules/yara/library"
)

type args struct {
	Path   string `json:"path,omitempty"`
	Rule   string `json:"rule,omitempty" help:"Show this rule's matches"`
	Rules  string `json:"rules,omitempty" help:"Own rule file or folder"`
	Offset int    `json:"offset,omitempty" paging:"true"`
	Resume string `json:"resume,omitempty"`
}

func init() {
	sdk.Tool("scan_yara", "Scan files for malware and web shells with YARA rules.", scanYARA)
	installed.Prepare(prepare)
	// Each part reads the index, which takes as long as scanning a megabyte.
	sweep.PieceBytes = 8 << 20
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

// secondTry is the position in a file at which time ran out. The call that resumes there starts the file again.
const secondTry = 1

func (j *job) scanFile() error {
	if j.scanner == nil {
		set, err := j.index.Load()
		if err != nil {
			return err
		}
		j.scanner = engine.NewScanner(set, sdk.TimeIsShort)
		if j.Rule != "" {
			j.scanner.Choose(j.chosen, matchesShown)
		}
	}
	f, err := sdk.Open(j.sweep.At.Path)
	if err != nil {
		return err
	}
	defer f.Close()
	outcome, err := j.scanner.Scan(f.Path, f, f.Size)
	isLate := errors.Is(err, library.ErrOutOfTime) || sdk.CodeOf(err) == sdk.Timeout
	if isLate && !j.sweep.Single() && j.sweep.At.Offset != secondTry {
		j.sweep.At.Offset = secondTry
		return sdk.Errorf(sdk.Timeout, "%s", sweep.OutOfTime)
	}
	if len(outcome.Matched) > 0 {
		j.filesMatched++
		j.view.add(f.Path, outcome)
	}
	j.undecided.add(f.Path, outcome.Undecided)
	if isLate {
		j.result.Incomplete(sdk.Clip(f.Path, 200) + " (" + strconv.FormatInt(f.Size>>20, 10) + " MiB) could not be " +
			"scanned in one call's time, so more rules may match it; raise limits.call_seconds")
		return nil
	}
	return err
}

// A counter is a tally of one number.
type counter int

func (c *counter) Encode(w *wire.Writer) { w.Int(int(*c)) }

func (c *counter) Merge(r *wire.Reader, _ int64) { *c += counter(r.Int()) }
