package datasets

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/ulikunitz/xz"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/data"
	"cordon/hostfuncs/files"
	"cordon/runtime/audit"
	"cordon/runtime/policy"
)

const (
	rule         = "detection: {condition: a}\n"
	semgrepRules = "rules:\n- {id: a, message: b, severity: INFO}\n"
)

// bzipped is a tar of rule as rules/a.yml. Go has no writer for bzip2.
const bzipped = `
QlpoOTFBWSZTWWk1xJgAAHxbgMrQQAH/EAIAbieeKggIIAB1DVPKMQNADIGQ2oJKQA0AAABo7Ro8hBJAhCK+LJCtssaBDAZ8y8y6
siFCwQcYGpTjbM7nUKgCD/LJQRiuImC9kiTIEf81m5rXFzrpsEkH4u5IpwoSDSa4kwA=`

var published = time.Date(2020, 1, 2, 3, 4, 6, 0, time.UTC)

// A fixture installs one set. It never prepares it, which would confine the test.
type fixture struct {
	*Installer
	t   *testing.T
	set *Set
	out *bytes.Buffer
}

func newFixture(t *testing.T, name string) *fixture {
	p := policy.Defaults(t.TempDir())
	p.AuditFile = filepath.Join(p.DataDir(), "audit.jsonl")
	log, err := audit.Open(p.AuditFile, 1<<20)
	require.NoError(t, err)
	t.Cleanup(func() { _ = log.Close() })
	f := &fixture{t: t, out: new(bytes.Buffer)}
	f.Installer = NewInstaller(p, log, f.out)
	f.set, err = Find(name)
	require.NoError(t, err)
	return f
}

func (f *fixture) addFile(name string, content []byte) error {
	path := filepath.Join(f.t.TempDir(), name)
	require.NoError(f.t, os.WriteFile(path, content, 0o600))
	return f.add(f.t.Context(), f.set, path)
}

func (f *fixture) newCall() *hostfuncs.Call {
	return &hostfuncs.Call{Env: &hostfuncs.Env{Settings: &f.policy.Settings}, Ctx: f.t.Context()}
}

// seenBy lists the files that a call sees, each without its folder of the store.
func (f *fixture) seenBy(c *hostfuncs.Call) (names []string) {
	session, err := data.Open(c, f.set.Name)
	require.NoError(f.t, err)
	require.NoError(f.t, session.Walk("", &files.Walk{Visit: func(e *files.Entry) bool {
		if e.Kind != abi.Folder {
			names = append(names, strings.TrimLeft(strings.TrimPrefix(e.Path, data.Store), "/0123456789"))
		}
		return true
	}}))
	return names
}

func (f *fixture) seen() []string {
	c := f.newCall()
	defer c.Close()
	return f.seenBy(c)
}

func (f *fixture) holdings() []Holding {
	holdings, err := f.set.List(f.folderOf(f.set))
	require.NoError(f.t, err)
	return holdings
}

// tarOf puts rule in each regular file.
func tarOf(t testing.TB, headers ...tar.Header) []byte {
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	for _, header := range headers {
		content := ""
		if header.Typeflag == 0 {
			content = rule
		}
		header.Size = int64(len(content))
		require.NoError(t, archive.WriteHeader(&header))
		_, err := io.WriteString(archive, content)
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return packed.Bytes()
}

func zipOf(t testing.TB, content string, names ...string) []byte {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range names {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: published})
		require.NoError(t, err)
		_, err = io.WriteString(w, content)
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return packed.Bytes()
}

func compress(t testing.TB, format string, plain []byte) []byte {
	var packed bytes.Buffer
	var w io.WriteCloser = gzip.NewWriter(&packed)
	var err error
	switch format {
	case "xz":
		w, err = xz.NewWriter(&packed)
	case "zst":
		w, err = zstd.NewWriter(&packed)
	}
	require.NoError(t, err)
	_, err = w.Write(plain)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return packed.Bytes()
}

// archives has rules/a.yml in each format.
func archives(t testing.TB) map[string][]byte {
	plain := tarOf(t, tar.Header{Name: "./", Typeflag: tar.TypeDir}, tar.Header{Name: "./rules/a.yml"})
	bzip, err := base64.StdEncoding.DecodeString(bzipped)
	require.NoError(t, err)
	return map[string][]byte{
		"r.zip": zipOf(t, rule, `rules\a.yml`, "__MACOSX/b.yml", ".github/c.yml", "README.md"),
		"r.tar": plain, "r.tgz": compress(t, "gz", plain), "r.tar.xz": compress(t, "xz", plain),
		"r.tar.zst": compress(t, "zst", plain), "r.tar.bz2": bzip,
	}
}

