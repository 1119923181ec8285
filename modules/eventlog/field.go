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
	// finders has one for each field that has been asked for, by its Index.
	finders []finder
}

func eventOf(r record.Record) *evtx.Event { return r.(*event).Event }

func (e *event) Time() time.Time { return e.Event.Time }

func (e *event) Values(f *record.Field) []string {
	for len(e.finders) <= f.Index {
		e.finders = append(e.finders, nil)
	}
	if e.finders[f.Index] == nil {
		e.finders[f.Index] = newFinder(f.Name)
	}
	e.values = e.values[:0]
	if value, ok := e.finders[f.Index](e.Event); ok {
		e.values = append(e.values, value)
	}
	return e.values
}

func (e *event) Any(test func(string) bool) bool {
	passes := func(f evtx.Field) bool { return test(f.Value) }
	return slices.ContainsFunc(e.Data(), passes) || slices.ContainsFunc(e.System(), passes)
}

func (e *event) Names() []string {
	names := []string{"Provider", "EventID", "Computer", "Level"}
	for _, f := range e.Data() {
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

// A finder gives one field of any event, and whether the event has it.
type finder func(*evtx.Event) (string, bool)

// derived are the fields that are computed for an event that has none of that name.
var derived = map[string]finder{"taskcommand": taskCommand, "reason": failureReason}

// newFinder finds a field by its name, then by its synonyms, or derives it.
func newFinder(name string) finder {
	lower := strings.ToLower(name)
	keys, derive := []*evtx.Key{evtx.KeyOf(name)}, derived[lower]
	for _, other := range synonyms[lower] {
		keys = append(keys, evtx.KeyOf(other))
	}
	return func(e *evtx.Event) (string, bool) {
		for _, key := range keys {
			if value, ok := e.Find(key); ok {
				return value, true
			}
		}
		if derive == nil {
			return "", false
		}
		return derive(e)
	}
}

func (find finder) in(e *evtx.Event) string {
	value, _ := find(e)
	return value
}

// The fields that presets judge, of those that go by several names or are derived.
var (
	imageField       = newFinder("Image")
	parentImageField = newFinder("ParentImage")
	imagePathField   = newFinder("ImagePath")
	taskCommandField = newFinder("TaskCommand")
)

// failureReason gives the status that says most about a failed logon.
func failureReason(e *evtx.Event) (string, bool) {
	if sub, ok := e.Lookup("SubStatus"); ok && sub != "0x0" {
		return sub, true
	}
	return e.Lookup("Status")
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
