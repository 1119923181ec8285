// Command secrets is the module of find_secrets. It reads every file under a
// path, and trusts none. No part of a secret reaches its result.
package main

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"cordon/modules/sdk"
	"cordon/modules/sdk/finding"
	"cordon/modules/sdk/scan"
	"cordon/modules/secrets/detect"
)

type args struct {
	Path     string `json:"path,omitempty" default:"." help:". is all files"`
	Exclude  string `json:"exclude,omitempty" help:"Globs to skip"`
	Encoding string `json:"encoding,omitempty"`
	Offset   int    `json:"offset,omitempty" paging:"true"`
}

const (
	// maxFindings keeps a dump of credentials within the module's memory.
	maxFindings = 100_000
	// A longer line than window is read in pieces, which overlap by more than a secret needs to be recognised.
	window, overlap = 256 << 10, 16 << 10
)

var (
	markers        = scan.MustCompile(detect.MarkerPattern() + "|" + secretKindPattern)
	assignments    = scan.MustCompile(detect.AssignedPattern)
	codeExtensions = strings.Fields(".c .cc .cpp .cs .cjs .dart .go .h .hpp .java .js .jsx .kt .mjs .php .py .rb .rs .scala .swift .tf .ts .tsx .vue")
)

func init() {
	sdk.Tool("find_secrets", "Find keys, tokens, passwords and private keys in files. Values are masked.", findSecrets)
	sdk.Warm[finding.Summary]()
	sdk.Warm[finding.Finding]()
}

// A search gathers one call's findings.
type search struct {
	result *sdk.Result
	found  []finding.Finding
	// manifests may hold a Kubernetes Secret, which takes more than one line to judge.
	manifests map[string]bool
	stopped   sdk.Coverage
}

func findSecrets(a args) (sdk.Text, error) {
	if err := sdk.UseEncoding(a.Encoding); err != nil {
		return nil, err
	}
	result, err := sdk.NewResult(a.Offset)
	if err != nil {
		return nil, err
	}
	s := search{result: result, manifests: map[string]bool{}}
	selection := sdk.Selection{Path: a.Path, Exclude: finding.Vendored + "," + a.Exclude, SkipVCS: true, NamesOnly: true}
	selection.SkipArchives = true // a build or a backup would repeat the project's findings
	options := scan.Options{Selection: selection, MaxText: window}
	coverage, err := markers.Lines(options, s.line)
	if err != nil {
		return nil, err
	}
	// A line that both scans match gives the same findings twice, and ranking drops the repeats.
	again, err := assignments.Lines(options, s.line)
	if err != nil {
		return nil, err
	}
	coverage.Add(sdk.Coverage{TimedOut: again.TimedOut})
	s.kubernetesSecrets()
	if coverage.Withheld > 0 {
		if err := s.nameWithheld(selection); err != nil {
			return nil, err
		}
	}
	coverage.Add(s.stopped)
	if !coverage.TimedOut {
		coverage.Withheld = 0 // they are named by now
	}
	finding.Skip(result, coverage)
	result.Add("Git history, and vendored folders such as node_modules, are not scanned")
	summary := finding.Summary{Checked: sdk.Count(coverage.Files, "file")}
	if len(s.found) > 0 {
		s.found, _ = finding.Rank(s.found, finding.Unrated)
		if a.Offset == 0 {
			summary.Verdict = verdict(s.found)
		}
		summary.Fix = "Revoke each real secret first, then move it out of the repository"
	} else if coverage.Files == 0 {
		result.NotChecked("there is no text file to scan")
		return finding.Nothing(result)
	}
	return summary.List(result, s.found, finding.Unrated)
}

func (s *search) line(l *scan.Line) bool {
	if len(s.found) >= maxFindings {
		return false
	}
	if l.Whole() {
		s.piece(l, string(l.Text), 0)
	} else {
		s.longLine(l)
	}
	if len(s.found) >= maxFindings {
		s.result.Incomplete(fmt.Sprintf("stopped after %d findings, in %s", maxFindings, l.Path))
	}
	return len(s.found) < maxFindings && !s.stopped.TimedOut
}

