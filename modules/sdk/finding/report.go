package finding

import "cordon/modules/sdk"

// Vendored names, as globs, the folders that hold other people's code. Reviews
// leave them out, unless one is itself the path under review.
const Vendored = "node_modules,vendor,bower_components,site-packages,.venv,venv,.yarn,.terraform"

// Summary leads a review tool's result.
type Summary struct {
	// Verdict, if set, tells of the gravest findings in sentences. A small model reads little else.
	Verdict string `json:"verdict,omitempty"`
	// Totals is filled in by List.
	Totals Totals `json:"totals"`
	// Checked says what the totals speak for.
	Checked string `json:"checked"`
	// Fix is the advice for findings that have none of their own.
	Fix string `json:"fix,omitempty"`
}

// List ranks found, and ends the result with the summary, its totals filled in, and a page of findings.
func (s Summary) List(result *sdk.Result, found []Finding, least Severity) (sdk.Text, error) {
	found, s.Totals = Rank(found, least)
	return result.List(s, "findings", len(found), func(i int) any { return &found[i] })
}

// Nothing ends a result whose gaps say why nothing could be checked. It has no
// totals and no findings, since zero findings would read as a pass.
func Nothing(result *sdk.Result) (sdk.Text, error) {
	if err := result.CheckOffset(0, "row"); err != nil {
		return nil, err
	}
	return result.Object(struct {
		Checked string `json:"checked"`
	}{"nothing"})
}

// Skip is Result.Skip for a walk that left out the Vendored and version-control folders.
func Skip(result *sdk.Result, walk sdk.Coverage) {
	if walk.Excluded > 0 {
		result.Add(sdk.Count(walk.Excluded, "vendored or excluded path") + "; give one as path to check it")
	}
	walk.Excluded, walk.VCS = 0, 0
	result.Skip(walk)
}
