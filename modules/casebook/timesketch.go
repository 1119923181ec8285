package main

import (
	"iter"
	"strconv"
	"time"

	"cordon/modules/internal/casefile"
	"cordon/modules/sdk"
)

func init() { formats["jsonl"] = format{write: writeJSONL, records: true} }

// An event is a row of a Timesketch timeline, which must have the first three fields. Timesketch drops a row
// with no time, so what has none goes by when it was added to the case, and its timestamp_desc says so.
type event struct {
	Message       string   `json:"message"`
	Datetime      string   `json:"datetime"`
	TimestampDesc string   `json:"timestamp_desc"`
	DataType      string   `json:"data_type"`
	Case          string   `json:"case"`
	Host          string   `json:"host,omitempty"`
	Level         string   `json:"level,omitempty"`
	Findings      []string `json:"findings,omitempty"`
	Tactics       []string `json:"tactics,omitempty"`
	Techniques    []string `json:"techniques,omitempty"`
	Entities      []string `json:"entities,omitempty"`
	Ref           string   `json:"ref,omitempty"`
	SHA256        string   `json:"file_sha256,omitempty"`
	// Record is pairs, so that a log's own names can neither replace these nor use up the index's fields.
	Record  [][2]string `json:"record,omitempty"`
	Clipped bool        `json:"clipped,omitempty"`
}

func writeJSONL(c *casefile.Case) (out []byte, _ error) {
	for e := range eventsOf(c) {
		line, err := sdk.JSON(e)
		if err != nil {
			return nil, err
		}
		out = append(append(out, line...), '\n')
	}
	return out, nil
}

// datetime is always of one width, since pandas, which reads it, may take the first row's layout for all.
func datetime(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000000-07:00") }

// eventsOf yields the timeline, then the notes, and then the risk and what is missing.
func eventsOf(c *casefile.Case) iter.Seq[event] {
	return func(yield func(event) bool) {
		for _, it := range c.Evidence {
			if !yield(evidenceEvent(c, it)) {
				return
			}
		}
		for _, e := range remarksOf(c) {
			if !yield(e) {
				return
			}
		}
	}
}

func remarksOf(c *casefile.Case) (events []event) {
	add := func(kind string, when time.Time, what, message string) {
		events = append(events, event{
			Message: message, Datetime: datetime(when), TimestampDesc: what, DataType: "cordon:" + kind, Case: c.Name,
		})
	}
	for _, note := range notesOf(c) {
		add("note", note.Added, "Note added", "The agent's words: "+noteWords(note))
	}
	add("risk", changedAt(c), "Case last changed", riskWords(c.Risk()))
	for _, sentence := range missing(c) {
		add("missing", changedAt(c), "Case last changed", sentence)
	}
	return events
}

func evidenceEvent(c *casefile.Case, it *casefile.Item) event {
	record := copyOf(it)
	e := event{
		// The opening also keeps the importer from taking a summary such as "null" for no message.
		Message:  "Evidence " + strconv.Itoa(it.Order) + ": " + it.Summary,
		DataType: "cordon:" + string(it.Kind), Case: c.Name, Host: it.Host,
		Ref: it.Ref(), SHA256: it.File.SHA256, Record: record.Fields, Clipped: record.Clipped,
	}
	e.Datetime, e.TimestampDesc = eventTime(it)
	if f := c.Gravest(it); f != nil {
		e.Level = f.Level
	}
	for f := range c.EachFinding(it) {
		e.Findings = append(e.Findings, f.Words())
		e.Tactics, e.Techniques = append(e.Tactics, f.Tactics...), append(e.Techniques, f.Techniques...)
	}
	e.Tactics, e.Techniques = distinct(e.Tactics), distinct(e.Techniques)
	for entity := range it.EachEntity() {
		e.Entities = append(e.Entities, string(entity))
	}
	return e
}

func eventTime(it *casefile.Item) (when, what string) {
	// pandas counts nanoseconds in 64 bits.
	const firstYear, lastYear = 1678, 2261
	switch {
	case it.Time.IsZero():
		return datetime(it.Added), "Added to the case; the evidence has no time"
	case it.Time.Year() < firstYear || it.Time.Year() > lastYear:
		return datetime(it.Added), "Added to the case; the evidence's own time is " + sdk.Stamp(it.Time)
	case it.Kind == casefile.WholeFile:
		return datetime(it.Time), "File last changed"
	}
	return datetime(it.Time), "Event time"
}
