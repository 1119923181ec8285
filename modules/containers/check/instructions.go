package check

import (
	"fmt"
	"regexp"
	"strings"
)

// instruction is one logical line of a Dockerfile.
type instruction struct {
	keyword string // in upper case
	words   []word
	line    int
	// document has the lines of its here-documents, as they are written.
	document []word
}

// word is an argument, with its quotes and escapes taken off.
type word struct {
	text string
	line int
}

var (
	directive = regexp.MustCompile(`^#\s*(\w+)\s*=\s*(\S+)`)
	heredoc   = regexp.MustCompile(`^\d*<<-?([^<]+)$`)
	keywords  = strings.Fields("ADD ARG CMD COPY ENTRYPOINT ENV EXPOSE FROM HEALTHCHECK LABEL MAINTAINER ONBUILD RUN SHELL STOPSIGNAL USER VOLUME WORKDIR")
)

// parseDockerfile follows the Dockerfile reference: parser directives,
// comments (inside a continued line too), continuations and here-documents.
func parseDockerfile(text string) ([]instruction, error) {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	split := splitter{escape: '\\'}
	for _, line := range lines {
		parts := directive.FindStringSubmatch(strings.TrimSpace(line))
		if parts == nil {
			break
		}
		if strings.EqualFold(parts[1], "escape") {
			split.escape = parts[2][0]
		}
	}

	var instructions []instruction
	var terminators []string
	for i, line := range lines {
		trimmed := strings.TrimSpace(line)
		switch {
		case len(terminators) > 0:
			if trimmed == terminators[0] {
				terminators = terminators[1:]
			} else {
				last := &instructions[len(instructions)-1]
				last.document = append(last.document, word{trimmed, i + 1})
			}
		case trimmed != "" && trimmed[0] != '#':
			line, continued := strings.CutSuffix(strings.TrimRight(line, " \t"), string(split.escape))
			if split.add(line, i+1); !continued {
				instructions, terminators = split.finish(instructions)
			}
		}
	}
	instructions, _ = split.finish(instructions)
	for _, in := range instructions {
		if !isOneOf(in.keyword, keywords...) {
			return nil, fmt.Errorf("line %d is not a Dockerfile instruction", in.line)
		}
	}
	if len(terminators) > 0 {
		return nil, fmt.Errorf("the here-document at line %d never ends", instructions[len(instructions)-1].line)
	}
	return instructions, nil
}

// commandsOf cuts the lines of a shell script into commands' words.
func commandsOf(lines []word) (commands [][]word) {
	split := splitter{escape: '\\'}
	for i, line := range lines {
		if strings.HasPrefix(line.text, "#") {
			continue
		}
		text, continued := strings.CutSuffix(line.text, `\`)
		split.add(text+" ", line.line)
		if (continued || strings.HasSuffix(text, "|")) && i+1 < len(lines) {
			continue
		}
		if split.endWord(); len(split.words) > 0 {
			commands = append(commands, split.words)
		}
		split = splitter{escape: '\\'}
	}
	return commands
}

// splitter cuts an instruction into words as its lines arrive.
type splitter struct {
	escape, quote byte
	words         []word
	current       []byte
	line          int  // of the current word; 0 between words
	quotedStart   bool // the current word opened with a quote, so it is no redirection
	terminators   []string
}

func (s *splitter) add(text string, line int) {
	for i := 0; i < len(text); i++ {
		c := text[i]
		if s.quote == 0 && (c == ' ' || c == '\t') {
			s.endWord()
			continue
		}
		if s.line == 0 {
			s.line, s.quotedStart = line, c == '"' || c == '\'' || c == s.escape
		}
		switch {
		case c == s.escape && s.quote != '\'' && i+1 < len(text):
			i++
			s.current = append(s.current, text[i])
		case s.quote != 0 && c == s.quote:
			s.quote = 0
		case s.quote == 0 && (c == '"' || c == '\''):
			s.quote = c
		default:
			s.current = append(s.current, c)
		}
	}
}

func (s *splitter) endWord() {
	if s.line == 0 {
		return
	}
	text := string(s.current)
	if strings.Contains(text, "<<") && !s.quotedStart {
		if parts := heredoc.FindStringSubmatch(text); parts != nil {
			s.terminators = append(s.terminators, parts[1])
		}
	}
	s.words, s.current, s.line = append(s.words, word{text, s.line}), s.current[:0], 0
}

// finish appends the instruction, and returns the words that end its here-documents.
func (s *splitter) finish(instructions []instruction) (_ []instruction, terminators []string) {
	if s.endWord(); len(s.words) > 0 {
		in := instruction{keyword: strings.ToUpper(s.words[0].text), words: s.words[1:], line: s.words[0].line}
		if instructions = append(instructions, in); isOneOf(in.keyword, "RUN", "COPY", "ADD", "ONBUILD") {
			terminators = s.terminators
		}
	}
	*s = splitter{escape: s.escape}
	return instructions, terminators
}
