//go:build unix

package system

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"cordon/hostfuncs/abi"
)

const maxProgramsInLine = 64

// shellCommands returns the simple commands of a line of shell, as far as it is valid, each as its
// words without quotes. It enters no word, so a substitution stays part of its argument.
func shellCommands(line string) (commands [][]string) {
	printer, unquote := syntax.NewPrinter(), strings.NewReplacer(`"`, "", `'`, "", `\`, "")
	visit := func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok {
			words := make([]string, len(call.Args))
			for i, word := range call.Args {
				var text strings.Builder
				_ = printer.Print(&text, word) // a Builder takes everything
				words[i] = unquote.Replace(text.String())
			}
			commands = append(commands, words)
		}
		_, isWord := node.(*syntax.Word)
		return !isWord
	}
	// The parser refuses invalid UTF-8, and skips a zero byte, so that an escape would take the byte after it.
	line = strings.ToValidUTF8(strings.ReplaceAll(line, "\x00", "?"), "?")
	for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(line)) {
		if err == nil { // its text could quote an argument
			syntax.Walk(statement, visit)
		}
	}
	return commands
}

// shellPrograms lists the programs that a line of shell runs.
func (m *machine) shellPrograms(line string) (programs []abi.Executable) {
	inTemporary := false
	for _, words := range shellCommands(line) {
		for len(words) > 0 && (words[0] == "exec" || words[0] == "nohup") {
			words = words[1:]
		}
		switch {
		case len(words) == 0 || slices.Contains([]string{"test", "[", "true", ":", "exit", "umask"}, words[0]):
		case words[0] == "cd":
			inTemporary = slices.ContainsFunc(words, inTemporaryFolder)
		case len(programs) == maxProgramsInLine:
			m.count("cron lines with too many programs to list them all")
			return programs
		case substitution().MatchString(words[0]):
			programs = append(programs, executable("", words...))
		default:
			program := m.program(words[0], words[1:]...)
			program.Temporary = program.Temporary || inTemporary && strings.HasPrefix(program.Path, "./")
			// A line that names its program twice tests for it first, and expects it to be gone at times.
			program.Deleted = program.Deleted && strings.Count(line, program.Path) < 2
			programs = append(programs, program)
		}
	}
	return programs
}

// substitution matches the start of a part of a word that may have arguments of its own.
var substitution = lazyRegexp("[$<>][({[]|`")

// program describes a program that a configuration file names. An option or an assignment in a
// program's place is an argument that slipped there, and is dropped as one.
func (m *machine) program(path string, args ...string) abi.Executable {
	name, _, assigns := strings.Cut(path, "=")
	if strings.HasPrefix(path, "-") || assigns && !strings.Contains(name, "/") {
		return executable("", append([]string{path}, args...)...)
	}
	found := executable(path, args...)
	found.Deleted = strings.HasPrefix(path, "/") && !strings.ContainsAny(path, "$%*") && missing(m.root+path)
	return found
}
