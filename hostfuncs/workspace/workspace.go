// Package workspace is the host's side of source-free mode, in which a model
// learns a few counts about a project and nothing else.
//
// It does not trust the module that does the counting. The host makes the
// listing, checks the module's answer against it, and writes the reply itself.
// It trusts the person who records a check.
package workspace

import (
	"context"
	"sync"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/files"
	"cordon/hostfuncs/trail"
)

// Workspace is one project. It is safe for concurrent use.
type Workspace struct {
	store Store
	tree  *files.Tree
	// maxEntries is a field so that a test need not create that many files.
	maxEntries int

	// The latest listing that was answered for, and the answer.
	mu       sync.Mutex
	answered digest
	answer   abi.FileCounts
}

// New returns the workspace whose records are in store.
func New(store Store) *Workspace {
	return &Workspace{store: store, tree: files.NewTree(files.Config{Roots: []string{store.workspace}}), maxEntries: MaxEntries}
}

// A Visit is one call's view of a workspace: its two host functions, and the
// check of its result.
type Visit struct {
	workspace *Workspace
	// listing is nil when the module is to see nothing.
	listing *listing
	checks  abi.Checks
	fault   Code
	cause   error
}

// Visit begins a call of a tool. It does all its reading now, before the module
// runs, so that the module cannot bring about a fault of its choice.
func (w *Workspace) Visit(ctx context.Context, tool string) *Visit {
	v := &Visit{workspace: w}
	if tool != abi.ProjectStatusTool {
		return v
	}
	if v.checks, v.cause = w.store.Checks(); v.cause != nil {
		v.fault = BadRecord
	} else {
		v.listing, v.fault, v.cause = w.list(ctx)
	}
	return v
}

var errNothingToSee = trail.Faultf("no_workspace", abi.Denied, "this call has no view of the workspace")

// Checks is workspace.checks.
func (v *Visit) Checks() (abi.Checks, error) {
	if v.listing == nil {
		return abi.Checks{}, errNothingToSee
	}
	return v.checks, nil
}

// List stands in for files.list. Of the request it heeds only the cursor: a
// module that could choose what is listed could choose the totals too.
func (v *Visit) List(request abi.ListRequest) (batch abi.Batch, err error) {
	if v.listing == nil {
		return batch, errNothingToSee
	}
	batches := v.listing.batches
	if request.Cursor < 0 || request.Cursor >= len(batches) {
		return batch, abi.Errorf(abi.Invalid, "the listing has no part %d", request.Cursor)
	}
	batch.Body, batch.Cursor = batches[request.Cursor], (request.Cursor+1)%len(batches)
	return batch, nil
}
