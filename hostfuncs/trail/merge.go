package trail

import "cmp"

// Merge adds what another process observed of the files in the same call.
func (t *Trail) Merge(other Details) {
	for _, path := range other.Touched {
		t.Touch(path)
	}
	for _, path := range other.Refused {
		t.Refuse(path)
	}
	for _, path := range other.Missing {
		t.Miss(path)
	}
	t.Update(func(d *Details) {
		d.Reason, d.Path = cmp.Or(d.Reason, other.Reason), cmp.Or(other.Path, d.Path)
		d.Bytes += other.Bytes
		d.Files += other.Files
		d.TouchedMore += other.TouchedMore
		d.RefusedMore += other.RefusedMore
		d.MissingMore += other.MissingMore
	})
}
