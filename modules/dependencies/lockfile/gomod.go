package lockfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/version"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

// The parser cannot be stopped, and holds a tree of the whole file. The largest real ones have a few thousand lines.
const maxGoModLines, maxGoModBytes = 100_000, 4 << 20

func parseGoMod(text []byte, _ *guard) (File, error) {
	if len(text) > maxGoModBytes || bytes.Count(text, []byte("\n")) > maxGoModLines {
		return File{}, fmt.Errorf("refused: it has over %d lines or %d MiB", maxGoModLines, maxGoModBytes>>20)
	}
	mod, err := modfile.Parse("go.mod", text, nil)
	if list := (modfile.ErrorList{}); errors.As(err, &list) {
		return File{}, fmt.Errorf("line %d: %w", list[0].Pos.Line, list[0].Err)
	} else if err != nil {
		return File{}, err
	}
	replaced := map[module.Version]*modfile.Replace{}
	for _, r := range mod.Replace {
		replaced[r.Old] = r
	}
	var file File
	for _, r := range mod.Require {
		used, line := r.Mod, r.Syntax.Start.Line
		if by := cmp.Or(replaced[used], replaced[module.Version{Path: used.Path}]); by != nil {
			used, line = by.New, by.Syntax.Start.Line
		}
		p := Package{Name: used.Path, Version: used.Version, Line: line, Local: used.Version == ""}
		file.Packages = append(file.Packages, p)
	}
	// The go line is only a minimum: it does not say which release builds the module.
	if mod.Toolchain != nil && version.IsValid(mod.Toolchain.Name) {
		release, _, _ := strings.Cut(strings.TrimPrefix(mod.Toolchain.Name, "go"), "-")
		release = strings.NewReplacer("rc", ".0-rc.", "beta", ".0-beta.").Replace(release)
		for _, name := range []string{"stdlib", "toolchain"} {
			file.Packages = append(file.Packages, Package{Name: name, Version: release, Line: mod.Toolchain.Syntax.Start.Line})
		}
		return file, nil
	}
	file.Caveat = "a toolchain line, so not Go's standard library"
	if mod.Go == nil || version.Compare("go"+mod.Go.Version, "go1.17") < 0 {
		file.Caveat += ", nor indirect dependencies (listed from go 1.17)"
	}
	return file, nil
}
