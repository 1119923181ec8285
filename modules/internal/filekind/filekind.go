// Package filekind tells from a file's name what sort of evidence it is likely to be, and which tool reads that.
// A name can lie, so this only ever chooses advice.
package filekind

import (
	"path"
	"slices"
	"strings"
)

// A Kind is a sort of evidence.
type Kind struct {
	Name, Tool, Toolset string
	IsLog               bool
	// extensions are without their dots, and stems are names up to the first dot.
	extensions, stems []string
}

var words = strings.Fields

var (
	windowsLogs = &Kind{"Windows event logs", "detect_attacks", "triage", true, words("evtx"), nil}
	wazuhAlerts = &Kind{"Wazuh alerts", "query_wazuh_alerts", "triage", true, nil, nil}
	feeds       = &Kind{"threat feeds", "match_threat_intel", "triage", false, words("stix"), words("stix misp iocs")}
	other       = &Kind{"other", "search_text", "files", false, nil, nil}
)

// All has the kinds in the order that an investigation takes them.
var All = []*Kind{
	windowsLogs,
	{"text logs", "query_event_log", "triage", true,
		words("log jsonl ndjson csv tsv"), words("syslog messages secure maillog access_log error_log eve")},
	wazuhAlerts,
	{"programs and documents", "inspect_file", "triage", false, words(
		"exe dll sys scr msi lnk iso img bin elf so jar apk hta vbs bat ps1 " +
			"pdf doc docx docm xls xlsx xlsm rtf one eml",
	), nil},
	{"archives", "list_files", "files", false, words("zip tar tgz"), nil},
	feeds,
	{"dependency lists", "audit_dependencies", "review", false, words("lock lockfile mod"),
		words("requirements package package-lock pnpm-lock pyproject pom composer gemfile pipfile")},
	{"container files", "check_container_config", "review", false, nil,
		words("dockerfile containerfile compose docker-compose deployment")},
	{"source code", "run_semgrep", "code", false, words("py js jsx mjs ts tsx go java cs php rb"), nil},
	other,
}

// Of returns the kind of a file. What follows a log's name when it is rotated or compressed does not count.
func Of(file string) *Kind {
	name := strings.ToLower(path.Base(file))
	for _, ending := range words(".gz .xz .bz2 .zst") {
		name = strings.TrimSuffix(name, ending)
	}
	if bare := strings.TrimRight(name, "0123456789"); strings.HasSuffix(bare, ".") || strings.HasSuffix(bare, "-") {
		name = bare[:len(bare)-1]
	}
	stem, _, _ := strings.Cut(name, ".")
	extension := strings.TrimPrefix(path.Ext(name), ".")
	switch {
	case extension == "json" && (stem == "alerts" || strings.HasPrefix(stem, "ossec-alerts")):
		return wazuhAlerts
	case path.Base(path.Dir(file)) == "feeds":
		return feeds
	}
	for _, k := range All {
		if slices.Contains(k.extensions, extension) {
			return k
		}
	}
	for _, k := range All {
		if slices.Contains(k.stems, stem) {
			return k
		}
	}
	return other
}

// BinaryReader is the tool to call on a file that is not text.
func BinaryReader(file string) string {
	if Of(file) == windowsLogs {
		return "query_event_log"
	}
	return "inspect_file"
}
