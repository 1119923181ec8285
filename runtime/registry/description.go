package registry

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/all"
	"cordon/runtime/sandbox"
	"cordon/runtime/wasm"
)

// Description is what can be read from a module without running it.
type Description struct {
	// Digest is the SHA-256 of the .wasm, manifest included.
	Digest   string       `json:"digest"`
	Manifest abi.Manifest `json:"manifest"`
	// Imports names the host functions that it links.
	Imports []string `json:"imports"`
	// Plugin marks an Extism plug-in.
	Plugin bool `json:"plugin,omitempty"`
	// WantsNetwork marks a plug-in that imports Extism's http_request.
	WantsNetwork bool `json:"-"`
}

// Holds returns the capabilities that the module's imports need.
func (d *Description) Holds() hostfuncs.Table { return all.Table.Needs(d.Imports) }

// Names returns the names that a tool answers to. The first is the one that this system lists.
func Names(t abi.Tool) []string {
	switch {
	case t.Alias == "":
		return []string{t.Name}
	case runtime.GOOS == "windows":
		return []string{t.Name, t.Alias}
	}
	return []string{t.Alias, t.Name}
}

// sharesName reports whether two tools answer to one name, in any case.
func sharesName(a, b abi.Tool) bool {
	return slices.ContainsFunc(Names(a), func(name string) bool {
		return strings.EqualFold(name, b.Name) || strings.EqualFold(name, b.Alias)
	})
}

// Digest returns the SHA-256 of a module, in hexadecimal.
func Digest(binary []byte) string { return fmt.Sprintf("%x", sha256.Sum256(binary)) }

// Describe reads a Cordon module's manifest and imports.
func Describe(binary []byte) (Description, error) {
	d := Description{Digest: Digest(binary)}
	err := d.readModule(binary)
	return d, err
}

func (d *Description) readModule(binary []byte) error {
	info, err := d.readImports(binary, sandbox.CheckImports)
	if err != nil {
		return err
	}
	section, ok := info.Custom[abi.ManifestSection]
	if !ok {
		return errors.New("it has no manifest; build it with `cordon module build`")
	}
	if err := json.Unmarshal(section, &d.Manifest); err != nil {
		return fmt.Errorf("its manifest is malformed: %w", err)
	}
	return CheckManifest(d.Manifest)
}

// readImports finds the host functions by the check that loading will make.
func (d *Description) readImports(binary []byte, check func(*wasm.Info, func(string) error) error) (*wasm.Info, error) {
	info, err := wasm.Inspect(binary)
	if err != nil {
		return nil, err
	}
	err = check(info, func(function string) error {
		d.Imports = append(d.Imports, function)
		return nil
	})
	slices.Sort(d.Imports)
	d.Imports = slices.Compact(d.Imports)
	return info, err
}

// CheckManifest refuses a manifest that a client or a model could trip on.
func CheckManifest(m abi.Manifest) error {
	const maxTools, maxParams, maxToolBytes, maxSchemaBytes = 64, 64, 16 << 10, 64 << 10
	if m.Format != abi.ManifestFormat {
		return fmt.Errorf("its manifest has format %d, and this Cordon reads format %d", m.Format, abi.ManifestFormat)
	}
	if len(m.Tools) == 0 || len(m.Tools) > maxTools {
		return fmt.Errorf("it must have 1 to %d tools", maxTools)
	}
	for i, tool := range m.Tools {
		repeats := func(t abi.Tool) bool {
			return slices.Contains(Names(t), tool.Name) || slices.Contains(Names(t), tool.Alias)
		}
		if !ValidName(tool.Name) || !ValidName(cmp.Or(tool.Alias, tool.Name)) ||
			slices.ContainsFunc(m.Tools[:i], repeats) {
			return fmt.Errorf("the tool name %.64q is repeated, or is not 1 to 64 letters, digits, _ and -", tool.Name)
		}
		if text, err := json.Marshal(tool); err != nil || len(text) > maxToolBytes || len(tool.Params) > maxParams {
			return fmt.Errorf("the definition of %s is over %d bytes or %d arguments", tool.Name, maxToolBytes, maxParams)
		}
		if len(tool.Schema) > maxSchemaBytes {
			return fmt.Errorf("the schema of %s is over %d bytes", tool.Name, maxSchemaBytes)
		}
		if err := checkParams(tool); err != nil {
			return err
		}
	}
	return nil
}

// checkParams holds a tool to flat scalars, unless it brings its own schema.
func checkParams(tool abi.Tool) error {
	flat := tool.Schema == nil
	for i, p := range tool.Params {
		if flat && !ValidName(p.Name) || p.Name == TokenArgument ||
			slices.ContainsFunc(tool.Params[:i], func(q abi.Param) bool { return q.Name == p.Name }) {
			return fmt.Errorf("%s has the repeated, reserved or malformed argument name %.64q", tool.Name, p.Name)
		}
		if flat && !slices.Contains([]string{"string", "integer", "number", "boolean"}, p.Type) || p.Enum != nil && p.Type != "string" {
			return fmt.Errorf("the argument %s of %s must be a string, integer, number or boolean, and only a string may have an enum", p.Name, tool.Name)
		}
	}
	return nil
}

// ValidName reports whether a name is safe for a tool, an argument or a module.
func ValidName(name string) bool {
	return name != "" && len(name) <= 64 && name[0] != '-' &&
		strings.Trim(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") == ""
}
