package files

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/htmlindex"

	"cordon/hostfuncs/abi"
)

func encoded(name, text string) string {
	encoding, _ := htmlindex.Get(name)
	out, _ := encoding.NewEncoder().String(text)
	return out
}

// scanAs returns a file's lines, and the encoding that a scan says to try.
func scanAs(t *testing.T, s *Session, path, encoding string, beyondASCII bool) (text, try string) {
	table := &abi.Table{Next: []uint16{abi.Match}}
	request := abi.ScanRequest{Selection: abi.Selection{Path: path, Encoding: encoding}, BeyondASCII: beyondASCII}
	request.Body = table.Append(nil)
	var all strings.Builder
	for {
		batch, err := s.Scan(request)
		require.NoError(t, err)
		for rows := batch.Body; len(rows) > 0; {
			var hit abi.Hit
			hit, rows = abi.NextHit(rows)
			all.Write(hit.Text)
		}
		for _, file := range batch.Coverage.Misread {
			try = file.Try
		}
		if request.Cursor = batch.Cursor; batch.Cursor == 0 {
			return all.String(), try
		}
	}
}

func TestAMisreadFileIsNamedWithAnEncodingThatReadsIt(t *testing.T) {
	const hidden = "Failed password for müller\r\n"
	const ascii = "Failed password for root\r\n"
	plain := strings.Repeat("an ordinary line\r\n", 1000)
	for name, c := range map[string]struct{ content, try string }{
		"no mark":            {encoded(utf16LE, hidden), utf16LE},
		"no mark, big":       {encoded(utf16BE, hidden), utf16BE},
		"no mark, Cyrillic":  {encoded(utf16LE, "Ошибка входа\r\n"+hidden), utf16LE},
		"appended":           {plain + encoded(utf16LE, hidden), utf16LE},
		"appended, short":    {"ok\r\n" + encoded(utf16LE, hidden), utf16LE},
		"appended, odd":      {plain + "\n" + encoded(utf16LE, hidden), utf16BE},
		"in a later segment": {strings.Repeat(plain, 200) + encoded(utf16LE, "\n"+hidden) + plain, utf16LE},
		"false mark":         {"\xff\xfe" + ascii, utf8Name},
		"false big mark":     {"\xfe\xff" + ascii, utf8Name},
		"false UTF-8 mark":   {"\ufeff" + encoded(utf16LE, hidden), utf16LE},
		"wrong order":        {"\xfe\xff" + encoded(utf16LE, hidden), utf16LE},
		"plain after UTF-16": {"\xff\xfe" + encoded(utf16LE, plain) + ascii, utf8Name},
		"short, then plain":  {"\xff\xfe" + encoded(utf16LE, "ok\r\n") + ascii, utf8Name},
		"legacy":             {plain + encoded(commonLegacy, hidden), commonLegacy},
	} {
		s := over(t, world(t, map[string]string{"plain": c.content, "packed": packed(c.content)}))
		for _, path := range []string{"plain", "packed"} {
			_, try := scanAs(t, s, path, "", true)
			assert.Equal(t, c.try, try, name)
			text, _ := scanAs(t, s, path, c.try, true)
			assert.True(t, strings.Contains(text, "ailed password for"), name)

			r, err := s.Read(abi.ReadRequest{Path: path, Text: true, Length: abi.MaxReadBytes})
			require.NoError(t, err)
			assert.Equal(t, []abi.Misread{{Path: path, Try: c.try}}, r.Misread, name)
		}
	}
}

func TestTextThatFitsItsReadingIsNotNamed(t *testing.T) {
	const lines = "ログインに失敗しました。ユーザーはありませんでしたので、もういちどためしてください上\r\n登录失败，用户不存在\r\nОшибка 😀\r\n"
	long := strings.Repeat(lines, 20_000)
	for name, content := range map[string]string{
		"UTF-8": long, "little": "\xff\xfe" + encoded(utf16LE, long), "big": "\xfe\xff" + encoded(utf16BE, long),
		"crash":   "one\n" + strings.Repeat("\x00", 4096) + "two\n",
		"program": "MZ\x90\x00\x03" + strings.Repeat("\x00", 60) + encoded(utf16LE, "VS_VERSION_INFO"),
	} {
		_, try := scanAs(t, over(t, world(t, map[string]string{"a": content})), "a", "", true)
		assert.Empty(t, try, name)
	}
}

func TestOtherCharactersMatterOnlyBeyondASCII(t *testing.T) {
	s := over(t, world(t, map[string]string{"legacy": "caf\xe9", "modern": "café"}))
	_, try := scanAs(t, s, "legacy", "", false)
	assert.Empty(t, try)
	_, try = scanAs(t, s, "legacy", "", true)
	assert.Equal(t, commonLegacy, try)
	_, try = scanAs(t, s, "modern", "latin1", true)
	assert.Equal(t, utf8Name, try)
}

func TestEncodingsGoByTheirWHATWGNames(t *testing.T) {
	s := over(t, world(t, map[string]string{"a": encoded("shift_jis", "失敗\n")}))
	r, err := s.Read(abi.ReadRequest{Path: "a", Text: true, Encoding: " SJIS", Length: 100})
	require.NoError(t, err)
	assert.Equal(t, "失敗\n", string(r.Body))
	for _, name := range []string{"klingon", "iso-2022-kr"} {
		_, err = s.Read(abi.ReadRequest{Encoding: name})
		assert.ErrorContains(t, err, "is not an encoding", name)
	}
}
