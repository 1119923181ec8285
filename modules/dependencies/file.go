package main

import (
	"cmp"
	"maps"
	"slices"

	"cordon/modules/dependencies/lockfile"
	"cordon/modules/dependencies/osv"
	"cordon/modules/sdk"
	"cordon/modules/sdk/wire"
)

// A fileOutcome is the audit of one file.
type fileOutcome struct {
	// outcomes always has one for the ecosystem of the file's format. An SBOM has others.
	outcomes map[osv.Ecosystem]*outcome
	// listed has the listedKeys of a lock file's packages, if it may cover a manifest that is read.
	listed []uint64
}

// auditText parses a lock file, and matches its packages. It gives up when time is short.
func auditText(name string, text []byte, index *osv.Index, q query) (*fileOutcome, error) {
	format := lockfile.FormatOfAny(name)
	file, err := format.Parse(toLineFeeds(text), checkTime)
	if err != nil {
		return nil, aboutFile(name, sdk.Invalid, err)
	}
	result, err := auditFile(name, file, format.Ecosystem, index, q)
	if err != nil || !format.CoversManifests() {
		return result, err
	}
	for _, p := range file.Packages {
		if p.Version != "" || p.Local {
			result.listed = append(result.listed, listedKey(p.Name, ""), listedKey(p.Name, p.Version))
		}
	}
	return result, nil
}

// auditFile matches a file's packages, one ecosystem at a time.
func auditFile(
	name string, file lockfile.File, ofFormat osv.Ecosystem, index *osv.Index, q query,
) (*fileOutcome, error) {
	parts := byEcosystem(file, ofFormat)
	result := &fileOutcome{outcomes: map[osv.Ecosystem]*outcome{}}
	for _, ecosystem := range slices.Sorted(maps.Keys(parts)) {
		o, err := auditPackages(name, parts[ecosystem], ecosystem, index, q)
		if err != nil {
			return nil, err
		}
		result.outcomes[ecosystem] = o
	}
	return result, nil
}

// byEcosystem splits a file. What is not about one package stays with the ecosystem of its format.
func byEcosystem(file lockfile.File, ofFormat osv.Ecosystem) map[osv.Ecosystem]lockfile.File {
	if !slices.ContainsFunc(file.Packages, func(p lockfile.Package) bool { return p.Ecosystem != "" }) {
		return map[osv.Ecosystem]lockfile.File{ofFormat: file}
	}
	parts := map[osv.Ecosystem]lockfile.File{ofFormat: {Includes: file.Includes, Caveat: file.Caveat}}
	for _, p := range file.Packages {
		ecosystem := cmp.Or(p.Ecosystem, ofFormat)
		part := parts[ecosystem]
		part.Packages = append(part.Packages, p)
		parts[ecosystem] = part
	}
	return parts
}

func (f *fileOutcome) encode() []byte {
	var w wire.Writer
	w.Int(len(f.outcomes))
	for ecosystem, o := range f.outcomes {
		w.Text(string(ecosystem))
		w.Bytes(o.encode())
	}
	w.Int(len(f.listed))
	for _, key := range f.listed {
		w.Int64(int64(key))
	}
	return w.Data
}

func decodeFileOutcome(name string, encoded []byte) *fileOutcome {
	r := wire.Reader{Data: encoded}
	f := &fileOutcome{outcomes: map[osv.Ecosystem]*outcome{}}
	for range r.Int() {
		ecosystem := osv.Ecosystem(r.Text())
		f.outcomes[ecosystem] = decodeOutcome(name, r.Bytes())
	}
	f.listed = make([]uint64, r.Int())
	for i := range f.listed {
		f.listed[i] = uint64(r.Int64())
	}
	return f
}
