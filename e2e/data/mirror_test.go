// Package data tests `cordon data` against a mirror on loopback. No test reaches a publisher.
package data

import (
	"archive/zip"
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
)

// TestScripts runs testdata. Each script's folder "mirror" is served as the mirror, and "zip FILE FOLDER" packs one.
func TestScripts(t *testing.T) {
	binary := harness.Binary(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			mirror := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(env.WorkDir, "mirror"))))
			env.Defer(mirror.Close)
			env.Setenv("CORDON_DATA_MIRROR", mirror.URL)
			env.Setenv("PATH", filepath.Dir(binary)+string(filepath.ListSeparator)+env.Getenv("PATH"))
			env.Setenv("CORDON_HOME", harness.Home(t))
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("USERPROFILE", env.WorkDir)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"zip": func(ts *testscript.TestScript, _ bool, args []string) {
				var packed bytes.Buffer
				archive := zip.NewWriter(&packed)
				ts.Check(archive.AddFS(os.DirFS(ts.MkAbs(args[1]))))
				ts.Check(archive.Close())
				ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(args[0])), 0o755))
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), packed.Bytes(), 0o644))
			},
		},
	})
}

// A site is a state folder, and a mirror whose answers a test chooses.
type site struct {
	t       *testing.T
	home    string
	env     []string
	handler atomic.Pointer[http.HandlerFunc]
}

func newSite(t *testing.T) *site {
	s := &site{t: t, home: harness.Home(t)}
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		(*s.handler.Load())(w, r)
	}))
	t.Cleanup(mirror.Close)
	s.env = harness.Environ(s.home, "CORDON_DATA_MIRROR="+mirror.URL)
	return s
}

func (s *site) answer(handler http.HandlerFunc) { s.handler.Store(&handler) }

func (s *site) serve(content []byte) {
	s.answer(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(content) })
}

func (s *site) command(args ...string) *exec.Cmd {
	cmd := exec.Command(harness.Binary(s.t), append([]string{"data"}, args...)...)
	cmd.Env = s.env
	return cmd
}

func (s *site) ok(args ...string) string {
	out, err := s.command(args...).CombinedOutput()
	require.NoError(s.t, err, "%s", out)
	return string(out)
}

// server starts one whose root has a project that needs left-pad 1.0.0.
func (s *site) server() *harness.Server {
	root := harness.Tree(s.t, map[string]string{
		"package-lock.json": `{"lockfileVersion":3,"packages":{"node_modules/left-pad":{"version":"1.0.0"}}}`,
		"run.sh":            "#!/bin/sh\nforbidden_call\n",
	})
	args := []string{"--root", root, "--toolsets", "files,code,review,triage"}
	return harness.Start(s.t, harness.Options{Home: s.home, Args: args})
}

func audit(server *harness.Server) string {
	return server.OK("audit_dependencies", harness.Args{"path": "."})
}

// advisories returns n files, each with an advisory for left-pad.
func advisories(prefix string, n int) map[string]string {
	files := map[string]string{}
	for i := range n {
		id := fmt.Sprintf("%s-%d", prefix, i)
		files[id+".json"] = `{"id":"` + id + `","modified":"2020-01-02T00:00:00Z","affected":[{"package":` +
			`{"ecosystem":"npm","name":"left-pad"},"versions":["1.0.0"]}]}`
	}
	return files
}

// zipOf does not compress, so that a test can tell its size.
func zipOf(t *testing.T, files map[string]string) []byte {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: name})
		require.NoError(t, err)
		_, err = w.Write([]byte(files[name]))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return packed.Bytes()
}
