package osv

import (
	"archive/zip"
	"bytes"
	"fmt"
	"hash/crc32"
	"io"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/sdk"
	"cordon/modules/sdk/finding"
)

func TestVersionOrder(t *testing.T) {
	for ecosystem, rising := range map[Ecosystem]string{
		NPM:   "0.9.0 1.0.0-2 1.0.0-10 1.0.0-Z 1.0.0-a 1.0.0-a.1 1.0.0-a.b 1.0.0=v1.0.0=1.0.0+b 1.0.1 1.10.0 99999999999999999999.0.0",
		Go:    "v0.0.0-20200101000000-abc v0.0.0-20210101000000-abc v0.0.1 v2.0.0+incompatible=2.0.0",
		NuGet: "1.0-beta=1.0.0-BETA 1.0=1.0.0.0 1.0.0.1",
		PyPI: "trunk 0.9 1.0.dev1 1.0a1.dev1 1.0a1=1.0-ALPHA.1 1.0a1.post1 1.0b1 1.0rc1=1.0c1=1.0pre1 1.0=1.0.0=v1 1.0+a 1.0+1 " +
			"1.0.post1.dev1 1.0.post1=1.0-1=1.0r1 1.0.1 2024.1 1!0.1",
		Maven: "1-alpha=1.0-ALPHA 1-a1=1.0.alpha1 1-b2 1-M3 1.0.0.RC1=1-cr-1 1-SNAPSHOT 1=1.0.0.RELEASE=1.Final=1-ga " +
			"1-sp1 1-android 1-jre 1-1 1.0.1 1.9 1.10",
		RubyGems:  "0.9 1.0.a9=1.a.9 1.0.a10 1.0.0-1=1.0.0.pre.1 1.0.rc1 1=1.0.0 1.0.0.1 1.10",
		Packagist: "1.0-dev 1.0a1=1.0.0-ALPHA1 1.0-beta2 1.0RC1 1.0=v1.0.0=1.0.0.0 1.0.0-p1=1.0-patch1 1.0.1 1.10",
		"Debian:12": "1.0~~ 1.0~rc1-1 1.0=0:1.0-0 1.0-1~deb12u1 1.0-1 1.0-1ubuntu1 1.0-1+b1 1.0-1+deb12u9 " +
			"1.0-1+deb12u10 1.0a 1.0+dfsg-1 1.0.0 1:0.1",
		"Alpine:v3.19": "1.0_alpha 1.0_rc1-r5 1.0=1.0-r0 1.0-r9 1.0-r10 1.0_git20240101 1.0_p1 1.0a 1.0.0 1.01 1.1",
		"Red Hat:9":    "1.0~rc1-1 1.0-1.el9=0:1.0-1.el9 1.0-1.el9_4 1.0-1.1 1.0-10 1.0^git1-1 1.0a-1 1.0.1-1 1:0.1-1",
	} {
		previous := ""
		for _, same := range strings.Fields(rising) {
			first, _ := ecosystem.Order(strings.Split(same, "=")[0])
			assert.Less(t, previous, first, same)
			for version := range strings.SplitSeq(same, "=") {
				key, ok := ecosystem.Order(version)
				assert.True(t, ok && key == first, version)
			}
			previous = first
		}
	}
	for ecosystem, others := range map[Ecosystem]string{
		NPM: "latest", Maven: "[1,2) ${v} 1.+ LATEST latest.release", RubyGems: "~>1", Packagist: "dev-main 2.x-dev",
		Debian: "<unfixed>", Alpine: "edge 1_x",
	} {
		for _, text := range strings.Fields(others) {
			_, ok := ecosystem.Order(text)
			assert.False(t, ok, text)
		}
	}
}

func record(id, extra, events string) string {
	return fmt.Sprintf(`{"id":%q,%s"modified":"2025-03-04T00:00:00Z","affected":[{"package":{"ecosystem":"PyPI","name":"My_Pkg"},`+
		`"ranges":[{"type":"ECOSYSTEM","events":[%s]}]}]}`, id, extra, events)
}

func today() string { return "2026-01-01" }

const always = `{"introduced":"0"}`

