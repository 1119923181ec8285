package logs

import (
	"hash/fnv"

	"cordon/modules/sdk"
	"cordon/modules/sdk/wire"
)

// A survey notes, of each text log, how it opens. It is a sweep.Tally.
type survey struct{ files []opening }

type opening struct {
	path string
	// first is a checksum of its first record, if that has a time.
	first     int
	isUnknown bool
}

func (s *survey) add(text string, e *Entry) {
	o := opening{path: e.Place.Path, isUnknown: e.Format.isUnknown}
	if !e.when.IsZero() && e.Windows == nil {
		sum := fnv.New64a()
		sum.Write([]byte(text))
		o.first = int(sum.Sum64())
	}
	s.files = append(s.files, o)
}

// unknown returns the files whose format is not known.
func (s *survey) unknown() (paths []string) {
	for _, o := range s.files {
		if o.isUnknown {
			paths = append(paths, o.path)
		}
	}
	return paths
}

// report names the files that may be copies. A line has no id, and two servers may well write the same
// one, so such records are not dropped.
func (s *survey) report(gaps *sdk.Gaps) {
	seen := map[int]bool{}
	for _, o := range s.files {
		if o.first != 0 && seen[o.first] {
			gaps.Item("file", "with the same first record as another, so that a copy's records may count twice", o.path)
		}
		seen[o.first] = true
	}
}

// Encode implements sweep.Tally.
func (s *survey) Encode(w *wire.Writer) {
	w.Int(len(s.files))
	for _, o := range s.files {
		w.Text(o.path)
		w.Int(o.first)
		w.Bool(o.isUnknown)
	}
}

// Merge implements sweep.Tally.
func (s *survey) Merge(r *wire.Reader, _ int64) {
	for range r.Int() {
		s.files = append(s.files, opening{r.Text(), r.Int(), r.Bool()})
	}
}
