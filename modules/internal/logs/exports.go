package logs

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"cordon/modules/internal/evtx"
	"cordon/modules/sdk/record"
	"cordon/modules/sdk/sweep"
)

// sniffEventXML takes what Event Viewer and wevtutil save: <Event> elements, with or without one around them.
func sniffEventXML(_ *file, head string) (layout, bool) {
	start := eventStart([]byte(head))
	isXML := strings.HasPrefix(strings.TrimSpace(head), "<") && start >= 0 && strings.Contains(head[start:], "<System>")
	// Sysmon for Linux puts its events in syslog's lines, after a priority.
	if !isXML || isDigit(strings.TrimSpace(head)[1]) {
		return layout{}, false
	}
	return layout{
		format: Windows, numbering: byRecordID, divisible: always,
		cutter: func(int64) sweep.Cutter { return cutEvent },
		parse:  func(text string, e *Entry) parsed { return recordIf(e.readXML(text)) },
	}, true
}

func (e *Entry) readXML(text string) bool {
	event, err := evtx.ParseXML(text)
	if err == nil {
		e.setWindows(event)
	}
	return err == nil
}

const eventTag = "<Event"

// eventStart finds <Event, and not <Events or <EventData. No value can hold it, since XML escapes a "<".
func eventStart(text []byte) int {
	for at := 0; ; {
		found := bytes.Index(text[at:], []byte(eventTag))
		if found < 0 || at+found+len(eventTag) == len(text) {
			return -1
		}
		at += found + len(eventTag)
		if text[at] == '>' || text[at] <= ' ' {
			return at - len(eventTag)
		}
	}
}

// cutEvent is a sweep.Cutter. An event that is cut short ends where the next starts, and will not parse.
func cutEvent(text []byte, atEnd bool) (skip, length int) {
	skip = eventStart(text)
	switch {
	case skip < 0 && atEnd:
		return len(text), 0
	case skip < 0:
		return max(len(text)-len(eventTag), 0), 0
	}
	if next := eventStart(text[skip+1:]); next >= 0 {
		return skip, next + 1
	}
	if atEnd {
		return skip, len(text) - skip
	}
	return skip, 0
}

// windowsExports are the formats that hold Windows events as JSON or as a table.
var windowsExports = []*Format{
	windowsExport(marks("Event.System.EventID,Event.System.EventID.#text"),
		"Event.System.TimeCreated.#attributes.SystemTime,Event.System.TimeCreated_attributes.SystemTime", fromDump),
	windowsExport(marks("winlog.event_id", "winlog.channel"), "@timestamp", fromWinlogbeat),
	windowsExport(marks("Event ID", "Source", "Date and Time"), "Date and Time", fromViewer),
	windowsExport(marks("Id", "ProviderName,Message", "TimeCreated"), "TimeCreated,TimeCreated.value", fromViewer),
	windowsExport(marks("EventID,InstanceId", "Source", "EntryType", "TimeGenerated"), "TimeGenerated", fromViewer),
	windowsExport(marks("EventID", "Channel"), "UtcTime,@timestamp,TimeCreated,EventTime", fromFlat),
}

func windowsExport(marks []getter, timeFields string, convert func(*Entry) (system, data []Field)) *Format {
	format := *Windows
	format.marks, format.time, format.toWindows = marks, first(timeFields), convert
	return &format
}

// becomeWindows makes an exported record the event that it stands for. It keeps its own fields too.
func (e *Entry) becomeWindows(convert func(*Entry) (system, data []Field)) bool {
	event, err := evtx.NewEvent(convert(e))
	if err != nil {
		return false
	}
	event.Time = e.when
	e.Windows = event
	return true
}

// eachPath visits the values of a record that is JSON, with the keys that lead to each.
func eachPath(e *Entry, visit func(keys []string, value string)) {
	if j, isJSON := e.own.(*record.JSON); isJSON {
		j.Each(visit)
		return
	}
	for _, f := range fieldsOf(e.own) {
		visit(strings.Split(f.Name, "."), f.Value)
	}
}

// fromDump reads the JSON that follows the XML, as evtx_dump and Chainsaw write it.
func fromDump(e *Entry) (system, data []Field) {
	eachPath(e, func(keys []string, value string) {
		if keys[len(keys)-1] == "#text" {
			keys = keys[:len(keys)-1]
		}
		if len(keys) < 3 || keys[0] != "Event" {
			return
		}
		switch name := keys[len(keys)-1]; {
		case name == "xmlns" || keys[1] == "RenderingInfo":
		case keys[1] == "System":
			system = append(system, Field{Name: cmp.Or(evtx.SystemNames[name], name), Value: value})
		case name == "Data":
			data = append(data, Field{Value: value})
		default:
			data = append(data, Field{Name: name, Value: value})
		}
	})
	return system, data
}

// systemFields renames some of a record's fields, each given as "Name=its,names,there".
func systemFields(renames ...string) func(*Entry) []Field {
	var names []string
	var getters []getter
	for _, rename := range renames {
		name, from, _ := strings.Cut(rename, "=")
		names, getters = append(names, name), append(getters, first(from))
	}
	return func(e *Entry) []Field {
		system := make([]Field, 0, len(names))
		for i, get := range getters {
			if value := get(e); value != "" {
				system = append(system, Field{Name: names[i], Value: value})
			}
		}
		return system
	}
}

var (
	winlogbeatSystem = systemFields("Provider=winlog.provider_name", "EventID=winlog.event_id",
		"Channel=winlog.channel", "Computer=winlog.computer_name", "EventRecordID=winlog.record_id")
	flatSystem = systemFields("Provider=SourceName,ProviderName,Provider", "EventID=EventID", "Channel=Channel",
		"Computer=Computer,Hostname", "EventRecordID=EventRecordID,RecordNumber")
)

func fromWinlogbeat(e *Entry) (system, data []Field) {
	eachPath(e, func(keys []string, value string) {
		if len(keys) == 3 && keys[0] == "winlog" && (keys[1] == "event_data" || keys[1] == "user_data") {
			data = append(data, Field{Name: keys[2], Value: value})
		}
	})
	return winlogbeatSystem(e), data
}

// fromFlat reads an event whose fields all lie side by side, as NXLog writes them.
func fromFlat(e *Entry) (system, data []Field) {
	system = flatSystem(e)
	return system, slices.DeleteFunc(fieldsOf(e.own), func(f Field) bool {
		return slices.Contains(system, f)
	})
}
