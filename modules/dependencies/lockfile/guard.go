package lockfile

import (
	"bytes"
	"fmt"
)

// maxPackages is the most that one file may list. The largest real ones have some tens of thousands.
const maxPackages = 500_000

var errTooMany = fmt.Errorf("refused: it lists over %d packages", maxPackages)

// A guard ends a parse that has run out of time, or has listed too many packages.
type guard struct {
	check func() error
	steps int
	err   error
}

// allows reports whether the parse may take another small step, given how many packages it has listed.
func (g *guard) allows(packages int) bool {
	g.steps++
	return g.err == nil && (g.steps%256 != 0 || g.allowsNow(packages))
}

// allowsNow is allows for a large step.
func (g *guard) allowsNow(packages int) bool {
	if packages > maxPackages {
		g.err = errTooMany
	} else {
		g.err = g.check()
	}
	return g.err == nil
}

// A guardedReader lets the guard stop a decoder in the middle of a long value.
type guardedReader struct {
	text  *bytes.Reader
	guard *guard
}

func (r guardedReader) Read(p []byte) (int, error) {
	const most = 64 << 10
	if r.guard.err != nil || !r.guard.allowsNow(0) {
		return 0, r.guard.err
	}
	return r.text.Read(p[:min(len(p), most)])
}