// indexOf joins batches as the tool does.
func indexOf(t *testing.T, batches ...*Batch) *Index {
	var file bytes.Buffer
	w := IndexWriter{To: &file}
	for _, batch := range batches {
		require.NoError(t, w.Add(batch.Encode()))
	}
	require.NoError(t, w.Close())
	index, err := OpenIndex(io.NewSectionReader(bytes.NewReader(file.Bytes()), 0, int64(file.Len())))
	require.NoError(t, err)
	return index
}

// prepared gives each advisory a batch of its own.
func prepared(t *testing.T, advisories ...string) *Index {
	var batches []*Batch
	for i, text := range advisories {
		batches = append(batches, new(Batch))
		batches[i].Add(fmt.Sprintf("%d.json", i), []byte(text), All, today)
	}
	return indexOf(t, batches...)
}

func match(t *testing.T, index *Index, version string) *Matcher {
	m := NewMatcher(index, PyPI)
	m.Install("my.pkg", version, 1)
	require.NoError(t, m.Match(func() error { return nil }))
	return m
}

// gapsFor returns the gaps of an audit of some ecosystems.
func gapsFor(index *Index, installed Set) string {
	var gaps sdk.Gaps
	index.Report(installed, &gaps)
	return strings.Join(gaps.Sentences(), "; ")
}

func audit(t *testing.T, version string, advisories ...string) []finding.Finding {
	index := prepared(t, advisories...)
	m := match(t, index, version)
	require.Empty(t, gapsFor(index, All))
	require.Empty(t, m.Faults)
	var found []finding.Finding
	for _, f := range m.Findings("requirements.txt") {
		found = append(found, f.Finding)
	}
	return found
}

func TestRanges(t *testing.T) {
	unsorted := record("A", "", `{"introduced":"3"},{"last_affected":"3.5"},{"fixed":"1.2"},{"introduced":"0"},{"introduced":"2"},{"fixed":"2.2"}`)
	const none = "No fixed version is listed"
	for version, want := range map[string]string{
		"0.dev1": "Upgrade to 1.2", "1.2rc1": "Upgrade to 1.2", "1.2": "", "2.0": "Upgrade to 2.2", "2.10": "", "3": none, "3.5": none, "3.5.1": "",
	} {
		got := ""
		for _, f := range audit(t, version, unsorted) {
			got += f.Fix
		}
		assert.Equal(t, want, got, version)
	}
}

func TestYAMLAndListedVersions(t *testing.T) {
	const text = "id: A\naffected:\n- package:\n    name: my-pkg\n    ecosystem: PyPI\n  versions: [1.10]\n"
	assert.Len(t, audit(t, "1.10.0", text), 1)
	assert.Empty(t, audit(t, "1.1", text))
}

func TestWithdrawnAdvisoriesAreLeftOut(t *testing.T) {
	assert.Empty(t, audit(t, "1", record("A", `"withdrawn":"2024-01-01T00:00:00Z",`, always)))
}

func TestAliasesAreOneFindingInAnyOrder(t *testing.T) {
	a := record("PYSEC-1", `"aliases":["CVE-1"],`, always+`,{"fixed":"1.10"}`)
	b := record("GHSA-1", `"database_specific":{"severity":"MODERATE"},`, always+`,{"fixed":"1.9"}`)
	bridge := record("OSV-1", `"aliases":["CVE-1","GHSA-1"],`, always)
	for _, order := range [][]string{{a, b, bridge}, {bridge, b, a}, {b, bridge, a, a}} {
		assert.Equal(t, []finding.Finding{{
			Severity: finding.Medium, Rule: "GHSA-1", Path: "requirements.txt", Line: 1, Subject: "my.pkg@1", Aliases: []string{"CVE-1"}, Fix: "Upgrade to 1.10",
		}}, audit(t, "1", order...))
	}
}

func TestSeverity(t *testing.T) {
	for vector, want := range map[string]finding.Severity{
		"CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H":                    finding.Critical,
		"CVSS:3.0/AV:N/AC:L/PR:N/UI:R/S:C/C:L/I:L/A:N":                    finding.Medium,
		"CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:N/VI:N/VA:H/SC:N/SI:N/SA:N": finding.High,
		"AV:N/AC:H/Au:N/C:P/I:N/A:N":                                      finding.Low,
		"nonsense":                                                        finding.Unrated,
	} {
		found := audit(t, "1", record("A", `"severity":[{"score":"`+vector+`"}],"database_specific":{"severity":7},`, always))
		assert.Equal(t, want, found[0].Severity, vector)
	}
	assert.Equal(t, finding.Critical, audit(t, "1", record("MAL-1", "", always))[0].Severity)
}

