// Package budget counts the memory of one call: the guest's own, and all that
// the host holds for it. It trusts its users to give back what they took.
package budget

import (
	"sync/atomic"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
)

// Memory is what one call may hold. It is safe for concurrent use, and a nil
// Memory has no limit.
type Memory struct {
	limit int64
	held  atomic.Int64
}

// New returns a budget of some mebibytes.
func New(mib int) *Memory { return &Memory{limit: int64(mib) << 20} }

// Take charges n bytes, or none and returns Exceeded.
func (m *Memory) Take(n int) error {
	if m == nil || m.held.Add(int64(n)) <= m.limit {
		return nil
	}
	m.Give(n)
	return m.Exceeded()
}

// Give returns bytes that Take charged.
func (m *Memory) Give(n int) {
	if m != nil {
		m.held.Add(-int64(n))
	}
}

// Left returns how many bytes can still be taken.
func (m *Memory) Left() int {
	if m == nil {
		return 1 << 30
	}
	return int(m.limit - m.held.Load())
}

// Exceeded is the error of a call that wants more than it may hold.
func (m *Memory) Exceeded() error {
	return trail.Faultf("out_of_memory", abi.TooLarge,
		"the tool ran out of memory at its limit of %d MiB; ask for less, such as one folder or file", m.limit>>20)
}
