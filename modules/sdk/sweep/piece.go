package sweep

import (
	"cordon/modules/sdk"
	"cordon/modules/sdk/wire"
)

func (p Position) encode(w *wire.Writer) {
	w.Text(p.Path)
	w.Int64(p.Offset)
	w.Int64(p.Lines)
}

func decodePosition(r *wire.Reader) Position { return Position{r.Text(), r.Int64(), r.Int64()} }

// encodePiece writes some spans, and the records in them that earlier files had.
func encodePiece(spans []span, earlier []sighting) []byte {
	var w wire.Writer
	encodeSightings(&w, earlier)
	for _, one := range spans {
		one.from.encode(&w)
		w.Int64(one.end)
		w.Bool(one.later)
		w.Bool(one.isArchive)
		for _, n := range []int{one.skipped.Excluded, one.skipped.Links, one.skipped.Special, one.skipped.Withheld} {
			w.Int(n)
		}
	}
	return w.Data
}

func decodePiece(piece []byte) (spans []span, earlier []sighting) {
	r := &wire.Reader{Data: piece}
	earlier = decodeSightings(r)
	for len(r.Data) > 0 {
		one := span{from: decodePosition(r), end: r.Int64(), later: r.Bool(), isArchive: r.Bool()}
		one.skipped = sdk.Coverage{Excluded: r.Int(), Links: r.Int(), Special: r.Int(), Withheld: r.Int()}
		spans = append(spans, one)
	}
	return spans, earlier
}
