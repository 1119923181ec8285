package semgrep

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cordon/hostfuncs/abi"
)

const (
	// An excerpt has at most excerptBytes, of which at most leadBytes come before the match.
	excerptBytes = 400
	leadBytes    = 80
	maxProblems  = 100
)

// report is the part of Semgrep's JSON that says what became of each copy. What a finding means is the module's job.
type report struct {
	Results []result
	Errors  []complaint
	Paths   *struct{ Scanned []string }
	Time    struct {
		// Semgrep gives up on following data through a function that takes too
		// long, and mentions that only here.
		GaveUp []struct{ Location struct{ Path string } } `json:"fixpoint_timeouts"`
	}
}

type result struct {
	Rule       string `json:"check_id"`
	Path       string
	Start, End struct{ Line, Col, Offset int }
	Extra      struct {
		Message, Severity, Fix string
		Metadata               json.RawMessage
	}
}

type complaint struct {
	// Type is a name, or a list that opens with one.
	Type    json.RawMessage
	Path    string
	Message string
	Details string `json:"long_msg"`
	Spans   []struct{ File string }
}

func (c complaint) kind() string {
	name, _, _ := strings.Cut(strings.TrimLeft(string(c.Type), "[\" \n"), `"`)
	return cmp.Or(name, "error")
}

func (c complaint) String() string {
	text := cmp.Or(c.Message, c.Details, c.kind())
	if len(c.Spans) > 0 {
		return c.Spans[0].File + ": " + text
	}
	return text
}

// record notes on each file of a batch what Semgrep said of it.
func (s *stage) record(r batch, scanned []stagedFile) error {
	byName := make(map[string]*stagedFile, len(scanned))
	for i, file := range scanned {
		byName[r.folder+"/"+file.name] = &scanned[i]
	}
	stranger := new(stagedFile)
	lookUp := func(name string) *stagedFile { return cmp.Or(byName[filepath.ToSlash(name)], stranger) }
	for _, name := range r.Paths.Scanned {
		lookUp(name).scanned = true
	}
	for _, place := range r.Time.GaveUp {
		lookUp(place.Location.Path).failure = "a function was too complex to follow data through"
	}
	for _, c := range r.Errors {
		if file := lookUp(c.Path); file != stranger {
			file.failure = c.kind()
		} else if len(s.response.Problems) < maxProblems && !slices.Contains(s.response.Problems, c.String()) {
			s.response.Problems = append(s.response.Problems, c.String())
		}
	}
	for _, found := range r.Results {
		file := lookUp(found.Path)
		file.results = append(file.results, found)
	}
	if len(stranger.results) > 0 {
		return abi.Errorf(abi.Failed, "Semgrep reported a file that it was not given")
	}
	return nil
}

// account says what became of every staged file, under the path that the caller knows.
// It trusts no silence: a file that Semgrep does not list as scanned has failed.
func (s *stage) account(batches []batch) error {
	done := 0
	for _, b := range batches {
		if err := s.record(b, s.files[done:][:b.files]); err != nil {
			return err
		}
		done += b.files
	}
	s.response.Remaining = len(s.files) - done
	for _, file := range s.files[done:min(done+2, len(s.files))] {
		s.response.Next = append(s.response.Next, file.path)
	}

	ruleNumbers := map[abi.SemgrepRule]int{}
	for _, file := range s.files[:done] {
		switch {
		case file.failure == "" && file.scanned:
			// The copy's name ends in the extension of the language that it was scanned as.
			s.count(file.name, abi.SemgrepKind{Scanned: 1})
		case file.failure == "" && file.language == language{}:
			s.count(file.path, abi.SemgrepKind{Uncovered: 1})
		default:
			s.fail(file.path, cmp.Or(file.failure, "Semgrep passed over it"))
		}
		if err := s.quote(file, ruleNumbers); err != nil {
			return err
		}
	}
	return nil
}

// quote adds a file's matches with their lines, which Semgrep itself gives only after a login.
func (s *stage) quote(file stagedFile, ruleNumbers map[abi.SemgrepRule]int) error {
	if len(file.results) == 0 {
		return nil
	}
	text, err := os.ReadFile(s.path(file.folder, file.name))
	for _, found := range file.results {
		rule := abi.SemgrepRule{
			ID: found.Rule, Severity: found.Extra.Severity, Message: found.Extra.Message,
			Fix: found.Extra.Fix, Metadata: string(found.Extra.Metadata),
		}
		if _, known := ruleNumbers[rule]; !known {
			ruleNumbers[rule] = len(s.response.Rules)
			s.response.Rules = append(s.response.Rules, rule)
		}
		s.response.Matches = append(s.response.Matches, abi.SemgrepMatch{
			Rule: ruleNumbers[rule], Path: file.path, Line: found.Start.Line,
			Column: found.Start.Col, Start: found.Start.Offset, End: found.End.Offset,
			Text: excerpt(text, found.Start.Offset, found.End.Offset),
		})
	}
	return err
}

// excerpt widens a match to whole lines, as far as the size of an excerpt allows.
func excerpt(text []byte, start, end int) string {
	start = min(max(start, 0), len(text))
	from := max(start-leadBytes, 0)
	from += bytes.LastIndexByte(text[from:start], '\n') + 1
	text = text[:min(from+excerptBytes, len(text))]
	end = min(max(end, start), len(text))
	if rest := bytes.IndexByte(text[end:], '\n'); rest >= 0 {
		text = text[:end+rest]
	}
	return strings.ToValidUTF8(string(text[from:]), "\uFFFD")
}
