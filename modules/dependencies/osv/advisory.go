package osv

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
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

// covers evaluates the target for the version whose Order key is at. It gives
// the version that ends the range that holds it, if there is one.
func (t *target) covers(at string) (hit bool, fixed string, err error) {
	for _, events := range t.ranges {
		in, end, rangeErr := inRange(t.ecosystem, events, at)
		if in {
			return true, end, nil
		}
		err = cmp.Or(err, rangeErr)
	}
	if _, listed := slices.BinarySearch(t.versions, at); listed {
		return true, "", nil
	}
	return false, "", err
}

func inRange(ecosystem Ecosystem, events []event, at string) (in bool, fixed string, err error) {
	type edge struct {
		event
		key  string
		rank int // among edges at one version: a fix, a new start, then the last affected
	}
	edges := make([]edge, 0, len(events))
	for _, e := range events {
		version := cmp.Or(e.Fixed, e.Introduced, e.LastAffected)
		key, ok := ecosystem.Order(version)
		switch {
		case version == "":
			continue
		case e.Introduced == "0":
			key = "" // before every version, pre-releases of 0 included
		case !ok:
			return false, "", fmt.Errorf("its range has %.40q, which is not a version", version)
		}
		edges = append(edges, edge{e, key, slices.Index([]string{e.Fixed, e.Introduced, e.LastAffected}, version)})
	}
	slices.SortFunc(edges, func(a, b edge) int { return cmp.Or(cmp.Compare(a.key, b.key), a.rank-b.rank) })
	for _, e := range edges {
		if e.key > at || e.key == at && e.LastAffected != "" {
			if in && e.Introduced != "" {
				continue
			}
			return in, e.Fixed, nil
		}
		in = e.Introduced != ""
	}
	return in, "", nil
}

// isMalware reports whether an advisory is about a package that is itself malware.
func isMalware(id string) bool { return strings.HasPrefix(id, "MAL-") }

// severity is the highest CVSS rating, or else the database's own.
func (a *advisory) severity(entry *affected) finding.Severity {
	if isMalware(a.ID) {
		return finding.Critical
	}
	highest := finding.Unrated
	for _, s := range slices.Concat(a.Severity, entry.Severity) {
		if rating, err := cvss31.Rating(baseScore(s.Score)); err == nil {
			severity, _ := finding.ParseSeverity(rating) // a score of zero rates nothing
			highest = max(highest, severity)
		}
	}
	if highest == finding.Unrated {
		highest, _ = finding.ParseSeverity(string(a.Database.Severity))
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
