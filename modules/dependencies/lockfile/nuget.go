package lockfile

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"
)

// parseNuGetLock reads packages.lock.json, which lists packages for each target framework.
func parseNuGetLock(text []byte, g *guard) (File, error) {
	var file File
	known := false
	err := readJSON(text, g, func(r *jsonReader, key string) {
		if key != "dependencies" {
			r.skip()
			return
		}
		known = true
		r.members(func(string, int) {
			r.members(func(name string, line int) {
				var entry struct{ Type, Resolved string }
				r.read(&entry)
				isProject := strings.EqualFold(entry.Type, "Project")
				p := Package{Name: name, Version: entry.Resolved, Line: line, Local: isProject}
				file.Packages = r.list(file.Packages, p)
			})
		})
	})
	if err == nil && !known {
		err = errors.New("not a NuGet lock file: it has no dependencies")
	}
	return file, err
}

// parsePackagesConfig reads the list that .NET Framework projects keep.
func parsePackagesConfig(text []byte, g *guard) (File, error) {
	decoder := newXMLDecoder(text, g)
	var file File
	for known := false; g.allows(len(file.Packages)); {
		line, _ := decoder.InputPos()
		token, err := decoder.Token()
		switch {
		case errors.Is(err, io.EOF) && known:
			return file, nil
		case errors.Is(err, io.EOF):
			return File{}, errors.New("not a NuGet list: it has no <packages>")
		case err != nil:
			return File{}, err
		}
		element, _ := token.(xml.StartElement)
		known = known || element.Name.Local == "packages"
		if element.Name.Local != "package" {
			continue
		}
		p := Package{Line: line}
		for _, attribute := range element.Attr {
			switch attribute.Name.Local {
			case "id":
				p.Name = attribute.Value
			case "version":
				p.Version = attribute.Value
			}
		}
		file.Packages = append(file.Packages, p)
	}
	return File{}, g.err
}