func TestNoSpellingOfANameIsMissed(t *testing.T) {
	plain := record("A", "", always)
	for _, name := range []string{`"name" : "My_Pkg"`, `"name":"My\u005fPkg"`, "\"name\":\n\"My_Pkg\""} {
		assert.Len(t, audit(t, "1", strings.Replace(plain, `"name":"My_Pkg"`, name, 1)), 1, name)
	}
	assert.Len(t, audit(t, "1", strings.Replace(plain, `"PyPI"`, `"Py\u0050I"`, 1)), 1)
	assert.Empty(t, audit(t, "1", strings.Replace(plain, "My_Pkg", "other", 1)))
}

func TestAnAdvisoryFromAnotherDownloadIsNoSignOfData(t *testing.T) {
	const shared = `{"ecosystem":"npm"},{"ecosystem":"PyPI"}`
	assert.Equal(t, Data{}, *prepared(t, shared).Data(PyPI))
	assert.Equal(t, Data{1, "2025-03-04", ""}, *prepared(t, shared, record("A", "", always)).Data(PyPI))
}

func TestAnAdvisoryThatIsCutAnywhereIsNamed(t *testing.T) {
	good := record("A", "", always)
	for end := 1; end < len(good); end++ {
		assert.Contains(t, gapsFor(prepared(t, good[:end]), PyPI.Set()), "0.json", good[:end])
	}
	assert.Empty(t, gapsFor(prepared(t, good[:len(good)-1]), NPM.Set()), "it is known to be for others")
}

func TestFilesThatAreNoAdvisoriesAreNoGap(t *testing.T) {
	index := prepared(t, `{"modified":"2025-03-04T00:00:00Z"}`, `[{"id":"A"}]`, "name: ${{ a }}\n")
	assert.Empty(t, gapsFor(index, All))
}

func TestARangeThatCannotBeEvaluatedIsNamed(t *testing.T) {
	m := match(t, prepared(t, record("A", "", `{"introduced":"`+strings.Repeat("1", 300)+`"}`)), "1")
	require.Len(t, m.Faults, 1)
	assert.Regexp(t, "^0.json: .*not a version", m.Faults[0])
}

func TestMatchingStopsAtItsLimits(t *testing.T) {
	m := NewMatcher(prepared(t, record("A", "", always)), PyPI)
	for i := range MaxFindings + 1 {
		m.Install("my-pkg", fmt.Sprint(i), i)
	}
	assert.ErrorIs(t, m.Match(func() error { return io.EOF }), io.EOF)
	assert.ErrorContains(t, m.Match(func() error { return nil }), "over 100000 findings")
}

