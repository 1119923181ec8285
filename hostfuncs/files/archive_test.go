package files

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/budget"
)

// zipOf and tarOf take names and contents in turn.
func zipOf(members ...string) string {
	return zipWith(func(w *zip.Writer) {
		for i := 0; i < len(members); i += 2 {
			f, _ := w.Create(members[i])
			_, _ = io.WriteString(f, members[i+1])
		}
	})
}

func zipWith(fill func(*zip.Writer)) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	fill(w)
	_ = w.Close()
	return out.String()
}

func tarOf(members ...string) string {
	return tarWith(func(w *tar.Writer) {
		for i := 0; i < len(members); i += 2 {
			_ = w.WriteHeader(&tar.Header{Name: members[i], Size: int64(len(members[i+1])), Format: tar.FormatGNU})
			_, _ = io.WriteString(w, members[i+1])
		}
	})
}

func tarWith(fill func(*tar.Writer)) string {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	fill(w)
	_ = w.Close()
	return out.String()
}

// eachArchive runs a test on a root that has the members in one archive, in each format.
func eachArchive(t *testing.T, members []string, test func(t *testing.T, s *Session, name string)) {
	plain := tarOf(members...)
	for name, content := range map[string]string{
		"x.zip": zipOf(members...), "x.tar": plain, "x.tar.gz": packed(plain), "X.TZST": zstdOf(plain, 1<<20),
	} {
		t.Run(name, func(t *testing.T) { test(t, over(t, world(t, map[string]string{name: content})), name) })
	}
}

func TestAnArchiveIsAFolder(t *testing.T) {
	members := []string{"b/z.log", "z\n", "a.log", "a\n", "b/c/y.log.gz", packed("y\n"), "b.log", "b\n"}
	eachArchive(t, members, func(t *testing.T, s *Session, name string) {
		want := strings.Fields(strings.ReplaceAll("$ $/a.log $/b $/b/c $/b/c/y.log.gz $/b/z.log $/b.log", "$", name))
		paths, coverage := list(t, s, "")
		assert.Equal(t, want, paths)
		assert.Zero(t, coverage)
		paths, _ = list(t, s, name)
		assert.Equal(t, want[1:], paths)

		text, _, err := scanAll(s, "")
		require.NoError(t, err)
		assert.Equal(t, "a\ny\nz\nb\n", text)
		assert.Equal(t, "y\n", read(s, name+"/b/../b/c/y.log.gz"))
		assert.Contains(t, read(s, name+"/b"), "is a folder")
		assert.Contains(t, read(s, name+"/nothing"), "does not exist")
		assert.Contains(t, read(s, name+"/../../x"), "outside the allowed roots")
		digests, err := s.Hash(abi.HashRequest{Path: name + "/a.log", Algorithm: "sha256"})
		require.NoError(t, err)
		assert.Equal(t, fmt.Sprintf("%x", sha256.Sum256([]byte("a\n"))), digests.SHA256)
	})
}

func TestAWalkThatDoesNotAskSeesAnArchiveAsAFile(t *testing.T) {
	s := over(t, world(t, map[string]string{"x.zip": zipOf("a", "a")}))
	for _, r := range []abi.ListRequest{{}, {Selection: abi.Selection{Path: "x.zip"}, Self: true}} {
		batch, err := s.List(r)
		require.NoError(t, err)
		e, rest := abi.NextEntry(batch.Body)
		assert.Equal(t, abi.Entry{Path: "x.zip", Size: e.Size, Modified: e.Modified}, e)
		assert.Empty(t, rest)
	}
}

