package dashboard

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"cordon/hostfuncs/trail"
	"cordon/runtime/audit"
)

// An outcome is a call's audit.Status, or one of these.
type outcome string

const (
	// waited is an attempt that was told to come back once a person has answered.
	waited outcome = "waited"
	// change is the record of a change of state, and damaged a line that is no record. Neither is a call.
	change  outcome = "change"
	damaged outcome = "damaged"
)

var statuses = []audit.Status{audit.OK, audit.Denied, audit.Error, audit.Timeout, audit.Cancelled}

// An entry is one line of the log, as it is both listed and counted.
type entry struct {
	Position int64        `json:"position"`
	Outcome  outcome      `json:"outcome"`
	Record   audit.Record `json:"record,omitzero"`
	// Text is set in place of Record for a damaged line.
	Text string `json:"text,omitempty"`
}

func entryOf(position int64, line []byte) entry {
	const maxText = 2000
	var record audit.Record
	err := json.Unmarshal(line, &record)
	// Go reads some times that it cannot write.
	_, stampErr := record.Timestamp.MarshalText()
	_, expiresErr := record.Details.Expires.MarshalText()
	e := entry{Position: position, Outcome: outcome(record.Status), Record: record}
	switch {
	case errors.Join(err, stampErr, expiresErr) != nil || !slices.Contains(statuses, record.Status):
		text := trail.Clip(string(bytes.TrimRight(line, "\r\n")), maxText)
		return entry{Position: position, Outcome: damaged, Text: text}
	case record.Change:
		e.Outcome = change
	case record.Status == audit.Denied && record.Details.Reason == "approval_pending":
		e.Outcome = waited
	}
	return e
}

// mentions reports whether a path or the approval's id contains search, which is in lower case.
func (e entry) mentions(search string) bool {
	d := e.Record.Details
	contains := func(text string) bool { return strings.Contains(strings.ToLower(text), search) }
	return search == "" ||
		slices.ContainsFunc(slices.Concat(d.Touched, d.Refused, d.Missing, []string{d.Path, d.Approval}), contains)
}

// A cell is all that a filter can tell about an entry, apart from a search.
type cell struct {
	minute  int64
	outcome outcome
	// A change has a second agent and tool: those that it is about.
	agents, tools [2]string
}

func (e entry) cell() cell {
	r := e.Record
	// A caller can make up any number of names.
	if r.Details.Reason == "unknown_tool" {
		r.Tool = ""
	}
	return cell{
		minute: minuteOf(r.Timestamp), outcome: e.Outcome,
		agents: [2]string{r.Agent, r.Details.Subject}, tools: [2]string{r.Tool, r.Details.Tool},
	}
}

func minuteOf(t time.Time) int64 { return t.Truncate(time.Minute).Unix() / 60 }

// A filter is the one test of what is listed and what is counted, so the two agree.
type filter struct {
	agent, tool, search string
	outcome             outcome
	// These are minutes, and until is the first one left out.
	since, until int64
}

func (q *query) filter() filter {
	f := filter{
		agent: q.text("agent"), tool: q.text("tool"), search: strings.ToLower(q.text("search")),
		outcome: outcome(q.text("outcome")),
		since:   q.minute("since", math.MinInt64), until: q.minute("until", math.MaxInt64),
	}
	isStatus := slices.Contains(statuses, audit.Status(f.outcome))
	if !isStatus && !slices.Contains([]outcome{"", waited, change, damaged}, f.outcome) {
		q.err = fmt.Errorf("there is no outcome %.64q", f.outcome)
	}
	return f
}

func (f filter) selects(c cell) bool {
	return f.since <= c.minute && c.minute < f.until &&
		(f.outcome == "" || f.outcome == c.outcome) &&
		(f.agent == "" || slices.Contains(c.agents[:], f.agent)) &&
		(f.tool == "" || slices.Contains(c.tools[:], f.tool))
}
