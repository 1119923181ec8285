package lockfile

import (
	"bytes"
	"errors"
	"slices"
	"strings"
)

// gemSources are the sections of Gemfile.lock that list gems.
var gemSources = []string{"GEM", "GIT", "PATH", "PLUGIN SOURCE"}

// parseGemfileLock reads Bundler's lock file. A gem is indented by four spaces, and what it needs by six.
func parseGemfileLock(text []byte, g *guard) (File, error) {
	var file File
	section, number, known := "", 0, false
	for raw := range bytes.Lines(text) {
		if !g.allows(len(file.Packages)) {
			return File{}, g.err
		}
		number++
		line := string(bytes.TrimSpace(raw))
		if line == "" || line[0] == '#' {
			continue
		}
		switch depth := bytes.IndexByte(raw, line[0]); {
		case depth == 0 && strings.Trim(line, "ABCDEFGHIJKLMNOPQRSTUVWXYZ ") == "":
			section = line
			known = known || section == "DEPENDENCIES" || slices.Contains(gemSources, section)
		case depth == 0 || section == "":
			return File{}, unexpected(number, "the start of a section of Gemfile.lock")
		case !slices.Contains(gemSources, section), depth == 6, depth == 2 && strings.Contains(line, ":"):
		case depth == 4 && strings.Contains(line, " (") && strings.HasSuffix(line, ")"):
			name, version, _ := strings.Cut(strings.TrimSuffix(line, ")"), " (")
			p := Package{Name: name, Version: gemRelease(version), Line: number, Local: section == "PATH"}
			file.Packages = append(file.Packages, p)
		default:
			return File{}, unexpected(number, "a gem and its version, as Bundler writes them")
		}
	}
	if !known {
		return File{}, errors.New("not a Bundler lock file: it has no GEM section")
	}
	return file, nil
}

// gemRelease drops the platform from a version such as 1.13.3-x86_64-linux.
func gemRelease(version string) string {
	release, _, _ := strings.Cut(version, "-")
	return exact(release)
}
