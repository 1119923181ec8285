package gate

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
	"cordon/runtime/approvals"
)

// approve waits for a person's approval, where policy wants one.
func (g *Gate) approve(ctx context.Context, a *attempt) error {
	m, rules := a.tool.Module, g.policy.Approvals
	if m.Fault != nil || !a.tool.NeedsApproval {
		return nil //nolint:nilerr // Nobody is asked about a module that cannot run; loading it gives its fault.
	}
	call := approvals.Call{Agent: a.agent, Tool: a.tool.ListedName, Module: m.Name, ModuleDigest: m.Digest}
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
	return trail.Faultf("approval_failed", abi.Unavailable,
		"this call needs a person's approval, which could not be had: %v", err)
}

func (g *Gate) openApprovals(ctx context.Context) (*approvals.Store, error) {
	log, err := g.auditLog()
	if err != nil {
		return nil, err
	}
	return g.approvals.get(func() (*approvals.Store, error) { return approvals.Open(ctx, g.policy.Home, log) })
}
