package data

import (
	"bytes"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/runtime/confine"
)

func TestARunningServerSeesASetThatDidNotExist(t *testing.T) {
	for _, place := range []string{"the state folder", "elsewhere"} {
		t.Run(place, func(t *testing.T) {
			s := newSite(t)
			if place == "elsewhere" {
				folder := filepath.Join(t.TempDir(), "not", "yet")
				harness.Write(t, filepath.Join(s.home, "policy.toml"), "osv.path = '"+folder+"'\n")
			}
			server := s.server()
			if confine.Available().Up() {
				require.Contains(t, server.OK("get_security_policy", nil), "Landlock v")
			}
			require.Contains(t, audit(server), "cordon data update osv")

			s.serve(zipOf(t, advisories("FIRST", 1)))
			s.ok("update", "osv")
			prepared := preparations(t, server)
			assert.Regexp(t, `newest 2020-01-02, [\d,]+ days old.*FIRST-0`, audit(server))
			assert.Equal(t, prepared, preparations(t, server), "the command left the preparing to the server")

			s.ok("update", "osv")
			assert.Equal(t, prepared, preparations(t, server), "an unchanged set was prepared again")

			s.serve(zipOf(t, advisories("SECOND", 1)))
			s.ok("update", "osv")
			assert.Contains(t, audit(server), "SECOND-0")
			assert.NotContains(t, audit(server), "FIRST")

			s.ok("add", "feeds", harness.Tree(t, map[string]string{"bad.txt": "203.0.113.9\n"}))
			assert.Contains(t, server.OK("match_threat_intel", harness.Args{"value": "203.0.113.9"}), "bad.txt")
		})
	}
}

func preparations(t *testing.T, server *harness.Server) int {
	log, err := os.ReadFile(server.AuditFile())
	require.NoError(t, err)
	return bytes.Count(log, []byte(`"data.prepare"`))
}

func TestARunningServerRunsInstalledSemgrepRules(t *testing.T) {
	harness.Need(t, "semgrep")
	s := newSite(t)
	harness.Write(t, filepath.Join(s.home, "policy.toml"), "semgrep.seconds = 300\n")
	server := s.server()
	require.NotContains(t, server.OK("run_semgrep", harness.Args{"path": "."}), "installed_rules")
	s.answer(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Last-Modified", "Thu, 02 Jan 2020 00:00:00 GMT")
		_, _ = w.Write([]byte("rules:\n- {id: from-the-registry, languages: [generic], severity: ERROR, " +
			"message: found, pattern: forbidden_call}\n"))
	})
	s.ok("update", "semgrep")
	// What a killed update left would fail the scan, if it were read.
	harness.Write(t, filepath.Join(s.home, "semgrep", "_cordon", "99", "half.yaml"), "rules: [{id: ")
	assert.Regexp(t, `"installed_rules":"newest 2020-01-02, [\d,]+ days old".*from-the-registry`,
		server.OK("run_semgrep", harness.Args{"path": "."}))
}

func TestAFailedUpdateLeavesTheOldSet(t *testing.T) {
	s := newSite(t)
	s.serve(zipOf(t, advisories("OLD", 1)))
	s.ok("update", "osv")
	server := s.server()
	before, listed := audit(server), s.ok("list")
	require.Contains(t, before, "OLD-0")
	downloads := len(regexp.MustCompile(`(?m)^osv +\S.*/all\.zip`).FindAllString(listed, -1))
	fresh := zipOf(t, advisories("NEW", 2000))
	sendHalf := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(len(fresh)))
		_, _ = w.Write(fresh[:len(fresh)/2])
		_ = http.NewResponseController(w).Flush()
	}
	fails := func(cmd *exec.Cmd, cause string) {
		t.Helper()
		out, err := cmd.CombinedOutput()
		require.Error(t, err, "%s", out)
		assert.Contains(t, string(out), cause)
		assert.Equal(t, before, audit(server))
		assert.Equal(t, listed, s.ok("list"))
		assert.Len(t, storeFolders(t, s), downloads)
	}

	s.answer(sendHalf)
	fails(s.command("update", "osv"), "the download was cut short")
	s.serve(fresh[:len(fresh)/2])
	fails(s.command("update", "osv"), "the archive is damaged")
	s.serve(bytes.Replace(fresh, []byte(`"NEW-1999"`), []byte(`"BAD-1999"`), 1))
	fails(s.command("update", "osv"), "checksum error")
	s.serve([]byte("<html>Sign in to this network</html>"))
	fails(s.command("update", "osv"), "not a valid zip file")
	s.serve(zipOf(t, map[string]string{"package.json": "{}"}))
	fails(s.command("update", "osv"), "it holds no OSV advisories")
	if runtime.GOOS != "windows" {
		s.serve(fresh)
		full := exec.Command("sh", "-c", `ulimit -f 128 && exec "$0" data update osv`, harness.Binary(t))
		full.Env = s.env
		fails(full, "file too large")
	}

	// The kill comes when four ecosystems are staged, and the last is half downloaded.
	reached := make(chan struct{})
	s.answer(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/osv/NuGet/all.zip" {
			_, _ = w.Write(fresh)
			return
		}
		sendHalf(w, r)
		close(reached)
		<-r.Context().Done()
	})
	killed := s.command("update", "osv")
	require.NoError(t, killed.Start())
	select {
	case <-reached:
	case <-time.After(time.Minute):
		t.Error("the last ecosystem was never asked for")
	}
	assert.Equal(t, before, audit(server))
	require.NoError(t, killed.Process.Kill())
	require.Error(t, killed.Wait())
	assert.Equal(t, before, audit(server))
	require.Greater(t, len(storeFolders(t, s)), 5)

	s.serve(zipOf(t, advisories("NEXT", 1)))
	s.ok("update", "osv")
	assert.Contains(t, audit(server), "NEXT-0")
	assert.Len(t, storeFolders(t, s), downloads)
}

func storeFolders(t *testing.T, s *site) []string {
	folders, err := filepath.Glob(filepath.Join(s.home, "osv", "_cordon", "[0-9]*"))
	require.NoError(t, err)
	return folders
}

func TestCallsDuringSwapsSeeOneWholeSet(t *testing.T) {
	s := newSite(t)
	var versions []string
	for prefix, n := range map[string]int{"A": 100, "B": 130} {
		files := map[string]string{}
		for name, text := range advisories(prefix, n) {
			files["mine/"+name] = text
		}
		versions = append(versions, filepath.Join(harness.Tree(t, files), "mine"))
	}
	s.ok("add", "osv", versions[0])
	s.ok("add", "kev", harness.Tree(t, map[string]string{"kev.csv": "cveID\nCVE-2020-1\n"}))
	server := s.server()
	var writers sync.WaitGroup
	for _, version := range versions {
		writers.Go(func() {
			for range 4 {
				out, err := s.command("add", "osv", version).CombinedOutput()
				assert.NoError(t, err, "%s", out)
			}
		})
	}
	done := make(chan struct{})
	go func() {
		writers.Wait()
		close(done)
	}()
	for {
		result := audit(server)
		assert.Regexp(t, `against (100|130) advisories`, result)
		assert.NotContains(t, result, "not_checked")
		select {
		case <-done:
			return
		default:
		}
	}
}
