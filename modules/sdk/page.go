package sdk

import (
	"strings"

	"cordon/hostfuncs/abi"
)

// Page returns the rows from offset on whose JSON fits in one result beside
// reserve bytes of other fields, and the offset of the next page, or 0 after
// the last. A page holds at least one row, so that paging always advances.
func Page[Row any](rows []Row, offset, reserve int) (page []Row, next int) {
	offset = min(max(offset, 0), len(rows))
	room := limits.ResultBytes - reserve
	for i := offset; i < len(rows); i++ {
		if room -= Size(rows[i]) + len(","); room < 0 && i > offset {
			return rows[offset:i], i
		}
	}
	return append([]Row{}, rows[offset:]...), 0
}

// Skipped says in words what a walk left out and why, or "" if nothing. Put it
// in the result: "could not check" must never read as "nothing found".
func Skipped(c abi.Coverage) string {
	var parts []string
	for _, kind := range []struct {
		n    int
		noun string
	}{
		{c.Binary, "binary file"}, {c.Withheld, "withheld credential file"}, {c.Protected, "protected path"},
		{c.VCS, "version-control folder"}, {c.Links, "link"}, {c.Special, "special file"},
		{c.Excluded, "excluded path"}, {c.OnlineOnly, "online-only file"},
		{c.Unreadable - c.OnlineOnly, "unreadable path"},
	} {
		if kind.n > 0 {
			parts = append(parts, Count(kind.n, kind.noun))
		}
	}
	text := strings.Join(parts, ", ")
	if len(c.Problems) > 0 {
		text += " (" + Clip(strings.Join(c.Problems, "; "), 300) + ")"
	}
	if c.TimedOut {
		if text != "" {
			text += ", and "
		}
		text += "all that the time limit cut off"
		if c.Reached != "" {
			text += " from " + Clip(c.Reached, 200) + " on"
		}
	}
	return text
}
