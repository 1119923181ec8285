package registry

import (
	"embed"
	"encoding/json"
	"errors"
	"slices"

	"github.com/klauspost/compress/zstd"

	"cordon/runtime/policy"
)

//go:generate go run cordon/scripts/build/builtins ../../modules builtin

// Each module is NAME.wasm.zst beside NAME.json, its Description, so that
// listing tools unpacks nothing.
//
//go:embed builtin
var embedded embed.FS

// Builtins returns every built-in module, whichever toolsets are on.
func Builtins() []*Module {
	return builtins(append(policy.Toolsets(), policy.SourceFreeToolset))
}

func builtins(toolsets []string) (modules []*Module) {
	for _, b := range policy.Builtins {
		if !slices.Contains(toolsets, b.Toolset) {
			continue
		}
		m := &Module{Name: b.Name, Toolset: b.Toolset, Grant: b.Grant, Read: func() ([]byte, error) { return unpack(b.Name) }}
		description, _ := embedded.ReadFile("builtin/" + b.Name + ".json")
		if json.Unmarshal(description, &m.Description) != nil {
			m.Fault = errors.New("this binary was built without it; build with `make build`")
		}
		modules = append(modules, m)
	}
	return modules
}

func unpack(name string) ([]byte, error) {
	packed, err := embedded.ReadFile("builtin/" + name + ".wasm.zst")
	if err != nil {
		return nil, err
	}
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	return decoder.DecodeAll(packed, nil)
}