func TestWithheldNamesStayWithheldInAnArchive(t *testing.T) {
	var members []string
	for _, name := range []string{
		".env", ".env", "home/.ssh/config", "etc/x/../shadow", "../../id_rsa", "/a/b.p12", "a/b.p12", "mcp.json",
		"repo/.git/config", ".aws", ".aws/notes",
	} {
		members = append(members, name, "canary\n")
	}
	eachArchive(t, append(members, "notes", "public\n"), func(t *testing.T, s *Session, name string) {
		text, coverage, err := scanAll(s, "")
		require.NoError(t, err)
		assert.Equal(t, "public\n", text)
		assert.Equal(t, 10, coverage.Withheld)
		paths, _ := list(t, s, "")
		for _, path := range append(paths, name+"/mcp.json") {
			assert.NotContains(t, read(s, path), "canary", path)
		}
		r, err := s.Read(abi.ReadRequest{Path: name, Text: true, Length: 1 << 20})
		require.NoError(t, err)
		assert.Empty(t, r.Body)
		assert.True(t, r.Archive && r.Binary)
		r, err = s.Read(abi.ReadRequest{Path: name, Unpack: true, Length: 1 << 20})
		require.NoError(t, err)
		assert.Equal(t, r.Decoded != "", len(r.Body) == 0, "unpacking gives no more than a raw read")
	})
	s := over(t, world(t, map[string]string{
		".ssh.zip": zipOf("authorized_keys", "canary"), "windows.zip": zipOf(`Users\a\.ssh\config`, "canary"),
	}))
	assert.Contains(t, read(s, ".ssh.zip/authorized_keys"), "withholds")
	text, _, _ := scanAll(s, "")
	assert.Empty(t, text)
}

func TestNoNameHidesAMember(t *testing.T) {
	members := []string{"a", "1\n", "a", "2\n", "a/b", "3\n", "../c", "4\n", "/d", "5\n", "e\xff\n", "6\n", ".", "7\n"}
	eachArchive(t, members, func(t *testing.T, s *Session, name string) {
		for path, want := range map[string]string{
			"a": "1\n", "a.2.copy/a": "2\n", "a.copy/b": "3\n", "c": "4\n", "d": "5\n", `e\udcff\u000a`: "6\n",
			"unnamed": "7\n",
		} {
			assert.Equal(t, want, read(s, name+"/"+path))
		}
		text, _, _ := scanAll(s, "")
		assert.Equal(t, "1\n2\n3\n4\n5\n6\n7\n", text)
	})
}

func TestLinksAndDevicesInAnArchiveAreNeverOpened(t *testing.T) {
	s := over(t, world(t, map[string]string{"outside": "canary", "x.tar": tarWith(func(w *tar.Writer) {
		_ = w.WriteHeader(&tar.Header{Name: "soft", Typeflag: tar.TypeSymlink, Linkname: "../outside"})
		_ = w.WriteHeader(&tar.Header{Name: "hard", Typeflag: tar.TypeLink, Linkname: "outside"})
		_ = w.WriteHeader(&tar.Header{Name: "pipe", Typeflag: tar.TypeFifo})
	})}))
	assert.Contains(t, read(s, "x.tar/soft"), "link in an archive")
	assert.Contains(t, read(s, "x.tar/pipe"), "not a regular file")
	_, coverage, _ := scanAll(s, "x.tar")
	assert.Equal(t, abi.Coverage{Links: 2, Special: 1}, coverage)
}

func TestAnArchiveThatIsNotEnteredIsNamed(t *testing.T) {
	inner := zipOf("a", "inner\n")
	s := over(t, world(t, map[string]string{
		"outer.zip": zipOf("inner.zip", inner, "renamed", packed(tarOf("a", "inner\n"))),
		"a.docx":    inner, "text.zip": "only text\n",
	}))
	text, coverage, err := scanAll(s, "")
	require.NoError(t, err)
	assert.Equal(t, "only text\n", text)
	assert.ElementsMatch(t, []string{"a.docx", "outer.zip/inner.zip", "outer.zip/renamed"}, coverage.Archives)
	assert.Contains(t, read(s, "outer.zip/inner.zip/a"), "inside another is not entered")
	text, _, _ = scanAll(s, "a.docx")
	assert.Equal(t, "inner\n", text)
}

func rawMember(h zip.FileHeader, content string) string {
	return zipWith(func(w *zip.Writer) {
		h.Name, h.CompressedSize64 = "a", uint64(len(content))
		f, _ := w.CreateRaw(&h)
		_, _ = io.WriteString(f, content)
		f, _ = w.Create("b")
		_, _ = io.WriteString(f, "whole\n")
	})
}

