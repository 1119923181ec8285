package main

import (
	"bytes"
	"path"
	"strings"

	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
)

// wantedFiles chooses the alert logs of a folder. It counts today's alerts once, although Wazuh keeps them
// under two names, and passes over the .log and .sum files beside each archive.
func wantedFiles(result *sdk.Result) func(string) bool {
	return func(file string) bool {
		if hasDatedTwin(file) {
			result.Note = file + " is also there under its date, and was counted once"
			return false
		}
		name := strings.ToLower(path.Base(file))
		return (strings.Contains(name, ".json") || strings.Contains(name, ".ndjson")) &&
			!strings.HasSuffix(name, ".sum")
	}
}

// hasDatedTwin reports whether a file is an alerts.json whose alerts are all in
// 2026/Mar/ossec-alerts-14.json too. Wazuh makes the one a hard link to the other.
func hasDatedTwin(file string) bool {
	if path.Base(file) != "alerts.json" {
		return false
	}
	line, size := firstLine(file)
	var first record.JSON
	if !first.Read(string(line)) {
		return false
	}
	day, _ := record.ParseTime(record.Named("timestamp").Value(&first)) // no file has the zero time's name
	twinLine, twinSize := firstLine(path.Join(path.Dir(file), day.Format("2006/Jan/ossec-alerts-02.json")))
	return twinSize >= size && bytes.Equal(line, twinLine)
}

func firstLine(file string) (line []byte, size int64) {
	r, _ := sdk.Read(sdk.ReadRequest{Path: file, Length: 64 << 10}) // a missing twin has no line
	line, _, _ = bytes.Cut(r.Body, []byte("\n"))
	return bytes.TrimSpace(line), r.Size
}
