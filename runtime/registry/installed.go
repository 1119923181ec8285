package registry

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/statefile"
	"cordon/runtime/plugin"
	"cordon/runtime/policy"
	"cordon/runtime/wasm"
)

// An installed module is these files in the modules folder, after its name. Only
// an Extism plug-in has a list, which is what it answered when it was added.
const (
	RecordSuffix = ".json"
	WasmSuffix   = ".wasm"
	ListSuffix   = ".tools"
	// PendingSuffix follows the name of a .wasm or a list while its module is being
	// added, replaced or removed. The record's pin says which of the two counts.
	PendingSuffix = ".pending"
)

// RecordFormat is the version of Record.
const RecordFormat = 1

// Record is what the operator consented to.
type Record struct {
	Format     int              `json:"format"`
	Digest     string           `json:"digest"`
	ListDigest string           `json:"list_digest,omitempty"`
	Grant      []abi.Capability `json:"grant"`
	Connectors []string         `json:"connectors,omitempty"`
	// Tools lets a call of one say why the module is not loaded.
	Tools  []string `json:"tools"`
	Origin Origin   `json:"origin,omitzero"`
}

// Origin is where an installed module came from. It is for people to read, and grants nothing.
type Origin struct {
	// Source is a file's path, or an oci:// reference.
	Source string `json:"source"`
	// Manifest is the digest that the reference led to, and Signer who was found to have signed that, if anyone.
	Manifest string `json:"manifest,omitempty"`
	Signer   string `json:"signer,omitempty"`
}

// Installed returns the modules in a folder, by name. It reads each in full,
// so that the descriptions that are listed are those that were pinned.
func Installed(folder string) (modules []*Module) {
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return []*Module{{Name: "installed", Fault: fmt.Errorf("the installed modules cannot be listed: %w", err)}}
	}
	for _, entry := range entries {
		name, ok := strings.CutSuffix(entry.Name(), RecordSuffix)
		if !ok || !ValidName(name) {
			continue
		}
		m := &Module{Name: name}
		if m.Fault = m.open(folder); m.Fault == nil {
			m.Fault = m.Clash(modules)
		}
		modules = append(modules, m)
	}
	return modules
}

// ReadRecord returns what the operator has consented to for an installed module.
func ReadRecord(folder, name string) (r Record, err error) {
	text, err := statefile.Read(folder, name+RecordSuffix)
	if err != nil {
		return Record{}, err
	}
	if err := json.Unmarshal(text, &r); err != nil {
		return Record{}, errors.New("its record is damaged; add it again with `cordon module add --replace`")
	}
	if r.Format != RecordFormat {
		return Record{}, fmt.Errorf("its record has format %d, and this Cordon reads format %d", r.Format, RecordFormat)
	}
	return r, nil
}

func (m *Module) open(folder string) error {
	r, err := ReadRecord(folder, m.Name)
	if err != nil {
		return err
	}
	m.Digest, m.Grant, m.Plugin = r.Digest, r.Grant, r.ListDigest != ""
	m.Origin = r.Origin
	for _, name := range r.Tools {
		m.Manifest.Tools = append(m.Manifest.Tools, abi.Tool{Name: name})
	}
	// The file is checked again when it is compiled, which may be hours from now.
	m.Read = func() ([]byte, error) { return readPinned(folder, m.Name+WasmSuffix, r.Digest) }
	binary, err := m.Read()
	if err != nil {
		return err
	}
	d := Description{Digest: r.Digest}
	if m.Plugin {
		var list []byte
		if list, err = readPinned(folder, m.Name+ListSuffix, r.ListDigest); err == nil {
			err = d.readPlugin(binary, list)
		}
	} else {
		err = d.readModule(binary)
	}
	if err == nil {
		m.Description = d
	}
	m.SetConnectors(r.Connectors)
	return err
}

func readPinned(folder, name, digest string) ([]byte, error) {
	// The pending file comes first, since it may be about to take the other's place.
	content, err := ReadFile(filepath.Join(folder, name+PendingSuffix))
	if err == nil && Digest(content) == digest {
		return content, nil
	}
	content, err = ReadFile(filepath.Join(folder, name))
	if err == nil && Digest(content) != digest {
		return nil, fmt.Errorf("%s has changed since it was added, and no longer has the pinned SHA-256; review it with `cordon module add --replace`", name)
	}
	return content, err
}

// ReadFile reads a file that is no larger than a module can be.
func ReadFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > wasm.MaxBytes) {
		return nil, fmt.Errorf("%s is not a regular file of at most %d MiB", path, wasm.MaxBytes>>20)
	}
	return os.ReadFile(path)
}

// DescribePlugin reads an Extism plug-in's imports, and the list of tools that
// plugin.List got from it.
func DescribePlugin(binary, list []byte) (Description, error) {
	d := Description{Digest: Digest(binary)}
	err := d.readPlugin(binary, list)
	return d, err
}

func (d *Description) readPlugin(binary, list []byte) (err error) {
	d.Plugin, d.Manifest.Format = true, abi.ManifestFormat
	info, err := d.readImports(binary, plugin.CheckImports)
	if err != nil {
		return err
	}
	d.WantsNetwork = plugin.WantsNetwork(info)
	if d.Manifest.Tools, err = plugin.ParseTools(list); err != nil {
		return err
	}
	return CheckManifest(d.Manifest)
}

// Clash refuses a module that has the name of a built-in module, or a tool with
// the name of a built-in one, whether or not that is on, or of one of others'.
func (m *Module) Clash(others []*Module) error {
	if slices.ContainsFunc(policy.Builtins, func(b policy.Builtin) bool { return strings.EqualFold(b.Name, m.Name) }) {
		return fmt.Errorf("%s is the name of a built-in module", m.Name)
	}
	for _, other := range append(Builtins(), others...) {
		for _, theirs := range other.Manifest.Tools {
			for _, ours := range m.Manifest.Tools {
				if sharesName(ours, theirs) {
					return fmt.Errorf("its tool %s has the name of one in the module %s", ours.Name, other.Name)
				}
			}
		}
	}
	return nil
}
