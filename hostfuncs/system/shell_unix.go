//go:build unix

package system

import (
	"slices"
	"strings"

	"cordon/hostfuncs/abi"
)

// shellCommands splits a line of shell into its simple commands, each a list of words without
// quotes or redirections. It stops at a substitution or a here-document, where telling programs
// from arguments would take a real shell, and keeps the rest as one last argument.
func shellCommands(line string) [][]string {
	var (
		commands   [][]string
		words      []string
		word       strings.Builder
		quote      byte
		inWord     bool
		redirected bool
		// Between [[ and ]], operators join tests and not commands.
		inConditional bool
	)
	endWord := func() {
		if inWord && !redirected {
			switch word.String() {
			case "[[":
				inConditional = len(words) == 0 || slices.Contains(shellKeywords, words[len(words)-1])
			case "]]":
				inConditional = false
			}
			words = append(words, word.String())
		}
		redirected = redirected && !inWord
		word.Reset()
		inWord = false
	}
	endCommand := func() {
		if endWord(); len(words) > 0 {
			commands = append(commands, words)
		}
		words, inConditional = nil, false
	}
	for i := 0; i < len(line); i++ {
		c, rest := line[i], line[i:]
		switch {
		case quote != '\'' && (c == '`' || strings.HasPrefix(rest, "$(")),
			quote == 0 && slices.ContainsFunc([]string{"<<", "<(", ">(", "=(", "$'", "${"}, func(s string) bool { return strings.HasPrefix(rest, s) }):
			if len(words) > 0 && commandWord(words) < len(words) {
				commands = append(commands, append(words, word.String()+rest))
			}
			return commands
		case c == '\\' && quote != '\'' && i+1 < len(line):
			i++
			word.WriteByte(line[i])
			inWord = true
		case c == quote:
			quote = 0
		case quote != 0:
			word.WriteByte(c)
		case c == '\'' || c == '"':
			quote, inWord = c, true
		case c == '#' && !inWord:
			i = len(line)
		case c == ' ' || c == '\t' || c == '\r':
			endWord()
		case c == '<' || c == '>' || strings.HasPrefix(rest, "&>"):
			if strings.Trim(word.String(), "0123456789") == "" {
				inWord = false // the 2 of 2>file
			}
			endWord()
			redirected = true
		case (c == '&' || c == '|') && redirected && !inWord: // 2>&1 and >|file
		case strings.IndexByte(";&|()", c) >= 0:
			endWord()
			if c == ';' || !inConditional {
				endCommand()
			}
		default:
			word.WriteByte(c)
			inWord = true
		}
	}
	if quote != 0 {
		inWord = false // a word that never ends could hold anything
	}
	endCommand()
	return commands
}

// shellKeywords may come before the program of a command.
var shellKeywords = []string{"{", "}", "!", "if", "then", "elif", "else", "fi", "while", "do", "done", "exec", "nohup"}

// commandWord is the index of the word that names the program, past assignments and keywords.
func commandWord(words []string) int {
	for i, word := range words {
		if !isAssignment(word) && !slices.Contains(shellKeywords, word) {
			return i
		}
	}
	return len(words)
}

// isAssignment tells NAME=value from a program whose path has an equals sign.
func isAssignment(word string) bool {
	name, _, found := strings.Cut(word, "=")
	return found && !strings.Contains(name, "/")
}

// shellPrograms lists the programs that a line of shell runs.
func (m machine) shellPrograms(line string) []abi.Executable {
	var programs []abi.Executable
	inTemporary := false
	for _, words := range shellCommands(line) {
		words = words[commandWord(words):]
		if len(words) == 0 {
			continue
		}
		switch words[0] {
		case "cd":
			inTemporary = slices.ContainsFunc(words, inTemporaryFolder)
		case "case":
			return programs // its patterns would read as programs
		case "test", "[", "[[", "export", "for", "true", ":", "exit", "umask":
		default:
			program := m.program(words[0], words[1:]...)
			program.Temporary = program.Temporary || inTemporary && strings.HasPrefix(program.Path, "./")
			// A line that names its program twice tests for it first, and expects it to be gone at times.
			program.Deleted = program.Deleted && strings.Count(line, program.Path) < 2
			if programs = append(programs, program); len(programs) == maxProgramsInLine {
				return programs
			}
		}
	}
	return programs
}

const maxProgramsInLine = 64

// program describes a program that a configuration file names. An option or an assignment in a
// program's place is an argument that slipped there, and is dropped as one.
func (m machine) program(path string, args ...string) abi.Executable {
	if strings.HasPrefix(path, "-") || isAssignment(path) {
		return executable("", slices.Concat([]string{path}, args)...)
	}
	found := executable(path, args...)
	found.Deleted = strings.HasPrefix(path, "/") && !strings.ContainsAny(path, "$%*") && missing(m.root+path)
	return found
}
