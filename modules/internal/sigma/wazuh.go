package sigma

import (
	"strings"

	"cordon/modules/internal/evtx"
	"cordon/modules/internal/logs"
)

// wazuhSystem has Wazuh's names for the fields of a Windows event's System.
var wazuhSystem = map[string]string{
	"providerName": "Provider", "eventID": "EventID", "channel": "Channel", "computer": "Computer", "level": "Level",
}

// wazuhEscapes undoes what Wazuh's agent adds to a value, beside JSON's own escapes.
var wazuhEscapes = strings.NewReplacer(`\\`, `\`, `\"`, `"`, "&lt;", "<", "&gt;", ">", "&amp;", "&")

// unwrapped returns the Windows event in a Wazuh alert, and any other entry as it is.
func unwrapped(e *logs.Entry) *logs.Entry {
	if e.Format != logs.Wazuh {
		return e
	}
	var system, data []logs.Field
	for _, f := range e.Fields() {
		if name, isData := strings.CutPrefix(f.Name, "data.win.eventdata."); isData {
			initial := min(len(name), 1)
			name = strings.ToUpper(name[:initial]) + name[initial:]
			data = append(data, logs.Field{Name: name, Value: wazuhEscapes.Replace(f.Value)})
		} else if name, isSystem := strings.CutPrefix(f.Name, "data.win.system."); isSystem && wazuhSystem[name] != "" {
			system = append(system, logs.Field{Name: wazuhSystem[name], Value: f.Value})
		}
	}
	event, err := evtx.NewEvent(system, data)
	if err != nil {
		return e
	}
	event.Time = e.Time()
	return &logs.Entry{Place: e.Place, Format: logs.Windows, Windows: event}
}
