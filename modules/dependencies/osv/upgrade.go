package osv

import (
	"cmp"
	"slices"
)

// A ladder has the versions that a package's advisories name as fixed, from the lowest.
// They are the only later versions that are known to exist.
type ladder []rung

type rung struct{ key, version string }

func ladderOf(targets []*target) ladder {
	var l ladder
	for _, t := range targets {
		for _, in := range t.intervals {
			if in.fixed != "" {
				l = append(l, rung{key: in.to, version: t.describe(in.fixed)})
			}
		}
	}
	slices.SortFunc(l, func(a, b rung) int {
		return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.version, b.version))
	})
	return slices.CompactFunc(l, func(a, b rung) bool { return a.key == b.key })
}

// from returns the first rung at or above an Order key.
func (l ladder) from(key string) int {
	i, _ := slices.BinarySearchFunc(l, key, func(r rung, key string) int { return cmp.Compare(r.key, key) })
	return i
}

// count returns, for each rung, how many of the groups have a target that covers it.
func (l ladder) count(groups [][]*target) []int {
	type run struct{ start, end int }
	var runs []run
	changes := make([]int, len(l)+1)
	for _, group := range groups {
		runs = runs[:0]
		for _, t := range group {
			for _, in := range t.intervals {
				runs = append(runs, run{l.from(in.from), l.from(in.to)})
			}
			for _, key := range t.versions {
				if i := l.from(key); i < len(l) && l[i].key == key {
					runs = append(runs, run{i, i + 1})
				}
			}
		}
		slices.SortFunc(runs, func(a, b run) int { return a.start - b.start })
		counted := 0
		for _, r := range runs {
			if r.end > counted {
				changes[max(r.start, counted)]++
				changes[r.end]--
				counted = r.end
			}
		}
	}
	for i := range l {
		changes[i+1] += changes[i]
	}
	return changes[:len(l)]
}

// An upgrade is the one version to move to. It is empty if none fixes anything.
type upgrade struct {
	rung
	// fixes says, for each flaw, whether the version is free of it.
	fixes []bool
	// hasOthers says that advisories which spare the installed version affect this one.
	hasOthers bool
}

// best chooses among the rungs above the installed version, whose Order key is at. It takes the lowest of those that
// leave the fewest of its flaws and, among them, bring the fewest others. Targets is all that are about the package.
func (l ladder) best(at string, flaws []flaw, targets []*target) upgrade {
	var own, others [][]*target
	isOwn := map[*target]bool{}
	for _, f := range flaws {
		own = append(own, f.obstacles())
		for _, h := range f {
			isOwn[h.target] = true
		}
	}
	for i, t := range targets {
		if !isOwn[t] {
			others = append(others, targets[i:i+1])
		}
	}
	left, brought := l.count(own), l.count(others)
	best := -1
	for i := l.from(justAfter(at)); i < len(l); i++ {
		if best < 0 || cmp.Or(left[i]-left[best], brought[i]-brought[best]) < 0 {
			best = i
		}
	}
	u := upgrade{fixes: make([]bool, len(flaws))}
	if best < 0 || left[best] == len(flaws) {
		return u
	}
	u.rung, u.hasOthers = l[best], brought[best] > 0
	for i, group := range own {
		u.fixes[i] = !anyCovers(group, u.key)
	}
	return u
}

// obstacles returns the targets that an upgrade must get clear of. Where one advisory
// names a fix, an alias that has no end is taken to be out of date.
func (f flaw) obstacles() (targets []*target) {
	hasFix := f.fix() != nil
	for _, h := range f {
		if !hasFix || h.in.to != endless {
			targets = append(targets, h.target)
		}
	}
	return targets
}

func anyCovers(targets []*target, key string) bool {
	return slices.ContainsFunc(targets, func(t *target) bool {
		_, covered := t.covers(key)
		return covered
	})
}
