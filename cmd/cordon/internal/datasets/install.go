package datasets

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"

	"cordon/hostfuncs/data"
	"cordon/hostfuncs/trail"
	"cordon/runtime/agents"
	"cordon/runtime/audit"
	"cordon/runtime/policy"
	"cordon/runtime/registry"
)

// An Installer changes the sets of one policy. A set is as it was, or as a change left it, and never in between.
type Installer struct {
	// Out is told what is going on.
	Out io.Writer

	policy *policy.Policy
	log    *audit.Log
	limits limits
	client *http.Client
}

// NewInstaller returns one that records each change in log, before making it.
func NewInstaller(p *policy.Policy, log *audit.Log, out io.Writer) *Installer {
	// The default transport takes proxies from the environment.
	client := &http.Client{CheckRedirect: checkRedirect}
	return &Installer{Out: out, policy: p, log: log, limits: defaultLimits, client: client}
}

// say prints a line, which may quote an archive or a server.
func (in *Installer) say(format string, args ...any) {
	fmt.Fprintln(in.Out, registry.Visible(fmt.Sprintf(format, args...)))
}

func (in *Installer) folderOf(set *Set) string { return data.Folders(&in.policy.Settings)[set.Name] }

func (in *Installer) open(ctx context.Context, set *Set) (*store, error) {
	waiting := func() { in.say("  waiting for another `cordon data` to finish") }
	return openStore(ctx, in.folderOf(set), in.limits.readers, waiting)
}

// stage has fill write a source's files to a new folder of the store, and completes the source.
// It refuses one that has nothing of the set's kind. After an error the folder is gone.
func (in *Installer) stage(ctx context.Context, set *Set, st *store, s *source, fill func(*draft) error) (err error) {
	if s.Folder, err = st.newFolder(); err != nil {
		return err
	}
	dir := filepath.Join(st.dir, s.Folder)
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	const parallelFlushes = 32
	d := &draft{ctx: ctx, set: set, limits: in.limits, root: root}
	d.flushes.SetLimit(parallelFlushes)
	err = fill(d)
	err = errors.Join(err, d.flushes.Wait(), root.Close())
	if err == nil && !d.recognised {
		err = fmt.Errorf("it holds no %s", set.Holds)
		if len(d.invalid) > 0 {
			err = fmt.Errorf("%w; %s", err, d.invalid[0])
		}
	}
	if d.special > 0 {
		in.say("  %s: left out %s, as links or special files", s.Name, Count(d.special, "file"))
	}
	const maxNamed = 10
	for _, file := range d.invalid[:min(len(d.invalid), maxNamed)] {
		in.say("  left out %s", file)
	}
	if more := len(d.invalid) - maxNamed; more > 0 {
		in.say("  left out %d more", more)
	}
	if err != nil {
		_ = os.RemoveAll(dir) // or else the next sweep does
		return err
	}
	s.Files, s.Bytes = d.files, d.bytes
	return nil
}

// announce records a source that is about to become part of a set.
func (in *Installer) announce(change string, set *Set, s source) error {
	details := trail.Details{Subject: set.Name, Path: s.From, Files: s.Files, Bytes: s.Bytes}
	if s.SHA256 != "" {
		details.Algorithm, details.Hash = "sha256", s.SHA256
	}
	return in.log.Announce(audit.Record{Agent: agents.Operator, Tool: change, Details: details})
}

func (s source) amount() string { return Count(s.Files, "file") + ", " + Size(s.Bytes) }
