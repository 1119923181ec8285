package files

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
)

// linesWithX asks for the lines that hold an x.
func linesWithX() abi.ScanRequest {
	table := &abi.Table{Class: [256]byte{'x': 1}, Next: []uint16{0, abi.Match}}
	return abi.ScanRequest{MaxText: 16, Payload: abi.Payload{Body: table.Append(nil)}}
}

// eachHit visits the rows of a whole scan, with their file and their line's number in it.
func eachHit(t *testing.T, s *Session, r abi.ScanRequest, visit func(path string, hit abi.Hit)) abi.Coverage {
	var path string
	var base int64
	for from := r.From; ; {
		batch, err := s.Scan(r)
		require.NoError(t, err)
		for rows := batch.Body; len(rows) > 0; {
			var hit abi.Hit
			hit, rows = abi.NextHit(rows)
			switch {
			case hit.Kind == abi.HitFile && string(hit.Text) == from.Path:
				path, base = string(hit.Text), hit.Line+from.Lines
			case hit.Kind == abi.HitFile:
				path, base = string(hit.Text), hit.Line
			case hit.Kind == abi.HitSure:
				hit.Line += base
				fallthrough
			default:
				visit(path, hit)
			}
		}
		r.Cursor = batch.Cursor
		if r.Cursor == 0 {
			return batch.Coverage
		}
	}
}

func TestAScanGoesOnFromWhereverItsTimeRanOut(t *testing.T) {
	block := strings.Repeat("-\n", 49) + "x" + strings.Repeat("-", 900) + "\n"
	tree := map[string]string{
		"a/large": strings.Repeat(block, 9000),
		"b/long":  strings.Repeat(block+strings.Repeat("-", 1_500_000)+"x\n", 4),
	}
	for i := range 200 {
		tree[fmt.Sprintf("a.%d/%d", i/50, i)] = block
	}
	root := world(t, tree)
	for _, counting := range []bool{false, true} {
		want, got := map[string]int64{}, map[string]int64{}
		// For rows, the sum is of line numbers, so that a wrong one shows.
		addTo := func(sums map[string]int64) func(string, abi.Hit) {
			return func(path string, hit abi.Hit) {
				if counting && hit.Kind == abi.HitSure {
					hit.Line = 1
				}
				sums[path] += hit.Line
			}
		}
		request := linesWithX()
		request.Count, request.Sample = counting, 3
		eachHit(t, over(t, root), request, addTo(want))
		require.Len(t, want, len(tree))

		for allowed := 50 * time.Microsecond; ; allowed += allowed / 8 {
			s := over(t, root)
			s.options.WrapUp = time.Now().Add(allowed)
			coverage := eachHit(t, s, request, addTo(got))
			if !coverage.TimedOut {
				break
			}
			if coverage.Passed.Path == request.From.Path {
				coverage.Passed.Lines += request.From.Lines
			}
			request.From = cmp.Or(coverage.Passed, request.From)
		}
		assert.Equal(t, want, got)
	}
}

func TestAScanRefusesOffsetsThatNoFileHas(t *testing.T) {
	s := over(t, world(t, map[string]string{"a": "x\n"}))
	for _, offset := range []int64{-1, abi.MaxOffset + 1} {
		from, end := linesWithX(), linesWithX()
		from.From, end.End = abi.Place{Path: "a", Offset: offset}, offset
		for _, request := range []abi.ScanRequest{from, end} {
			_, err := s.Scan(request)
			assert.Equal(t, abi.Invalid, abi.CodeOf(err))
		}
	}
}

func TestTheTrailHasTheBytesOfEveryRange(t *testing.T) {
	s := over(t, world(t, map[string]string{"a": strings.Repeat("x\n", 100)}))
	for _, from := range []int64{0, 101} {
		request := linesWithX()
		request.From, request.End = abi.Place{Path: "a", Offset: from}, from+101
		eachHit(t, s, request, func(string, abi.Hit) {})
	}
	assert.EqualValues(t, 200, s.options.Trail.Details().Bytes)
}

func TestAScanThatEndsInsideAFileHasSaidThatItIsMisread(t *testing.T) {
	opening := strings.Repeat("-\n", sniffBytes) + "w\x00i\x00d\x00e\x00\n\x00\n"
	for _, size := range []int{segmentBytes / 2, 2 * segmentBytes} {
		s := over(t, world(t, map[string]string{"a": opening + strings.Repeat("x\n", size/2)}))
		batch, err := s.Scan(linesWithX())
		require.NoError(t, err)
		require.NotZero(t, batch.Cursor)
		assert.Equal(t, []abi.Misread{{Path: "a", Try: utf16LE}}, batch.Coverage.Misread)
	}
}
