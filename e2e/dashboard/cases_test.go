package dashboard

import (
	"bytes"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/hostfuncs/cases"
)

// openBreakIn adds some of the lab to the case break-in, and returns the server that did.
func openBreakIn(t *testing.T, home string) *harness.Server {
	lab := filepath.Join(t.TempDir(), "lab")
	write := exec.Command(harness.Binary(t), "lab", lab)
	write.Env = harness.Environ(home)
	require.NoError(t, write.Run())
	s := harness.Start(t, harness.Options{Home: home, Args: []string{"--root", lab, "--toolsets", "cases"}})
	s.OK("case_add", harness.Args{
		"case": "break-in", "note": "guessed", "severity": "high",
		"refs": "logs/auth.log#347,files01/Security.evtx#424,desk/Downloads/invoice.pdf",
	})
	return s
}

func TestCasesAreReadOncePerChange(t *testing.T) {
	t.Parallel()
	home := harness.Home(t)
	s, api, id := openBreakIn(t, home), startDashboard(t, home), cases.ID("", "break-in")
	s.OK("case_add", harness.Args{"case": "other", "note": "unchanged"})
	route := "/cases/" + id
	readsAfterPolling := func() int {
		for range 3 {
			api.get("/cases")
			api.get(route)
			api.get(route + "/evidence/2")
			missing := api.send(route+"/evidence/99", "")
			assert.Equal(t, http.StatusNotFound, missing.status, missing.body)
		}
		log, err := os.ReadFile(s.AuditFile())
		require.NoError(t, err)
		return strings.Count(string(log), `"module":"casebook"`)
	}
	assert.Equal(t, 5, readsAfterPolling())
	etag := api.send(route, "").header.Get("ETag")
	assert.Equal(t, http.StatusNotModified, api.send(route, etag).status)

	s.OK("case_add", harness.Args{"case": "break-in", "note": "a later note"})
	assert.Contains(t, api.send(route, etag).body, "a later note")
	assert.Equal(t, 9, readsAfterPolling(), "the other case is not read again")

	// This edit keeps the file's size.
	file := filepath.Join(home, "data", "cases", id+".case")
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(file, bytes.Replace(content, []byte("later"), []byte("LATER"), 1), 0o600))
	require.NoError(t, os.Chtimes(file, time.Time{}, time.Now().Add(time.Hour)))
	for _, changed := range []string{"/cases", route} {
		assert.Contains(t, api.send(changed, "").body, "damaged on the disk")
	}

	for bad, status := range map[string]int{
		"/cases/break-in":      http.StatusNotFound,
		"/cases?agent=a":       http.StatusBadRequest,
		route + "?all=1":       http.StatusBadRequest,
		route + "/evidence/0":  http.StatusBadRequest,
		route + "/evidence/1x": http.StatusBadRequest,
	} {
		assert.Equal(t, status, api.send(bad, "").status, bad)
	}

	require.NoError(t, os.WriteFile(file, content[1:], 0o600))
	assert.Regexp(t, `"name":"other".*"not_checked":\["the first line of the case`, api.send("/cases", "").body)
	assert.Equal(t, http.StatusInternalServerError, api.send(route, "").status, "unreadable is not the same as gone")
}
