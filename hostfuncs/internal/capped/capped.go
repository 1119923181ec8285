// Package capped bounds what is kept of a program's output.
package capped

// Buffer keeps the first Limit bytes written to it.
type Buffer struct {
	Limit int
	// Stop, if set, is called for each write past the limit.
	Stop func()

	Data []byte
	Full bool
}

func (b *Buffer) Write(p []byte) (int, error) {
	kept := min(len(p), b.Limit-len(b.Data))
	if b.Data, b.Full = append(b.Data, p[:kept]...), b.Full || kept < len(p); b.Full && b.Stop != nil {
		b.Stop()
	}
	return len(p), nil
}
