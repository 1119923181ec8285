// Command eventlog is the module behind query_event_log. It trusts nothing in
// an event, which holds whatever an intruder typed.
package main

import (
	"cordon/modules/sdk"
)

type args struct {
	Path     string `json:"path,omitempty" help:".evtx file, or a folder of them"`
	Channel  string `json:"channel,omitempty" help:"Live Windows channel, such as Security"`
	Preset   string `json:"preset,omitempty" enum:"successful_logons,failed_logons,new_accounts,admin_group_changes,new_services,scheduled_tasks,log_cleared,powershell_script_blocks,process_creation,defender_detections"`
	EventID  string `json:"event_id,omitempty" help:"Such as 4624,4625"`
	Where    string `json:"where,omitempty" help:"Such as LogonType=10,TargetUserName!=SYSTEM. Also ~ (contains), <, >, a|b"`
	Contains string `json:"contains,omitempty" help:"Text in any field"`
	Fields   string `json:"fields,omitempty" help:"Columns, such as TargetUserName,IpAddress"`
	Since    string `json:"since,omitempty" help:"ISO time, or an age such as 24h"`
	Until    string `json:"until,omitempty"`
	GroupBy  string `json:"group_by,omitempty" help:"Fields to count by; also hour, day"`
	Offset   int    `json:"offset,omitempty" paging:"true"`
	Resume   string `json:"resume,omitempty" help:"From a partial result"`
}

func init() {
	sdk.Tool("query_event_log",
		"Query Windows event logs, flagged then newest first. With no filter, counts events by provider and id: start there.", queryEvents)
}

func main() {}

func queryEvents(a args) (sdk.Text, error) {
	result, err := sdk.NewResult(a.Offset)
	if err != nil {
		return nil, err
	}
	blank := *result
	q, err := ask(a, result, newNames())
	if err != nil {
		return nil, err
	}
	// A log may name a SID after a filter has judged it. It is then read again with the names known.
	if q.namedTooLate() {
		q.result.Add("some events were filtered before their SID's name was known, so the count may be wrong: " +
			"filter by the SID itself")
		if !q.partial {
			if again, err := ask(a, &blank, q.names.final()); err == nil && !again.partial {
				q = again
			}
		}
	}
	if err := q.Check(); err != nil && !q.partial {
		return nil, err
	}
	return q.report()
}

// ask reads the events that the arguments choose.
func ask(a args, result *sdk.Result, known *names) (*query, error) {
	q, err := newQuery(a, result, known)
	switch {
	case err != nil:
		return nil, err
	case a.Channel != "" && a.Path != "":
		return nil, sdk.Errorf(sdk.Invalid, "give path for a saved log or channel for a live one, not both")
	case a.Channel != "":
		return q, q.readChannel()
	}
	return q, q.readFiles()
}
