package triage

import (
	"bytes"
	"compress/gzip"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/scripts/specimen"
)

func start(t *testing.T, files map[string]string) *harness.Server {
	return harness.Start(t, harness.Options{Args: []string{"--toolsets", "triage", "--root", harness.Tree(t, files)}})
}

func gzipped(t *testing.T, text []byte) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, err := w.Write(text)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return b.String()
}

func TestArchivesAndUTF16(t *testing.T) {
	var alerts []byte
	for i := range 4000 {
		alerts = specimen.Alert{Time: time.Unix(int64(i), 0).UTC(), Rule: 1, Level: 3, Source: "203.0.113.7"}.AppendLine(alerts)
	}
	archive := gzipped(t, alerts)
	s := start(t, map[string]string{
		"a.json.gz": archive, "cut.json.gz": archive[:len(archive)/2], "feed.txt": "\xff\xfe" + strings.Trim(string(specimen.Wide("203.0.113.7\r\n")), "\x00") + "\x00",
	})
	assert.Contains(t, s.OK("query_wazuh_alerts", harness.Args{"path": "a.json.gz", "min_level": "3"}),
		`"alerts":4000,"matched":4000,`)
	assert.Contains(t, s.OK("match_threat_intel", harness.Args{"path": "a.json.gz", "feed": "feed.txt"}), `"203.0.113.7","",4000,`)

	cut := harness.JSON[struct {
		Alerts     int
		NotChecked []string `json:"not_checked"`
	}](s, "query_wazuh_alerts", harness.Args{"path": "cut.json.gz"})
	assert.InDelta(t, 2000, cut.Alerts, 1000)
	assert.Contains(t, cut.NotChecked[0], "cut.json.gz")
}

func TestTriageCannotReadWithheldOrOutsideFiles(t *testing.T) {
	s := start(t, map[string]string{".env": "HOST=203.0.113.99\n", "feed.txt": "203.0.113.99\n", "logs/.netrc": "machine 203.0.113.99\n"})
	for _, path := range []string{".env", "../outside"} {
		for tool, args := range map[string]harness.Args{
			"inspect_file": {"path": path, "view": "strings"}, "extract_indicators": {"path": path}, "query_wazuh_alerts": {"path": path},
			"query_event_log": {"path": path}, "match_threat_intel": {"path": "feed.txt", "feed": path},
			"scan_yara": {"path": "feed.txt", "rules": path},
		} {
			assert.NotContains(t, s.Fail(tool, args), "203.0.113.99")
			assert.EqualValues(t, "denied", s.LastRecord().Status, tool)
		}
	}
	assert.Contains(t, s.OK("extract_indicators", harness.Args{"path": "logs"}),
		`{"unique":0,"files":0,"not_checked":["skipped 1 withheld credential file"]`)
	if runtime.GOOS != "windows" {
		assert.Contains(t, s.Fail("query_event_log", harness.Args{"channel": "Security", "event_id": 4625}), "only on Windows")
	}
}
