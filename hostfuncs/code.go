package hostfuncs

import (
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/semgrep"
	"cordon/hostfuncs/trail"
	"cordon/hostfuncs/workspace"
)

// CodeAccess is the part of a Call that Semgrep and source-free mode use.
type CodeAccess struct {
	// Semgrep is nil when policy turns it off.
	Semgrep func() (*semgrep.Runner, error)
	// Workspace is nil outside source-free mode.
	Workspace *workspace.Visit
}

func semgrepScan(c *Call, r abi.SemgrepRequest) (abi.SemgrepResponse, error) {
	if c.Semgrep == nil {
		return abi.SemgrepResponse{}, trail.Faultf("semgrep_off", abi.Denied,
			"policy turns Semgrep off; the operator turns it on with semgrep.enabled")
	}
	runner, err := c.Semgrep()
	if err != nil {
		return abi.SemgrepResponse{}, err
	}
	response, err := runner.Scan(c.Ctx, c.Files, r)
	c.Trail.Update(func(d *trail.Details) { d.Files += response.Scanned })
	return response, err
}

func workspaceChecks(c *Call, _ abi.Empty) (abi.Checks, error) {
	if c.Workspace == nil {
		return abi.Checks{}, trail.Faultf("no_workspace", abi.Denied, "there is no workspace outside source-free mode")
	}
	return c.Workspace.Checks()
}
