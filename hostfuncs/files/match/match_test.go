package match

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
)

// everyLine accepts a line at its first byte, so that what is found is what the
// filter lets through.
func everyLine() []byte { return (&abi.Table{Classes: 1, Next: []uint16{abi.Match}}).Append(nil) }

func TestNoFilterSkipsALineWhereItsHintHolds(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	word := func(n int) []byte {
		w := make([]byte, n)
		for i := range w {
			w[i] = "abcd"[r.IntN(4)]
		}
		return w
	}
	for round := range 3000 {
		length := 3 + r.IntN(20)
		words := [][]byte{word(length), word(length)}
		var text []byte
		for range r.IntN(12) {
			line := word(r.IntN(30))
			if r.IntN(3) == 0 {
				line = append(append(line, bytes.ToUpper(words[r.IntN(2)])...), word(r.IntN(3))...)
			}
			text = append(append(text, line...), '\n')
		}
		hint, holds := abi.Hint{Kind: abi.HintWords, Data: bytes.Join(words, nil), Length: length}, func(line []byte) bool {
			return bytes.Contains(bytes.ToLower(line), words[0]) || bytes.Contains(bytes.ToLower(line), words[1])
		}
		if round%2 == 0 {
			hint, holds = abi.Hint{Kind: abi.HintRun, Data: []byte("abc"), Length: length}, func(line []byte) bool {
				return strings.Contains(strings.NewReplacer("b", "a", "c", "a").Replace(string(line)), strings.Repeat("a", length))
			}
		}
		p, err := Compile(everyLine(), []abi.Hint{hint})
		require.NoError(t, err)
		ends := map[int]bool{}
		for _, found := range p.NewFinder().Find(text) {
			ends[int(found.End)] = true
		}
		end := -1
		for line := range bytes.Lines(text) {
			if end += len(line); holds(line) {
				require.True(t, ends[end], "%s %q missed %q", hint.Kind, hint.Data, line)
			}
		}
	}
}

func TestAHostileTableIsRefused(t *testing.T) {
	for want, table := range map[string][]byte{
		"no states":         make([]byte, 256),
		"ends inside a row": make([]byte, 259),
		"names state 1 of":  (&abi.Table{Next: []uint16{1}}).Append(nil),
		"more than":         make([]byte, 256+2*abi.MaxTableCells+2),
	} {
		_, err := Compile(table, nil)
		assert.ErrorContains(t, err, want)
	}
}

// FuzzTable checks that a table is refused or does exactly what it says, and
// that no hint can make the host fail or find a line twice.
func FuzzTable(f *testing.F) {
	f.Add([]byte("\x00\x01\x02"), []byte{1, 0, 0, 0, 0xfd, 0xff, 0xff, 0xff, 0xfe, 0xff, 0, 0}, []byte("abc\nbca\n\ncab"), []byte("abcd"), 1, 4, 2)
	f.Add([]byte{0}, []byte{0xff, 0xff}, bytes.Repeat([]byte("ab\n"), 40), bytes.Repeat([]byte{1}, 64), 2, 2, 1)
	f.Fuzz(func(t *testing.T, classes, cells, text, data []byte, kind, length, reach int) {
		encoded := slices.Concat(bytes.Repeat(slices.Concat(classes, []byte{0}), 256)[:256], cells)
		p, err := Compile(encoded, nil)
		if err != nil {
			return
		}
		table, _ := abi.ParseTable(encoded)
		text = append(text, '\n')
		var want, got []Found
		end := -1
		for line := range bytes.Lines(text) {
			if end += len(line); table.Judge(string(line[:len(line)-1])) != abi.NoMatch {
				want = append(want, Found{End: int32(end), Sure: table.Judge(string(line[:len(line)-1])) == abi.Match})
			}
		}
		for _, found := range p.NewFinder().Find(text) {
			got = append(got, Found{End: found.End, Sure: found.Sure})
		}
		require.Equal(t, want, got)

		kinds := []abi.HintKind{abi.HintBytes, abi.HintWords, abi.HintColumns, abi.HintRun, "other"}
		hint := abi.Hint{Kind: kinds[uint(kind)%uint(len(kinds))], Data: data, Length: length, Reach: reach}
		if p, err = Compile(encoded, []abi.Hint{hint}); err == nil {
			previous := int32(-1)
			for _, found := range p.NewFinder().Find(text) {
				require.True(t, previous < found.At && found.At <= found.End && text[found.End] == '\n')
				previous = found.End
			}
		}
	})
}
