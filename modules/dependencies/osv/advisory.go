package osv

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	cvss20 "github.com/pandatix/go-cvss/20"
	cvss30 "github.com/pandatix/go-cvss/30"
	cvss31 "github.com/pandatix/go-cvss/31"
	cvss40 "github.com/pandatix/go-cvss/40"

	"cordon/modules/internal/yamltree"
	"cordon/modules/sdk"
	"cordon/modules/sdk/finding"
)

// advisory holds the fields of an OSV record that matching needs.
type advisory struct {
	ID        string
	Aliases   []string
	Upstream  []string
	Related   []string
	Withdrawn string
	Summary   string
	Details   string
	Severity  []score
	Affected  []affected
	Database  struct{ Severity label } `json:"database_specific" yaml:"database_specific"`
}

type score struct{ Score string }

type affected struct {
	Package  struct{ Ecosystem, Name string }
	Severity []score
	Versions []string
	Ranges   []struct {
		Type   string
		Events []event
	}
	// Debian's advisories have an urgency, and Ubuntu's older ones a priority.
	Specific struct {
		Urgency  label
		Priority label `json:"ubuntu_priority" yaml:"ubuntu_priority"`
	} `json:"ecosystem_specific" yaml:"ecosystem_specific"`
}

type event struct {
	Introduced   string
	Fixed        string
	LastAffected string `json:"last_affected" yaml:"last_affected"`
}

// label is a database's own rating. The schema leaves its type open, so anything but a string is ignored.
type label string

func (l *label) UnmarshalJSON(text []byte) error {
	*l = label(bytes.Trim(text, `"`))
	return nil
}

func decode(text []byte) (*advisory, error) {
	var a advisory
	var err error
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		err = json.Unmarshal(text, &a)
	} else {
		for document, parseErr := range yamltree.Documents(text) {
			err = cmp.Or(err, parseErr, document.Decode(&a))
		}
	}
	if err == nil && a.ID == "" {
		err = errors.New("not an OSV advisory: it has no id")
	}
	return &a, err
}

// orderedRanges leaves out those of commits, which cannot be ordered without the repository.
func (entry *affected) orderedRanges() (ranges [][]event) {
	for _, r := range entry.Ranges {
		if r.Type != "GIT" {
			ranges = append(ranges, r.Events)
		}
	}
	return ranges
}

// upstreamCVEs returns the CVE ids that a distribution's advisory passes on. AlmaLinux's,
// and all from before the schema had upstream, list them as related.
func (a *advisory) upstreamCVEs() []string {
	isOfDistribution := len(a.Affected) > 0 && Ecosystem(a.Affected[0].Package.Ecosystem).IsDistribution()
	if isOfDistribution && len(a.Upstream) == 0 && len(a.Aliases) == 0 && !strings.HasPrefix(a.ID, "CVE-") {
		return onlyCVEs(a.Related)
	}
	return onlyCVEs(a.Upstream)
}

// isMalware reports whether an advisory is about a package that is itself malware.
func isMalware(id string) bool { return strings.HasPrefix(id, "MAL-") }

// severity is the highest CVSS rating, or else the database's own word. Rating is that of a.Severity.
// A distribution that calls a flaw harmless knows its own build, so that makes it low.
func (a *advisory) severity(entry *affected, rating finding.Severity) finding.Severity {
	if isMalware(a.ID) {
		return finding.Critical
	}
	words := []string{string(a.Database.Severity), string(entry.Specific.Urgency), string(entry.Specific.Priority)}
	for _, s := range slices.Concat(a.Severity, entry.Severity) {
		words = append(words, s.Score) // Ubuntu's score is a word
	}
	if word, _, found := strings.Cut(a.Summary, ":"); found && Ecosystem(entry.Package.Ecosystem).UsesRPM() {
		words = append(words, word) // as in "Important: sudo security update"
	}
	own := finding.Unrated
	for _, word := range words {
		word = strings.ToLower(strings.TrimRight(word, "*")) // Debian's stars mark a rating taken from NVD
		if word == "unimportant" || word == "negligible" {
			return finding.Low
		}
		own = max(own, ratingWords[word])
	}
	return cmp.Or(max(rating, highestRating(entry.Severity)), own)
}

var ratingWords = map[string]finding.Severity{
	"info": finding.Low, "low": finding.Low,
	"medium": finding.Medium, "moderate": finding.Medium, "warning": finding.Medium,
	"high": finding.High, "important": finding.High, "error": finding.High,
	"critical": finding.Critical,
}

func highestRating(scores []score) (highest finding.Severity) {
	for _, s := range scores {
		if rating, err := cvss31.Rating(baseScore(s.Score)); err == nil {
			severity, _ := finding.ParseSeverity(rating) // a score of zero rates nothing
			highest = max(highest, severity)
		}
	}
	return highest
}

func baseScore(vector string) float64 {
	if v, err := cvss31.ParseVector(vector); err == nil {
		return v.BaseScore()
	}
	if v, err := cvss40.ParseVector(vector); err == nil {
		return v.Score()
	}
	if v, err := cvss30.ParseVector(vector); err == nil {
		return v.BaseScore()
	}
	if v, err := cvss20.ParseVector(vector); err == nil {
		return v.BaseScore()
	}
	return 0
}

// headline is the summary, or the start of the details, on one short line.
func (a *advisory) headline() string {
	const most = 110
	text := cmp.Or(a.Summary, a.Details)
	return sdk.Clip(strings.Join(strings.Fields(text[:min(len(text), 8*most)]), " "), most)
}
