package main

import (
	"fmt"

	"cordon/modules/sdk"
	"cordon/modules/sdk/scan"
)

// sampleBytes is how much text a count looks through for further matches.
const sampleBytes = 32 << 20

// A sample counts every match on a few of the lines. The host only counts lines, which is far faster.
type sample struct {
	matcher *scan.Matcher
	// lines and bytes are what it has counted matches in, and seen how many lines it was shown.
	lines, bytes, matches, seen int64
}

func (s *sample) add(l *scan.Line) {
	s.seen++
	if s.seen > scan.SampleLines || s.bytes+l.Length > sampleBytes {
		return
	}
	var matches int64
	err := s.matcher.Each(l, 0, func([]int) bool {
		matches++
		return true
	})
	s.bytes += l.Length
	if err == nil {
		s.lines, s.matches = s.lines+1, s.matches+matches
	}
}

func (q *query) count() (sdk.Text, error) {
	var lines int64
	files, s := 0, sample{matcher: q.matcher}
	q.options.Sample = s.add
	err := q.sweep.RunWhole(func() error {
		return q.scanOn(func(o scan.Options) (sdk.Coverage, error) {
			return q.patterns.Count(o, func(_ []byte, n int64) { lines, files = lines+n, files+1 })
		})
	})
	if err != nil {
		return nil, err
	}
	total := fmt.Sprintf("%d matching lines in %d files", lines, files)
	switch tooLong := s.lines < min(s.seen, scan.SampleLines); {
	case s.matches > s.lines && s.lines == lines:
		total += fmt.Sprintf(", with %d matches", s.matches)
	case s.matches > s.lines || tooLong:
		q.result.Note = "a line may hold many matches: group_by=file counts each"
	}
	return sdk.Text(total + "\n" + q.result.Closing(false, q.finish(lines > 0))), nil
}
