package installed

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/e2e/hostile"
	"cordon/runtime/registry"
	"cordon/runtime/wasm"
)

// stored lists the modules folder.
func (o *operator) stored() (names []string) {
	entries, err := os.ReadDir(filepath.Join(o.home, "modules"))
	require.NoError(o.t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// kill runs a command, and kills it once the modules folder has been seen to change some times.
func (o *operator) kill(changes int, args ...string) (killed bool) {
	seen := o.stored()
	cmd := exec.Command(harness.Binary(o.t), args...)
	cmd.Env = harness.Environ(o.home)
	require.NoError(o.t, cmd.Start())
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for changes > 0 && len(ended) == 0 {
		if now := o.stored(); !slices.Equal(now, seen) {
			seen = now
			changes--
		}
	}
	_ = cmd.Process.Kill() // It may have ended.
	return <-ended != nil
}

// bulky returns a module that takes a while to write.
func bulky(kind hostile.Kind, tool, text string) []byte {
	return wasm.AppendCustom(answering(kind, tool, text), "ballast", make([]byte, 1<<20))
}

func TestAKilledReplacementLeavesTheOldModuleOrTheNew(t *testing.T) {
	o := newOperator(t)
	o.add("m", bulky(hostile.Cordon, "first", "first"))
	working, kills := "first", 0
	// Each attempt starts from what the last one left. The tool's name changes, and with it a plug-in's list.
	for attempt := range 48 {
		kind := []hostile.Kind{hostile.Cordon, hostile.Extism, hostile.Extism,
			hostile.Cordon, hostile.Extism}[attempt%5]
		next := fmt.Sprint("attempt", attempt)
		if o.kill(1+attempt%12, "module", "add", o.file("m", bulky(kind, next, next)), "--yes", "--replace") {
			kills++
		}
		modules := registry.Installed(filepath.Join(o.home, "modules"))
		require.Len(t, modules, 1)
		require.NoError(t, modules[0].Fault, next)
		tool := modules[0].Manifest.Tools[0].Name
		require.Contains(t, []string{working, next}, tool)
		require.Equal(t, tool+"\n", o.ok("call", tool))
		working = tool
	}
	assert.Positive(t, kills)
	o.add("m", bulky(hostile.Cordon, "last", "last"), "--replace")
	assert.Equal(t, []string{".lock", "m.json", "m.wasm"}, o.stored())
}

func TestALaterCommandClearsWhatAKilledOneLeft(t *testing.T) {
	o := newOperator(t)
	harness.Write(t, filepath.Join(o.home, "modules", "own.wasm"), "the operator's")
	file := o.file("m", bulky(hostile.Extism, "tool", "works"))
	for changes := 1; changes <= 6; changes++ {
		for _, command := range [][]string{{"add", file, "--yes"}, {"remove", "m"}} {
			if command[0] == "remove" {
				o.ok("module", "add", file, "--yes")
			}
			o.kill(changes, append([]string{"module"}, command...)...)
			if len(o.installed()) > 0 {
				assert.Equal(t, "works\n", o.ok("call", "tool"))
			}
			_, _ = o.try("module", "remove", "m") // It may be gone already.
			assert.Equal(t, []string{".lock", "own.wasm"}, o.stored())
		}
	}
}
