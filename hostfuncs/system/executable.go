package system

import (
	"errors"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"cordon/hostfuncs/abi"
)

// temporaryFolder matches the usual temporary folders of all three platforms, anywhere in a text.
// It goes by name, because each user has a folder of their own and only ours is in our environment.
var temporaryFolder = lazyRegexp(
	`(^|[\s"'=:,;(])(/private)?(/tmp|/var/tmp|/dev/shm|/run/shm|/var/folders/[^/]+/[^/]+/T)(/|$)` +
		`|(?i:([a-z]:|[\\/]windows|%windir%|%systemroot%|appdata[\\/]local|%localappdata%)[\\/](system)?te?mp[\\/]` +
		`|%te?mp%|\$env:te?mp\b)`)

// lazyRegexp compiles on first use, so that starting Cordon does not pay for it.
func lazyRegexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

func inTemporaryFolder(text string) bool {
	// Nearly every path fails this cheaper test, and a machine has thousands.
	lower := strings.ToLower(text)
	hinted := slices.ContainsFunc([]string{"tmp", "temp", "shm", "/folders/"}, func(hint string) bool { return strings.Contains(lower, hint) })
	return hinted && temporaryFolder().MatchString(text)
}

// executable describes a program, and drops its arguments.
func executable(path string, args ...string) abi.Executable {
	return abi.Executable{
		Path:              path,
		Temporary:         inTemporaryFolder(path),
		TemporaryArgument: slices.ContainsFunc(args, inTemporaryFolder),
	}
}

// missing reports that a file is certainly not there. One that we may not look at is not missing.
func missing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// windowsCommand finds the program in a Windows command line. Without quotes, Windows tries each
// run of words from the left until it names a file, and so does this. isFile must not touch the network.
func windowsCommand(line string, isFile func(path string) bool) abi.Executable {
	line = strings.TrimSpace(line)
	if quoted, ok := strings.CutPrefix(line, `"`); ok {
		path, args, closed := strings.Cut(quoted, `"`)
		if closed {
			return executable(path, args)
		}
		line = quoted
	}
	words := strings.Split(strings.ReplaceAll(line, "\t", " "), " ")
	meant := pathWords(words)
	length := meant
	for n := 1; n <= min(len(words), maxPathWords); n++ {
		if path := strings.Join(words[:n], " "); isFile(path) || isFile(path+".exe") {
			length = n
			break
		}
	}
	found := executable(strings.Join(words[:length], " "), words[length:]...)
	found.Unquoted = max(length, meant) > 1
	return found
}

const maxPathWords = 16

// pathWords says how many words look like one path to a program, for when no file can settle it.
// In doubt the answer is one, because a longer guess could take in an argument.
func pathWords(words []string) int {
	if !strings.Contains(words[0], `\`) {
		return 1
	}
	for i, word := range words[:min(len(words), maxPathWords)] {
		if i > 0 && (strings.ContainsAny(word, `/:="%`) || strings.HasPrefix(word, "-") || strings.HasPrefix(word, `\`)) {
			break
		}
		if hasProgramSuffix(word) {
			if i == 0 || strings.Contains(word, `\`) {
				return i + 1
			}
			break
		}
	}
	return 1
}

func hasProgramSuffix(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc([]string{".exe", ".com", ".bat", ".cmd", ".scr", ".vbs", ".js", ".ps1"},
		func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}
