package sweep

import (
	"cmp"

	"cordon/modules/sdk"
	"cordon/modules/sdk/wire"
)

// A Tally is something that a visitor gathers. A large sweep is cut into pieces: some whole files, or a
// range of one. Each piece is visited in a part (see sdk.Job), whose tallies start empty, and the first
// instance merges them in order. At the deadline it keeps all up to the first piece that is unfinished.
type Tally interface {
	// Encode writes all that a part has gathered.
	Encode(*wire.Writer)
	// Merge adds what Encode wrote. A part numbers lines from the start of its piece, so add linesBefore to each.
	Merge(r *wire.Reader, linesBefore int64)
}

// PieceBytes is the least that is worth a part of its own. Tests lower it.
var PieceBytes int64 = 2 << 20

const (
	// A range has up to this many times PieceBytes.
	largestPiece = 8
	// openingBytes is what opening a file costs, as bytes read.
	openingBytes = 8 << 10
)

// A span is one file, or a range of it.
type span struct {
	from Position
	end  int64
	// later marks each range but a file's first.
	later bool
	// isArchive marks a file that the walk takes for a folder.
	isArchive bool
	// skipped is what the walk passed over next. A span with no path has only that.
	skipped sdk.Coverage
}

// A splitter visits the files that it is given: itself, or through parts if there is enough to share.
type splitter struct {
	*Sweep
	visit func() error
	job   *sdk.Job
	// batch is the files that wait to become a piece, and weight is their cost.
	batch  []span
	weight int64
	// shared is set once a piece has gone to a part, and begun once anything has been read.
	shared, begun bool
	// lost is the last file that failed, whose further ranges are dropped.
	lost string
	err  error
}

func (s *Sweep) newSplitter(visit func() error) *splitter {
	split := &splitter{Sweep: s, visit: visit}
	if s.Tallies == nil {
		return split
	}
	if job := sdk.NewJob(split.work, split.merge); job.HasParts() {
		split.job = job
	}
	return split
}

// skip counts an entry once all before it have been read, so that a later call does not count it again.
func (s *splitter) skip(why sdk.Coverage) {
	switch {
	case len(s.batch) > 0:
		s.batch[len(s.batch)-1].skipped.Add(why)
	case s.shared:
		s.batch = append(s.batch, span{skipped: why})
	default:
		s.Result.Skip(why)
	}
}

func (s *splitter) add(whole span, size int64) {
	whole.end = fileDone
	from, rest := whole.from, size-whole.from.Offset
	switch {
	case s.job == nil:
		s.read([]span{whole})
	case rest >= 2*PieceBytes && sdk.Cores() > 1 && s.canDivide(from.Path):
		s.flush()
		cores := int64(sdk.Cores())
		ranges := min(cores*(1+rest/(cores*largestPiece*PieceBytes)), rest/PieceBytes)
		for i := range ranges {
			one := whole
			if i > 0 {
				one.from, one.later = Position{Path: from.Path, Offset: from.Offset + rest/ranges*i}, true
			}
			if i < ranges-1 {
				one.end = from.Offset + rest/ranges*(i+1)
			}
			s.send([]span{one})
		}
	default:
		if s.weight >= PieceBytes {
			s.flush()
		}
		s.batch, s.weight = append(s.batch, whole), s.weight+size+openingBytes
	}
}

// canDivide is false for a member of a zip archive, which each part would unpack from its start.
func (s *splitter) canDivide(path string) bool {
	if s.Divisible == nil || !s.Divisible(path) {
		return false
	}
	file, err := sdk.Read(sdk.ReadRequest{Path: path})
	return err == nil && !file.Stream
}

func (s *splitter) flush() {
	if len(s.batch) > 0 {
		s.send(s.batch)
	}
	s.batch, s.weight = nil, 0
}

func (s *splitter) send(spans []span) {
	if s.Stopped() {
		return
	}
	first := spans[0]
	if !s.shared || first.from.Path == "" || !sdk.TimeIsShort() {
		s.job.Add(encodePiece(spans, nil))
		s.shared = true
		return
	}
	s.job.Finish()
	if !s.Stopped() && !first.later {
		s.At = first.from
	}
	s.Halt(OutOfTime)
}

func (s *splitter) finish() error {
	if !s.shared {
		s.read(s.batch)
		return s.err
	}
	s.flush()
	if !s.Stopped() {
		s.job.Finish()
	}
	return s.err
}

