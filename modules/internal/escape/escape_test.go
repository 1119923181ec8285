package escape

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
)

func check(t *testing.T, decode func(dst, src []byte) []byte, cases map[string]string) {
	t.Helper()
	for src, want := range cases {
		assert.Equal(t, "kept "+want, string(decode([]byte("kept "), []byte(src))), src)
	}
}

func TestPercent(t *testing.T) {
	check(t, Percent, map[string]string{
		"":                  "",
		"%3Cscript%3e a+b":  "<script> a+b",
		"%253C":             "%3C",
		"100% %zz %%41 %4":  "100% %zz %A %4",
		"m%C3%BCller%00%ff": "müller\x00\xff",
	})
}

func TestBackslash(t *testing.T) {
	check(t, Backslash, map[string]string{
		`\x16\x03 \"a\" \t\n`: "\x16\x03 \"a\" \t\n",
		`C:\\temp \\x41`:      `C:\temp \x41`,
		`\xZZ \q41 \x4`:       `\xZZ \q41 \x4`,
		`end\`:                `end\`,
	})
}

func TestRsyslog(t *testing.T) {
	check(t, Rsyslog, map[string]string{
		"a#011b#015#0121":    "a\tb\r\n1",
		"#123 #040 #018 #01": "#123 #040 #018 #01",
	})
}

func TestAuditHex(t *testing.T) {
	decoded, ok := AuditHex([]byte("$ "), []byte("6C73002D6C"))
	assert.True(t, ok)
	assert.Equal(t, "$ ls -l", string(decoded))
	for _, other := range []string{"", `"ls"`, "(null)", "6C7", "6c73", "6CZZ"} {
		decoded, ok := AuditHex([]byte("$ "), []byte(other))
		assert.False(t, ok, other)
		assert.Equal(t, "$ ", string(decoded))
	}
}

func TestEntities(t *testing.T) {
	check(t, Entities, map[string]string{
		"&lt;a&gt;&amp;amp;&#46;&#x2F;&uuml;&semi;": "<a>&amp;./ü;",
		"?a&copy=1&copyx;&nosuch;&;&#;&":            "?a&copy=1&copyx;&nosuch;&;&#;&",
	})
}

func TestMixed(t *testing.T) {
	check(t, Mixed, map[string]string{
		`{"a":"x\ty\u00fc\/","p":"C:\\temp"}`: "{\"a\":\"x\tyü/\",\"p\":\"C:\\temp\"}",
		`C:\temp\new %TEMP%\new .\run`:        `C:\temp\new %TEMP%\new .\run`,
		`bin\tree`:                            `bin\tree\ree`,
		`end\`:                                `end\`,
	})
}

func FuzzDecoders(f *testing.F) {
	f.Add([]byte(`{"a":"\\\\n\x5Cu00fc\"%41&amp;#011=3D=`))
	f.Add([]byte("(1)a[C00C](2)bc(0)"))
	f.Fuzz(func(t *testing.T, src []byte) {
		for _, decode := range []func(dst, src []byte) []byte{Percent, Backslash, Rsyslog, Entities, Mixed} {
			decoded := decode(nil, src)
			assert.LessOrEqual(t, len(decoded), 2*len(src))
			if !bytes.ContainsAny(src, `%\#&`) {
				assert.Equal(t, string(src), string(decoded))
			}
		}
		name, size := DNSName(nil, src)
		assert.LessOrEqual(t, len(name), size)
		assert.LessOrEqual(t, size, len(src))
	})
}
