package cases

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
)

func announced() error { return nil }

func note(s Store, t *testing.T, name, text string) error {
	_, err := s.add(t.Context(), "alice", name, encodeChange("m", []abi.CaseEntry{{Facts: text}}, nil), announced)
	return err
}

// facts returns those of every entry of alice's case.
func facts(t *testing.T, s Store, name string) (all []string, damaged int) {
	for request := (abi.CaseRequest{Case: name}); ; {
		page, err := s.Read("alice", request, Everything)
		require.NoError(t, err)
		for line := range strings.Lines(string(page.Body)) {
			all = append(all, strings.Split(line, "\t")[3])
		}
		damaged, request.From = damaged+page.Damaged, page.Next
		if page.Next == 0 {
			return all, damaged
		}
	}
}

func fileOf(s Store, name string) string { return filepath.Join(s.Folder, ID("alice", name)+extension) }

func TestAChangeThatWasCutShortAnywhereIsWholeOrAbsent(t *testing.T) {
	s := StoreIn(t.TempDir())
	require.NoError(t, note(s, t, "c", "first"))
	before, err := os.ReadFile(fileOf(s, "c"))
	require.NoError(t, err)
	line := encodeChange("m", []abi.CaseEntry{{Facts: "a"}, {Facts: strings.Repeat("b", 5000)}}, nil)
	for cut := 0; cut < len(line); cut += 1 + cut/4 {
		require.NoError(t, os.WriteFile(fileOf(s, "c"), append(before, line[:cut]...), 0o600))
		all, _ := facts(t, s, "c")
		assert.Equal(t, []string{"first"}, all)
		require.NoError(t, note(s, t, "c", "next"))
		all, damaged := facts(t, s, "c")
		assert.Equal(t, []string{"first", "next"}, all)
		assert.Zero(t, damaged)
	}
}

func TestADamagedChangeIsCountedAndCostsNoOther(t *testing.T) {
	s := StoreIn(t.TempDir())
	for _, text := range []string{"one", "two", "three"} {
		require.NoError(t, note(s, t, "c", text))
	}
	stored, err := os.ReadFile(fileOf(s, "c"))
	require.NoError(t, err)
	require.NoError(t,
		os.WriteFile(fileOf(s, "c"), []byte(strings.Replace(string(stored), "three", "tHree", 1)), 0o600))
	require.NoError(t, note(s, t, "c", "four"))
	all, damaged := facts(t, s, "c")
	assert.Equal(t, []string{"one", "two", "four"}, all)
	assert.Equal(t, 1, damaged)
}

func TestNothingIsStoredThatWasNotAuditedFirst(t *testing.T) {
	s := StoreIn(t.TempDir())
	require.NoError(t, note(s, t, "old", "kept"))
	refuse := func() error { return errors.New("no audit") }
	for _, name := range []string{"old", "new"} {
		_, err := s.add(t.Context(), "alice", name, encodeChange("m", []abi.CaseEntry{{Facts: "lost"}}, nil), refuse)
		require.ErrorContains(t, err, "no audit")
	}
	require.ErrorContains(t, s.Delete(t.Context(), "alice", "old", refuse), "no audit")
	all, _ := facts(t, s, "old")
	assert.Equal(t, []string{"kept"}, all)
	assert.NoFileExists(t, fileOf(s, "new"))
}

func TestCaseQuotas(t *testing.T) {
	s := Store{t.TempDir(), Quotas{CasesPerAgent: 3, CaseBytes: 2000, StoreBytes: 3500}}
	large := strings.Repeat("x", 1200)
	require.ErrorContains(t, note(s, t, "a", large+large), "one case may have")
	require.NoError(t, note(s, t, "a", large))
	require.ErrorContains(t, note(s, t, "a", large), "one case may have")
	require.NoError(t, note(s, t, "b", large))
	require.ErrorContains(t, note(s, t, "c", large), "all cases together")
	require.NoError(t, note(s, t, "c", "small"))
	require.ErrorContains(t, note(s, t, "d", "small"), "an agent may have 3 cases")
}

func TestALongCaseComesInPagesThatStartAtAChange(t *testing.T) {
	s := StoreIn(t.TempDir())
	entries := []abi.CaseEntry{{Facts: strings.Repeat("x", 200_000)}, {Facts: strings.Repeat("y", 200_000)}}
	for range 12 {
		_, err := s.add(t.Context(), "alice", "c", encodeChange("m", entries, nil), announced)
		require.NoError(t, err)
	}
	all, _ := facts(t, s, "c")
	assert.Len(t, all, 24)
	for _, from := range []int64{500, 1 << 40} {
		_, err := s.Read("alice", abi.CaseRequest{Case: "c", From: from}, Everything)
		require.ErrorContains(t, err, "from must be")
	}
}

func TestAnEntryCannotPassForAnother(t *testing.T) {
	for _, e := range []abi.CaseEntry{{Facts: "a\tb"}, {Record: "a\nb"}, {Facts: strings.Repeat("x", 300_000)}} {
		require.Error(t, check(abi.CaseChange{Case: "c", Entries: []abi.CaseEntry{e}}))
	}
	for _, name := range []string{"", "../x", "a b", "a\n", strings.Repeat("a", 65)} {
		require.Error(t, check(abi.CaseChange{Case: name, Entries: []abi.CaseEntry{{}}}), name)
	}
}

// The file is as the first version of the format has it, and must open in every later release.
func TestACaseOfFormatOneOpens(t *testing.T) {
	s := Store{Folder: t.TempDir()}
	const first = `{"cordon_case":1,"name":"c","owner":"alice","opened":1773453600000}` + "\n"
	const change = "2e967cbf\t1773453600000\tcaseadd\t\"\"\t0\t\tnote\t\t\"/logs/a\"\t3\tabc\trecord\t{}\n"
	require.NoError(t, os.WriteFile(fileOf(s, "c"), []byte(first+change), 0o600))
	page, err := s.Read("alice", abi.CaseRequest{Case: "c", Records: true}, Everything)
	require.NoError(t, err)
	assert.Equal(t, "1773453600000\tcaseadd\t0\tnote\t\n1773453600000\tcaseadd\t1\trecord\t{}\n", string(page.Body))
	assert.Equal(t, []abi.CaseFile{{Path: "/logs/a", Size: 3, SHA256: "abc"}}, page.Files)

	require.NoError(t, os.WriteFile(fileOf(s, "c"), []byte(strings.Replace(first, ":1,", ":2,", 1)), 0o600))
	all, err := s.List()
	require.NoError(t, err)
	assert.Equal(t, []string{"the case c was made by a later Cordon; upgrade"}, all.Unreadable)
}

func TestWritersTakeTurns(t *testing.T) {
	s := StoreIn(t.TempDir())
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			for range 10 {
				// The audit log is written between finding the end of a case and writing there.
				slow := func() error {
					time.Sleep(time.Millisecond)
					return nil
				}
				_, err := s.add(t.Context(), "alice", "c", encodeChange("m", []abi.CaseEntry{{Facts: "n"}}, nil), slow)
				assert.NoError(t, err)
			}
		})
	}
	writers.Wait()
	all, _ := facts(t, s, "c")
	assert.Len(t, all, 40)
}