// overlapping repeats the directory's entry for one member.
func overlapping() string {
	one := zipWith(func(w *zip.Writer) {
		f, _ := w.CreateHeader(&zip.FileHeader{Name: "a"})
		_, _ = f.Write(make([]byte, 1000))
	})
	from, to := strings.Index(one, "PK\x01\x02"), strings.Index(one, "PK\x05\x06")
	end := []byte(one[to:])
	end[8], end[10] = 2, 2
	binary.LittleEndian.PutUint32(end[12:], uint32(2*(to-from)))
	return one[:to] + one[from:to] + string(end)
}

func TestWhatCannotBeReadOfAnArchiveIsNamed(t *testing.T) {
	long := strings.Repeat("a long line\n", 1000)
	whole := tarOf("b", "whole\n", "a", long)
	for want, content := range map[string]string{
		"x.zip/a is encrypted":                rawMember(zip.FileHeader{Flags: 1}, "secret"),
		"x.zip/a is packed in a way":          rawMember(zip.FileHeader{Method: 9}, "data"),
		"x.zip/a is not read: with it":        rawMember(zip.FileHeader{UncompressedSize64: 1 << 40}, "bomb"),
		"x.zip/a is damaged (zip: checksum":   rawMember(zip.FileHeader{UncompressedSize64: 2, CRC32: 1}, "a\n"),
		"x.zip/a is damaged (zip: not a":      rawMember(zip.FileHeader{UncompressedSize64: 1}, long),
		"x.zip is damaged (its members overl": overlapping(),
		"x.zip is a damaged archive":          zipOf("a", long)[:60],
		"x.zip/a is damaged (unexpected EOF)": whole[:4000],
		"x.zip is damaged (it is cut short":   whole[:1024],
		"or more follows its end":             whole + whole,
		"x.zip is damaged (unexpected EOF)":   packed(whole)[:len(packed(whole))-4],
	} {
		s := over(t, world(t, map[string]string{"x.zip": content}))
		text, coverage, err := scanAll(s, "")
		require.NoError(t, err)
		assert.Contains(t, strings.Join(coverage.Problems, "; "), want)
		if !strings.Contains(want, "overl") && !strings.Contains(want, "damaged archive") {
			assert.Contains(t, text, "whole\n", want)
		}
	}
}

func TestADamagedMemberHasNoDigest(t *testing.T) {
	wrongSum := rawMember(zip.FileHeader{UncompressedSize64: 2, CRC32: 1}, "a\n")
	s := over(t, world(t, map[string]string{"x.zip": wrongSum}))
	_, err := s.Hash(abi.HashRequest{Path: "x.zip/a", Algorithm: "md5"})
	assert.ErrorContains(t, err, "checksum")
}

func TestDamageIsReportedInEveryFolderOfAnArchive(t *testing.T) {
	s := over(t, world(t, map[string]string{"x.tar": tarOf("d/a", "a\n", "d/b", "b\n")[:1100]}))
	_, coverage := list(t, s, "x.tar/d")
	assert.Equal(t, 1, coverage.Unreadable)
	assert.Contains(t, read(s, "x.tar/d/b"), "not in the part of its archive that could be read")
}

func TestAnIndexIsChargedToTheCall(t *testing.T) {
	var members []string
	for i := range 5000 {
		members = append(members, fmt.Sprint(i), "")
	}
	eachArchive(t, members, func(t *testing.T, s *Session, name string) {
		for mib, want := range map[int]string{1: "memory", 32: "does not exist"} {
			memory := budget.New(mib)
			s.options.Archives = NewArchives(t.Context(), Options{Memory: memory}, t.TempDir())
			assert.Contains(t, read(s, name+"/nothing"), want)
			require.NoError(t, s.options.Archives.Close())
			assert.Equal(t, mib<<20, memory.Left())
		}
	})
}

func TestAZipDirectoryIsChargedAsItIsRead(t *testing.T) {
	oneFolder := slices.Repeat([]string{"d/", ""}, 20_000)
	s := over(t, world(t, map[string]string{"x.zip": zipOf(oneFolder...)}))
	s.options.Archives.session.options.Memory = budget.New(1)
	assert.Contains(t, read(s, "x.zip/d"), "more members than fit")
}

