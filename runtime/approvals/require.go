package approvals

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"cordon/hostfuncs/statefile"
)

const (
	// maxPending keeps one agent from burying the person in requests.
	maxPending   = 20
	pollInterval = 50 * time.Millisecond
)

// The reasons why a call may not run. Their text is for the model.
var (
	ErrPending = errors.New("this call needs a person's approval, which is pending. Tell the user to answer with `cordon approvals` or in the dashboard, then repeat the call with exactly the same arguments")
	ErrDenied  = errors.New("a person denied this call. Do not repeat it")
	ErrTooMany = fmt.Errorf("this call needs a person's approval, and %d other calls are already waiting. Tell the user to answer those with `cordon approvals` first", maxPending)
)

// Call is what an approval covers.
type Call struct {
	Agent, Tool, Module, ModuleDigest string
	// Arguments is the JSON object that the module will get, byte for byte.
	Arguments json.RawMessage
	// Secrets names arguments to mask, besides those that look like secrets.
	Secrets []string
}

// Require returns nil once it has used up an approval for the call. Otherwise it
// asks for one that lasts for lifetime, and waits for the answer for up to wait.
// It returns the request's id either way.
func (s *Store) Require(ctx context.Context, call Call, wait, lifetime time.Duration) (id string, err error) {
	shown, err := display(call)
	if err != nil {
		return "", err
	}
	if err := s.loadKeys(); err != nil {
		return "", err
	}
	request := Request{
		Version: formatVersion, Agent: call.Agent, Tool: call.Tool, Module: call.Module,
		ModuleDigest: call.ModuleDigest, CallDigest: s.digest(call), Arguments: shown,
	}
	giveUp := time.After(wait)
	for {
		err := statefile.Locked(ctx, s.requests, func() error { return s.claim(&request, lifetime) })
		if !errors.Is(err, ErrPending) {
			return request.ID, err
		}
		select {
		case <-ctx.Done():
			return request.ID, ctx.Err()
		case <-giveUp:
			return request.ID, err
		case <-time.After(pollInterval):
		}
	}
}

// claim uses up the request's approval, or makes sure that the request is on file.
func (s *Store) claim(request *Request, lifetime time.Duration) error {
	name := request.CallDigest + requestExt
	stored, valid, err := s.readRequest(name)
	if err != nil {
		return err
	}
	// Only these come from the file. The rest is the call as it is here.
	request.Nonce, request.Created, request.Expires = stored.Nonce, stored.Created, stored.Expires
	request.identify()
	is := expired
	if valid && request.ID == stored.ID {
		if is, err = s.stateOf(*request); err != nil {
			return err
		}
	}
	switch is {
	case pending:
		return ErrPending
	case denied:
		return ErrDenied
	case allowed:
		answer, _ := s.readDecision(request.ID + decisionExt) // it was read a moment ago
		if err := s.announce("approval.use", request.Agent, *request, answer.Expires); err != nil {
			return err
		}
		s.used.Store(request.ID, true)
		return os.Remove(filepath.Join(s.requests, name))
	}
	request.ID = ""
	return s.ask(request, lifetime)
}

func (s *Store) ask(request *Request, lifetime time.Duration) error {
	waiting := 0
	err := s.eachRequest(func(name string, other Request, is state) error {
		if is == expired {
			return os.Remove(filepath.Join(s.requests, name))
		}
		if is == pending && other.Agent == request.Agent {
			waiting++
		}
		return nil
	})
	if err != nil {
		return err
	}
	if waiting >= maxPending {
		return ErrTooMany
	}
	now := time.Now().UTC()
	request.Nonce, request.Created, request.Expires = rand.Text(), now, now.Add(lifetime)
	request.identify()
	if err := s.announce("approval.request", request.Agent, *request, request.Expires); err != nil {
		return err
	}
	if err := s.writeRequest(*request); err != nil {
		return err
	}
	return ErrPending
}
