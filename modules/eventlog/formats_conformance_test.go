//go:build conformance

package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/modules/internal/tabletest"
	"cordon/scripts/specimen"
)

func TestConformanceEachFormatCountsAsPythonDoes(t *testing.T) {
	harness.Need(t, "python3")
	for _, format := range specimen.LogFormats {
		t.Run(format.File, func(t *testing.T) {
			log, path := string(format.Write(specimen.Accesses(9, 9000))), filepath.Join(t.TempDir(), format.File)
			harness.Write(t, path, log)
			python := exec.Command("python3", "-X", "utf8", "testdata/count.py", path)
			want, err := python.CombinedOutput()
			require.NoError(t, err, string(want))

			x := logTool(t, map[string]string{format.File: log})
			x.Limits.ResultBytes = 1 << 20
			groupBy := "hour,source,user"
			if format.Name == "suricata" || format.Name == "zeek" {
				groupBy = "hour,source"
			}
			got := tabletest.Rows(x.Ask("group_by="+groupBy).Table, "count", "hour", "source", "user")
			assert.ElementsMatch(t, strings.Split(strings.TrimSpace(string(want)), "\n"), got)
		})
	}
}
