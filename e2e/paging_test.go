package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/scripts/specimen"
)

func alertLines(from, to int) (text string) {
	for i := from; i < to; i++ {
		at := time.Date(2026, 3, 14, 0, 0, i, 0, time.UTC).Format(time.RFC3339)
		text += fmt.Sprintf(`{"timestamp":%q,"rule":{"id":"1","level":5},"full_log":"alert-%d"}`+"\n", at, i)
	}
	return text
}

// caller runs each call in a process of its own, so that nothing but the state folder joins one page to the next.
func caller(t *testing.T, root string) func(tool string, args ...string) string {
	home := harness.Home(t)
	return func(tool string, args ...string) string {
		cmd := exec.Command(harness.Binary(t), "call", tool, "--root", root, "--toolsets", "files,triage,review")
		cmd.Args = append(cmd.Args, args...)
		cmd.Env = harness.Environ(home)
		out, _ := cmd.CombinedOutput() // an error is an answer too
		return string(out)
	}
}

func TestPagesOfAGrowingLogContinueTheFirst(t *testing.T) {
	const alerts = 150
	root := harness.Tree(t, map[string]string{"alerts.json": alertLines(0, alerts)})
	call := caller(t, root)
	want, size := alerts, alerts
	for offset := 0; offset > 0 || want == alerts; {
		var page struct {
			NotChecked []string `json:"not_checked"`
			Rows       [][]json.RawMessage
			NextOffset int `json:"next_offset"`
		}
		text := call("query_wazuh_alerts", "path=alerts.json", "min_level=1", fmt.Sprint("offset=", offset))
		require.NoError(t, json.Unmarshal([]byte(text), &page), text)
		for _, row := range page.Rows {
			want--
			require.Equal(t, fmt.Sprintf(`"alert-%d"`, want), string(row[7]))
		}
		if offset > 0 {
			assert.Equal(t, []string{"what was added to alerts.json since the first page is left out"}, page.NotChecked)
		}
		offset, size = page.NextOffset, size+7
		harness.Write(t, filepath.Join(root, "alerts.json"), alertLines(0, size))
	}
	assert.Zero(t, want)
	assert.Contains(t, call("query_wazuh_alerts", "path=alerts.json", "min_level=1"), fmt.Sprintf(`"alerts":%d,`, size))
}

func TestALaterPageOfARotatedLogSaysSo(t *testing.T) {
	for tool, args := range map[string][]string{
		"query_wazuh_alerts": {"path=alerts.json", "min_level=1"},
		"search_text":        {"pattern=alert"},
		"read_text_file":     {"path=alerts.json"},
		"extract_indicators": {"path=."},
		"list_files":         {"sort=size"},
	} {
		addresses := ""
		files := map[string]string{}
		for i := range 200 {
			addresses += fmt.Sprintln("203.0.113." + fmt.Sprint(i))
			files[fmt.Sprint("other/", i)] = ""
		}
		files["alerts.json"] = alertLines(0, 150) + addresses
		root := harness.Tree(t, files)
		call, later := caller(t, root), slices.Concat(args, []string{"offset=20"})
		time.Sleep(20 * time.Millisecond) // files' times are coarser than the clock
		call(tool, args...)
		assert.NotContains(t, call(tool, later...), "changed", tool)
		require.NoError(t, os.WriteFile(filepath.Join(root, "alerts.json"),
			[]byte(alertLines(900, 1100)+addresses), 0o644))
		assert.Contains(t, call(tool, later...), "alerts.json changed since the first page", tool)
	}
}

func TestAnOffsetPastTheEndIsOneErrorInEveryTool(t *testing.T) {
	call := caller(t, harness.Tree(t, map[string]string{
		"alerts.json": alertLines(0, 3), "feed": "203.0.113.1\n", "a.exe": string(specimen.PE(specimen.Program{})),
		"Dockerfile": "FROM alpine\n", "requirements.txt": "six==1.0\n",
	}))
	for _, line := range []string{
		"list_files", "read_text_file path=feed", "search_text pattern=alert",
		"search_text pattern=alert group_by=match",
		"query_wazuh_alerts path=alerts.json", "extract_indicators path=feed", "match_threat_intel path=. feed=feed",
		"inspect_file path=feed", "inspect_file path=a.exe", "inspect_file path=a.exe view=imports",
		"inspect_file path=feed view=strings", "find_secrets path=.", "audit_dependencies path=.",
		"check_container_config path=.", "check_container_config path=feed",
	} {
		words := strings.Fields(line + " offset=999")
		assert.Regexp(t, `^invalid: offset 999 is past the end: the result has \d+ `,
			call(words[0], words[1:]...), line)
	}
}

func TestALaterPageWithNoKnownFirstSaysSo(t *testing.T) {
	t.Parallel()
	call := caller(t, harness.Tree(t, map[string]string{"log": strings.Repeat("a line\n", 500)}))
	const unknown = "no first page of this exact query is known"
	call("search_text", "pattern=line", "path=log")
	assert.NotContains(t, call("search_text", "pattern=line", "path=log", "offset=100"), unknown)
	assert.Contains(t, call("search_text", "pattern=line", "path=./log", "offset=100"), unknown)
}
