package main

import (
	"slices"
	"strings"
	"time"

	"cordon/modules/internal/evtx"
	"cordon/modules/sdk/record"
)

// An event is a record of a Windows log.
type event struct {
	*evtx.Event
	names  *names
	values []string
}

func eventOf(r record.Record) *evtx.Event { return r.(*event).Event }

func (e *event) Time() time.Time { return e.Event.Time }

func (e *event) Values(f *record.Field) []string {
	e.values = e.values[:0]
	if value, ok := lookup(e.Event, f.Name); ok {
		e.values = append(e.values, value)
	}
	return e.values
}

func (e *event) Any(test func(string) bool) bool {
	passes := func(f evtx.Field) bool { return test(f.Value) }
	return slices.ContainsFunc(e.Data, passes) || slices.ContainsFunc(e.System, passes)
}

func (e *event) Names() []string {
	names := []string{"Provider", "EventID", "Computer", "Level"}
	for _, f := range e.Data {
		names = append(names, f.Name)
	}
	return names
}

func (e *event) Explain(f *record.Field, value string) string {
	return e.explainToFilter(f.Name, value)
}

// synonyms lets one column serve events that spell the same fact differently,
// and lets a result's own column names be sent back.
var synonyms = map[string][]string{
	"id": {"EventID"}, "event_id": {"EventID"}, "record": {"EventRecordID"},
	"image": {"NewProcessName"}, "parentimage": {"ParentProcessName"}, "user": {"SubjectUserName", "UserContext", "UserName"},
	"imagepath": {"ServiceFileName"}, "starttype": {"ServiceStartType"}, "accountname": {"ServiceAccount"},
	"workstationname": {"Workstation"},
}

// lookup finds a field of the event, or one derived from it.
func lookup(e *evtx.Event, name string) (string, bool) {
	if value, ok := e.Lookup(name); ok {
		return value, true
	}
	switch name = strings.ToLower(name); name {
	case "taskcommand":
		return taskCommand(e)
	case "reason": // of a failed logon
		if sub, ok := e.Lookup("SubStatus"); ok && sub != "0x0" {
			return sub, true
		}
		return e.Lookup("Status")
	}
	for _, other := range synonyms[name] {
		if value, ok := e.Lookup(other); ok {
			return value, true
		}
	}
	return "", false
}

func valueOf(e *evtx.Event, name string) string {
	value, _ := lookup(e, name)
	return value
}

var xmlEntities = strings.NewReplacer("&quot;", `"`, "&apos;", "'", "&lt;", "<", "&gt;", ">", "&amp;", "&")

// taskCommand picks what a scheduled task runs out of its definition.
func taskCommand(e *evtx.Event) (string, bool) {
	definition, ok := e.Lookup("TaskContent")
	if !ok {
		definition, ok = e.Lookup("TaskContentNew")
	}
	var words []string
	for element := range strings.SplitSeq(definition, "<") {
		if name, text, _ := strings.Cut(element, ">"); name == "Command" || name == "Arguments" {
			words = append(words, text)
		}
	}
	return xmlEntities.Replace(strings.Join(words, " ")), ok
}