// piece searches the part of a line that starts at its byte from.
func (s *search) piece(l *scan.Line, text string, from int64) {
	if isSecretKind(text) {
		s.manifests[l.Path] = true
	}
	secrets := detect.Find(detect.Line{
		Text:      text,
		InCode:    slices.Contains(codeExtensions, path.Ext(l.Path)),
		Following: func() string { return s.read(l.Path, l.Offset+from+int64(len(text)), 400) },
	})
	// Each half of an overlap belongs to the piece that has the most text around it.
	isFirst, isLast := from == 0, from+int64(len(text)) == l.Length
	for _, secret := range secrets {
		if !isFirst && secret.Start < overlap/2 || !isLast && secret.Start >= len(text)-overlap/2 {
			continue
		}
		f := finding.Finding{
			Severity: secret.Severity, Rule: secret.Rule, Confidence: secret.Confidence, Path: l.Path, Line: int(l.Number), Snippet: secret.Masked,
		}
		// A token that its issuer marks works wherever it lies.
		if f.Confidence != finding.HighConfidence && isInSamples(l.Path) {
			f.Severity = finding.Low
		}
		if len(secrets) > 1 || l.Length > 1000 {
			f.Message = fmt.Sprintf("column %d", from+int64(secret.Start)+1)
		}
		s.found = append(s.found, f)
	}
}

var sampleWords = strings.Fields("test tests spec specs testdata fixtures example examples sample samples mock mocks")

// isInSamples reports whether a file is a test's or an example's, by its name or that of its own folder or the next.
func isInSamples(file string) bool {
	parts := strings.Split(strings.ToLower(file), "/")
	tail := strings.Join(parts[max(0, len(parts)-3):], "/")
	words := strings.FieldsFunc(tail, func(r rune) bool { return strings.ContainsRune("/._", r) })
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(sampleWords, word) })
}

func (s *search) longLine(l *scan.Line) {
	file, err := sdk.OpenText(l.Path)
	if err != nil {
		s.result.Unreadable(l.Path, err)
		return
	}
	defer file.Close()
	// Reading forwards only, since going back in gzip text starts it again.
	line, buffer := io.NewSectionReader(file, l.Offset, l.Length), make([]byte, window)
	for from, kept := int64(0), 0; from+int64(kept) < l.Length && len(s.found) < maxFindings; from += window - overlap {
		if sdk.TimeIsShort() {
			s.stopped.TimedOut, s.stopped.Reached = true, l.Path
			return
		}
		piece := buffer[:min(window, l.Length-from)]
		if _, err := io.ReadFull(line, piece[kept:]); err != nil {
			s.result.Unreadable(l.Path, err)
			return
		}
		s.piece(l, string(piece), from)
		kept = copy(buffer, buffer[window-overlap:])
	}
}

func (s *search) read(path string, offset int64, length int) string {
	response, err := sdk.Read(sdk.ReadRequest{Path: path, Text: true, Offset: offset, Length: length})
	if err != nil {
		s.result.Unreadable(path, err)
	}
	return string(response.Body)
}

// nameWithheld reports the credential files that the host lists but will not let this module read.
func (s *search) nameWithheld(selection sdk.Selection) error {
	folder := ""
	coverage, err := sdk.Walk(selection, func(e sdk.Entry) bool {
		if e.Withheld && (folder == "" || !strings.HasPrefix(e.Path, folder)) {
			folder = e.Path + "/"
			s.found = append(s.found, finding.Finding{
				Rule: withheldRule, Path: e.Path, Message: "Not read; make sure that it is not committed",
			})
			s.result.Item("credential file", "withheld by policy (see modules.secrets.allow_credentials)", e.Path)
		}
		return len(s.found) < 2*maxFindings
	})
	s.stopped.TimedOut = s.stopped.TimedOut || coverage.TimedOut
	return err
}

func main() {}
