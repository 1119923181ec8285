package main

import (
	"encoding/json"
	"slices"
	"time"

	"cordon/modules/internal/casefile"
	"cordon/modules/sdk"
)

// These are the documents of the dashboard's API, which docs/openapi.yaml describes.

func init() {
	formats["json"] = format{write: func(c *casefile.Case) ([]byte, error) { return sdk.JSON(documentOf(c)) }}
	formats["json-row"] = format{write: func(c *casefile.Case) ([]byte, error) { return sdk.JSON(rowOf(c)) }}
}

type caseRow struct {
	Name     string        `json:"name"`
	Owner    string        `json:"owner"`
	Status   string        `json:"status"`
	Severity string        `json:"severity,omitempty"`
	Opened   string        `json:"opened"`
	Changed  string        `json:"changed,omitempty"`
	From     string        `json:"from,omitempty"`
	To       string        `json:"to,omitempty"`
	Evidence int           `json:"evidence_count"`
	Risk     casefile.Risk `json:"risk"`
	// NotChecked says what of the case could not be read.
	NotChecked []string `json:"not_checked,omitempty"`
}

func rowOf(c *casefile.Case) caseRow {
	var gaps sdk.Gaps
	c.Report(&gaps)
	return caseRow{
		Name: c.Name, Owner: c.Owner, Status: c.Status, Severity: c.Severity,
		Opened:  sdk.Stamp(time.UnixMilli(c.Opened)),
		Changed: sdk.Stamp(c.Changed), From: sdk.Stamp(c.Span.First), To: sdk.Stamp(c.Span.Last),
		Evidence: len(c.Evidence), Risk: c.Risk(), NotChecked: gaps.Sentences(),
	}
}

type caseList struct {
	Cases      []caseRow `json:"cases"`
	NotChecked []string  `json:"not_checked,omitempty"`
}

func list(struct{}) (caseList, error) {
	all, err := sdk.Cases()
	l := caseList{Cases: []caseRow{}, NotChecked: all.Unreadable}
	for _, header := range all.Cases {
		c, err := casefile.Load(sdk.CaseRequest{Case: header.Name, Owner: header.Owner})
		if err != nil {
			l.NotChecked = append(l.NotChecked, header.Name+": "+sdk.AsError(err).Message)
			continue
		}
		l.Cases = append(l.Cases, rowOf(c))
	}
	return l, err
}

// A document is a whole case but for its records. Evidence names findings and entities by their places in those lists.
type document struct {
	caseRow
	Notes    []noteDocument     `json:"agent_notes"`
	Findings []findingDocument  `json:"findings"`
	Entities []entityDocument   `json:"entities"`
	Timeline []evidenceDocument `json:"timeline"`
	// AllTactics are ATT&CK's, in the order of an attack, whether or not the case has them.
	AllTactics []string `json:"all_tactics"`
}

type findingDocument struct {
	*casefile.Finding
	// Why is what a reason for the risk calls it.
	Why string `json:"why"`
}

type noteDocument struct {
	Added    string `json:"added"`
	Text     string `json:"text"`
	Severity string `json:"severity,omitempty"`
	Status   string `json:"status,omitempty"`
}

type entityDocument struct {
	Kind     string `json:"kind"`
	Name     string `json:"name"`
	Score    int    `json:"score"`
	Level    string `json:"level"`
	Evidence int    `json:"evidence_count"`
}

type evidenceDocument struct {
	// ID never changes.
	ID       int           `json:"id"`
	Kind     casefile.Kind `json:"kind"`
	Time     string        `json:"time,omitempty"`
	Host     string        `json:"host,omitempty"`
	Format   string        `json:"format,omitempty"`
	Summary  string        `json:"summary"`
	Ref      string        `json:"ref"`
	Findings []int         `json:"findings,omitempty"`
	Entities []int         `json:"entities,omitempty"`
}

func documentOf(c *casefile.Case) document {
	d := document{
		caseRow: rowOf(c), Notes: []noteDocument{}, Findings: []findingDocument{}, Entities: []entityDocument{},
		Timeline: []evidenceDocument{}, AllTactics: casefile.Tactics,
	}
	for _, note := range c.Notes {
		d.Notes = append(d.Notes, noteDocument{sdk.Stamp(note.Added), note.Summary, note.Severity, note.Status})
	}
	entities, findings := map[casefile.Entity]int{}, map[*casefile.Finding]int{}
	for i, n := range c.Nodes() {
		entities[n.Entity] = i
		d.Entities = append(d.Entities, entityDocument{
			Kind: n.Entity.Kind(), Name: n.Entity.Name(), Score: n.Score, Level: n.Risk().Level,
			Evidence: len(n.Evidence),
		})
	}
	for _, it := range c.Evidence {
		e := evidenceOf(it)
		for f := range c.EachFinding(it) {
			if _, known := findings[f]; !known {
				findings[f], d.Findings = len(d.Findings), append(d.Findings, findingDocument{f, f.Words()})
			}
			e.Findings = append(e.Findings, findings[f])
		}
		for entity := range it.EachEntity() {
			e.Entities = append(e.Entities, entities[entity])
		}
		d.Timeline = append(d.Timeline, e)
	}
	return d
}

func evidenceOf(it *casefile.Item) evidenceDocument {
	e := evidenceDocument{
		ID: it.Order, Kind: it.Kind, Host: casefile.HostName(it.Host), Format: it.Format, Summary: it.Summary,
		Ref: it.Ref(),
	}
	if !it.Time.IsZero() {
		e.Time = it.Time.Format(time.RFC3339Nano)
	}
	return e
}

type recordDocument struct {
	evidenceDocument
	Added string        `json:"added"`
	File  *sdk.CaseFile `json:"file"`
	casefile.Copy
}

// copyOf returns the fields of an item that was loaded with its record. A file has none.
func copyOf(it *casefile.Item) (c casefile.Copy) {
	if json.Unmarshal([]byte(it.Record), &c) != nil || c.Fields == nil {
		c.Fields = [][2]string{}
	}
	return c
}

func oneRecord(a recordArgs) (recordDocument, error) {
	c, err := casefile.Load(sdk.CaseRequest{Case: a.Case, Owner: a.Owner, Records: true})
	if err != nil {
		return recordDocument{}, err
	}
	at := slices.IndexFunc(c.Evidence, func(it *casefile.Item) bool { return it.Order == a.ID })
	if at < 0 {
		return recordDocument{}, sdk.Errorf(sdk.NotFound, "the case has no evidence %d", a.ID)
	}
	it := c.Evidence[at]
	return recordDocument{evidenceOf(it), sdk.Stamp(it.Added), it.File, copyOf(it)}, nil
}
