// Package semgrep runs Semgrep or Opengrep for the semgrep.scan capability.
//
// Semgrep is a native program outside the sandbox, and it obeys files that it
// finds in a tree. So it never sees the tree: it scans a private copy of the
// permitted files, with fixed arguments. This package trusts policy and the
// installed program. It trusts nothing about the request or the scanned files.
package semgrep

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/files"
)

// Config is what policy fixes about a scan.
type Config struct {
	// Program is the scanner's absolute path, from Find.
	Program string
	// RuleFolders are absolute paths of rules to run beside the built-in ones.
	RuleFolders []string
	// Installed, if set, lends the semgrep data set, whose rules run too.
	Installed func(ctx context.Context, use func(*files.Session) error) error
	// Staging is a private folder for the copies. It is created when needed.
	Staging string
	// Wrap, if set, may rewrite the command before it starts, to confine it.
	// Apart from its own installation, Semgrep needs only to read the folders
	// in read and to write the one in write. An error stops the scan.
	Wrap func(cmd *exec.Cmd, read []string, write string) error
}

// Runner runs scans, one at a time among all that share its staging folder, since each takes every core.
type Runner struct {
	Config
	latest atomic.Pointer[digestedReport]
}

// A digestedReport is the reports of a scan's batches, with the digest of its files and rules.
type digestedReport struct {
	batches []batch
	digest  string
}

// Scan runs Semgrep over the files that a session may read under a path.
func (r *Runner) Scan(ctx context.Context, session *files.Session, request abi.SemgrepRequest) (
	abi.SemgrepResponse, error,
) {
	s := &stage{request: request, digest: sha256.New(), ruleLanguages: map[string]bool{}}
	lock := lockOf(r.Staging)
	_ = os.MkdirAll(filepath.Dir(r.Staging), 0o700) // if this fails, so does the lock
	_, err := lock.TryLockContext(ctx, 20*time.Millisecond)
	if err == nil {
		defer lock.Close()
		err = r.scan(ctx, session, s)
		err = errors.Join(err, os.RemoveAll(s.dir))
		_ = os.RemoveAll(r.Staging) // what a crash left there is no reason to fail this scan
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = abi.Errorf(abi.Timeout,
			"the scan did not finish within semgrep.seconds, so nothing was checked; scan one subfolder at a time")
	}
	return s.response, err
}

// scan fills a stage and its response. The caller holds the lock.
func (r *Runner) scan(ctx context.Context, session *files.Session, s *stage) (err error) {
	if s.scratch, err = newScratch(r.Staging); err != nil {
		return abi.Errorf(abi.Unavailable, "no private folder for Semgrep: %v", err)
	}
	if err := r.gatherRules(ctx, s); err != nil {
		return err
	}
	s.response.Languages = slices.Sorted(maps.Keys(s.ruleLanguages))
	if err := s.walk(ctx, session, s.request.Path); err != nil {
		return err
	}
	if err := s.skipTo(s.request.From); err != nil || len(s.files) == 0 {
		return err
	}
	// A scan that stopped early must not answer a request that does not accept one.
	fmt.Fprintf(s.digest, "pace %d", s.request.Pace)
	digest := string(s.digest.Sum(nil))
	if latest := r.latest.Load(); s.request.Again && latest != nil && latest.digest == digest {
		return s.account(latest.batches)
	}
	if err := s.writeRules(); err != nil {
		return err
	}
	batches, err := r.runBatches(ctx, s)
	if err != nil {
		return err
	}
	r.latest.Store(&digestedReport{batches, digest})
	return s.account(batches)
}
