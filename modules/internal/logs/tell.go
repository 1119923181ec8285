package logs

import (
	"cmp"
	"regexp"
	"strings"

	"cordon/modules/internal/quote"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
)

const (
	toGroup   = "{MemberSid} was added to the group {TargetUserName}[ by the user {SubjectUserName}]"
	fromGroup = "{MemberSid} was removed from the group {TargetUserName}[ by the user {SubjectUserName}]"
	service   = "the service {ServiceName} was installed[ by the user {SubjectUserName}], to run {ImagePath}"
	process   = "{Image} ran[ with the command line {CommandLine}][, as {user}]"
	script    = "PowerShell ran {ScriptBlockText}"
)

// tellings has a sentence for the commonest events. {X} is a field, and a [part] is left out if its field is empty.
var tellings = map[string]map[int]string{
	Auditing: {
		4624: "{user} logged on[ from {source}][, logon type {LogonType}]",
		4625: "{user} failed to log on[ from {source}][, reason {Reason}]",
		4688: process, 4697: service,
		4698: "the task {TaskName} was created[ by the user {user}][, to run {TaskCommand}]",
		4720: "the account {TargetUserName} was created[ by the user {SubjectUserName}]",
		4724: "the password of {TargetUserName} was reset[ by the user {SubjectUserName}]",
		4726: "the account {TargetUserName} was deleted[ by the user {SubjectUserName}]",
		4728: toGroup, 4732: toGroup, 4756: toGroup, 4729: fromGroup, 4733: fromGroup, 4757: fromGroup,
	},
	EventLog: {
		104:  "the {Channel} log was cleared[ by the user {user}]",
		1102: "the Security log was cleared[ by the user {user}]",
	},
	ServiceManager: {7045: service},
	PowerShell:     {4104: script},
	PowerShellCore: {4104: script},
	Sysmon:         {1: process},
	Defender:       {1116: "Defender found {Threat Name}[ in {Path}]"},
}

var blank = regexp.MustCompile(`\[([^{]*)\{([^}]*)\}\]|\{([^}]*)\}`)

// Tell says in a sentence when and where an entry happened, and what it is about.
// explain may add to a field's value what that means.
func (e *Entry) Tell(explain func(field, value string) string) string {
	var opening []string
	if at := sdk.Stamp(e.Time()); at != "" {
		opening = append(opening, "at "+at)
	}
	if host := Host.Value(e); host != "" {
		opening = append(opening, "on "+sdk.Clip(host, longestTold))
	}
	return strings.TrimPrefix(strings.Join(opening, " ")+", "+e.Deed(explain), ", ")
}

const longestTold = 120

// Few is how many records are few enough to be read again, for a fuller answer.
const Few = 50_000

// IsDatedLine reports whether the entry is a line of no known format that opens with a time.
func (e *Entry) IsDatedLine() bool { return e.Format == Text && !e.when.IsZero() }

// Untimed returns a dated line less its time.
func (e *Entry) Untimed() string { return strings.TrimLeft(e.untimed, "] \t") }

// Deed is Tell without the time and the host.
func (e *Entry) Deed(explain func(field, value string) string) string {
	if e.IsDatedLine() {
		return quote.Line(e.Untimed(), longestTold)
	}
	if e.Windows == nil {
		return cmp.Or(quote.Line(record.Named("message").Value(e), longestTold), e.firstFields())
	}
	telling := tellings[e.Windows.Provider][e.Windows.ID]
	if telling == "" {
		return strings.TrimSpace("event " + e.Kind() + " " + e.gist(explain))
	}
	return blank.ReplaceAllStringFunc(telling, func(match string) string {
		parts := blank.FindStringSubmatch(match)
		words, field := parts[1], parts[2]+parts[3]
		switch value := record.Named(field).Value(e); {
		case value != "" && value != "-":
			return words + quote.Line(explain(field, value), longestTold)
		case words == "":
			return "(not recorded)"
		}
		return ""
	})
}

// firstFields writes the kind of an entry that has no message, and its first fields.
func (e *Entry) firstFields() string {
	const most = 4
	parts := []string{sdk.Clip(e.Kind(), longestTold)}
	for _, f := range e.Data() {
		if len(parts) <= most {
			parts = append(parts, sdk.Clip(f.Name+"="+f.Value, longestTold))
		}
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}
