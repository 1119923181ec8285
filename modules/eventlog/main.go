// Command eventlog is the module behind query_event_log and show_event. It trusts
// nothing in an event, which holds whatever an intruder typed.
package main

import (
	"regexp"
	"strings"

	"cordon/modules/sdk"
)

type args struct {
	Preset   string `json:"preset,omitempty" enum:"logons,successful_logons,failed_logons,new_accounts,admin_group_changes,new_services,scheduled_tasks,log_cleared,powershell_script_blocks,process_creation,defender_detections"` //nolint:lll // A tag is one line.
	Contains string `json:"contains,omitempty" help:"Text in any field"`
	Path     string `json:"path,omitempty" default:"." help:". is all files"`
	Channel  string `json:"channel,omitempty" default:"none" help:"A live Windows log"`
	EventID  string `json:"event_id,omitempty" help:"Such as 4624,4625"`
	Where    string `json:"where,omitempty" help:"Such as user=root,LogonType!=3. Also ~ (contains), <, >, a|b"`
	Fields   string `json:"fields,omitempty" help:"Columns, such as user,source"`
	Since    string `json:"since,omitempty" default:"none"`
	Until    string `json:"until,omitempty" default:"none"`
	GroupBy  string `json:"group_by,omitempty" help:"Fields to count by; also hour, day"`
	Distinct string `json:"distinct,omitempty" help:"A field to count in each group"`
	Sort     string `json:"sort,omitempty" enum:"newest,oldest,count,rare"`
	Limit    int    `json:"limit,omitempty" paging:"true"`
	Timezone string `json:"timezone,omitempty" help:"Of times that have none"`
	Encoding string `json:"encoding,omitempty"`
	Offset   int    `json:"offset,omitempty" paging:"true"`
	Resume   string `json:"resume,omitempty" default:"none"`
}

func init() {
	sdk.Tool("query_event_log", "Answer questions about logs of any kind: logons, accounts, services. "+
		"Pick a preset, or give contains. preset=logons says who got in.", queryEvents)
	sdk.Tool("show_event", "Show one record whole and decoded, or what surrounds it.", showEvent)
}

func main() {}

func queryEvents(a args) (sdk.Text, error) {
	result, err := sdk.NewResult(a.Offset)
	if err != nil {
		return nil, err
	}
	blank, aside := *result, *result
	q, err := ask(a, result, newNames())
	if sdk.CodeOf(err) == sdk.NotFound && hostName.MatchString(a.Path) {
		*result = blank
		if onHost, failed := ask(a.onHost(), result, newNames()); failed == nil && onHost.Matched > 0 {
			result.Add("no log has the path " + a.Path + ", so these are the events of the host of that name")
			q, a, err = onHost, a.onHost(), nil
		}
	}
	if err != nil {
		return nil, err
	}
	// A log may name a SID after a filter has judged it. It is then read again with the names known.
	if q.namedTooLate() {
		q.result.Add("some events were filtered before their SID's name was known, so the count may be wrong: " +
			"filter by the SID itself")
		if !q.covered.Partial {
			if again, err := ask(a, &blank, q.names.final()); err == nil && !again.covered.Partial {
				q = again
			}
		}
	}
	if err := q.Check(); err != nil && !q.covered.Partial {
		return nil, err
	}
	q.lookAround(&aside)
	q.lookAtSources(&aside)
	return q.report()
}

// ask reads the events that the arguments choose.
func ask(a args, result *sdk.Result, known *names) (*query, error) {
	q, err := newQuery(a, result, known)
	if err != nil {
		return nil, err
	}
	return q, q.read()
}

// hostName matches a path that may be meant for a host, as in "what happened on web01?".
var hostName = regexp.MustCompile(`^[A-Za-z][\w-]{0,62}$`)

// onHost takes the path for a host, with or without its domain, in every file.
func (a args) onHost() args {
	a.Where = strings.TrimSuffix("host="+a.Path+"|"+a.Path+".*,"+a.Where, ",")
	a.Path = ""
	return a
}
