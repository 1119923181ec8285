package filekind

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOf(t *testing.T) {
	for file, want := range map[string]string{
		"a/Security.EVTX": "detect_attacks", "auth.log.2.gz": "query_event_log", "secure-20260301": "query_event_log",
		"2026/ossec-alerts-14.json.gz": "query_wazuh_alerts", "alerts.log": "query_event_log",
		"run.ps1": "inspect_file", "kit.tar.xz": "list_files", "feeds/today.csv": "match_threat_intel",
		"web/yarn.lock": "audit_dependencies", "Dockerfile.dev": "check_container_config",
		"messages.py": "run_semgrep", "notes.txt": "search_text", "7": "search_text",
	} {
		assert.Equal(t, want, Of(file).Tool, file)
	}
}
