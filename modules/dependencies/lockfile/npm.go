package lockfile

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
)

// parsePackageLock reads npm's lock file. Version 2 holds the same packages in both layouts.
func parsePackageLock(text []byte, g *guard) (File, error) {
	var flat, nested []Package
	known := false
	err := readJSON(text, g, func(r *jsonReader, key string) {
		known = known || key == "packages" || key == "dependencies" || key == "lockfileVersion"
		switch {
		case key == "packages":
			flat = npmPackages(r)
		case key == "dependencies" && flat == nil:
			nested = npmDependencies(r, nil)
		default:
			r.skip()
		}
	})
	if err == nil && !known {
		err = errors.New("not an npm lock file: it has no lockfileVersion")
	}
	if flat == nil {
		flat = nested
	}
	return File{Packages: flat}, err
}

func npmPackages(r *jsonReader) (packages []Package) {
	r.members(func(folder string, line int) {
		var entry struct {
			Name, Version, Resolved string
			Link                    bool
		}
		r.read(&entry)
		if folder == "" || entry.Link { // the project itself; a link's target has its own entry
			return
		}
		const modules = "node_modules/"
		name, at := folder, strings.LastIndex(folder, modules)
		if at >= 0 {
			name = folder[at+len(modules):]
		}
		isLocal := at < 0 || isFolder(entry.Resolved)
		p := Package{Name: cmp.Or(entry.Name, name), Version: entry.Version, Line: line, Local: isLocal}
		packages = r.list(packages, p)
	})
	return packages
}

func npmDependencies(r *jsonReader, packages []Package) []Package {
	r.members(func(name string, line int) {
		var version string
		r.members(func(key string, _ int) {
			switch key {
			case "version":
				r.read(&version)
			case "dependencies":
				packages = npmDependencies(r, packages)
			default:
				r.skip()
			}
		})
		if alias, ok := strings.CutPrefix(version, "npm:"); ok {
			name, version = splitAt(alias)
		}
		packages = r.list(packages, Package{Name: name, Version: exact(version), Line: line, Local: isFolder(version)})
	})
	return packages
}

// splitAt splits name@rest, where the name may itself start with @.
func splitAt(spec string) (name, rest string) {
	if at := strings.IndexByte(spec[min(1, len(spec)):], '@'); at >= 0 {
		return spec[:at+1], spec[at+2:]
	}
	return spec, ""
}

// exact returns version unless it is a URL or the like.
func exact(version string) string {
	if version == "" || version[0] < '0' || version[0] > '9' || strings.ContainsAny(version, ":/") {
		return ""
	}
	return version
}

// isFolder reports whether a dependency is a folder of the project. A packed file is someone's release.
func isFolder(source string) bool {
	protocol, rest, _ := strings.Cut(source, ":")
	return slices.Contains([]string{"file", "link", "portal", "workspace"}, protocol) && !strings.Contains(rest, ".tgz")
}

// parseYarn reads both Yarn 1's own syntax and the YAML of later versions, which has the same layout.
func parseYarn(text []byte, g *guard) (File, error) {
	var file File
	number, indent := 0, 0
	for raw := range bytes.Lines(text) {
		if !g.allows(len(file.Packages)) {
			return File{}, g.err
		}
		number++
		line := bytes.TrimSpace(raw)
		if len(line) == 0 || line[0] == '#' {
			continue
		}
		depth := bytes.IndexByte(raw, line[0])
		if depth == 0 || file.Packages == nil {
			header, ok := strings.CutSuffix(string(line), ":")
			if !ok {
				return File{}, unexpected(number, "the start of a yarn.lock entry")
			}
			file.Packages, indent = append(file.Packages, yarnEntry(header, number)), 0
			continue
		}
		// Deeper lines name dependencies, one of which may be called "version".
		indent = cmp.Or(indent, depth)
		if value, ok := bytes.CutPrefix(bytes.TrimLeft(line, `"`), []byte("version")); ok && depth == indent {
			file.Packages[len(file.Packages)-1].Version = exact(string(bytes.Trim(value, "\"': \t")))
		}
	}
	file.Packages = slices.DeleteFunc(file.Packages, func(p Package) bool { return p.Name == "__metadata" })
	return file, nil
}

func yarnEntry(header string, line int) Package {
	first, _, _ := strings.Cut(header, ",")
	name, source := splitAt(strings.Trim(first, `"' `))
	if alias, ok := strings.CutPrefix(source, "npm:"); ok {
		if target, wanted := splitAt(alias); wanted != "" || isPackageName(target) {
			name = target
		}
	}
	return Package{Name: name, Line: line, Local: isFolder(source)}
}

// isPackageName tells the alias in "npm:lodash" from the range or tag in "npm:^1.0" and "npm:latest".
func isPackageName(text string) bool {
	tags := []string{"latest", "next", "beta", "alpha", "canary", "rc", "dev", "nightly", "experimental", "x"}
	isRange := len(text) > 1 && text[0] == 'v' && exact(text[1:]) != ""
	return text != "" && (text[0] == '@' || 'a' <= text[0] && text[0] <= 'z') && !isRange && !slices.Contains(tags, text)
}
