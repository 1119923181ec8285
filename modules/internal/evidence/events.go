package evidence

import (
	"fmt"
	"strings"

	"cordon/modules/internal/evtx"
	"cordon/modules/sdk"
	"cordon/modules/sdk/sweep"
	"cordon/modules/sdk/wire"
)

// OpenEvents opens an .evtx log, which may be compressed. Close the file when the log is done with.
func OpenEvents(path string, damage *evtx.Damage) (*sdk.File, *evtx.File, error) {
	f, err := sdk.OpenUnpacked(path)
	if err != nil {
		return nil, nil, err
	}
	size := f.Size
	if f.Decoded {
		size = evtx.UnknownSize
	}
	log, err := evtx.Open(f, size, damage)
	if err != nil {
		f.Close()
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, log, nil
}

// IsEventLog is a sweep's Divisible for a visitor that calls Events.
func IsEventLog(path string) bool {
	f, _, err := OpenEvents(path, new(evtx.Damage))
	if err != nil {
		return false
	}
	defer f.Close()
	return !f.Decoded
}

// Events visits the records of the sweep's file, an .evtx log, in the chunks that start from At to End.
func Events(s *sweep.Sweep, damage *Damage, visit func(*evtx.Event)) error {
	var found evtx.Damage
	f, log, err := OpenEvents(s.At.Path, &found)
	if err != nil {
		return err
	}
	defer f.Close()
	if s.InLaterRange() { // the first has counted what the header shows
		found = evtx.Damage{}
	}
	defer func() { damage.Add(s.At.Path, found) }()

	isLeft := func(chunk int) bool { return chunk < min(evtx.ChunksBefore(s.End), log.Chunks) }
	for chunk := evtx.ChunksBefore(s.At.Offset); isLeft(chunk); chunk++ {
		if err := log.ReadChunk(chunk, visit); err != nil {
			return err
		}
		s.At.Offset = evtx.ChunkOffset(chunk + 1)
		if isLeft(chunk+1) && s.Stop() {
			break
		}
	}
	return nil
}

// Damage is what was wrong with the event logs of a sweep. It is a sweep.Tally.
type Damage struct {
	total evtx.Damage
	paths []string
}

// Add notes what was found in a file, or a range of one.
func (d *Damage) Add(path string, found evtx.Damage) {
	if found == (evtx.Damage{}) {
		return
	}
	d.total.Add(found)
	d.name(path)
}

// name notes a file. Its ranges come one after another.
func (d *Damage) name(path string) {
	if len(d.paths) == 0 || d.paths[len(d.paths)-1] != path {
		d.paths = append(d.paths, path)
	}
}

// Total adds it all up.
func (d *Damage) Total() evtx.Damage { return d.total }

// Report adds a gap that names the files, if any is damaged.
func (d *Damage) Report(gaps *sdk.Gaps) {
	if len(d.paths) > 0 {
		gaps.Incomplete(sdk.Count(len(d.paths), "log") + " damaged or altered (" +
			sdk.Clip(strings.Join(d.paths, ", "), 220) + "), so only the readable records are here: " +
			d.total.String())
	}
}

// Encode implements sweep.Tally.
func (d *Damage) Encode(w *wire.Writer) {
	for _, n := range []int{d.total.BadHeaders, d.total.BadChecksums, d.total.MissingChunks, d.total.BadRecords} {
		w.Int(n)
	}
	w.Texts(d.paths)
}

// Merge implements sweep.Tally.
func (d *Damage) Merge(r *wire.Reader, _ int64) {
	d.total.Add(evtx.Damage{BadHeaders: r.Int(), BadChecksums: r.Int(), MissingChunks: r.Int(), BadRecords: r.Int()})
	for _, path := range r.Texts() {
		d.name(path)
	}
}
