package gate

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"time"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
	"cordon/runtime/approvals"
	"cordon/runtime/catalog"
	"cordon/runtime/policy"
)

// PrepareApprovals makes the approvals' key, if any tool could need it, since a
// confined server cannot. If that fails, each call that needs approval says so.
func PrepareApprovals(p *policy.Policy) {
	installed, _ := os.ReadDir(p.ModulesDir()) // Most state folders have none.
	if p.Home != "" && len(p.Approvals.Require)+len(installed) > 0 {
		_, _ = approvals.Open(context.Background(), p.Home, nil)
	}
}

// NeedsApproval reports whether a person must approve each call of a module's tool.
func NeedsApproval(p *policy.Policy, m *catalog.Module, tool string) bool {
	among := func(names []string) bool {
		return slices.Contains(names, tool) || tool == windowsOperation && slices.Contains(names, hostOperation)
	}
	return among(p.Approvals.Require) ||
		m.Toolset == "" && slices.ContainsFunc(m.Capabilities(), abi.Capability.Writes) && !among(p.Approvals.Waive)
}

// approve waits for a person's approval, where policy wants one.
func (g *Gate) approve(ctx context.Context, a *attempt) error {
	m, rules := a.tool.module, g.policy.Approvals
	if m.Fault != nil || !NeedsApproval(g.policy, m.Module, a.tool.own) {
		return nil //nolint:nilerr // Nobody is asked about a module that cannot run; loading it gives its fault.
	}
	call := approvals.Call{Agent: a.agent, Tool: a.tool.Name, Module: m.Name, ModuleDigest: m.Digest}
	for _, p := range a.tool.Params {
		if p.Secret {
			call.Secrets = append(call.Secrets, p.Name)
		}
	}
	var err error
	if call.Arguments, err = json.Marshal(a.arguments); err != nil {
		return err
	}
	var id string
	store, err := g.openApprovals(ctx)
	if err == nil {
		id, err = store.Require(ctx, call, time.Duration(rules.WaitSeconds)*time.Second, time.Duration(rules.ExpireSeconds)*time.Second)
	}
	a.trail.Update(func(d *trail.Details) { d.Approval = id })
	switch {
	case err == nil:
		// The agent may have been revoked during the wait.
		return g.authenticate(ctx, a)
	case errors.Is(err, approvals.ErrPending):
		return trail.Faultf("approval_pending", abi.Denied, "%v. The request's id is %s", err, id)
	case errors.Is(err, approvals.ErrDenied):
		return trail.Faultf("approval_denied", abi.Denied, "%v", err)
	case errors.Is(err, approvals.ErrTooMany), errors.Is(err, approvals.ErrTooLong):
		return trail.Faultf("approval_not_asked", abi.Denied, "%v", err)
	}
	return trail.Faultf("approval_failed", abi.Unavailable, "this call needs a person's approval, which could not be had: %v", err)
}

// openApprovals opens the store on first use, and tries again after a failure.
func (g *Gate) openApprovals(ctx context.Context) (*approvals.Store, error) {
	log, err := g.auditLog()
	g.approvalsMu.Lock()
	defer g.approvalsMu.Unlock()
	if err == nil && g.approvals == nil {
		g.approvals, err = approvals.Open(ctx, g.policy.Home, log)
	}
	return g.approvals, err
}
