package semgrep

import (
	"bytes"
	"regexp"
	"slices"
	"sync"
)

const (
	// A smaller script takes no time to scan, whatever it is.
	minBundleBytes = 2 << 10
	// A smaller script may have a banner and still be the project's own.
	minLibraryBytes = 48 << 10
	// Nobody writes a larger one by hand.
	maxWrittenBytes = 512 << 10
	// Minifiers that wrap their lines do so at 500 bytes or more.
	minifiedLineBytes = 400
)

// What marks a bundle: in its path, at its start, at the start of a large one, and in its last line.
var (
	bundlePath = lazyRegexp(`(?i)[.-](min|bundle|chunk)\.[cm]?js$|(^|/)(vendors?|bower_components|third[_-]?party)/`)
	bundleHead = lazyRegexp(`webpack(Chunk|Jsonp|Bootstrap|UniversalModule)|__webpack_require__|` +
		`(?m)^(\w+\.)?define\("[^"]+", ?\["require", ?"exports"`)
	libraryHead = lazyRegexp(`/\*!|@license|@preserve|(?m)^\s*(/?\*|//).*\sv?\d+\.\d+\.\d+(\s|$)`)
	bundleTail  = lazyRegexp(`^/[/*][#@] ?sourceMappingURL=`)
)

// loaderCode is what a bundler or a library's wrapper leaves anywhere in a large script.
var loaderCode = []string{"__webpack_require__", "define.amd", "], function(require, exports, module)", "__commonJS("}

func lazyRegexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// isBundle reports whether a script is a build's output or a copy of a library. One such
// file can take Semgrep longer than a whole application. Its path is relative to the scan's.
func isBundle(relative string, text []byte) bool {
	if len(text) < minBundleBytes {
		return false
	}
	head := text[:minBundleBytes]
	text = bytes.TrimSpace(text)
	lastLine := text[bytes.LastIndexByte(text, '\n')+1:]
	return bundlePath().MatchString(relative) || bundleHead().Match(head) || bundleTail().Match(lastLine) ||
		isLibrary(text) || isMinified(text)
}

func isLibrary(text []byte) bool {
	if len(text) < minLibraryBytes {
		return false
	}
	return len(text) > maxWrittenBytes || libraryHead().Match(text[:minBundleBytes]) ||
		slices.ContainsFunc(loaderCode, func(code string) bool { return bytes.Contains(text, []byte(code)) })
}

// isMinified reports whether most of a script is long lines of code. A long string, such as an image, is not code.
func isMinified(text []byte) bool {
	const bytesPerParenthesis = 200
	minified := 0
	for line := range bytes.Lines(text) {
		if len(line) > minifiedLineBytes && bytes.Count(line, []byte("("))*bytesPerParenthesis > len(line) {
			minified += len(line)
		}
	}
	return minified > len(text)/2
}
