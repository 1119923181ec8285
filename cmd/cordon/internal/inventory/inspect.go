package inventory

import (
	"errors"
	"fmt"
	"slices"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/all"
	"cordon/runtime/plugin"
	"cordon/runtime/registry"
	"cordon/runtime/sandbox"
	"cordon/runtime/wasm"
)

// Inspection is what a .wasm could do if it were granted all that it imports.
type Inspection struct {
	Format int    `json:"format"`
	Digest string `json:"digest"`
	Bytes  int    `json:"bytes"`
	// Kind is cordon, extism or other.
	Kind string `json:"kind"`
	// Refusal is why Cordon would not load it.
	Refusal string `json:"refusal,omitempty"`
	// Incomplete says that reading stopped at a fault, so there may be more imports.
	Incomplete bool       `json:"incomplete,omitempty"`
	Tools      []abi.Tool `json:"tools,omitempty"`
	Grants     []Grant    `json:"asks_for"`
	// WantsNetwork marks a plug-in that makes HTTP requests.
	WantsNetwork bool `json:"wants_network,omitempty"`
	// Imports holds every import, by namespace.
	Imports   map[string][]string `json:"imports"`
	MemoryKiB int64               `json:"memory_kib"`
	Starts    bool                `json:"start_function"`
	Notes     []string            `json:"notes,omitempty"`
}

// Inspect reads a .wasm, and runs none of it. It fails only on a file that is
// not a module at all.
func Inspect(binary []byte) (Inspection, error) {
	info, err := wasm.Inspect(binary)
	if info == nil {
		return Inspection{}, err
	}
	i := Inspection{
		Format: Format, Digest: registry.Digest(binary), Bytes: len(binary), Kind: "other", Incomplete: err != nil,
		Imports: map[string][]string{}, MemoryKiB: int64(info.MemoryPages) * 64, Starts: info.Starts,
	}
	var functions []string
	for _, imported := range info.Imports {
		i.Imports[imported.Module] = append(i.Imports[imported.Module], imported.Name)
		if imported.Module == abi.Namespace || imported.Module == plugin.UserNamespace {
			functions = append(functions, imported.Name)
		}
	}
	for namespace, names := range i.Imports {
		i.Imports[namespace] = sortedSet(names)
	}
	functions = sortedSet(functions)
	i.Grants, i.Notes = grantsOf(functions), combinations(all.Table.Needs(functions), true)
	if plugin.Is(info) {
		i.Kind, i.WantsNetwork = "extism", plugin.WantsNetwork(info)
	} else if slices.Contains(info.Exports, "cordon_call") {
		i.Kind = "cordon"
	}
	if err == nil {
		err = i.check(binary, info, functions)
	}
	if fault := new(abi.Error); errors.As(err, &fault) {
		i.Refusal = fault.Message
	} else if err != nil {
		i.Refusal = err.Error()
	}
	return i, nil
}

func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// check makes the checks of loading that need neither a policy nor the compiler.
func (i *Inspection) check(binary []byte, info *wasm.Info, functions []string) (err error) {
	m := &registry.Module{Grant: all.Table.Needs(functions).Names()}
	switch i.Kind {
	case "extism":
		if err = plugin.CheckImports(info, m.Granted); err == nil {
			err = plugin.CheckExports(info)
		}
	case "cordon":
		if m.Description, err = registry.Describe(binary); err == nil {
			i.Tools, err = m.Manifest.Tools, sandbox.CheckImports(info, m.Granted)
		}
	default:
		err = fmt.Errorf("it neither exports cordon_call nor imports from %s", plugin.KernelNamespace)
	}
	if err == nil {
		_, err = wasm.Meter(binary, true)
	}
	return err
}
