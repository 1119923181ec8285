package logs

import (
	"net/netip"
	"slices"
	"strings"

	"cordon/modules/sdk/record"
)

// The fields that every format answers to, where it has them.
var (
	Host    = record.Named("host")
	User    = record.Named("user")
	Source  = record.Named("source")
	Outcome = record.Named("outcome")
	URL     = record.Named("url")

	commonFields = record.ParseFields("host,user,source,outcome,program,message,method,url,status,agent,command")
)

// The values of Outcome.
const (
	Success = "success"
	Failure = "failure"
	// Attempt is a line that sshd or PAM writes beside a failure, or in place of one.
	Attempt = "attempt"
	// Interrupted is a usual step on the way to a logon, such as the demand for a second factor.
	Interrupted = "interrupted"
)

// A Format says what the fields of one kind of log mean.
type Format struct {
	// Name is the value of the field "format".
	Name string
	// Event has the two fields that say what kind of event a record is, the broader first.
	Event []*record.Field
	// Columns are those that a row shows after its time. With none, it shows all the fields.
	Columns []*record.Field
	// Session has the fields that may tie a record to others of its session. The first that it has counts.
	Session []*record.Field

	// marks are what a JSON or CSV record must all have, to be of this format.
	marks []getter
	time  getter
	// isUnknown marks a format whose fields are only guessed at.
	isUnknown bool
	// toWindows, if set, takes a Windows event out of a record that exports one.
	toWindows func(*Entry) (system, data []Field)
	// utc says that the format's times are UTC, even where they do not say so.
	utc bool
	// mapped has the common fields, and any that are computed, by their names in lower case.
	mapped fieldMap
	// isLogon reports whether a record is an attempt to log on. Its Outcome says how that went.
	isLogon func(*Entry) bool
	// byIndex is mapped by a field's Index, filled as fields are asked for.
	byIndex []getter
}

// A getter gives one value of an entry, or "".
type getter func(*Entry) string

type fieldMap map[string]getter

var everyFormat = fieldMap{
	"file":   func(e *Entry) string { return e.Place.Path },
	"format": func(e *Entry) string { return e.Format.Name },
}

func absent(*Entry) string { return "" }

func (f *Format) getter(field *record.Field) getter {
	if field.Index < len(f.byIndex) && f.byIndex[field.Index] != nil {
		return f.byIndex[field.Index]
	}
	name, get := strings.ToLower(field.Name), absent
	for _, known := range []fieldMap{everyFormat, f.mapped} {
		if known[name] != nil {
			get = known[name]
		}
	}
	f.byIndex = append(f.byIndex, make([]getter, max(field.Index+1-len(f.byIndex), 0))...)
	f.byIndex[field.Index] = get
	return get
}

func (f *Format) fits(e *Entry) bool {
	return !slices.ContainsFunc(f.marks, func(mark getter) bool { return mark(e) == "" })
}

// IsLogon reports whether the entry is an attempt to log on. Its Outcome says how that went.
func (e *Entry) IsLogon() bool {
	return e.Format.isLogon != nil && e.Format.isLogon(e) && e.Common(Outcome) != Interrupted
}

// first gets the first value that any of some fields has. Many logs write "-" for none.
func first(names string) getter {
	fields := record.ParseFields(names)
	return func(e *Entry) string {
		for _, f := range fields {
			for _, value := range e.Own(f) {
				if value != "" && value != "-" {
					return value
				}
			}
		}
		return ""
	}
}

// marks takes the fields that a record must have. Each argument lists alternatives.
func marks(each ...string) (all []getter) {
	for _, names := range each {
		all = append(all, first(names))
	}
	return all
}

// address is first for a client's address, which it gives without its port.
func address(names string) getter {
	get := first(names)
	return func(e *Entry) string { return bareAddress(get(e)) }
}

func bareAddress(text string) string {
	if strings.Count(text, ":") == 1 || strings.HasPrefix(text, "[") {
		if withPort, err := netip.ParseAddrPort(text); err == nil {
			return withPort.Addr().Unmap().String()
		}
	}
	return record.Unmapped(strings.Trim(text, "[]"))
}

func decoded(get getter) getter { return func(e *Entry) string { return DecodeURL(get(e)) } }

// outcome reads a field whose values say how something went. Each list has words between commas.
func outcome(names, successes, failures string) getter {
	get, meanings := first(names), map[string]string{}
	for meaning, words := range map[string]string{Success: successes, Failure: failures} {
		for word := range strings.SplitSeq(words, ",") {
			meanings[word] = meaning
		}
	}
	return func(e *Entry) string { return meanings[strings.ToLower(get(e))] }
}

// verdict is Success or Failure.
func verdict(succeeded bool) string {
	if succeeded {
		return Success
	}
	return Failure
}

func hasOutcome(e *Entry) bool { return e.Common(Outcome) != "" }

// is returns a test of whether a field has one of some values, whatever their case.
func is(name string, values ...string) func(*Entry) bool {
	test := record.Is(record.Named(name), values...)
	return func(e *Entry) bool { return test.Holds(e) }
}

var fields = record.ParseFields
