package sigma

import (
	"path"
	"slices"
	"strings"

	"cordon/modules/internal/logs"
	"cordon/modules/sdk/record"
)

// A getter appends the values that a field has in an entry.
type getter func(values []string, e *logs.Entry) []string

func (get getter) first(e *logs.Entry) string {
	// Getters call first in turn, so each call takes the spare list for itself.
	values := spareValues[:0]
	spareValues = nil //nolint:ineffassign // get may read it
	values = get(values, e)
	spareValues = values
	if len(values) == 0 {
		return ""
	}
	return values[0]
}

var spareValues []string

// A mapping finds the fields that rules name in one kind of log.
type mapping struct {
	// named has the fields that need more than a look-up, and keeps the others once they have been asked for.
	named map[string]getter
	// other, if set, finds a field that is not among the named. By default it is the entry's own.
	other func(name string) getter
	// partial says that the log stands in for one with more fields, so a missing field is unknown and not empty.
	partial bool
}

// commonFields are those that package logs gives every format. Only this spelling reaches them.
var commonFields = strings.Fields("host user source outcome program message method url status agent command file " +
	"format time")

func (m *mapping) getter(name string) getter {
	get := m.named[name]
	switch {
	case get != nil:
		return get
	case name == Keywords:
		get = everyValue
	case slices.Contains(commonFields, name):
		get = common(name)
	case m.other != nil:
		get = m.other(name)
	default:
		get = own(name)
	}
	m.named[name] = get
	return get
}

// own gets the first of some fields that the entry itself has.
func own(names ...string) getter {
	fields := make([]*record.Field, len(names))
	for i, name := range names {
		fields[i] = record.Named(name)
	}
	return func(values []string, e *logs.Entry) []string {
		for _, f := range fields {
			if found := e.Own(f); len(found) > 0 {
				return append(values, found...)
			}
		}
		return values
	}
}

// common gets a field that the entry has, or that its format computes.
func common(name string) getter {
	f := record.Named(name)
	return func(values []string, e *logs.Entry) []string { return append(values, f.Values(e)...) }
}

// computed gets one value, or none if that is empty.
func computed(value func(*logs.Entry) string) getter {
	return func(values []string, e *logs.Entry) []string {
		if text := value(e); text != "" {
			return append(values, text)
		}
		return values
	}
}

// converted gets the first value in another form.
func converted(get getter, convert func(string) string) getter {
	return computed(func(e *logs.Entry) string {
		if value := get.first(e); value != "" {
			return convert(value)
		}
		return ""
	})
}

// together gets the values of several getters.
func together(getters ...getter) getter {
	return func(values []string, e *logs.Entry) []string {
		for _, get := range getters {
			values = get(values, e)
		}
		return values
	}
}

// alsoAs adds another form of each value, where that differs.
func alsoAs(get getter, convert func(string) string) getter {
	return func(values []string, e *logs.Entry) []string {
		before := len(values)
		values = get(values, e)
		for _, value := range values[before:] {
			if other := convert(value); other != value {
				values = append(values, other)
			}
		}
		return values
	}
}

func everyValue(values []string, e *logs.Entry) []string {
	e.Any(func(value string) bool {
		values = append(values, value)
		return false
	})
	return values
}

var plainFields = &mapping{named: map[string]getter{}}

var syslogFields = &mapping{named: map[string]getter{
	// Keywords are written for the line, which has the program before its message.
	Keywords: together(common("host"), computed(func(e *logs.Entry) string {
		return programField.Value(e) + ": " + messageField.Value(e)
	})),
	"Message": common("message"),
}}

var messageField = record.Named("message")

var auditdFields = &mapping{named: map[string]getter{
	Keywords: together(everyValue, common("command")),
	// Rules name a system call as the enriched format does.
	"syscall": together(own("syscall"), own("SYSCALL")),
}}

// execveFields reads auditd's EXECVE record as a process_creation event.
var execveFields = &mapping{partial: true, named: map[string]getter{
	"CommandLine": common("command"),
	// The record has the program as it was typed. Rules look for a slash before its name.
	"Image": converted(own("a0"), func(program string) string {
		if strings.Contains(program, "/") {
			return program
		}
		return "/" + program
	}),
}}

var zeekFields = &mapping{
	named: map[string]getter{"answer": own("answers"), "record_type": own("qtype_name"), "c-uri": own("uri")},
	other: func(name string) getter { return alsoAs(own(name), zeekBoolean) },
}

// zeekBoolean writes the T and F of Zeek's text as its JSON does.
func zeekBoolean(value string) string {
	switch value {
	case "T":
		return "true"
	case "F":
		return "false"
	}
	return value
}

