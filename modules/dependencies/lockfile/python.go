package lockfile

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

var (
	requirement = regexp.MustCompile(`^([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*($|[<>=!~(;@-].*)`)
	pin         = regexp.MustCompile(`(?:^|[,(])\s*===?\s*([\w.!+-]+)\s*(?:$|[,)]|\s-)`)
	include     = regexp.MustCompile(`^(?:-r|--requirement|-c|--constraint)[\s=]*["']?([^"']+)`)
	comment     = regexp.MustCompile(`(?:^|\s)#.*`)
)

const (
	maxRequirementLines = 200_000
	// A regular expression cannot be stopped, so what it reads at once has a limit.
	maxRequirementBytes = 256 << 10
	longRequirement     = 1 << 10
)

// parseRequirements reads pip's requirements format. Only == and === pin a version.
func parseRequirements(text []byte, g *guard) (File, error) {
	if bytes.IndexByte(text, 0) >= 0 {
		return File{}, errors.New("it holds zero bytes (UTF-16 with no byte order mark?): save it as UTF-8")
	}
	if bytes.Count(text, []byte("\n")) > maxRequirementLines {
		return File{}, fmt.Errorf("refused: it has over %d lines", maxRequirementLines)
	}
	var file File
	var joined []byte
	number, first := 0, 1
	for line := range bytes.Lines(text) {
		number++
		length := len(joined) + len(line)
		if length > maxRequirementBytes {
			return File{}, fmt.Errorf("refused: line %d is longer than %d KiB", first, maxRequirementBytes>>10)
		}
		if !g.allows(len(file.Packages)) || length > longRequirement && !g.allowsNow(len(file.Packages)) {
			return File{}, g.err
		}
		if bytes.IndexByte(line, '#') >= 0 {
			line = comment.ReplaceAll(line, nil)
		}
		line, continued := bytes.CutSuffix(bytes.TrimRight(line, " \t\r\n"), []byte(`\`))
		// Hashes are most of a compiled file, and say nothing of the version.
		if !bytes.HasPrefix(bytes.TrimSpace(line), []byte("--hash")) {
			joined = append(joined, line...)
		}
		if !continued {
			file.addRequirement(string(joined), first)
			joined, first = joined[:0], number+1
		}
	}
	file.addRequirement(string(joined), first)
	return file, nil
}

func (f *File) addRequirement(text string, line int) {
	text = strings.Join(strings.Fields(text), " ")
	if target := include.FindStringSubmatch(text); target != nil && !strings.Contains(text, "://") {
		f.Includes = append(f.Includes, strings.ReplaceAll(target[1], `\`, "/"))
		return
	} else if target != nil {
		text = target[1]
	}
	for _, editable := range []string{"--editable", "-e"} {
		if rest, ok := strings.CutPrefix(text, editable); ok {
			text = strings.TrimLeft(rest, " =")
		}
	}
	if text == "" || text[0] == '-' {
		return // an option, such as an index, installs nothing
	}
	// What has no name is never quoted, since a URL can hold a password.
	p := Package{Name: "(unnamed)", Line: line, Local: text[0] == '.' && !strings.Contains(text, ".whl") && !strings.Contains(text, ".tar")}
	if parts := requirement.FindStringSubmatch(text); parts != nil {
		p.Name = parts[1]
		specifiers, _, _ := strings.Cut(parts[2], ";")
		if version := pin.FindStringSubmatch(specifiers); version != nil && !strings.HasPrefix(specifiers, "@") {
			p.Version = exact(strings.TrimPrefix(version[1], "v"))
		}
	}
	f.Packages = append(f.Packages, p)
}

func parsePipfileLock(text []byte, g *guard) (File, error) {
	var file File
	err := readJSON(text, g, func(r *jsonReader, group string) {
		if group == "_meta" {
			r.skip()
			return
		}
		r.members(func(name string, line int) {
			var entry struct{ Version, Path string }
			r.read(&entry)
			version := strings.TrimLeft(entry.Version, "=")
			p := Package{Name: name, Version: version, Line: line, Local: entry.Path != ""}
			file.Packages = r.list(file.Packages, p)
		})
	})
	return file, err
}