func zipOf(t testing.TB, entries ...string) []byte {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for i, text := range entries {
		entry, err := w.Create(fmt.Sprintf("%d.json", i))
		require.NoError(t, err)
		_, err = entry.Write([]byte(text))
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return packed.Bytes()
}

// unpackAll returns each entry's text, or its error.
func unpackAll(packed []byte) (texts []string, err error) {
	unpacker := NewUnpacker(bytes.NewReader(packed))
	err = ListArchive(bytes.NewReader(packed), int64(len(packed)), func(e Entry) {
		text, err := unpacker.Unpack(&e)
		if err != nil {
			text = []byte(err.Error())
		}
		texts = append(texts, string(text))
	})
	return texts, err
}

func TestArchive(t *testing.T) {
	packed := zipOf(t, "first", "", "last")
	for _, prefix := range []string{"", "#!/bin/sh\n"} {
		texts, err := unpackAll(append([]byte(prefix), packed...))
		require.NoError(t, err)
		assert.Equal(t, []string{"first", "", "last"}, texts)
	}
	for end := range packed {
		_, err := unpackAll(packed[:end])
		assert.ErrorContains(t, err, "download it again")
	}
}

func TestAnEntryIsHeldToItsSizeAndChecksum(t *testing.T) {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	sum := crc32.ChecksumIEEE([]byte("text"))
	for _, header := range []zip.FileHeader{
		{UncompressedSize64: 4, CRC32: sum + 1},
		{UncompressedSize64: 3, CRC32: sum},
		{UncompressedSize64: 5, CRC32: sum},
		{UncompressedSize64: 4, CRC32: sum, Method: 99},
		{UncompressedSize64: 4, CRC32: sum},
	} {
		header.Name, header.CompressedSize64 = "a.json", 4
		entry, err := w.CreateRaw(&header)
		require.NoError(t, err)
		_, err = entry.Write([]byte("text"))
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	texts, err := unpackAll(packed.Bytes())
	require.NoError(t, err)
	assert.Equal(t, []string{
		zip.ErrChecksum.Error(), zip.ErrFormat.Error(), io.ErrUnexpectedEOF.Error(), zip.ErrAlgorithm.Error(), "text",
	}, texts)
}

// farFile is data that follows a run of zeros.
type farFile struct {
	zeros int64
	data  []byte
}

func (f farFile) ReadAt(p []byte, offset int64) (int, error) {
	skipped := int(min(max(f.zeros-offset, 0), int64(len(p))))
	clear(p[:skipped])
	n, err := bytes.NewReader(f.data).ReadAt(p[skipped:], max(offset-f.zeros, 0))
	return skipped + n, err
}

func TestZip64(t *testing.T) {
	const count, far = 70_000, 5 << 30
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	w.SetOffset(far)
	for i := range count {
		header := zip.FileHeader{Name: "a.json", Modified: time.Date(2025, 3, 4, 0, 0, 0, 0, time.UTC)}
		entry, err := w.CreateHeader(&header)
		require.NoError(t, err)
		_, err = fmt.Fprint(entry, i)
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	file := farFile{far, packed.Bytes()}
	var entries []Entry
	require.NoError(t, ListArchive(file, far+int64(packed.Len()), func(e Entry) { entries = append(entries, e) }))
	require.Len(t, entries, count)
	text, err := NewUnpacker(file).Unpack(&entries[count-1])
	require.NoError(t, err)
	assert.Equal(t, "69999", string(text))
	assert.Equal(t, "2025-03-04", entries[0].Saved())
}

func TestAZipBombIsRefusedUnopened(t *testing.T) {
	texts, err := unpackAll(zipOf(t, record("A", "", always), strings.Repeat(" ", 8<<20)))
	assert.ErrorContains(t, err, "zip bomb")
	assert.Empty(t, texts)
}

func FuzzOrder(f *testing.F) {
	f.Add("1!2.0rc1.post2.dev3+a.1")
	f.Fuzz(func(t *testing.T, version string) {
		for _, ecosystem := range Ecosystems {
			key, ok := ecosystem.Order(version)
			require.Equal(t, ok, key != "", "the empty key is kept for the start of all versions")
		}
	})
}

// FuzzAdvisory checks that a skim never passes over an advisory, with OSV's own keys, that matches.
func FuzzAdvisory(f *testing.F) {
	f.Add(record("A", "", always))
	f.Add("id: A\naffected:\n- package: {name: my-pkg, ecosystem: PyPI}\n  versions: [1]\n")
	ownKeys := regexp.MustCompile(`(?s)"ecosystem":.*"name":|{name: .*, ecosystem: `)
	f.Fuzz(func(t *testing.T, text string) {
		found := match(t, prepared(t, text), "1").Findings("")
		a, err := decode([]byte(text))
		if err != nil || a.Withdrawn != "" || !ownKeys.MatchString(text) {
			return
		}
		var unskimmed Batch
		unskimmed.addAdvisory("", a)
		require.Equal(t, match(t, indexOf(t, &unskimmed), "1").Findings(""), found)
	})
}

func FuzzArchive(f *testing.F) {
	f.Add(zipOf(f, record("A", "", always)))
	f.Fuzz(func(t *testing.T, packed []byte) {
		if texts, err := unpackAll(packed); err != nil {
			require.Empty(t, texts)
		}
	})
}
