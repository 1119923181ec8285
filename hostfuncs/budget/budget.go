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
	// whole is charged too, for a share.
	whole *Memory
}

// New returns a budget of some mebibytes.
func New(mib int) *Memory { return &Memory{limit: int64(mib) << 20} }

// Share returns a budget that draws on m, and whose Release gives back all that it still holds.
func (m *Memory) Share() *Memory { return &Memory{limit: m.limit, whole: m} }

// Release ends a share.
func (m *Memory) Release() { m.Give(int(m.held.Load())) }

// Take charges n bytes, or none and returns Exceeded.
func (m *Memory) Take(n int) error {
	if m == nil {
		return nil
	}
	if err := m.whole.Take(n); err != nil {
		return err
	}
	if m.held.Add(int64(n)) > m.limit {
		m.Give(n)
		return m.Exceeded()
	}
	return nil
}

// Give returns bytes that Take charged.
func (m *Memory) Give(n int) {
	if m != nil {
		m.held.Add(-int64(n))
		m.whole.Give(n)
	}
}

// Left returns how many bytes can still be taken.
func (m *Memory) Left() int {
	switch {
	case m == nil:
		return 1 << 30
	case m.whole != nil:
		return m.whole.Left()
	}
	return int(m.limit - m.held.Load())
}

// Exceeded is the error of a call that wants more than it may hold.
func (m *Memory) Exceeded() error {
	return trail.Faultf("out_of_memory", abi.TooLarge,
		"the tool ran out of memory at its limit of %d MiB; ask for less, such as one folder or file", m.limit>>20)
}
