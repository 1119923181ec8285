package scan

import "testing"

// HoldNoLongLine makes matchers stream every line that the scan has clipped.
func HoldNoLongLine(t testing.TB) {
	usual := longestHeld
	longestHeld = func() int64 { return 0 }
	t.Cleanup(func() { longestHeld = usual })
}
