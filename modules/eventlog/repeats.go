package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"cordon/modules/internal/logs"
	"cordon/modules/internal/quote"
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
	text := e.Untimed()
	l := line{e.Place.Path, text[:min(len(text), quote.LineBytes+1)]}
	if all[l] == nil {
		l.text = strings.Clone(l.text)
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

// tell gives the commonest line, the rarest, and then the others from the commonest down, one of each shape first.
func (all repeats) tell() string {
	ranked := slices.SortedFunc(maps.Values(all), func(a, b *repeat) int {
		return cmp.Or(b.count-a.count, a.span.First.Compare(b.span.First), cmp.Compare(a.text, b.text),
			cmp.Compare(a.path, b.path))
	})
	if last := len(ranked) - 1; ranked[last].count < ranked[0].count {
		ranked = slices.Insert(ranked[:last], 1, ranked[last])
	}
	ranked = oneOfEachShapeFirst(ranked)
	return sdk.Some(len(ranked), sdk.VerdictRoom(), func(i int) string {
		r := ranked[i]
		return beside(quote.Line(r.text, longestLine), sdk.Count(r.count, "time")+tellSpan(r.span))
	})
}

const longestLine = 120

// oneOfEachShapeFirst puts those lines last that differ from an earlier one only in their numbers, such as a port.
func oneOfEachShapeFirst(ranked []*repeat) []*repeat {
	var first, alike []*repeat
	shapes := map[string]bool{}
	for _, r := range ranked {
		shape := shapeOf(r.text)
		if shapes[shape] {
			alike = append(alike, r)
		} else {
			first = append(first, r)
		}
		shapes[shape] = true
	}
	return append(first, alike...)
}

// shapeOf keeps the words of a line that have no digit, and so drops its numbers and ids.
func shapeOf(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	hasDigit := func(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) }
	return strings.Join(slices.DeleteFunc(words, hasDigit), " ")
}

func tellSpan(s record.Span) string {
	if s.First.Equal(s.Last) {
		return when(!s.First.IsZero(), ", at "+sdk.Stamp(s.First))
	}
	return ", the first at " + sdk.Stamp(s.First) + " and the last at " + sdk.Stamp(s.Last)
}