func TestEachFormatUnpacksAndACutOneIsRefused(t *testing.T) {
	for name, content := range archives(t) {
		f := newFixture(t, "sigma")
		require.NoError(t, f.addFile(name, content), name)
		whole := len(content)
		if name == "r.tar" {
			whole -= tarBlock // one block of zeros is enough to end it
		}
		for cut := whole - 1; cut > 0; cut -= 1 + (whole-cut)/24 {
			require.Error(t, f.addFile(name, content[:cut]), "%s cut at %d of %d", name, cut, whole)
		}
		require.ErrorContains(t, f.addFile(name, content[:whole-3]), "damaged or cut short", name)
		assert.Equal(t, []string{name + "/rules/a.yml"}, f.seen())
	}
}

func TestATarCutBetweenEntriesIsRefused(t *testing.T) {
	two := tarOf(t, tar.Header{Name: "a.yml"}, tar.Header{Name: "b.yml"})
	assert.ErrorContains(t, newFixture(t, "sigma").addFile("r.tar", two[:2*tarBlock]), "cut short")
}

func TestAFeedInAnArchiveMayBeCompressed(t *testing.T) {
	feed := compress(t, "gz", []byte("203.0.113.9\n"))
	assert.NoError(t, newFixture(t, "feeds").addFile("r.zip", zipOf(t, string(feed), "a.txt.gz")))
}

func TestOneFileIsCopiedOrDecompressed(t *testing.T) {
	f := newFixture(t, "sigma")
	require.NoError(t, f.addFile("a.yml", []byte("\xef\xbb\xbf"+rule)))
	require.NoError(t, f.addFile("b.yml.gz", compress(t, "gz", []byte(rule))))
	require.NoError(t, f.addFile("c.yml", []byte("title: old Mac\r"+rule)))
	assert.Equal(t, []string{"a.yml", "b.yml", "c.yml"}, f.seen())
}

func TestNothingLeavesItsFolder(t *testing.T) {
	for _, name := range []string{"../a.yml", "x/../../../a.yml", "/a.yml", `..\a.yml`} {
		f := newFixture(t, "sigma")
		assert.ErrorContains(t, f.addFile("r.zip", zipOf(t, rule, "good.yml", name)), "leads out", name)
		assert.ErrorContains(t, f.addFile("r.tar", tarOf(t, tar.Header{Name: name})), "leads out", name)
		assert.Empty(t, f.seen())
	}
}

func TestLinksAndDevicesAreLeftOut(t *testing.T) {
	f := newFixture(t, "sigma")
	require.NoError(t, f.addFile("r.tar", tarOf(t,
		tar.Header{Name: "a.yml"},
		tar.Header{Name: "soft.yml", Typeflag: tar.TypeSymlink, Linkname: "a.yml"},
		tar.Header{Name: "hard.yml", Typeflag: tar.TypeLink, Linkname: "a.yml"},
		tar.Header{Name: "device.yml", Typeflag: tar.TypeChar},
		tar.Header{Name: "pipe.yml", Typeflag: tar.TypeFifo})))
	assert.Equal(t, []string{"r.tar/a.yml"}, f.seen())
	assert.Contains(t, f.out.String(), "left out 4 ")
}

func TestLimitsRefuseASource(t *testing.T) {
	f := newFixture(t, "sigma")
	f.limits.bytes, f.limits.entries, f.limits.files = 1<<16, 4, 2
	large := rule + strings.Repeat("#", 1<<16)
	assert.ErrorContains(t, f.addFile("r.zip", zipOf(t, large, "a.yml")), "unpacks to over 64.0 KiB")
	assert.ErrorContains(t, f.addFile("a.yml.xz", compress(t, "xz", []byte(large))), "unpacks to over")
	assert.ErrorContains(t, f.addFile("r.zip", zipOf(t, rule, "a.yml", "b", "c", "d", "e")), "over 4 entries")
	assert.ErrorContains(t, f.addFile("r.zip", zipOf(t, rule, "a.yml", "b.yml", "c.yml")), "over 2 files")
	assert.ErrorContains(t, f.addFile("r.zip", zipOf(t, rule, "a.yml", "a.yml")), "twice")
	assert.Empty(t, f.seen())
}

func TestEachSetTakesOnlyItsKind(t *testing.T) {
	type file struct{ name, text string }
	kinds := map[string]file{
		"sigma":   {"a.yml", "title: a\n" + rule},
		"yara":    {"a.yar", "private rule a : tag {\n condition: true\n}"},
		"osv":     {"a.yaml", "id: A\naffected: []\n"},
		"kev":     {"a.json", `{"vulnerabilities":[{"cveID":"CVE-2020-1"}]}`},
		"semgrep": {"a.yml", semgrepRules},
		"feeds":   {"a.txt", "evil[.]example\n"},
	}
	for name, own := range kinds {
		f := newFixture(t, name)
		for other, foreign := range kinds {
			if other != name {
				assert.ErrorContains(t, f.addFile(own.name, []byte(foreign.text)), "it holds no", "%s: %s", name, other)
			}
		}
		assert.ErrorContains(t, f.addFile(own.name, []byte("<html>see a.example</html>")), "it holds no", name)
		assert.ErrorContains(t, f.addFile("r.zip", zipOf(t, own.text, "README.md")), "it holds no", name)
		assert.ErrorContains(t, f.addFile("r.zip", zipOf(t, "")), "it holds no", name)
		assert.NoError(t, f.addFile(own.name, []byte(own.text)), name)
	}
}

