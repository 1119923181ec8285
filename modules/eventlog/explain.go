package main

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"cordon/modules/internal/evtx"
	"cordon/modules/internal/logs"
	"cordon/modules/sdk/record"
)

// accounts holds the latest name that the log gives each SID.
type accounts map[string]account

type account struct {
	name string
	time time.Time
	// order counts the accounts that were known before it.
	order int
}

// namedSIDs maps a field that holds a SID to the one that names it.
var namedSIDs = map[string]string{"SubjectUserSid": "SubjectUserName", "TargetUserSid": "TargetUserName", "TargetSid": "TargetUserName"}

const maxAccounts = 100_000

var sidFields = evtx.NewKey(slices.Collect(maps.Keys(namedSIDs))...)

func (a accounts) learn(e *evtx.Event) {
	e.EachData(sidFields, func(f evtx.Field) {
		if !isSID(f.Value) || wellKnownSIDs[f.Value] != "" {
			return
		}
		if name := e.Get(namedSIDs[f.Name]); name != "" && name != "-" && len(name)+len(f.Value) < 256 {
			a.note(f.Value, name, e.Time)
		}
	})
}

// note takes a name for a SID, unless a later event has given one.
func (a accounts) note(sid, name string, at time.Time) {
	old, known := a[sid]
	if !known {
		old.order = len(a)
	}
	if len(a) < maxAccounts && !old.time.After(at) {
		a[sid] = account{name, at, old.order}
	}
}

// explainIn is explain for a value of an event, whose other fields may say what it means.
func (a accounts) explainIn(e *evtx.Event, field, value string) string {
	if !strings.EqualFold(field, accessMask) {
		return a.explain(field, value)
	}
	if e.Get("ObjectServer") == "DS" {
		return beside(value, rightsIn("DS", value))
	}
	return beside(value, rightsIn(e.Get("ObjectType"), value))
}

// explain writes a value with its meaning beside it, if it is a code.
func (a accounts) explain(field, value string) string {
	var meaning string
	switch {
	case strings.HasPrefix(strings.TrimSpace(value), "%%"), strings.HasPrefix(value, "%{"), field == "Properties":
		return explainList(value)
	case isSID(value):
		if meaning = wellKnownSIDs[value]; meaning == "" {
			meaning = a[value].name
		}
	default:
		meaning = codeMeaning(strings.ToLower(field), value)
	}
	return beside(value, meaning)
}

// inWords is explain for a sentence, in which an account's name comes before its SID.
func (a accounts) inWords(field, value string) string {
	if name := a[value].name; name != "" {
		return beside(name, value)
	}
	return a.explain(field, value)
}

// codeMeaning takes the field's name in lower case.
func codeMeaning(field, value string) string {
	if field == "status" || field == "substatus" || field == "reason" {
		return statuses[strings.ToLower(value)]
	}
	if field == "grantedaccess" {
		return rightsIn("Process", value)
	}
	return enumerations[field][value]
}

func isSID(value string) bool { return strings.HasPrefix(value, "S-1-") }

// names is what a query knows of accounts.
type names struct {
	accounts
	// judged holds the name that a SID had, if any, each time that a filter looked at it.
	judged map[naming]bool
	// settled says that an earlier reading has learnt all that the log has to say.
	settled bool
}

type naming struct{ sid, name string }

func newNames() *names { return &names{accounts: accounts{}, judged: map[naming]bool{}} }

func (n *names) final() *names { return &names{n.accounts, map[naming]bool{}, true} }

func (n *names) judge(seen naming) {
	if len(n.judged) < 2*maxAccounts {
		n.judged[seen] = true
	}
}

// explainToFilter gives a filter a value as a row shows it.
func (e *event) explainToFilter(field, value string) string {
	if isSID(value) && len(value) < 256 {
		e.names.judge(naming{value, e.names.accounts[value].name})
	}
	if isIDField(field) {
		return beside(value, logs.Meaning(e.Windows.Provider, e.Windows.ID))
	}
	return e.names.explainIn(e.Windows, field, value)
}

func isIDField(name string) bool {
	return strings.EqualFold(name, "EventID") || strings.EqualFold(name, "id") || strings.EqualFold(name, "event_id")
}

// meansAny reports whether the meaning of any code has one of some texts.
func meansAny(c record.Choice) bool {
	all := slices.Concat(slices.Collect(maps.Values(statuses)), slices.Collect(maps.Values(messages)))
	all = slices.AppendSeq(slices.Concat(all, standardRights, []string{fullAccess}), maps.Values(directoryGUIDs))
	for _, rights := range objectRights {
		all = append(all, rights...)
	}
	for _, table := range enumerations {
		all = slices.AppendSeq(all, maps.Values(table))
	}
	for _, table := range logs.Meanings {
		all = slices.AppendSeq(all, maps.Values(table))
	}
	return slices.ContainsFunc(all, func(meaning string) bool { return record.Has(c, meaning) })
}

func beside(value, meaning string) string {
	if meaning == "" {
		return value
	}
	return value + " (" + meaning + ")"
}

// meaningOf says what a provider's event is about, if it is a common one.
func meaningOf(provider, id string) string {
	n, _ := strconv.Atoi(id) // no event is 0
	return logs.Meaning(provider, n)
}
