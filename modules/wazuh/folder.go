package main

import (
	"bytes"
	"path"
	"strings"

	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
	"cordon/modules/sdk/sweep"
)

// alertFiles is the format of Wazuh's alert logs.
type alertFiles struct{ record.Lines }

var alerts = alertFiles{record.Lines{Wanted: isAlertFile, Parse: newAlert().parse}}

// isAlertFile passes over the .log and .sum files that Wazuh keeps beside each archive.
func isAlertFile(name string) bool {
	name = strings.ToLower(path.Base(name))
	return (strings.Contains(name, ".json") || strings.Contains(name, ".ndjson")) && !strings.HasSuffix(name, ".sum")
}

// Read counts today's alerts once, although Wazuh keeps them under two names.
func (f alertFiles) Read(s *sweep.Sweep, a *record.Answer) error {
	if !s.Single() && f.hasDatedTwin(s.At.Path) {
		s.Result.Note = s.At.Path + " is also there under its date, and was counted once"
		return nil
	}
	return f.Lines.Read(s, a)
}

// hasDatedTwin reports whether a file is an alerts.json whose alerts are all in
// 2026/Mar/ossec-alerts-14.json too. Wazuh makes the one a hard link to the other.
func (f alertFiles) hasDatedTwin(file string) bool {
	if path.Base(file) != "alerts.json" {
		return false
	}
	line, size := firstLine(file)
	first := f.Parse(string(line))
	if first == nil {
		return false
	}
	twinLine, twinSize := firstLine(path.Join(path.Dir(file), first.Time().Format("2006/Jan/ossec-alerts-02.json")))
	return twinSize >= size && bytes.Equal(line, twinLine)
}

func firstLine(file string) (line []byte, size int64) {
	r, _ := sdk.Read(sdk.ReadRequest{Path: file, Length: 64 << 10}) // a missing twin has no line
	line, _, _ = bytes.Cut(r.Body, []byte("\n"))
	return line, r.Size
}
