package files

import (
	"bytes"
	"context"
	"encoding/base64"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/ulikunitz/xz"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/budget"
)

func through(text string, writer func(io.Writer) (io.WriteCloser, error)) string {
	var out bytes.Buffer
	w, _ := writer(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func zstdOf(text string, window int) string {
	return through(text, func(w io.Writer) (io.WriteCloser, error) {
		return zstd.NewWriter(w, zstd.WithWindowSize(window), zstd.WithEncoderLevel(zstd.SpeedFastest))
	})
}

func xzOf(text string, dictionary int) string {
	return through(text, func(w io.Writer) (io.WriteCloser, error) {
		return xz.WriterConfig{DictCap: dictionary}.NewWriter(w)
	})
}

// compressed has "one\ntwo\n" in each format. Go cannot write bzip2.
func compressed() map[string]string {
	const text = "one\ntwo\n"
	bz2, _ := base64.StdEncoding.DecodeString("QlpoOTFBWSZTWacUK3cAAALBgAAQAgGEgCAAIYAMAjj1G4u5IpwoSFOKFbuA")
	return map[string]string{
		"gzip": packed(text), "zstd": zstdOf(text, 1<<20), "xz": xzOf(text, 1<<20), "bzip2": string(bz2),
	}
}

func TestEveryCompressionIsReadWholeOrCalledDamaged(t *testing.T) {
	for format, one := range compressed() {
		s := over(t, world(t, map[string]string{"twice": one + one, "cut": one + one[:len(one)-5]}))
		r, err := s.Read(abi.ReadRequest{Path: "twice", Unpack: true, Length: 100})
		require.NoError(t, err)
		assert.Equal(t, "one\ntwo\none\ntwo\n", string(r.Body), format)
		assert.Equal(t, format, r.Decoded)
		assert.True(t, r.Stream)

		text, coverage, err := scanAll(s, "cut")
		require.NoError(t, err)
		assert.True(t, strings.HasPrefix(text, "one\ntwo\n"), format)
		require.Len(t, coverage.Problems, 1, format)
		assert.Contains(t, coverage.Problems[0], "cut is damaged")
	}
}

func TestUnpackingDecodesNoText(t *testing.T) {
	const raw = "\xff\xfea\x00\r\x00"
	s := over(t, world(t, map[string]string{"packed": packed(raw), "plain": raw}))
	for _, name := range []string{"packed", "plain"} {
		r, err := s.Read(abi.ReadRequest{Path: name, Unpack: true, Length: 100})
		require.NoError(t, err)
		assert.Equal(t, raw, string(r.Body))
		assert.Equal(t, name == "packed", r.Stream)
	}
}

func TestADictionaryIsChargedToTheCall(t *testing.T) {
	long := strings.Repeat("a line\n", 100_000)
	s := over(t, world(t, map[string]string{
		"zstd": zstdOf("a\n", 1<<20) + zstdOf(long, 32<<20), "xz": xzOf("a\n", 1<<20) + xzOf(long, 32<<20),
	}))
	for _, name := range []string{"zstd", "xz"} {
		s.options.Memory = budget.New(16)
		_, err := s.Read(abi.ReadRequest{Path: name, Text: true, Length: 9, Keep: true})
		assert.Equal(t, 16<<20, s.options.Memory.Left())
		assert.ErrorContains(t, err, "ran out of memory", name)

		s.options.Memory = budget.New(64)
		r, err := s.Read(abi.ReadRequest{Path: name, Text: true, Length: 9, Keep: true})
		require.NoError(t, err)
		assert.Equal(t, "a\na line\n", string(r.Body))
		assert.Less(t, s.options.Memory.Left(), 32<<20)
		require.NoError(t, s.options.Handles.Release(r.Handle))
		assert.Equal(t, 64<<20, s.options.Memory.Left())
	}
}

func TestLargeDictionariesTakeTurns(t *testing.T) {
	s := over(t, world(t, map[string]string{"a": xzOf("a\n", 32<<20)}))
	s.options.Memory = budget.New(48)
	first, err := s.openText(abi.ReadRequest{Path: "a", Text: true})
	require.NoError(t, err)
	time.AfterFunc(100*time.Millisecond, func() { _ = first.Close() })
	assert.Equal(t, "a\n", read(s, "a"))
}

func TestAZstdBombStopsAtTheStatedBound(t *testing.T) {
	s := over(t, world(t, map[string]string{"bomb": strings.Repeat(zstdOf(strings.Repeat("a", 8<<20), 1<<20), 40)}))
	r, err := s.Read(abi.ReadRequest{Path: "bomb", Unpack: true, Offset: 300 << 20, Length: 10})
	require.NoError(t, err)
	assert.Empty(t, r.Body)
	assert.Contains(t, r.Cut, "unpacks to more than 256 MiB")
}

func TestADecoderWithNoOutputStopsAtTheDeadline(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	empties, reads := strings.NewReader(strings.Repeat(packed(""), 100_000)), 0
	f := &File{Size: empties.Size(), member: readerAtFunc(func(p []byte, offset int64) (int, error) {
		reads++
		cancel()
		return empties.ReadAt(p, offset)
	})}
	unpacked, _ := (&Session{ctx: ctx}).unpack(f, []byte(packed("")))
	_, err := unpacked.ReadAt(make([]byte, 1), 0)
	assert.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, 1, reads)
}
