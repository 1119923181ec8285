package logs

import (
	"strings"

	"cordon/modules/internal/escape"
)

// Web is the access log of Apache or nginx: the common or the combined format, with or without a virtual host.
var Web = &Format{
	Name:    "web",
	Event:   fields("method,status"),
	Columns: fields("source,method,url,status,agent"),
	Session: fields("source"),
	mapped:  fieldMap{"url": decoded(first("uri")), "outcome": webOutcome},
}

var webStatus = first("status,sc-status")

func webOutcome(e *Entry) string {
	if status := webStatus(e); status != "" {
		return verdict(status[0] < '4')
	}
	return ""
}

// The columns of an access log. The uri is as it was sent, and extra is whatever follows the agent.
const (
	webHost = iota
	webSource
	webUser
	webMethod
	webURI
	webProtocol
	webStatusCode
	webBytes
	webReferer
	webAgent
	webExtra
)

func sniffWeb(f *file, head string) (layout, bool) {
	row := newTable("-", "host", "source", "user", "method", "uri", "protocol", "status", "bytes", "referer",
		"agent", "extra")
	return fitsMost(head, layout{format: Web, divisible: always, parse: func(line string, e *Entry) parsed {
		e.own = row
		// A client chooses its user name, but cannot put a bare quote in it.
		end := strings.Index(line, `] "`)
		start := strings.LastIndexByte(line[:max(end, 0)], '[')
		if start < 0 {
			return isBroken
		}
		e.when = f.clock.whole(line[start+1 : end])
		return recordIf(!e.when.IsZero() && readClient(row.cells, line[:start]) && readRequest(row.cells, line[end+2:]))
	}})
}

// readClient takes "[host:port] address identity user ".
func readClient(cells []string, text string) bool {
	client, rest, _ := strings.Cut(strings.TrimSpace(text), " ")
	// Some proxies log their chain, of which the client is the first.
	for hop := client; strings.HasSuffix(hop, ","); {
		hop, rest, _ = strings.Cut(rest, " ")
	}
	cells[webHost] = "-"
	second, after, _ := strings.Cut(rest, " ")
	if second != "-" && strings.Contains(after, " ") {
		cells[webHost], _, _ = strings.Cut(client, ":")
		client = second
		_, after, _ = strings.Cut(after, " ")
	}
	cells[webSource], cells[webUser] = bareAddress(strings.TrimSuffix(client, ",")), after
	return after != ""
}

// readRequest takes `"GET / HTTP/1.1" 200 512 "referer" "agent"`.
func readRequest(cells []string, text string) bool {
	request, rest, ok := cutQuoted(text)
	cells[webMethod], cells[webURI], cells[webProtocol] = "-", request, "-"
	if method, target, isHTTP := strings.Cut(request, " "); isHTTP && !strings.ContainsFunc(method, isNotCapital) {
		cells[webMethod], cells[webURI] = method, target
		if at := strings.LastIndex(target, " HTTP/"); at >= 0 {
			cells[webURI], cells[webProtocol] = target[:at], target[at+1:]
		}
	}
	cells[webStatusCode], rest, _ = strings.Cut(rest, " ")
	cells[webBytes], rest, _ = strings.Cut(rest, " ")
	for _, column := range []int{webReferer, webAgent} {
		cells[column] = "-"
		if value, after, isQuoted := cutQuoted(rest); isQuoted {
			cells[column], rest = value, after
		}
	}
	cells[webExtra] = "-"
	if rest != "" {
		cells[webExtra] = strings.Trim(rest, `"`)
	}
	return ok && countDigits(cells[webStatusCode]) == 3
}

func isNotCapital(r rune) bool { return (r < 'A' || r > 'Z') && r != '-' && r != '_' }

// cutQuoted takes the quoted value that opens text, and the space after it. The value is unescaped.
func cutQuoted(text string) (value, rest string, ok bool) {
	if !strings.HasPrefix(text, `"`) {
		return "", text, false
	}
	for at := 1; at < len(text); at++ {
		switch {
		case text[at] == '\\':
			at++
		case text[at] == '"' && (at+1 == len(text) || text[at+1] == ' '):
			return unescaped(text[1:at], '\\', escape.Backslash), text[min(at+2, len(text)):], true
		}
	}
	return "", text, false
}

// WebErrors is the error log of Apache or nginx.
var WebErrors = &Format{
	Name:    "web-errors",
	Event:   fields("format,level"),
	Columns: fields("level,source,message"),
	Session: fields("source"),
	mapped:  fieldMap{"source": errorClient},
}

var errorMessage = first("message")

func errorClient(e *Entry) string {
	message := errorMessage(e)
	if _, rest, isApache := strings.Cut(message, "[client "); isApache {
		client, _, _ := strings.Cut(rest, "]")
		return bareAddress(client)
	}
	_, rest, _ := strings.Cut(message, ", client: ")
	client, _, _ := strings.Cut(rest, ",")
	return client
}

// sniffWebErrors takes "[Sat Mar 14 02:10:00 2026] [core:error] ..." and "2026/03/14 02:10:00 [error] 12#12: ...".
func sniffWebErrors(f *file, head string) (layout, bool) {
	row := newTable("", "level", "message")
	return fitsMost(head, layout{format: WebErrors, divisible: always, parse: func(line string, e *Entry) parsed {
		const yearAndSlash = len("2026/")
		isApache := len(line) > 1 && line[0] == '[' && isLetter(line[1])
		isNginx := len(line) > yearAndSlash && line[yearAndSlash-1] == '/'
		when, rest := f.clock.opening(strings.TrimPrefix(line, "["))
		rest, hasLevel := strings.CutPrefix(strings.TrimPrefix(rest, "]"), " [")
		level, message, _ := strings.Cut(rest, "] ")
		e.own, e.when, row.cells[0], row.cells[1] = row, when, level[strings.IndexByte(level, ':')+1:], message
		return recordIf((isApache || isNginx) && !when.IsZero() && hasLevel && message != "")
	}})
}