func TestACompressedTarIsUnpackedOnceForAllPartsAndLeavesNothing(t *testing.T) {
	var members []string
	for i := range 50 {
		members = append(members, fmt.Sprint(i), strings.Repeat(fmt.Sprintln(i), 100))
	}
	plain := tarOf(members...)
	s := over(t, world(t, map[string]string{"x.tgz": packed(plain)}))
	archives := s.options.Archives
	var parts sync.WaitGroup
	for i := 0; i < len(members); i += 2 {
		parts.Go(func() { assert.Equal(t, members[i+1], read(s, "x.tgz/"+members[i])) })
	}
	parts.Wait()
	assert.Equal(t, len(plain), scratchMiB<<20-archives.disk.Left())
	require.NoError(t, archives.Close())
	left, _ := os.ReadDir(archives.scratch)
	assert.Empty(t, left)

	s.options.Archives = NewArchives(t.Context(), Options{}, t.TempDir())
	defer s.options.Archives.Close()
	s.options.Archives.disk = budget.New(0)
	_, coverage := list(t, s, "")
	assert.Contains(t, coverage.Problems[0], "x.tgz was not unpacked to its end")
}

func TestACallKeepsFewArchivesOpen(t *testing.T) {
	tree := map[string]string{}
	for i := range 3 * maxOpenArchives {
		tree[fmt.Sprint(i, ".zip")] = zipOf("a", "a\n")
	}
	s := over(t, world(t, tree))
	_, coverage, _ := scanAll(s, "")
	assert.Equal(t, len(tree), coverage.Files)
	assert.Len(t, s.options.Archives.recent, maxOpenArchives)
}

func TestAnArchiveThatIsRewrittenUnderAReadIsNoticed(t *testing.T) {
	root := world(t, map[string]string{"x.tar": tarOf("a", "before")})
	s := over(t, root)
	opened, err := s.Read(abi.ReadRequest{Path: "x.tar/a", Keep: true})
	require.NoError(t, err)
	path := filepath.Join(root, "x.tar")
	require.NoError(t, os.WriteFile(path, []byte(tarOf(".env", "canary")), 0o644))
	require.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(time.Hour)))
	_, err = s.Read(abi.ReadRequest{Handle: opened.Handle, Length: 10})
	assert.ErrorContains(t, err, "changed while")
}

// FuzzArchive holds that any bytes are walked and read without a panic or a leak, that every
// path listed lies in the archive and leads back to its entry, and that .env is never read.
func FuzzArchive(f *testing.F) {
	members := []string{"a/b", "text\n", "a/b", packed("more\n"), `..\.env`, "x", "c/", ""}
	for _, seed := range []string{zipOf(members...), tarOf(members...), packed(tarOf(members...)), overlapping()} {
		f.Add([]byte(seed), "a/../a/b")
	}
	for _, seed := range compressed() {
		f.Add([]byte(seed), "")
	}
	root := f.TempDir()
	f.Fuzz(func(t *testing.T, content []byte, inside string) {
		require.NoError(t, os.WriteFile(filepath.Join(root, "x.zip"), content, 0o644))
		s, memory := over(t, root), budget.New(32)
		s.options.Memory, s.options.Archives.session.options.Memory = memory, memory
		read(s, "x.zip/"+inside)
		paths, _ := list(t, s, "")
		for _, path := range paths[:min(len(paths), 50)] {
			require.True(t, strings.HasPrefix(path+"/", "x.zip/") && !strings.Contains(path+"/", "/../"), path)
			_, err := s.Read(abi.ReadRequest{Path: path, Text: true, Length: 1000})
			require.False(t, err == nil && strings.HasSuffix(path, "/.env"), path)
			require.False(t, abi.CodeOf(err) == abi.NotFound && !strings.Contains(path, `\`), "%s: %v", path, err)
		}
		require.NoError(t, s.options.Archives.Close())
		require.Equal(t, 32<<20, memory.Left())
	})
}
