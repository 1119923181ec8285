package gate

import (
	"context"
	"errors"
	"fmt"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
	"cordon/hostfuncs/workspace"
	"cordon/runtime/catalog"
)

// In source-free mode, all that a caller is told comes from this file or from
// workspace.Visit.Release: no module's text, and no error's.

type sourceFreeState struct {
	// workspace is nil outside that mode, and after workspaceFault.
	workspace      *workspace.Workspace
	workspaceFault error
}

type codeAttempt struct{ visit *workspace.Visit }

func (g *Gate) openWorkspace() {
	store, err := workspace.OpenStore(g.policy.WorkspacesDir(), g.policy.Workspace)
	if g.workspaceFault = err; g.policy.Fault != "" {
		g.workspaceFault = errors.New(g.policy.Fault)
	}
	if g.workspaceFault == nil {
		g.workspace = workspace.New(store)
	}
}

// WorkspaceFault returns the cause behind source-free mode's fixed codes, or nil
// if the workspace can be served. It is for the operator's terminal alone.
func (g *Gate) WorkspaceFault(ctx context.Context) error {
	if g.workspace == nil {
		return g.workspaceFault
	}
	return g.workspace.Visit(ctx, abi.ProjectStatusTool).Cause()
}

// declared returns a module's tools.
func (g *Gate) declared(m *catalog.Module) []abi.Tool {
	if !g.policy.SourceFree() {
		return m.Manifest.Tools
	}
	return []abi.Tool{
		{Name: abi.ProjectStatusTool, Description: abi.ProjectStatusHelp},
		{Name: abi.SecurityContractTool, Description: abi.SecurityContractHelp},
	}
}

// check judges an outcome before it is recorded.
func (g *Gate) check(a *attempt, output []byte, failure error) ([]byte, error) {
	if !g.policy.SourceFree() {
		return output, failure
	}
	var fault *trail.Fault
	var code error = workspace.BadConfiguration
	switch {
	case a.visit != nil:
		if output, code = a.visit.Release(a.tool.own, output, failure); code == nil {
			return output, nil
		}
	case a.tool == nil, errors.As(failure, &fault) && fault.Reason == "bad_arguments":
		code = workspace.BadRequest
	}
	a.trail.Update(func(d *trail.Details) { d.Reason = code.Error() })
	// The failure still decides the audit record's status. Only the code is shown.
	return nil, errors.Join(code, failure)
}

// explain returns what the caller is told of an error.
func (g *Gate) explain(err error) string {
	if !g.policy.SourceFree() {
		return abi.AsError(err).Error()
	}
	code := workspace.BadConfiguration
	errors.As(err, &code)
	return fmt.Sprintf(`{"error":%q}`, code)
}
