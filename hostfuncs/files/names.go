package files

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"
)

// Paths are handled as lists of names. In an absolute one the first is the
// volume: empty on Unix, and C: or //host/share on Windows.

func split(path string) []string {
	volume := filepath.VolumeName(path)
	return append([]string{filepath.ToSlash(volume)}, names(path[len(volume):])...)
}

func names(path string) []string {
	return slices.DeleteFunc(strings.Split(filepath.ToSlash(path), "/"), func(name string) bool { return name == "" || name == "." })
}

func join(path []string) string {
	return filepath.FromSlash(path[0] + "/" + strings.Join(path[1:], "/"))
}

func sameName(a, b string) bool {
	return a == b || runtime.GOOS == "windows" && strings.EqualFold(a, b)
}

func hasPrefix(path, prefix []string) bool {
	return prefix != nil && len(path) >= len(prefix) && slices.EqualFunc(path[:len(prefix)], prefix, sameName)
}

func display(path []string) string { return escape(filepath.ToSlash(join(path))) }

// escape makes a name safe for a row of text and for JSON, in a form that
// unescape undoes: control characters as \u00XX, and invalid bytes as \udcXX.
func escape(name string) string {
	if utf8.ValidString(name) && !strings.ContainsFunc(name, func(r rune) bool { return r < ' ' }) {
		return name
	}
	var out []byte
	for len(name) > 0 {
		r, size := utf8.DecodeRuneInString(name)
		switch {
		case r < ' ':
			out = fmt.Appendf(out, `\u%04x`, r)
		case r == utf8.RuneError && size == 1:
			out = fmt.Appendf(out, `\udc%02x`, name[0])
		default:
			out = append(out, name[:size]...)
		}
		name = name[size:]
	}
	return string(out)
}
