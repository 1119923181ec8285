package lockfile

import (
	"errors"
	"strings"
)

func parseComposerLock(text []byte, g *guard) (File, error) {
	var file File
	known := false
	err := readJSON(text, g, func(r *jsonReader, key string) {
		if key != "packages" && key != "packages-dev" {
			r.skip()
			return
		}
		known = true
		r.elements(func() { file.Packages = r.list(file.Packages, composerPackage(r)) })
	})
	if err == nil && !known {
		err = errors.New("not a Composer lock file: it has no packages")
	}
	return file, err
}

func composerPackage(r *jsonReader) Package {
	p := Package{Line: r.line()}
	r.members(func(key string, line int) {
		switch key {
		case "name":
			p.Line = line
			r.read(&p.Name)
		case "version":
			r.read(&p.Version)
		case "dist":
			var dist struct{ Type string }
			r.read(&dist)
			p.Local = dist.Type == "path"
		default:
			r.skip()
		}
	})
	p.Version = composerRelease(p.Version)
	return p
}

// composerRelease returns version unless it is a branch, such as dev-main or 2.x-dev.
func composerRelease(version string) string {
	if strings.HasSuffix(version, "x-dev") {
		return ""
	}
	return exact(strings.TrimLeft(version, "vV"))
}