// read visits some spans in this instance, until the sweep stops.
func (s *splitter) read(spans []span) {
	for _, one := range spans {
		if one.from.Path != "" {
			s.At, s.End, s.midLine = one.from, one.end, one.later
			s.AtArchive = one.isArchive
			// Every call reads something, so that resuming always gets further.
			if s.begun && s.Stop() {
				return
			}
			s.begun = true
			s.settle(one, s.visit())
		}
		if s.Stopped() {
			return
		}
		s.Result.Skip(one.skipped)
	}
}

// settle takes the outcome of a span's visit.
func (s *splitter) settle(one span, err error) {
	switch {
	case err == nil && !one.later:
		s.Files++
	case err == nil:
	case s.single:
		s.err = err
	case sdk.CodeOf(err) == sdk.Timeout:
		s.Halt(OutOfTime)
	default:
		s.Fault(err)
		s.lost = s.At.Path
	}
}

// work runs in a part.
func (s *splitter) work(piece []byte) ([]byte, error) {
	s.Result.Gaps = sdk.Gaps{}
	spans, earlier := decodePiece(piece)
	for _, seen := range earlier {
		s.copies.note(seen)
	}
	s.copies.inPart = true
	s.read(spans)
	if s.err != nil {
		return nil, s.err
	}
	var w wire.Writer
	encodeSightings(&w, s.copies.fresh)
	w.Int(s.Copies)
	w.Text(s.stopped)
	w.Text(s.lost)
	w.Text(s.Result.Note)
	w.Int(s.Files)
	s.At.encode(&w)
	s.Result.Encode(&w)
	for _, tally := range s.Tallies {
		tally.Encode(&w)
	}
	return w.Data, nil
}

func (s *splitter) merge(piece, outcome []byte, err error) (more bool) {
	spans, _ := decodePiece(piece)
	first := spans[0]
	var linesBefore int64
	switch {
	case first.later && first.from.Path == s.lost:
		return true
	case first.later:
		linesBefore = s.At.Lines
	case first.from.Path != "":
		s.At = first.from
	}
	if s.begun && first.from.Path != "" && s.Full != nil && s.Full() {
		s.Halt(tooManyValues)
		return false
	}
	s.begun = true
	var rest *wire.Reader
	if err == nil {
		rest, err = s.withoutCopies(spans, outcome)
	}
	switch {
	case err == nil:
		s.take(rest, linesBefore)
	case len(spans) > 1 && sdk.CodeOf(err) != sdk.Timeout:
		return s.oneByOne(spans)
	default:
		s.settle(first, err)
		if !s.Stopped() {
			s.Result.Skip(first.skipped)
		}
	}
	return !s.Stopped() && s.err == nil
}

// withoutCopies takes the sightings off an outcome, and returns the rest. A part cannot know what the
// pieces before it held. So if it has counted any of that, the piece is done again by a part that is told.
func (s *splitter) withoutCopies(spans []span, outcome []byte) (*wire.Reader, error) {
	rest := &wire.Reader{Data: outcome}
	fresh := decodeSightings(rest)
	var earlier []sighting
	for missed := s.copies.missed(fresh); len(missed) > 0; missed = s.copies.missed(fresh) {
		earlier = append(earlier, missed...)
		again, err := s.job.Alone(encodePiece(spans, earlier))
		if err != nil {
			return nil, err
		}
		rest = &wire.Reader{Data: again}
		fresh = decodeSightings(rest)
	}
	for _, seen := range fresh {
		s.copies.note(seen)
	}
	return rest, nil
}

// oneByOne repeats a piece that failed, so that one file does not cost the others their result.
func (s *splitter) oneByOne(spans []span) bool {
	for _, one := range spans {
		piece := encodePiece([]span{one}, nil)
		outcome, err := s.job.Alone(piece)
		if !s.merge(piece, outcome, err) {
			return false
		}
	}
	return true
}

// take merges what work wrote.
func (s *splitter) take(r *wire.Reader, linesBefore int64) {
	s.Copies += r.Int()
	s.stopped, s.lost = r.Text(), r.Text()
	s.Result.Note = cmp.Or(r.Text(), s.Result.Note)
	s.Files += r.Int()
	reached := decodePosition(r)
	if reached.Path == s.At.Path {
		// An earlier range may have ended in a line that goes on past this one.
		reached.Offset = max(reached.Offset, s.At.Offset)
	}
	if reached.Path != "" {
		s.At = Position{reached.Path, reached.Offset, linesBefore + reached.Lines}
	}
	s.Result.Merge(r)
	for _, tally := range s.Tallies {
		tally.Merge(r, linesBefore)
	}
}
