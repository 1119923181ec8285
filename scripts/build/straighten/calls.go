package straighten

import "slices"

// neverReturn names the functions that end in code that looks as if it could return.
var neverReturn = []string{"runtime.gopanic", "runtime.throw", "runtime.fatal"}

// analyseCalls finds which functions return and which unwind, and cuts the edges after calls that never return.
// Go lets such a call fall into whatever block comes next, which makes loops where there are none.
func analyseCalls(functions []*function) {
	for _, f := range functions {
		if f.graph == nil {
			f.returns, f.unwinds = true, true
		}
	}
	// Each fact starts as false and can only become true, so this ends.
	for changed := true; changed; {
		changed = false
		for _, f := range functions {
			if f.graph == nil || f.returns && f.unwinds {
				continue
			}
			returns, unwinds := f.effects()
			returns = returns && !slices.Contains(neverReturn, f.name)
			changed = changed || returns != f.returns || unwinds != f.unwinds
			f.returns, f.unwinds = returns, unwinds
		}
	}
	for _, f := range functions {
		if f.graph == nil {
			continue
		}
		for _, b := range f.blocks {
			if b.callee != nil && !b.callee.returns {
				b.next = nil
			}
		}
	}
}

// effects says whether g may return and unwind, by what is known of its callees so far.
func (g *graph) effects() (returns, unwinds bool) {
	goesOn := func(b *block) bool { return b.callee == nil || b.callee.returns }
	for _, b := range g.reachable(goesOn) {
		returns = returns || b.kind == exitReturn || b.kind == exitTailCall && b.callee.returns
		unwinds = unwinds || b.mayUnwind()
	}
	return returns, unwinds
}

// mayUnwind reports whether the exit is a call that may give 1.
func (e exit) mayUnwind() bool {
	if e.callee == nil {
		return e.kind == exitCall
	}
	return e.callee.unwinds
}

// resumePoints returns the blocks, other than the entry, at which the runtime may start the function.
func (g *graph) resumePoints() []*block {
	points := slices.Clone(g.recovery)
	for _, b := range g.reachable(always) {
		if b.mayUnwind() && b.next != nil {
			points = append(points, b.next)
		}
	}
	return points
}
