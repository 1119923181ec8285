package files

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
)

// world makes files under a new folder. A value that starts with "-> " makes a
// link, in which $ stands for that folder.
func world(t *testing.T, files map[string]string) string {
	top, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	for name, content := range files {
		path := filepath.Join(top, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, ok := strings.CutPrefix(content, "-> "); ok {
			_ = os.Symlink(strings.ReplaceAll(target, "$", top), path)
			if _, err := os.Lstat(path); err != nil {
				t.Skip("links cannot be made here")
			}
		} else {
			require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
		}
	}
	return top
}

func session(t *testing.T, config Config, allow ...string) *Session {
	handles, archives := new(Handles), NewArchives(t.Context(), Options{}, t.TempDir())
	t.Cleanup(func() { _, _ = handles.Close(), archives.Close() })
	return NewTree(config).Session(t.Context(),
		Options{Handles: handles, Trail: new(trail.Trail), AllowCredentials: allow, View: NewView(),
			Archives: archives})
}

func over(t *testing.T, roots ...string) *Session { return session(t, Config{Roots: roots}) }

// read returns a file's text, or the error's.
func read(s *Session, path string) string {
	r, err := s.Read(abi.ReadRequest{Path: path, Text: true, Length: 1000})
	if err != nil {
		return err.Error()
	}
	return string(r.Body)
}

func list(t *testing.T, s *Session, path string) (paths []string, c abi.Coverage) {
	w := &Walk{archives: abi.EnterAll, Visit: func(e *Entry) bool {
		paths = append(paths, e.Path)
		return true
	}}
	require.NoError(t, s.Walk(path, w))
	return paths, w.Coverage
}

// scanAll returns the text of every line under a path.
func scanAll(s *Session, path string) (string, abi.Coverage, error) {
	table := &abi.Table{Next: []uint16{abi.Match}}
	selection := abi.Selection{Path: path, Archives: abi.EnterAll}
	batch, err := s.Scan(abi.ScanRequest{Selection: selection, Payload: abi.Payload{Body: table.Append(nil)}})
	var text string
	for rows := batch.Body; len(rows) > 0; {
		var hit abi.Hit
		if hit, rows = abi.NextHit(rows); hit.Kind == abi.HitSure {
			text += string(hit.Text) + "\n"
		}
	}
	return text, batch.Coverage, err
}

func TestPathsOutsideTheRootAreRefused(t *testing.T) {
	top := world(t, map[string]string{"data/a": "inside", "data-private/a": "canary", "b": "canary"})
	s := over(t, filepath.Join(top, "data"))
	for _, path := range []string{"../b", "../data-private/a", top + "/data-private/a", top + "/data/../b", top + "/missing", top, "/"} {
		assert.Regexp(t, "^denied: .* outside the allowed roots", read(s, path), path)
	}
	assert.Equal(t, "inside", read(s, "../data/./a"))
	assert.Contains(t, s.options.Trail.Details().Refused, "../b")
}

func TestLinksAreFollowedOnlyInside(t *testing.T) {
	top := world(t, map[string]string{
		"root/sub/a": "inside", "root/.env": "canary", "secret": "canary", "other/b": "second root",
		"root/relative": "-> sub/a", "root/absolute": "-> $/root/sub/a", "root/around": "-> ../root/sub", "root/sub/up": "-> ..", "root/across": "-> ../other/b",
		"root/out": "-> ../secret", "root/out-absolute": "-> $/secret", "root/out-folder": "-> $", "root/notes.txt": "-> .env", "root/loop": "-> loop",
	})
	s := over(t, top+"/root", top+"/other")
	for _, path := range []string{"relative", "absolute", "around/a", "sub/up/sub/a", "around/../sub/a"} {
		assert.Equal(t, "inside", read(s, path), path)
	}
	assert.Equal(t, "second root", read(s, "across"))
	for _, path := range []string{"out", "out-absolute", "out-folder/secret"} {
		assert.Regexp(t, "^denied: .* through a link", read(s, path), path)
	}
	assert.Regexp(t, "^denied: .* credential file", read(s, "notes.txt"))
	assert.Contains(t, read(s, "loop"), "too many links")
	text, coverage, err := scanAll(s, top+"/root")
	require.NoError(t, err)
	assert.Equal(t, "inside\n", text)
	assert.Equal(t, 10, coverage.Links)
}

func TestARootWorksUnderBothSpellings(t *testing.T) {
	top := world(t, map[string]string{"real root/a": "inside", "alias": "-> real root"})
	for _, root := range []string{top + "/alias", top + "/alias/"} {
		for _, path := range []string{"a", top + "/alias/a", top + "/real root/a"} {
			assert.Equal(t, "inside", read(over(t, root), path), root, path)
		}
	}
}

func TestTheWholeDiskAsARoot(t *testing.T) {
	top := world(t, map[string]string{"a": "inside"})
	s := over(t, filepath.VolumeName(top)+string(filepath.Separator))
	assert.Equal(t, "inside", read(s, filepath.Join(top, "a")))
	paths, _ := list(t, s, top)
	require.Len(t, paths, 1)
	assert.Equal(t, "inside", read(s, paths[0]))
	if runtime.GOOS == "linux" {
		for _, path := range []string{"/proc/self/environ", "/sys/kernel", "/dev/zero"} {
			assert.Regexp(t, "^denied: .* protected", read(s, path))
			assert.Regexp(t, "^denied: ", read(over(t, filepath.Dir(path)), filepath.Base(path)))
		}
	}
}

func TestAMissingRootLeavesTheRestServed(t *testing.T) {
	top := world(t, map[string]string{"here/a": "inside"})
	s := over(t, filepath.Join(top, "gone"), filepath.Join(top, "here"))
	paths, coverage := list(t, s, "")
	assert.Equal(t, []string{filepath.ToSlash(top) + "/here/a"}, paths)
	assert.Regexp(t, "gone .*does not exist", coverage.Problems[0])
	assert.Equal(t, "inside", read(s, "a"))
	assert.Equal(t, "does not exist", s.Roots()[0].Fault)

	require.NoError(t, os.Mkdir(filepath.Join(top, "gone"), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(top, "gone", "a"), nil, 0o644))
	assert.Contains(t, read(s, "a"), "more than one root")
}

func TestNestedRootsAreWalkedOnce(t *testing.T) {
	top := world(t, map[string]string{"sub/a": "inside\n"})
	text, _, err := scanAll(over(t, filepath.Join(top, "sub"), top, top), "")
	require.NoError(t, err)
	assert.Equal(t, "inside\n", text)
}

func TestANameIsFoundInEitherNormalForm(t *testing.T) {
	s := over(t, world(t, map[string]string{"cafe\u0301/a": "decomposed"}))
	assert.Equal(t, "decomposed", read(s, "caf\u00e9/a"))
	if runtime.GOOS == "linux" {
		s = over(t, world(t, map[string]string{"cafe\u0301": "decomposed", "caf\u00e9": "composed"}))
		assert.Equal(t, "composed", read(s, "caf\u00e9"))
		assert.Equal(t, "decomposed", read(s, "cafe\u0301"))
	}
}

func TestCredentialsAreListedAndWithheld(t *testing.T) {
	withheld := []string{
		".env", "a/.ENV", ".env.local", ".env.bak", ".env.production.gz", "prod.env",
		".ssh/config", "b/.ssh.old/config", "id_ed25519", "id_rsa~", "tls.key.1",
		".aws/credentials", ".netrc.orig", ".git/config", ".git/objects/ab/cd", ".git/modules/m/config", ".bash_history", ".docker/config.json", "Default/Login Data",
		"c/.\u017f\u017fh/x", "server.pem",
		"credentials (1).json", "credentials(2).json", "credentials - Copy.json", "credentials - Copy (2).json",
		"credentials copy 3.json", "Copy of credentials.json", "credentials_old.json", "credentials.json.txt",
		"credentials - コピー.json", ".env - Kopie", ".env (1)", ".npmrc (another copy)", ".aws - Copy/config",
		".id_rsa.swp", ".credentials.json.swo", ".netrc.swp", "#.netrc#", ".ssh.tar.gz", "Default/Login Data - Copy",
		"client_secret_1-a.apps.googleusercontent.com.json", "terraform.tfvars", "prod.auto.tfvars.json", ".dev.vars",
		".dev.vars.staging", ".streamlit/secrets.toml", ".config/containers/auth.json", ".cache/huggingface/token",
		".claude/.credentials.json", ".claude.json", ".codex/auth.json", ".gemini/oauth_creds.json",
		".config/github-copilot/apps.json", "bare.git/config", "bare.git/objects/ab/cd", "admin_accessKeys.csv",
		".ssh/keys.pub/private", ".ssh/known_hosts and keys.zip",
	}
	readable := []string{
		".env.example", ".env.sample", "id_ed25519.pub", ".git/HEAD", "config",
		"config.json", "environment.txt", "order_history",
		".ssh/authorized_keys", ".ssh/authorized_keys2", ".ssh/known_hosts", ".ssh/known_hosts.old", ".ssh/id_rsa.pub",
		"auth.json", "auth (1).log", "token", "tokens - Copy.txt", "terraform.tfvars.example", "bare.git/HEAD",
		"credentials.go", "secrets.yaml", "2026-01-02.log", "(1)", "~", "-", "123", ".swp",
	}
	tree := map[string]string{}
	for _, name := range withheld {
		tree[name] = "canary"
	}
	for _, name := range readable {
		tree[name] = "open"
	}
	top := world(t, tree)
	s := over(t, top)
	paths, _ := list(t, s, "")
	for _, name := range withheld {
		assert.Contains(t, paths, name)
		assert.Regexp(t, "^denied: .* credential file", read(s, name), name)
		_, err := s.Hash(abi.HashRequest{Path: name, Algorithm: "md5"})
		assert.Equal(t, abi.Denied, abi.CodeOf(err), name)
		_, _, err = scanAll(s, name)
		assert.Equal(t, abi.Denied, abi.CodeOf(err), name)
	}
	text, coverage, err := scanAll(s, "")
	require.NoError(t, err)
	assert.Equal(t, strings.Repeat("open\n", len(readable)), text)
	assert.Equal(t, len(withheld), coverage.Withheld)
	assert.Regexp(t, "^denied", read(over(t, filepath.Join(top, ".ssh")), "config"), "a root inside a withheld folder")

	s = session(t, Config{Roots: []string{top}}, "*.pem", filepath.Join(top, ".aws"))
	assert.Equal(t, "canary", read(s, "server.pem"))
	assert.Equal(t, "canary", read(s, ".aws/credentials"))
	assert.Regexp(t, "^denied", read(s, ".env"))
}

func TestACredentialFileIsWithheldUnderTheNameOfALinkToIt(t *testing.T) {
	top := world(t, map[string]string{
		"config/production": "canary\n", "app/.env": "-> ../config/production", "notes": "-> app/.env",
		"dotfiles/aws/credentials": "canary\n", ".aws": "-> dotfiles/aws", "cloud": "-> .aws",
		"dotfiles/docker/config.json": "canary\n", "dotfiles/docker/daemon.json": "open\n",
		".docker":                  "-> dotfiles/docker",
		"dotfiles/ssh/known_hosts": "open\n", ".ssh": "-> dotfiles/ssh", "id_rsa": "canary\n", "key.pub": "-> id_rsa",
	})
	s := over(t, top)
	for _, path := range []string{"app/.env", "notes", ".aws/credentials", "cloud/credentials",
		".docker/config.json", "key.pub"} {
		assert.Regexp(t, "^denied: .* credential file", read(s, path), path)
		_, err := s.Hash(abi.HashRequest{Path: path, Algorithm: "md5"})
		assert.Equal(t, abi.Denied, abi.CodeOf(err), path)
		_, _, err = scanAll(s, path)
		assert.Equal(t, abi.Denied, abi.CodeOf(err), path)
		// Tools describe a path, and then open the name that they were given for it.
		described, _ := list(t, s, path)
		assert.Regexp(t, "^denied: .* credential file", read(s, described[0]), path)
	}
	for folder, want := range map[string]string{".aws": "", "cloud": "", ".docker": "open\n", ".ssh": "open\n"} {
		text, _, err := scanAll(s, folder)
		require.NoError(t, err)
		assert.Equal(t, want, text, folder)
	}
	assert.Regexp(t, "^denied", read(over(t, top+"/.aws"), "credentials"), "a root that is such a link")
	assert.Equal(t, "open\n", read(s, ".aws/../docker/daemon.json"))
	assert.Equal(t, "canary\n", read(session(t, Config{Roots: []string{top}}, ".env"), "app/.env"))
	assert.Equal(t, "canary\n", read(session(t, Config{Roots: []string{top}}, top+"/.aws"), ".aws/credentials"))
}

func TestOwnStateIsUnreachable(t *testing.T) {
	hidden := []string{"state/data/vault.db", "my-policy.toml", "logs/audit.jsonl", "logs/audit.jsonl.7", "mcp.json", "x/MCP.json.backup", ".mcp.json", "claude_desktop_config.json"}
	tree := map[string]string{"logs/other.log": "open"}
	for _, name := range hidden {
		tree[name] = "canary"
	}
	top := world(t, tree)
	require.NoError(t, os.Link(filepath.Join(top, "my-policy.toml"), filepath.Join(top, "alias.txt")))
	config := Config{
		Roots: []string{top}, Protected: []string{filepath.Join(top, "state"), filepath.Join(top, "my-policy.toml")},
		ProtectedPrefixes: []string{filepath.Join(top, "logs", "audit.jsonl")},
	}
	s := session(t, config, "*")
	paths, _ := list(t, s, "")
	for _, name := range append(hidden, "alias.txt") {
		assert.Regexp(t, "^denied: .* protected", read(s, name), name)
	}
	assert.Equal(t, []string{"alias.txt", "logs", "logs/other.log", "x"}, paths)
	text, _, err := scanAll(s, "")
	require.NoError(t, err)
	assert.Equal(t, "open\n", text)

	config.Roots = []string{filepath.Join(top, "state", "data")}
	assert.Regexp(t, "^denied: .* protected", read(session(t, config), "vault.db"), "a root inside the state folder")
}

func TestHandlesAreCountedAndBelongToOneCall(t *testing.T) {
	top := world(t, map[string]string{"a": "inside"})
	s := over(t, top)
	for range MaxHandles {
		_, err := s.Read(abi.ReadRequest{Path: "a", Keep: true})
		require.NoError(t, err)
	}
	_, err := s.Read(abi.ReadRequest{Path: "a", Keep: true})
	assert.Equal(t, abi.TooLarge, abi.CodeOf(err))
	_, err = over(t, top).Read(abi.ReadRequest{Handle: 1, Length: 5})
	assert.ErrorContains(t, err, "not open in this call")
}

// A module that may only list must not get lines by continuing a scan.
func TestACursorKeepsItsCapability(t *testing.T) {
	s := over(t, world(t, map[string]string{"a": strings.Repeat("line\n", 100_000)}))
	batch, err := s.Scan(abi.ScanRequest{Payload: abi.Payload{Body: (&abi.Table{Next: []uint16{abi.Match}}).Append(nil)}})
	require.NoError(t, err)
	require.NotZero(t, batch.Cursor)
	_, err = s.List(abi.ListRequest{Selection: abi.Selection{Cursor: batch.Cursor}})
	assert.ErrorContains(t, err, "not open in this call")
}

func TestANarrowerRootCannotLeaveThroughALink(t *testing.T) {
	top := world(t, map[string]string{"real/logs/a": "inside", "root": "-> real", "real/out": "-> ../outside", "outside/a": "canary", "outside/sub/a": "canary"})
	narrowed := func(to string) *Session {
		return session(t, Config{Roots: []string{filepath.Join(top, to)}, Outer: []string{filepath.Join(top, "root")}})
	}
	assert.Equal(t, "inside", read(narrowed("root/logs"), "a"))
	for _, to := range []string{"root/out", "root/out/sub", "outside"} {
		assert.Regexp(t, "^denied: ", read(narrowed(to), "a"), to)
	}
}

func TestAPathAsAModelWritesItIsFoundAndStaysContained(t *testing.T) {
	top := world(t, map[string]string{"root/logs/new.txt": "inside", "root/.env": "KEY=1", "outside": "no"})
	s := over(t, top+"/root")
	for _, path := range []string{`"logs/new.txt"`, " 'logs/new.txt' ", `logs\new.txt`,
		"logs\new.txt", "`logs\\new.txt`"} {
		assert.Equal(t, "inside", read(s, path), path)
	}
	for _, path := range []string{`".env"`, `logs\..\.env`, `"../outside"`, `..\outside`, `\u002e\u002e/outside`} {
		assert.Regexp(t, "^denied: ", read(s, path), path)
	}
}
