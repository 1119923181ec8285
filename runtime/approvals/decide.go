package approvals

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cordon/hostfuncs/statefile"
	"cordon/runtime/agents"
)

// ErrNotPending is the answer to an id that nothing is waiting under.
var ErrNotPending = errors.New("no call is waiting under this id: it may have expired or been answered, or the id is not whole")

// maxLifetime bounds an answer, whatever its request asks for.
const maxLifetime = 24 * time.Hour

// Pending lists the requests that wait for an answer, oldest first.
func (s *Store) Pending() (waiting []Request, err error) {
	if err := s.loadKeys(); err != nil {
		return nil, err
	}
	err = s.eachRequest(func(_ string, request Request, is state) error {
		if is == pending {
			waiting = append(waiting, request)
		}
		return nil
	})
	slices.SortFunc(waiting, func(a, b Request) int { return a.Created.Compare(b.Created) })
	return waiting, err
}

// Decide answers a request on a person's word. Nothing that a model can reach
// may call it. The answer lasts as long as the request was meant to.
func (s *Store) Decide(ctx context.Context, id string, allow bool) (request Request, err error) {
	err = statefile.Locked(ctx, s.decisions, func() error {
		waiting, err := s.Pending()
		if err != nil {
			return err
		}
		at := slices.IndexFunc(waiting, func(r Request) bool { return r.ID == id })
		if at < 0 {
			return ErrNotPending
		}
		request = waiting[at]
		expires := time.Now().UTC().Add(min(request.Expires.Sub(request.Created), maxLifetime))
		content, err := json.Marshal(decision{formatVersion, allow, expires})
		if err != nil {
			return err
		}
		if err := s.forgetDecisions(); err != nil {
			return err
		}
		change := "approval.deny"
		if allow {
			change = "approval.allow"
		}
		if err := s.announce(change, agents.Operator, request, expires); err != nil {
			return err
		}
		return statefile.Write(s.decisions, request.ID+decisionExt, content)
	})
	return request, err
}

// forgetDecisions removes the answers that have expired.
func (s *Store) forgetDecisions() error {
	entries, err := os.ReadDir(s.decisions)
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), decisionExt) {
			continue
		}
		if answer, readErr := s.readDecision(entry.Name()); readErr == nil && time.Now().After(answer.Expires) {
			err = errors.Join(err, os.Remove(filepath.Join(s.decisions, entry.Name())))
		}
	}
	return err
}
