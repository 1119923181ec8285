package lockfile

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"strings"

	"cordon/modules/internal/yamltree"
)

const (
	// sliceBytes is how much YAML is parsed at once. Its tree takes ten times as much, and more.
	sliceBytes = 512 << 10
	// maxSliceBytes bounds the time for which the parser cannot be stopped.
	maxSliceBytes = 4 << 20
)

// A slice is some whole entries of a pnpm lock file, as YAML that stands by itself.
type slice struct {
	text []byte
	// before is the number of lines above it, and continued says that it starts within a document.
	before    int
	continued bool
}

func parsePnpm(text []byte, g *guard) (File, error) {
	var file File
	layout := ""
	for s := range pnpmSlices(text) {
		if s.continued && !g.allowsNow(len(file.Packages)) {
			break
		}
		if len(s.text) > maxSliceBytes {
			const problem = "refused: after line %d, over %d MiB is not laid out in entries as pnpm writes them"
			return File{}, fmt.Errorf(problem, s.before+1, maxSliceBytes>>20)
		}
		for document, err := range yamltree.DocumentsBelow(s.before, s.text) {
			if err != nil || !g.allows(len(file.Packages)) {
				return File{}, err
			}
			if !s.continued {
				layout = document.Get("lockfileVersion").Text()
			}
			s.continued = false
			if layout == "" && document.Exists() {
				const problem = "not a pnpm lock file: line %d starts a document with no lockfileVersion"
				return File{}, fmt.Errorf(problem, document.Line)
			}
			file.addPnpmPackages(document, layout)
		}
	}
	return file, nil
}

func (f *File) addPnpmPackages(document yamltree.Node, layout string) {
	major, _, _ := strings.Cut(layout, ".")
	for key, entry := range document.Get("packages").Members() {
		name, version := splitPnpmKey(key, len(major) == 1 && major < "6")
		f.Packages = append(f.Packages, Package{
			Name:    cmp.Or(entry.Get("name").Text(), name),
			Version: exact(cmp.Or(entry.Get("version").Text(), version)),
			Line:    entry.Line,
			Local:   entry.Get("resolution", "directory").Exists(),
		})
	}
}

// pnpmSlices cuts a file between the entries of its top-level sections, such as "packages:", and repeats
// the section's line at the start of the next slice. It cuts nothing until it has seen the lockfileVersion.
func pnpmSlices(text []byte) iter.Seq[slice] {
	return func(yield func(slice) bool) {
		var (
			next          slice
			section       []byte
			lines, indent int
			hasVersion    bool
		)
		for line := range bytes.Lines(text) {
			content := bytes.TrimLeft(line, " ")
			switch depth := len(line) - len(content); {
			case len(bytes.TrimSpace(content)) == 0 || content[0] == '#':
			case depth == 0:
				section, indent = line, 0
				isNewDocument := bytes.HasPrefix(line, []byte("---"))
				hasVersion = hasVersion && !isNewDocument || bytes.HasPrefix(line, []byte("lockfileVersion:"))
			case indent == 0:
				indent = depth
			case depth == indent && len(next.text) >= sliceBytes && hasVersion && startsEntry(section, content):
				if !yield(next) {
					return
				}
				next = slice{text: bytes.Clone(section), before: lines - 1, continued: true}
			}
			next.text = appendThinned(next.text, line)
			lines++
		}
		yield(next)
	}
}

// appendThinned appends a line, without the value of a field that is known to say nothing of which
// package an entry is. Such values are most of a file, and parsing YAML is slow.
func appendThinned(text, line []byte) []byte {
	field := bytes.TrimSpace(line)
	for _, opening := range []string{"resolution: {integrity: ", "engines: {node: "} {
		rest, found := bytes.CutPrefix(field, []byte(opening))
		if found && bytes.HasSuffix(rest, []byte("}")) && !bytes.ContainsAny(rest[:len(rest)-1], ",{}&#") {
			return append(append(text, line[:bytes.IndexByte(line, ':')]...), ":\n"...)
		}
	}
	return append(text, line...)
}

// startsEntry reports whether a line's content is a key in a section that is written as a block.
func startsEntry(section, content []byte) bool {
	return bytes.HasSuffix(bytes.TrimSpace(section), []byte(":")) && !strings.ContainsRune(":-]}", rune(content[0]))
}

// splitPnpmKey reads "/name@1.0.0(peer@2.0.0)" or, in old files, "registry/name/1.0.0_peer@2.0.0".
func splitPnpmKey(key string, old bool) (name, version string) {
	if !old {
		key, _, _ = strings.Cut(key, "(")
		if registry, rest, ok := strings.Cut(key, "/"); ok && !strings.Contains(registry, "@") {
			key = rest
		}
		return splitAt(key)
	}
	_, rest, _ := strings.Cut(key, "/")
	slash := strings.LastIndexByte(rest, '/')
	if slash < 0 {
		return cmp.Or(rest, key), ""
	}
	version, _, _ = strings.Cut(rest[slash+1:], "_")
	return rest[:slash], version
}
