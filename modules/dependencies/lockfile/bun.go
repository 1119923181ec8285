package lockfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tailscale/hujson"
)

// The parser of JSON with trailing commas cannot be stopped, and holds a tree of the whole file.
const maxBunBytes = 8 << 20

// parseBun reads bun.lock, where each package is an array that starts with name@source.
func parseBun(text []byte, g *guard) (File, error) {
	if len(text) > maxBunBytes {
		return File{}, fmt.Errorf("refused: it has over %d MiB", maxBunBytes>>20)
	}
	standard, err := hujson.Standardize(bytes.Clone(text)) // every value keeps its offset
	if err != nil {
		line := 1
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d", &line) // the rest may quote the file
		return File{}, unexpected(line, "valid JSON, or the file is cut short")
	}
	var file File
	known := false
	err = readJSON(standard, g, func(r *jsonReader, key string) {
		known = known || key == "lockfileVersion"
		if key != "packages" {
			r.skip()
			return
		}
		r.members(func(_ string, line int) {
			var entry [1]json.RawMessage
			r.read(&entry)
			var spec string
			_ = json.Unmarshal(entry[0], &spec) // anything else is listed as a package with no name
			name, source := splitAt(spec)
			p := Package{Name: name, Version: exact(source), Line: line, Local: isFolder(source) || source == "root:"}
			file.Packages = r.list(file.Packages, p)
		})
	})
	if err == nil && !known {
		err = errors.New("not a Bun lock file: it has no lockfileVersion")
	}
	return file, err
}
