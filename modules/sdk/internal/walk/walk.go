// Package walk holds what listing and scanning share: choosing files, and
// fetching batches of rows.
package walk

import (
	"cordon/hostfuncs/abi"
	"cordon/modules/sdk/internal/link"
)

// Selection chooses files.
type Selection struct {
	// Path is a file or folder. Empty means every root.
	Path string
	// Glob keeps, and Exclude drops, the paths that match one of several
	// comma-separated globs, ignoring case. A glob without a slash matches a
	// name at any depth; one with a slash is relative to Path, and ** in it
	// spans folders. An excluded folder is not entered.
	Glob, Exclude string
	// Depth limits the walk: 1 is a folder's own entries, 0 is no limit.
	Depth int
	// SkipVCS leaves out version-control folders. Scans always do.
	SkipVCS bool
	// SkipArchives keeps out of the zip and tar files under Path, and names them as gaps. Otherwise
	// they are folders. One that Path itself names is always entered.
	SkipArchives bool
	// NamesOnly leaves a listing's sizes and times at zero, which is faster.
	NamesOnly bool
}

// Encoding is the call's encoding for text under the roots.
var Encoding string

// Request compiles the globs. The tables open the request's body.
func (s Selection) Request(set string) (selection abi.Selection, tables []byte, err error) {
	selection = abi.Selection{Set: set, Path: s.Path, Depth: s.Depth, SkipVCS: s.SkipVCS}
	if set == "" {
		selection.Encoding, selection.Archives = Encoding, abi.EnterAll
		if s.SkipArchives {
			selection.Archives = abi.EnterNamed
		}
	}
	if tables, err = appendGlobs(nil, s.Glob); err != nil {
		return selection, nil, err
	}
	selection.Include = len(tables)
	tables, err = appendGlobs(tables, s.Exclude)
	selection.Exclude = len(tables) - selection.Include
	return selection, tables, err
}

// Batches sends request and hands each batch's rows to use, until it returns
// false. The rows are valid only during that call.
func Batches[Request any](f link.Func, set string, request Request, use func(rows []byte) bool) (abi.Coverage, error) {
	var buffer []byte
	batch, err := link.CallInto[abi.Batch](f, request, &buffer)
	for err == nil {
		more := use(batch.Body)
		if batch.Cursor == 0 {
			break
		}
		if !more {
			_, err = link.Call[abi.Empty](link.HandleClose, abi.CloseRequest{Handle: batch.Cursor})
			break
		}
		batch, err = link.CallInto[abi.Batch](f, abi.ListRequest{Selection: abi.Selection{Set: set, Cursor: batch.Cursor}}, &buffer)
	}
	return batch.Coverage, err
}
