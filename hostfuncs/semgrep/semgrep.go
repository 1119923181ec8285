// Package semgrep runs Semgrep or Opengrep for the semgrep.scan capability.
//
// Semgrep is a native program outside the sandbox, and it obeys files that it
// finds in a tree. So it never sees the tree: it scans a private copy of the
// permitted files, with fixed arguments. This package trusts policy and the
// installed program. It trusts nothing about the request or the scanned files.
package semgrep

import (
	"context"
	"errors"
	"os"
	"os/exec"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/files"
)

// Config is what policy fixes about a scan.
type Config struct {
	// Program is the scanner's absolute path, from Find.
	Program string
	// RuleFolders are absolute paths of rules to run beside the built-in ones.
	RuleFolders []string
	// Staging is a private folder for the copies. It is created when needed.
	Staging string
	// Wrap, if set, may rewrite the command before it starts, to confine it.
	// Apart from its own installation, Semgrep needs only to read the folders
	// in read and to write the one in write. An error stops the scan.
	Wrap func(cmd *exec.Cmd, read []string, write string) error
}

// Runner runs scans, one at a time, since each takes every core.
type Runner struct {
	config Config
	turn   chan struct{}
	// The latest report, and the digest of the files that it describes.
	report report
	digest string
}

// New returns a Runner. It touches nothing until the first scan.
func New(config Config) *Runner { return &Runner{config: config, turn: make(chan struct{}, 1)} }

// Scan runs Semgrep over the files that a session may read under a path.
func (r *Runner) Scan(ctx context.Context, session *files.Session, request abi.SemgrepRequest) (response abi.SemgrepResponse, err error) {
	defer func() {
		if errors.Is(err, context.DeadlineExceeded) {
			err = abi.Errorf(abi.Timeout, "the scan did not finish within semgrep.seconds, so nothing was checked; scan one subfolder at a time")
		}
	}()
	select {
	case r.turn <- struct{}{}:
		defer func() { <-r.turn }()
	case <-ctx.Done():
		return response, ctx.Err()
	}

	for _, folder := range r.config.RuleFolders {
		if _, err := os.Stat(folder); err != nil {
			return response, abi.Errorf(abi.Unavailable, "semgrep.rules names a folder that cannot be read: %v", err)
		}
	}
	_ = Sweep(r.config.Staging) // what cannot be removed yet is no reason to refuse this scan
	folder, err := newScratch(r.config.Staging)
	if err != nil {
		return response, abi.Errorf(abi.Unavailable, "no private folder for Semgrep: %v", err)
	}
	defer func() { err = errors.Join(err, folder.remove()) }()

	s := newStage(folder, len(r.config.RuleFolders) > 0)
	if err := s.walk(ctx, session, request.Path); err != nil || len(s.files) == 0 {
		return s.response, err
	}
	if digest := string(s.digest.Sum(nil)); !request.Again || digest != r.digest {
		if err := s.writeRules(); err != nil {
			return response, err
		}
		fresh, err := r.config.run(ctx, folder)
		if err != nil {
			return response, err
		}
		r.report, r.digest = fresh, digest
	}
	return s.account(r.report)
}
