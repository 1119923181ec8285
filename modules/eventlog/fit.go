package main

import (
	"slices"
	"strings"

	"cordon/modules/internal/logs"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
)

// row fits a row into its share of the page. First the fields go that are not among the main ones,
// then the longest values give way, and last the lesser of the main fields.
func (s *sheet) row(e *event) sdk.Row {
	const shortest = 64
	for limit := max(s.share, shortest); ; limit = max(limit*3/4, shortest) {
		row := make(sdk.Row, len(s.columns))
		for i, c := range s.columns {
			row[i] = c.cell(e, limit)
		}
		s.thin(row, limit == shortest)
		if limit == shortest || sdk.Size(row) <= s.share {
			return row
		}
	}
}

// thin drops fields from a row's data until it fits, the least first. Those that the filters matched stay.
func (s *sheet) thin(row sdk.Row, mainOnesToo bool) {
	at := slices.IndexFunc(s.columns, func(c column) bool { return c.name == dataName })
	if at < 0 {
		return
	}
	data, _ := row[at].(object) // a log may have a field of that name
	const fewest = 2
	for len(data) > fewest && sdk.Size(row) > s.share {
		least, leastRank := -1, -1
		for i, f := range data {
			if rank := rankOf(f.Name); rank >= leastRank && f.Name != moreFields && !s.isAskedFor(f) {
				least, leastRank = i, rank
			}
		}
		const fewestUnranked = 5
		if least < 0 || !mainOnesToo && (leastRank < len(mainFields) || len(data) <= fewestUnranked) {
			return
		}
		data = data.without(least)
		row[at] = data
	}
}

func (s *sheet) isAskedFor(f logs.Field) bool {
	isFiltered := func(c *record.Comparison) bool { return strings.EqualFold(c.Field.Name, f.Name) }
	return s.args.Contains != "" && record.Has(s.contains, f.Value) || slices.ContainsFunc(s.Where, isFiltered)
}

// mainFields say most about what happened, the first the most. minorFields seldom say anything.
var (
	mainFields = strings.Fields("message CommandLine ScriptBlockText TargetObject TargetFilename QueryName " +
		"DestinationIp ImageLoaded PipeName Image NewProcessName SourceImage TargetImage ServiceFileName ImagePath " +
		"ServiceName TaskName MemberSid TargetUserName IpAddress LogonType ParentImage ParentProcessName Details " +
		"DestinationPort GrantedAccess ObjectName ShareName RelativeTargetName SubStatus User SubjectUserName")
	minorFields = strings.Fields("RuleName UtcTime FileVersion Description Product Company OriginalFileName " +
		"TerminalSessionId CurrentDirectory Hashes CreationUtcTime Initiated SourceIsIpv6 DestinationIsIpv6 " +
		"SourcePortName DestinationPortName SourceHostname SourceThreadId KeyLength TransmittedServices " +
		"ImpersonationLevel VirtualAccount LmPackageName SubjectDomainName SubjectUserSid HandleId")
)

// rankOf is lowest for the field that matters most.
func rankOf(name string) int {
	switch at := slices.Index(mainFields, name); {
	case at >= 0:
		return at
	case isMinor(name):
		return len(mainFields) + 1
	}
	return len(mainFields)
}

func isMinor(name string) bool {
	return slices.Contains(minorFields, name) || strings.HasSuffix(strings.ToLower(name), "guid")
}

// excerpt shortens a value around what contains matched. Of a program's path, the end says most.
func (q *query) excerpt(field, value string, limit int) string {
	isPath := strings.HasSuffix(field, "Image") || strings.HasSuffix(field, "ProcessName") || field == "TargetFilename"
	if isPath && (q.args.Contains == "" || !record.Has(q.contains, value)) {
		return sdk.Excerpt(value, len(value), limit)
	}
	return q.contains.Excerpt(value, limit)
}