func TestYAMLThatWouldFailSemgrepIsLeftOutAndNamed(t *testing.T) {
	f, folder := newFixture(t, "semgrep"), filepath.Join(t.TempDir(), "mine")
	require.NoError(t, os.Mkdir(folder, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "a.yaml"), []byte(semgrepRules), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "a.test.yaml"), []byte("kind: Pod\n"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "bare.yaml"), []byte("rules: [{id: b}]\n"), 0o600))
	require.NoError(t, f.add(t.Context(), f.set, folder))
	assert.Equal(t, []string{"mine/a.yaml"}, f.seen())
	assert.Contains(t, f.out.String(), "mine/a.test.yaml: it has no list of rules")
	assert.Contains(t, f.out.String(), "mine/bare.yaml: rule 1 lacks")
	assert.ErrorContains(t, f.addFile("tab.yaml", []byte("rules:\n\t- id: a\n")), "tab.yaml: yaml: line 2")
}

func TestFilesKeepTheirPublishersTime(t *testing.T) {
	f := newFixture(t, "sigma")
	require.NoError(t, f.addFile("dated.zip", zipOf(t, rule, "a.yml")))
	require.NoError(t, f.addFile("undated.tar", tarOf(t, tar.Header{Name: "a.yml"})))
	future := tar.Header{Name: "a.yml", ModTime: time.Now().AddDate(9, 0, 0)}
	require.NoError(t, f.addFile("future.tar", tarOf(t, future)))
	holdings := f.holdings()
	assert.Equal(t, published, holdings[0].Newest.UTC())
	assert.WithinDuration(t, time.Now(), holdings[1].Newest, time.Hour)
	assert.WithinDuration(t, time.Now(), holdings[2].Newest, time.Hour)
}

func TestACallKeepsTheSetThatItFirstSaw(t *testing.T) {
	f := newFixture(t, "sigma")
	f.limits.readers = time.Millisecond
	require.NoError(t, f.addFile("r.zip", zipOf(t, rule, "old.yml")))
	oldFolder := f.holdings()[0].Path
	reader := f.newCall()
	require.Equal(t, []string{"r.zip/old.yml"}, f.seenBy(reader))

	require.NoError(t, f.addFile("r.zip", zipOf(t, rule, "new.yml")))
	assert.Equal(t, []string{"r.zip/old.yml"}, f.seenBy(reader))
	part := &hostfuncs.Call{Env: reader.Env, Ctx: reader.Ctx, Parent: reader}
	assert.Equal(t, []string{"r.zip/old.yml"}, f.seenBy(part))
	assert.Equal(t, []string{"r.zip/new.yml"}, f.seen())

	require.NoError(t, reader.Close())
	require.NoError(t, f.addFile("a.yml", []byte(rule)))
	assert.NoDirExists(t, oldFolder)
}

func TestNothingChangesThatCannotBeAudited(t *testing.T) {
	f := newFixture(t, "sigma")
	require.NoError(t, f.log.Close())
	require.ErrorContains(t, f.addFile("a.yml", []byte(rule)), "audit log")
	assert.Empty(t, f.seen())
}

// FuzzUnpack checks that any file is refused, or leaves only regular files in its own folder, within the limit.
func FuzzUnpack(f *testing.F) {
	for _, content := range archives(f) {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		top := t.TempDir()
		require.NoError(t, os.Mkdir(filepath.Join(top, "own"), 0o700))
		root, err := os.OpenRoot(filepath.Join(top, "own"))
		require.NoError(t, err)
		defer root.Close()
		d := &draft{ctx: t.Context(), set: Sets[0], root: root, limits: limits{bytes: 1 << 20, entries: 99, files: 99}}
		_ = d.addFile("r", io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))), published)
		_ = d.flushes.Wait()
		assert.LessOrEqual(t, d.bytes, d.limits.bytes)
		require.NoError(t, fs.WalkDir(os.DirFS(top), ".", func(name string, e fs.DirEntry, err error) error {
			assert.True(t, e.IsDir() || e.Type().IsRegular() && strings.HasPrefix(name, "own/r/"), name)
			return err
		}))
	})
}

func TestYARARulesAreAddedUnderAnyName(t *testing.T) {
	const yara = "rule a { condition: true }"
	folder := filepath.Join(t.TempDir(), "set")
	require.NoError(t, os.Mkdir(folder, 0o700))
	for name, text := range map[string]string{
		"a.yar": `include "b.txt"`, "b.txt": "/* A licence. */\n// More.\n" + yara, "c.rules": yara,
		"notes.txt": "Write " + yara,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	f := newFixture(t, "yara")
	require.NoError(t, f.add(t.Context(), f.set, folder))
	assert.Equal(t, []string{"set/a.yar", "set/b.txt", "set/c.rules"}, f.seenBy(f.newCall()))
}
