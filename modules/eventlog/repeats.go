package main

import (
	"cmp"
	"maps"
	"slices"

	"cordon/modules/internal/logs"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
)

// repeats counts the lines that differ only in their time. A beacon is many of one, and a download often the only one.
type repeats map[line]*repeat

type line struct{ path, text string }

type repeat struct {
	line
	count int
	span  record.Span
}

func (all repeats) add(e *logs.Entry) {
	l := line{e.Place.Path, e.Deed(nil)}
	if all[l] == nil {
		all[l] = &repeat{line: l}
	}
	all[l].count++
	all[l].span.Add(e.Time())
}

// tellCount counts the lines, and names their files.
func (all repeats) tellCount() string {
	count, paths := 0, []string(nil)
	for l, r := range all {
		count += r.count
		paths = append(paths, l.path)
	}
	slices.Sort(paths)
	return sdk.Count(count, "line") + " of " + sdk.Clip(sdk.FirstFew(slices.Compact(paths), namedFiles), 200)
}

// tell gives the commonest line, the rarest, and then the others from the commonest down.
func (all repeats) tell() string {
	ranked := slices.SortedFunc(maps.Values(all), func(a, b *repeat) int {
		return cmp.Or(b.count-a.count, a.span.First.Compare(b.span.First), cmp.Compare(a.text, b.text),
			cmp.Compare(a.path, b.path))
	})
	if last := len(ranked) - 1; ranked[last].count < ranked[0].count {
		ranked = slices.Insert(ranked[:last], 1, ranked[last])
	}
	return sdk.Some(len(ranked), sdk.VerdictRoom(), func(i int) string {
		r := ranked[i]
		return beside(r.text, sdk.Count(r.count, "time")+tellSpan(r.span))
	})
}

func tellSpan(s record.Span) string {
	if s.First.Equal(s.Last) {
		return when(!s.First.IsZero(), ", at "+sdk.Stamp(s.First))
	}
	return ", the first at " + sdk.Stamp(s.First) + " and the last at " + sdk.Stamp(s.Last)
}
