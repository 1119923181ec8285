package lockfile

import (
	"errors"
	"slices"
	"strings"

	"cordon/modules/dependencies/osv"
)

var (
	// requirementLists has the keys of the arrays of PEP 508 requirements.
	requirementLists = [][]string{
		{"project", "dependencies"},
		{"project", "optional-dependencies", "*"},
		{"dependency-groups", "*"},
		{"tool", "uv", "dev-dependencies"},
		{"tool", "uv", "constraint-dependencies"},
		{"tool", "uv", "override-dependencies"},
		{"tool", "pdm", "dev-dependencies", "*"},
		{"tool", "hatch", "envs", "*", "dependencies"},
		{"tool", "hatch", "envs", "*", "extra-dependencies"},
		{"tool", "flit", "metadata", "requires"},
	}
	poetryTables = [][]string{
		{"tool", "poetry", "dependencies"},
		{"tool", "poetry", "dev-dependencies"},
		{"tool", "poetry", "group", "*", "dependencies"},
	}
)

// parsePyproject reads the direct dependencies in a pyproject.toml.
func parsePyproject(text []byte, g *guard) (File, error) {
	file := File{Caveat: directOnly}
	var build File
	own := map[string]bool{}
	err := walkTOML(text, g, func(v tomlValue) {
		switch {
		case v.isTable:
		case v.at("project", "name"): // one extra may ask for another
			own[osv.PyPI.Canonical(v.text)] = true
		case v.at("tool", "uv", "sources", "*", "workspace"), v.at("tool", "uv", "sources", "*", "path"):
			own[osv.PyPI.Canonical(v.keys[3])] = !isPacked(v.text)
		case v.at("project", "dynamic") && strings.HasSuffix(v.text, "dependencies"):
			file.Caveat = "dynamic or " + directOnly
		case v.at("build-system", "requires"):
			build.addRequirement(v.text, v.line)
		case slices.ContainsFunc(requirementLists, func(keys []string) bool { return v.at(keys...) }):
			file.addRequirement(v.text, v.line)
		default:
			file.addPoetryDependency(v)
		}
	})
	for _, p := range build.Packages {
		if p.Version != "" { // a range is the newest release at each build, and no lock file lists it
			file.Packages = append(file.Packages, p)
		}
	}
	for i, p := range file.Packages {
		file.Packages[i].Local = p.Local || own[osv.PyPI.Canonical(p.Name)]
	}
	file.Includes = nil // -r is pip's, and means nothing here
	return file, err
}

// addPoetryDependency takes any value, and ignores all but those that say where one of Poetry's dependencies is from.
func (f *File) addPoetryDependency(v tomlValue) {
	for _, table := range poetryTables {
		rest, ok := v.under(table...)
		if !ok || rest[0] == "python" {
			continue
		}
		p := Package{Name: rest[0], Line: v.line}
		switch strings.Join(rest[1:], ".") {
		case "", "version":
			p.Version = poetryPin(v.text)
		case "path":
			p.Local = !isPacked(v.text)
		case "git", "url", "file":
		default:
			continue
		}
		f.Packages = append(f.Packages, p)
	}
}

// poetryPin returns the one version that a constraint allows, if there is one. To Poetry, a bare version is exact.
func poetryPin(constraint string) string {
	version := strings.Trim(constraint, "= ")
	if strings.ContainsAny(version, "*,|<>^~ ") || strings.HasSuffix(version, ".x") {
		return ""
	}
	return exact(strings.TrimPrefix(version, "v"))
}

// isPacked tells someone's release from a folder of the project.
func isPacked(source string) bool {
	return strings.Contains(source, ".whl") || strings.Contains(source, ".tar") || strings.HasSuffix(source, ".zip")
}

// parsePylock reads the lock file of PEP 751.
func parsePylock(text []byte, g *guard) (File, error) {
	var file File
	known := false
	err := walkTOML(text, g, func(v tomlValue) {
		known = known || v.at("lock-version")
		if v.isTable && v.at("packages") && g.allows(len(file.Packages)) {
			file.Packages = append(file.Packages, Package{Line: v.line})
		}
		if len(file.Packages) == 0 {
			return
		}
		switch p := &file.Packages[len(file.Packages)-1]; {
		case v.at("packages", "name"):
			p.Name, p.Line = v.text, v.line
		case v.at("packages", "version"):
			p.Version = v.text
		case v.at("packages", "directory", "path"):
			p.Local = true
		}
	})
	if err == nil && !known {
		err = errors.New("not a Python lock file: it has no lock-version")
	}
	return file, err
}
