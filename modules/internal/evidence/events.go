package evidence

import (
	"fmt"

	"cordon/modules/internal/evtx"
	"cordon/modules/sdk"
	"cordon/modules/sdk/sweep"
	"cordon/modules/sdk/wire"
)

// IsEventLog is a sweep's Divisible for a visitor that calls Events.
func IsEventLog(path string) bool {
	f, err := sdk.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	_, err = evtx.Open(f, f.Size, new(evtx.Damage))
	return err == nil
}

// Events visits the records of the sweep's file, an .evtx log, in the chunks that start from At to End.
func Events(s *sweep.Sweep, damage *Damage, visit func(*evtx.Event)) error {
	f, err := sdk.Open(s.At.Path)
	if err != nil {
		return err
	}
	defer f.Close()
	var found evtx.Damage
	log, err := evtx.Open(f, f.Size, &found)
	if err != nil {
		return fmt.Errorf("%s: %w", s.At.Path, err)
	}
	damage.setHeader(s.At.Path, found)
	found = evtx.Damage{}
	defer func() { damage.Content.Add(found) }()

	end := min(evtx.ChunksBefore(s.End), log.Chunks)
	for chunk := evtx.ChunksBefore(s.At.Offset); chunk < end; chunk++ {
		if err := log.ReadChunk(chunk, visit); err != nil {
			return err
		}
		s.At.Offset = evtx.ChunkOffset(chunk + 1)
		if chunk+1 < end && s.Stop() {
			break
		}
	}
	return nil
}

// Damage is what was wrong with the event logs of a sweep. It is a sweep.Tally.
type Damage struct {
	// Content is what was found in chunks and records.
	Content evtx.Damage
	// headers is what the files' headers showed, by path. Each range of a file finds it, and it counts once.
	headers map[string]evtx.Damage
}

func (d *Damage) setHeader(path string, found evtx.Damage) {
	if found == (evtx.Damage{}) {
		return
	}
	if d.headers == nil {
		d.headers = map[string]evtx.Damage{}
	}
	d.headers[path] = found
}

// Total adds it all up.
func (d *Damage) Total() evtx.Damage {
	total := d.Content
	for _, found := range d.headers {
		total.Add(found)
	}
	return total
}

// Encode implements sweep.Tally.
func (d *Damage) Encode(w *wire.Writer) {
	encodeDamage(w, d.Content)
	w.Int(len(d.headers))
	for path, found := range d.headers {
		w.Text(path)
		encodeDamage(w, found)
	}
}

// Merge implements sweep.Tally.
func (d *Damage) Merge(r *wire.Reader, _ int64) {
	d.Content.Add(decodeDamage(r))
	for range r.Int() {
		d.setHeader(r.Text(), decodeDamage(r))
	}
}

func encodeDamage(w *wire.Writer, d evtx.Damage) {
	for _, n := range []int{d.BadHeaders, d.BadChecksums, d.MissingChunks, d.BadRecords} {
		w.Int(n)
	}
}

func decodeDamage(r *wire.Reader) evtx.Damage {
	return evtx.Damage{BadHeaders: r.Int(), BadChecksums: r.Int(), MissingChunks: r.Int(), BadRecords: r.Int()}
}
