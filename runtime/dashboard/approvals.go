package dashboard

import (
	"errors"
	"net/http"
	"slices"

	"cordon/runtime/agents"
	"cordon/runtime/approvals"
)

var errRevoked = errors.New("the agent that asked has been revoked, so its call cannot run")

type waitingCall struct {
	ID      string `json:"id"`
	Revoked bool   `json:"revoked"`
	approvals.Request
}

func (d *Dashboard) waiting(*http.Request) ([]waitingCall, error) {
	requests, err := d.config.Approvals.Pending()
	if err != nil {
		return nil, err
	}
	known, err := d.config.Agents.List()
	calls := []waitingCall{}
	for _, request := range requests {
		isRevoked := func(a agents.Agent) bool { return a.Name == request.Agent && !a.Revoked.IsZero() }
		calls = append(calls, waitingCall{request.ID, slices.ContainsFunc(known, isRevoked), request})
	}
	return calls, err
}

func (d *Dashboard) allow(r *http.Request) (approvals.Request, error) {
	id := r.PathValue("id")
	calls, err := d.waiting(r)
	if err != nil {
		return approvals.Request{}, err
	}
	if slices.ContainsFunc(calls, func(call waitingCall) bool { return call.ID == id && call.Revoked }) {
		return approvals.Request{}, errRevoked
	}
	return d.config.Approvals.Decide(r.Context(), id, true)
}

func (d *Dashboard) deny(r *http.Request) (approvals.Request, error) {
	return d.config.Approvals.Decide(r.Context(), r.PathValue("id"), false)
}