var (
	webStem, webQuery = own("cs-uri-stem", "cs-uri-path"), own("cs-uri-query")

	rawURI   = computed(uriOf)
	rawStem  = converted(rawURI, func(uri string) string { return before(uri, "?") })
	rawQuery = converted(rawURI, func(uri string) string { return uri[len(before(uri, "?")):] })
	uri      = alsoAs(rawURI, logs.DecodeURL)
	// Many rules look for a path in the query's field, so it has the whole URI as well.
	query = together(withoutMark(alsoAs(rawQuery, logs.DecodeURL)), uri)
	agent = together(own("cs(User-Agent)", "cs-user-agent", "c-useragent"), common("agent"))
)

func uriOf(e *logs.Entry) string {
	if target := requestTarget.first(e); target != "" {
		return target
	}
	if query := webQuery.first(e); query != "" {
		return webStem.first(e) + "?" + query
	}
	return webStem.first(e)
}

func before(text, separator string) string {
	head, _, _ := strings.Cut(text, separator)
	return head
}

// withoutMark takes the question mark off queries.
func withoutMark(get getter) getter {
	return func(values []string, e *logs.Entry) []string {
		from := len(values)
		values = get(values, e)
		for i := from; i < len(values); i++ {
			values[i] = strings.TrimPrefix(values[i], "?")
		}
		return values
	}
}

func hostInURL(url string) string {
	if strings.HasPrefix(url, "/") {
		return ""
	}
	if _, rest, hasScheme := strings.Cut(url, "://"); hasScheme {
		url = rest
	}
	return before(before(url, "/"), ":")
}

var requestedHost = together(converted(rawURI, hostInURL), own("cs-host", "cs(Host)", "r-host", "host"))

// webFields gives W3C's names to every web log. A URI is tried as it was sent, and decoded.
var webFields = &mapping{named: map[string]getter{
	Keywords: together(everyValue, alsoAs(computed(func(e *logs.Entry) string {
		return methodField.Value(e) + " " + uriOf(e)
	}), logs.DecodeURL)),
	"cs-uri": uri, "c-uri": uri, "cs-uri-query": query, "c-uri-query": query,
	"cs-uri-stem": alsoAs(rawStem, logs.DecodeURL), "c-uri-stem": alsoAs(rawStem, logs.DecodeURL),
	"c-uri-extension": converted(rawStem, func(stem string) string { return strings.TrimPrefix(path.Ext(stem), ".") }),
	"cs-method":       common("method"), "sc-status": common("status"), "cs-username": common("user"),
	"cs-user-agent": agent, "c-useragent": agent, "cs(User-Agent)": agent,
	"cs-referer":  alsoAs(own("referer", "cs(Referer)", "referrer"), logs.DecodeURL),
	"cs-referrer": alsoAs(own("referer", "cs(Referer)", "referrer"), logs.DecodeURL),
	"cs-cookie":   own("cs(Cookie)", "cs-cookie"), "cs-version": own("cs-version", "protocol"),
	"cs-host": requestedHost, "r-dns": requestedHost, "sc-bytes": own("sc-bytes", "bytes", "response_body_len"),
	"c-ip": common("source"), "src_ip": common("source"), "dst_ip": own("r-ip", "s-ip", "id.resp_h"),
}}

var firewallFields = &mapping{
	named: map[string]getter{},
	other: func(name string) getter { return own(name, strings.ReplaceAll(name, "_", "-")) },
}

var microsoft365Fields = &mapping{named: map[string]getter{
	"eventSource": own("Workload"), "eventName": together(own("Operation"), own("Name")), "status": common("outcome"),
}}

var gcpFields = &mapping{
	named: map[string]getter{"gcp.audit.method_name": own("protoPayload.methodName")},
	other: func(name string) getter { return own(name, strings.TrimPrefix(name, "data.")) },
}

// azureField finds a field under the names that Log Analytics, Graph and Azure Monitor give it.
func azureField(name string) getter {
	parts := strings.Split(strings.TrimPrefix(name, "properties."), ".")
	for i, part := range parts {
		initial := min(len(part), 1)
		parts[i] = strings.ToLower(part[:initial]) + part[initial:]
	}
	graph := strings.Join(parts, ".")
	return own(name, graph, "properties."+graph)
}

var azureFields = &mapping{other: azureField, named: map[string]getter{
	"operationName": own("operationName.value", "operationName"),
}}

var entraSignInFields = &mapping{other: azureField, named: map[string]getter{
	"ResultType":        own("ResultType", "resultType", "status.errorCode", "properties.status.errorCode"),
	"ResultDescription": common("reason"), "Status": common("outcome"), "Username": common("user"),
	"ClientApp": azureField("ClientAppUsed"),
}}

var entraAuditFields = &mapping{other: azureField, named: map[string]getter{
	"OperationName": common("activity"), "operationName": common("activity"), "properties.message": common("activity"),
	"Status": common("outcome"), "ActivityType": common("activity"),
}}
