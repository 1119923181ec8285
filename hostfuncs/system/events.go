package system

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
)

// events reads one page of a live Windows channel. The body holds each event's XML and a zero byte.
func (m *machine) events(request abi.EventsRequest) (abi.EventsResponse, error) {
	query, err := m.eventQuery(request)
	if err != nil {
		return abi.EventsResponse{}, err
	}
	page := eventPage{limit: request.Limit}
	err = readChannel(m.ctx, query, page.add)
	return page.EventsResponse, cmp.Or(err, page.err)
}

// eventQuery builds the structured query that Windows evaluates.
func (m *machine) eventQuery(r abi.EventsRequest) (string, error) {
	if len(r.IDs) > abi.MaxEventIDs || len(r.Providers) > abi.MaxEventProviders {
		return "", abi.Errorf(abi.TooLarge, "ask for at most %d event ids and %d providers", abi.MaxEventIDs, abi.MaxEventProviders)
	}
	for _, name := range append([]string{r.Channel}, r.Providers...) {
		if !plainName(name) {
			return "", abi.Errorf(abi.Invalid, "%.80q is not the name of a channel or provider, such as Security or Microsoft-Windows-Sysmon/Operational", name)
		}
	}
	channels := m.policy.EventChannels
	if !slices.ContainsFunc(channels, func(allowed string) bool { return channelMatches(allowed, r.Channel) }) {
		return "", trail.Faultf("channel_not_allowed", abi.Denied,
			"policy (host.event_channels) allows only these channels: %s. For saved logs, make %s without channel",
			strings.Join(channels, ", "), abi.CorrectedCall)
	}

	const stamp = "2006-01-02T15:04:05.000Z"
	var common []string
	if !r.Since.IsZero() {
		common = append(common, "TimeCreated[@SystemTime&gt;='"+r.Since.UTC().Format(stamp)+"']")
	}
	if !r.Until.IsZero() {
		common = append(common, "TimeCreated[@SystemTime&lt;'"+r.Until.Add(time.Millisecond).UTC().Format(stamp)+"']")
	}
	if r.Before > 0 {
		common = append(common, fmt.Sprintf("(EventRecordID&lt;%d)", r.Before))
	}

	// Windows refuses a selector of more than 20 expressions, and takes the union of several.
	var query strings.Builder
	fmt.Fprintf(&query, `<QueryList><Query Id="0" Path="%s">`, r.Channel)
	for _, providers := range alternatives("Provider[%s]", "@Name='%s'", r.Providers, 4) {
		for _, ids := range alternatives("(%s)", "EventID=%d", r.IDs, 10) {
			selector := "*"
			if terms := slices.Concat(providers, ids, common); len(terms) > 0 {
				selector = "*[System[" + strings.Join(terms, " and ") + "]]"
			}
			fmt.Fprintf(&query, `<Select Path="%s">%s</Select>`, r.Channel, selector)
		}
	}
	return query.String() + "</Query></QueryList>", nil
}

// alternatives makes one term of each few values. No values give one alternative without a term.
func alternatives[Value string | uint16](group, each string, values []Value, few int) [][]string {
	if len(values) == 0 {
		return [][]string{nil}
	}
	var terms [][]string
	for chunk := range slices.Chunk(values, few) {
		tests := make([]string, len(chunk))
		for i, value := range chunk {
			tests[i] = fmt.Sprintf(each, value)
		}
		terms = append(terms, []string{fmt.Sprintf(group, strings.Join(tests, " or "))})
	}
	return terms
}

// plainName admits nothing that means anything to XML or XPath inside quotes, and nothing that
// Windows would take for a file (file://...) in place of a channel.
func plainName(name string) bool {
	return name != "" && len(name) <= 255 && !strings.Contains(name, "..") && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(" -_./()", r)
	})
}

func channelMatches(allowed, channel string) bool {
	allowed, channel = strings.ToLower(allowed), strings.ToLower(channel)
	if prefix, open := strings.CutSuffix(allowed, "*"); open {
		return strings.HasPrefix(channel, prefix)
	}
	return allowed == channel
}

// eventPage gathers events until it is full.
type eventPage struct {
	abi.EventsResponse
	limit int
	last  uint64
	err   error
}

// add takes the next event, and reports whether another is wanted. It looks one event past a full
// page, so that Next is set only when there is more.
func (p *eventPage) add(xml string) bool {
	_, rest, _ := strings.Cut(xml, "<EventRecordID>")
	digits, _, _ := strings.Cut(rest, "<")
	record, _ := strconv.ParseUint(digits, 10, 64)
	// Paging by record number would silently lose events where the numbers are not the channel's own.
	if record == 0 || p.Count > 0 && record >= p.last {
		p.err = abi.Errorf(abi.Unavailable, "this channel's records are not numbered in order, as with forwarded events; export it and give the path of the .evtx file")
		return false
	}
	if p.Count == abi.MaxEventCount || p.limit > 0 && p.Count == p.limit || len(p.Body) >= abi.MaxEventBytes {
		p.Next = p.last
		return false
	}
	p.Body = append(append(p.Body, strings.ReplaceAll(xml, "\x00", "")...), 0)
	p.Count++
	p.last = record
	return true
}
