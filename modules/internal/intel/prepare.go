package intel

import (
	"io"
	"slices"
	"time"

	"cordon/modules/sdk"
	"cordon/modules/sdk/wire"
)

// windowBytes is how much of a feed's records one part returns. The largest feeds' would not fit in
// its result, and are read again for each window. Tests lower it.
var windowBytes int64 = 20 << 20

// A preparer makes the index of the installed feeds. Each is read in a part, so that none can cost the others theirs.
type preparer struct {
	builder
	job *sdk.Job
	// writeErr is a failure to write the index.
	writeErr error
}

func prepare(out io.Writer) error {
	p := preparer{builder: builder{out: out}}
	p.job = sdk.NewJob(readWindow, p.merge)
	if err := p.walk(installed.Walk, "", func(name string) { p.job.Add(windowOf(name, 0)) }); err != nil {
		return err
	}
	p.job.Finish()
	if p.writeErr != nil {
		return p.writeErr
	}
	return p.finish()
}

// windowOf returns the piece that asks for a feed's records from an offset on.
func windowOf(name string, from int64) []byte {
	var w wire.Writer
	w.Text(name)
	w.Int64(from)
	return w.Data
}

// A window keeps windowBytes of what is written to it, after it has dropped skip bytes.
type window struct {
	skip int64
	kept []byte
}

func (w *window) Write(p []byte) (int, error) {
	dropped := min(w.skip, int64(len(p)))
	w.skip -= dropped
	room := windowBytes - int64(len(w.kept))
	w.kept = append(w.kept, p[dropped:min(dropped+room, int64(len(p)))]...)
	return len(p), nil
}

// readWindow runs in a part. It returns a window of a feed's records, and then the feed's contents.
func readWindow(piece []byte) ([]byte, error) {
	r := wire.Reader{Data: piece}
	name, records := r.Text(), window{skip: r.Int64()}
	file, err := installed.OpenText(name)
	if err != nil {
		return nil, err
	}
	f := newFeed(&records, name+": ", time.Now())
	if err := f.read(file); err != nil {
		return nil, err
	}
	var described wire.Writer
	f.encode(&described)
	outcome := wire.Writer{Data: make([]byte, 0, 2*wordBytes+len(records.kept)+len(described.Data))}
	outcome.Bytes(records.kept)
	return append(outcome.Data, described.Data...), nil
}

func (p *preparer) merge(piece, outcome []byte, err error) (more bool) {
	name := (&wire.Reader{Data: piece}).Text()
	if err == nil {
		err = p.take(name, outcome)
	}
	if err != nil {
		p.leaveOut(name, err)
	} else {
		p.own.installed = append(p.own.installed, name)
	}
	return p.writeErr == nil
}

var errFeedChanged = sdk.Errorf(sdk.Unavailable, "it changed while it was read; ask again")

// take adds a feed, given the outcome for its first window.
func (p *preparer) take(name string, outcome []byte) error {
	records, first := splitOutcome(outcome)
	if err := p.hasRoom(first); err != nil {
		return err
	}
	for written := int64(0); ; {
		if _, p.writeErr = p.out.Write(records); p.writeErr != nil {
			return p.writeErr
		}
		written += int64(len(records))
		if written == first.size {
			return p.add(name, first)
		}
		var err error
		if records, err = p.laterWindow(name, written, first); err != nil {
			p.size += written // no slot leads to those
			return err
		}
	}
}

func (p *preparer) laterWindow(name string, from int64, first *contents) ([]byte, error) {
	outcome, err := p.job.Alone(windowOf(name, from))
	if err != nil {
		return nil, err
	}
	records, again := splitOutcome(outcome)
	if again.size != first.size || !slices.Equal(again.slots, first.slots) {
		return nil, errFeedChanged
	}
	return records, nil
}

func splitOutcome(outcome []byte) (records []byte, _ *contents) {
	r := &wire.Reader{Data: outcome}
	return r.Bytes(), decodeContents(r)
}
