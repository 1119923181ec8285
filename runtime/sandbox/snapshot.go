package sandbox

import (
	"bytes"
	"context"

	"github.com/tetratelabs/wazero/api"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
	"cordon/runtime/wasm"
)

// chunkBytes is the unit in which memory is compared and restored.
const chunkBytes = 4 << 10

var zeros [chunkBytes]byte

// A snapshot is a module's state once it has initialised.
type snapshot struct {
	// chunks is its memory. Empty parts all point at zeros.
	chunks  []*[chunkBytes]byte
	globals map[string]uint64
}

func (m *Module) takeSnapshot(ctx context.Context, metered *wasm.Metered) error {
	_, err := m.engine.Run(ctx, m.limits.Time, func(ctx context.Context, done func([]byte, error)) {
		in, err := m.blank(NewGuest(ctx, m.limits))
		if err != nil {
			done(nil, err)
			return
		}
		if err = in.initialise(metered.Segments); err == nil {
			m.snapshot = capture(in, metered.Globals)
		}
		in.close()
		done(nil, err)
	})
	return err
}

func capture(in *instance, globals []string) *snapshot {
	s := &snapshot{globals: map[string]uint64{}}
	for memory := in.view(0, uint32(in.memory.size)); len(memory) > 0; memory = memory[chunkBytes:] {
		chunk := &zeros
		if !bytes.Equal(memory[:chunkBytes], zeros[:]) {
			chunk = new([chunkBytes]byte(memory))
		}
		s.chunks = append(s.chunks, chunk)
	}
	for _, name := range globals {
		s.globals[name] = in.module.ExportedGlobal(name).Get()
	}
	return s
}

// restore finishes an instance whose memory was filled from the snapshot.
func (s *snapshot) restore(in *instance) error {
	if missing := len(s.chunks)*chunkBytes - in.memory.size; missing > 0 {
		if _, ok := in.module.Memory().Grow(uint32(missing / pageBytes)); !ok {
			return trail.Faultf("out_of_memory", abi.Unavailable, "the system has no memory for the tool")
		}
	}
	for name, value := range s.globals {
		in.module.ExportedGlobal(name).(api.MutableGlobal).Set(value)
	}
	return nil
}
