package record

import (
	"cordon/modules/sdk"
	"cordon/modules/sdk/wire"
)

// Unparsed counts the lines that are no records. It is a sweep.Tally.
type Unparsed struct {
	// Count is how many there are, and First is where the first one is.
	Count int
	First Place

	last Place
}

// Add counts a line. The parts of a very long one count once.
func (u *Unparsed) Add(at Place) {
	if at.Number != 0 && at.Path == u.last.Path && at.Number == u.last.Number {
		return
	}
	at.Text = ""
	if u.Count == 0 {
		u.First = at
	}
	u.Count++
	u.last = at
}

// Report adds the gap, if there is one.
func (u *Unparsed) Report(gaps *sdk.Gaps) {
	if u.Count > 0 {
		gaps.Add(sdk.Count(u.Count, "line") + " could not be parsed, the first at " + u.First.Ref())
	}
}

// Encode implements sweep.Tally.
func (u *Unparsed) Encode(w *wire.Writer) {
	u.First.Encode(w)
	w.Int(u.Count)
}

// Merge implements sweep.Tally.
func (u *Unparsed) Merge(r *wire.Reader, linesBefore int64) {
	first := DecodePlace(r, linesBefore)
	if u.Count == 0 {
		u.First = first
	}
	u.Count += r.Int()
}
