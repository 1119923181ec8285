// Command eventlog is the module behind query_event_log and show_event. It trusts
// nothing in an event, which holds whatever an intruder typed.
package main

import (
	"regexp"
	"strings"

	"cordon/modules/internal/filekind"
	"cordon/modules/internal/logs"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
)

// A small model fills these in from the top, so their order was chosen by score.
type args struct {
	Contains string `json:"contains,omitempty" help:"One user, address or name from the question"`
	Preset   string `json:"preset,omitempty" enum:"logons,successful_logons,failed_logons,new_accounts,admin_group_changes,new_services,scheduled_tasks,log_cleared,powershell_script_blocks,process_creation,defender_detections"` //nolint:lll // A tag is one line.
	Path     string `json:"path,omitempty" default:"." help:". is all files"`
	Channel  string `json:"channel,omitempty" default:"none" help:"A live Windows log"`
	EventID  string `json:"event_id,omitempty" help:"Windows only"`
	Where    string `json:"where,omitempty" help:"Such as user=root,LogonType!=3. Also ~ (contains), <, >, a|b"`
	Fields   string `json:"fields,omitempty" default:"none"`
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

	// host is a path that named no file, and is taken for a host's name.
	host string
	// inName, if set, keeps the files that have it in their path.
	inName string
}

func init() {
	sdk.Tool("query_event_log", "Answer any question about logs (Linux, SSH, Windows, proxy): who logged on, "+
		"from where, when, how often; new accounts, services. Pick a preset, or give one name or address as contains.",
		queryEvents)
	sdk.Tool("show_event", "Show one record whole, by the ref from an earlier result.", showEvent)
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
		if onHost, failed := ask(a.onHost(), result, newNames()); failed == nil && onHost.knowsHost(aside) {
			result.Add("no log has the path " + a.Path + ", so these are the events of the host of that name")
			q, a, err = onHost, a.onHost(), nil
		}
	}
	if sdk.CodeOf(err) == sdk.NotFound && a.Contains == "" && isAddress(a.Path) {
		return nil, sdk.Errorf(sdk.NotFound,
			`no log has the path %s. To find that address, make %s with "contains": %[1]q and no path`,
			a.Path, sdk.CorrectedCall)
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
	q.lookCloser(&aside)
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

// dottedName matches an IPv4 address, or a domain of three labels or more.
var dottedName = regexp.MustCompile(`^([\w-]{1,63}\.){2,8}[\w-]{1,63}$`)

// isAddress reports whether a path is more like an address than like the name of a log, such as auth.log.1.
func isAddress(path string) bool { return dottedName.MatchString(path) && !filekind.Of(path).IsLog }

// onHost takes the path for a host, in every file.
func (a args) onHost() args {
	a.host = a.Path
	a.Path = ""
	return a
}

// isOn chooses the records of a host, with or without its domain.
func isOn(host string) record.Func {
	return func(r record.Record) bool {
		name, _, _ := strings.Cut(logs.Host.Value(r), ".")
		return strings.EqualFold(name, host)
	}
}

// knowsHost reports whether any record is of the query's host, whatever the other filters say.
func (q *query) knowsHost(scratch sdk.Result) bool {
	if q.Matched > 0 || q.overview {
		return q.Matched > 0
	}
	all, err := ask(q.args.unfiltered(), &scratch, q.names.final())
	return err == nil && all.Matched > 0
}
