package record

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFieldOfJSONIsAPathWithDots(t *testing.T) {
	j := JSON{Wrapper: "_source"}
	values := func(name string) string { return strings.Join(Named(name).Values(&j), "|") }
	const line = `{"a":{"b":[1,"two",{"c":true}],"none":null},"id.orig_h":"10.0.0.1","text":"\u00e9\n","b":{"a":5}}`
	for _, text := range []string{line, `{"_source":` + line + `}`} {
		require.True(t, j.Read(text))
		for name, want := range map[string]string{
			"a.b": "1|two", "a.b.c": "true", "a.none": "", "a": "", "id.orig_h": "10.0.0.1",
			"text": "é\n", "absent": "",
		} {
			assert.Equal(t, want, values(name), name)
		}
	}
	require.True(t, j.Read(`{"b":{"a":"next"}}`))
	assert.Empty(t, values("a.b"), "the last line's values are gone")
	assert.Equal(t, []string{"b.a"}, j.Names())
	assert.False(t, j.Any(func(value string) bool { return value == "a" }), "a key is not a value")
	assert.False(t, j.Read(`["a list"]`))
}

// The skimmer must accept what encoding/json accepts, and read the same strings.
func FuzzSkim(f *testing.F) {
	for _, seed := range []string{
		`{"a":{"b":"Dropped \u00e9 \"file\" C:\\Temp"}, "c":[]}`, `["\ud83d\udd11\ud83d",-0.5e+3,true,null,{}]`, `[01]`,
		`{"a":1,}`, `"\u+123"`, "\"12345678\x01\"", `"\ud83d\u0041 and some more text"`,
		`-`, "\"\xa2\xdc\x9f long enough\"",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if strings.Count(line, "[")+strings.Count(line, "{") > maxDepth {
			return
		}
		var last, want string
		s := skimmer{each: func(raw string) { last = unquote(raw) }}
		require.Equal(t, json.Valid([]byte(line)), s.skim(line, nil))
		if json.Unmarshal([]byte(line), &want) == nil && utf8.ValidString(line) {
			require.Equal(t, want, last)
		}
	})
}
