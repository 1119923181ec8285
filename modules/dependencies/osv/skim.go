package osv

import (
	"bytes"
	"slices"
	"time"
)

// Skim is what can be learnt of an advisory without decoding it, which costs far more, and fails if it is damaged.
type Skim struct {
	ecosystems []Ecosystem
	modified   string
	unsure     bool // a value was written in a way that only a decoder can read
}

// Add reads an advisory, in JSON or YAML.
func (s *Skim) Add(text []byte) {
	for at := 0; ; {
		n := bytes.IndexByte(text[at:], ':')
		if n < 0 {
			return
		}
		end := at + n
		at = end + 1
		for end > 0 && (text[end-1] == '"' || text[end-1] == '\'' || text[end-1] == ' ') {
			end--
		}
		switch key := text[:end]; {
		case endsWith(key, "ecosystem"):
			s.addEcosystem(s.value(text[at:]))
		case endsWith(key, "modified"):
			// The Go database's own files say 0001-01-01.
			if date := s.value(text[at:]); len(date) >= len(time.DateOnly) && date[0] == '2' {
				s.modified = max(s.modified, date[:len(time.DateOnly)])
			}
		}
	}
}

func (s *Skim) addEcosystem(name string) {
	const most = 100
	ecosystem, isMatched := parseEcosystem(name)
	if !isMatched {
		ecosystem = ecosystem.Family()
	}
	if len(s.ecosystems) < most && !slices.Contains(s.ecosystems, ecosystem) {
		s.ecosystems = append(s.ecosystems, ecosystem)
	}
}

// IsAdvisory reports whether anything read so far names an ecosystem.
func (s *Skim) IsAdvisory() bool { return len(s.ecosystems) > 0 }

// mayHideAdvisory reports whether the text looks like an advisory, and may be about ecosystems that were not seen.
func (s *Skim) mayHideAdvisory() bool { return s.unsure && (s.IsAdvisory() || s.modified != "") }

func endsWith(text []byte, key string) bool {
	start := len(text) - len(key)
	if start < 0 || text[start] != key[0] || string(text[start:]) != key {
		return false
	}
	return start == 0 || text[start-1] <= ',' || text[start-1] == '{'
}

// value returns the value that text starts with, as far as it is plain words.
func (s *Skim) value(text []byte) string {
	text = bytes.TrimLeft(text[:min(len(text), 400)], " \t\"'")
	for i, c := range text {
		if c == '\\' || i == 0 && (c <= '*' || c == '>' || c == '|') {
			s.unsure = true // an escape, an alias, or a value on another line
		}
		if c <= '\'' && c != ' ' || c == ',' || c == '}' {
			return string(bytes.TrimRight(text[:i], " "))
		}
	}
	s.unsure = true // it may have been cut short
	return string(text)
}
