// Package triage tests the triage tools through the built binary.
package triage

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
)

var update = flag.Bool("update", false, "write the results into docs/investigations.md")

var (
	transcript = regexp.MustCompile("(?s)```console\n\\$ cordon (call [^\n]*)\n.*?```")
	word       = regexp.MustCompile(`'[^']*'|\S+`)
	// lineBreaks makes a JSON result readable.
	lineBreaks = strings.NewReplacer(`,"columns":`, ",\n \"columns\":", `"rows":[[`, "\"rows\":[\n  [", `"],[`, "\"],\n  [", `}],[`, "}],\n  [",
		`,"presets":`, ",\n \"presets\":", `,"sha256":`, ",\n \"sha256\":", `,"signs":`, ",\n \"signs\":", `,"signature":`, ",\n \"signature\":",
		`,"imports":`, ",\n \"imports\":", `,"sections":`, ",\n \"sections\":", `","packing`, "\",\n  \"packing")
)

func TestInvestigationsShowRealResults(t *testing.T) {
	root, home := t.TempDir(), harness.Home(t)
	harness.WriteLab(t, root)
	downloaded := time.Date(2026, time.March, 14, 8, 50, 0, 0, time.UTC)
	require.NoError(t, os.Chtimes(filepath.Join(root, "desk/Downloads/invoice.pdf"), downloaded, downloaded))
	path := filepath.Join(harness.Checkout(t), "docs", "investigations.md")
	page, err := os.ReadFile(path)
	require.NoError(t, err)

	cases := strings.Split(string(page), "\n## ")
	checked := 0
	for i, text := range cases {
		title, _, _ := strings.Cut(text, "\n")
		if i == 0 || title == "A repository review" { // the review tools' tests hold that one
			continue
		}
		calls, size := 0, 0
		cases[i] = transcript.ReplaceAllStringFunc(text, func(block string) string {
			command := transcript.FindStringSubmatch(block)[1]
			cmd := exec.Command(harness.Binary(t))
			for _, w := range word.FindAllString(command, -1) {
				cmd.Args = append(cmd.Args, strings.Trim(w, "'"))
			}
			cmd.Env = harness.Environ(home, "VCMCP_ALLOWED_ROOTS="+root)
			out, err := cmd.CombinedOutput()
			require.NoError(t, err, string(out))
			calls, size = calls+1, size+len(out)
			return "```console\n$ cordon " + command + "\n" + lineBreaks.Replace(strings.TrimSpace(string(out))) + "\n```"
		})
		t.Logf("%s: %d calls, %d bytes", title, calls, size)
		assert.True(t, calls > 0 && calls <= 5 && size <= 8000, "%s must take five calls and 8 KB at most", title)
		checked++
	}
	require.Equal(t, 3, checked)
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(strings.Join(cases, "\n## ")), 0o644))
		return
	}
	assert.Equal(t, string(page), strings.Join(cases, "\n## "), "run: go test ./e2e/triage -update")
}
