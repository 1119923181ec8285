package lockfile

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"strings"
)

// mavenRelease returns the one version that Maven or Gradle takes a requirement for, if there is one.
func mavenRelease(version string) string {
	version, _, _ = strings.Cut(version, "!!") // Gradle's "strictly"
	if strings.HasPrefix(version, "[") && strings.HasSuffix(version, "]") {
		version = version[1 : len(version)-1]
	}
	isNewest := version == "LATEST" || version == "RELEASE" || strings.HasPrefix(version, "latest.")
	if isNewest || strings.HasSuffix(version, "+") || strings.ContainsAny(version, "$[](),@/: ") {
		return ""
	}
	return version
}

// splitCoordinate reads group:artifact, with any :version, :classifier and @extension.
func splitCoordinate(coordinate string) (name, version string) {
	coordinate, _, _ = strings.Cut(coordinate, "@")
	parts := strings.SplitN(coordinate, ":", 4)
	switch len(parts) {
	case 1:
		return "", ""
	case 2:
		return coordinate, ""
	}
	return parts[0] + ":" + parts[1], parts[2]
}

// parseGradleLock reads lines of group:artifact:version=configurations.
func parseGradleLock(text []byte, g *guard) (File, error) {
	var file File
	number := 0
	for raw := range bytes.Lines(text) {
		if !g.allows(len(file.Packages)) {
			return File{}, g.err
		}
		number++
		line := string(bytes.TrimSpace(raw))
		if line == "" || line[0] == '#' || strings.HasPrefix(line, "empty=") {
			continue
		}
		coordinate, _, _ := strings.Cut(line, "=")
		name, version := splitCoordinate(coordinate)
		if version == "" {
			return File{}, unexpected(number, "group:artifact:version")
		}
		file.Packages = append(file.Packages, Package{Name: name, Version: mavenRelease(version), Line: number})
	}
	return file, nil
}

// parseGradleVerification reads the checksums of all that a build downloads.
func parseGradleVerification(text []byte, g *guard) (File, error) {
	type component struct {
		Group   string `xml:"group,attr"`
		Name    string `xml:"name,attr"`
		Version string `xml:"version,attr"`
	}
	var metadata struct {
		XMLName    xml.Name             `xml:"verification-metadata"`
		Components []located[component] `xml:"components>component"`
	}
	err := decodeXML(newXMLDecoder(text, g), &metadata)
	var file File
	for _, c := range metadata.Components {
		p := Package{Version: mavenRelease(c.value.Version), Line: c.line}
		if c.value.Group != "" && c.value.Name != "" {
			p.Name = c.value.Group + ":" + c.value.Name
		}
		file.Packages = append(file.Packages, p)
	}
	return file, err
}

// A richVersion is a version in a Gradle catalog, which may be written in several parts.
type richVersion struct{ require, strictly, prefer, ref string }

// set takes the keys below the version's own. A plain version has none.
func (v *richVersion) set(keys []string, text string) {
	switch strings.Join(keys, ".") {
	case "", "require":
		v.require = text
	case "strictly":
		v.strictly = text
	case "prefer":
		v.prefer = text
	case "ref":
		v.ref = text
	}
}

func (v richVersion) release() string {
	return cmp.Or(mavenRelease(v.strictly), mavenRelease(v.require), mavenRelease(v.prefer))
}

// A catalogLibrary is an entry under [libraries].
type catalogLibrary struct {
	module, group, artifact string
	version                 richVersion
	line                    int
}

// set takes the keys below the library's alias.
func (l *catalogLibrary) set(keys []string, text string) {
	switch {
	case len(keys) == 0:
		l.module, l.version.require = splitCoordinate(text)
	case keys[0] == "module":
		l.module = text
	case keys[0] == "group":
		l.group = text
	case keys[0] == "name":
		l.artifact = text
	case keys[0] == "version":
		l.version.set(keys[1:], text)
	}
}

// parseGradleCatalog reads the libraries of a version catalog.
func parseGradleCatalog(text []byte, g *guard) (File, error) {
	versions := map[string]richVersion{}
	byAlias := map[string]*catalogLibrary{}
	var libraries []*catalogLibrary
	err := walkTOML(text, g, func(v tomlValue) {
		if v.isTable || len(v.keys) < 2 {
			return
		}
		switch alias := v.keys[1]; v.keys[0] {
		case "versions":
			version := versions[alias]
			version.set(v.keys[2:], v.text)
			versions[alias] = version
		case "libraries":
			if byAlias[alias] == nil {
				byAlias[alias] = &catalogLibrary{line: v.line}
				libraries = append(libraries, byAlias[alias])
			}
			byAlias[alias].set(v.keys[2:], v.text)
		}
	})
	file := File{Caveat: directOnly}
	for _, l := range libraries {
		if l.group != "" && l.artifact != "" {
			l.module = l.group + ":" + l.artifact
		}
		if l.version.ref != "" {
			l.version = versions[l.version.ref]
		}
		file.Packages = append(file.Packages, Package{Name: l.module, Version: l.version.release(), Line: l.line})
	}
	return file, err
}
