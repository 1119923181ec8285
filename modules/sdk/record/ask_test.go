package record

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/sdk"
	"cordon/modules/sdk/sdktest"
)

func init() {
	sdk.Tool("logins", "", func(a Args) (sdk.Text, error) { return Ask(a, JSONLines("at"), "time", "user", "tags") })
}

func logins() *sdktest.Host {
	host := sdktest.New()
	host.Files["log"] = `{"at":"2026-03-14T12:00:00Z","user":"ana","tags":["a","b","a"]}
{"at":"2026-03-15T14:00:00+0200","user":"bo","tags":"b"}

not JSON
{"at":"2026-03-14T13:00:00Z","user":"ana"}
`
	return host
}

func TestAskListsAndGroups(t *testing.T) {
	const gap = `"not_checked":["1 line could not be parsed, the first at log#4"],`
	for arguments, want := range map[string]string{
		`"where":"user=ana"`: `{"records":3,"matched":2,"from":"2026-03-14T12:00:00Z","to":"2026-03-14T13:00:00Z",` +
			gap +
			`"columns":["time","user","tags","ref"],` +
			`"rows":[["2026-03-14T13:00:00Z","ana","","log#5"],["2026-03-14T12:00:00Z","ana","a","log#1"]]}`,
		`"group_by":"tags","contains":"b"`: `{"records":3,"matched":2,"groups":2,` +
			`"from":"2026-03-14T12:00:00Z","to":"2026-03-15T12:00:00Z",` + gap +
			`"columns":["count","tags","first","last"],` +
			`"rows":[[2,"b","2026-03-14T12:00:00Z","2026-03-15T12:00:00Z"],` +
			`[1,"a","2026-03-14T12:00:00Z","2026-03-14T12:00:00Z"]]}`,
	} {
		got, err := logins().Call("logins", `{"path":"log",`+arguments+"}")
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestAskFilters(t *testing.T) {
	for arguments, matched := range map[string]int{
		`"where":"tags=b"`: 2, `"where":"tags!=a"`: 1, `"where":"day=2026-03-14"`: 2,
		`"since":"2026-03-15"`: 1, `"contains":"BO|x"`: 1,
	} {
		got, err := logins().Call("logins", `{"path":"log",`+arguments+"}")
		require.NoError(t, err)
		assert.Contains(t, got, fmt.Sprintf(`"matched":%d,`, matched), arguments)
	}
	for arguments, want := range map[string]string{
		`"group_by":"usr"`:      `none of these records has a field "usr". Their fields include: at, user, tags`,
		`"where":"user=ana,bo"`: "write a|b",
		`"offset":3`:            "offset 3 is past the end: the result has 3 rows",
		`"offset":-1`:           "cannot be negative",
	} {
		_, err := logins().Call("logins", `{"path":"log",`+arguments+"}")
		assert.ErrorContains(t, err, want)
	}
}

func TestPredicatesMakeATree(t *testing.T) {
	r := &Plain{Columns: []string{"user", "port"}, Cells: []string{"Root", "22"}}
	root, web := Is(Named("USER"), "root"), Is(Named("port"), "80", "443")
	assert.True(t, And{root, Not{web}}.Holds(r))
	assert.True(t, Or{web, root}.Holds(r))
	assert.False(t, And{root, Or{web}}.Holds(r))
	assert.False(t, Or{}.Holds(r))
}

func FuzzWhere(f *testing.F) {
	f.Add(`LogonType=10|3,Threat Name~"a,b" AND x>=0x1,Image=*\a*.exe`)
	f.Fuzz(func(t *testing.T, where string) {
		comparisons, err := ParseWhere(where)
		if err != nil {
			require.Equal(t, sdk.Invalid, sdk.CodeOf(err))
		}
		for _, c := range comparisons {
			require.NotEmpty(t, c.tests)
			c.Holds(&Plain{Columns: []string{c.Field.Name}, Cells: []string{where}})
		}
	})
}

func TestRecordsWithNoTimeAreAGapOfAPeriod(t *testing.T) {
	host := sdktest.New()
	host.Files["log"] = `{"at":"2026-03-14T12:00:00Z"}` + "\n" + `{"at":"Mar 14"}` + "\n{}"
	for _, period := range []string{`"since":"2026-01-01"`, `"until":"2027-01-01"`} {
		text, err := host.Call("logins", `{"path":"log",`+period+`}`)
		require.NoError(t, err)
		assert.Contains(t, text, `"matched":1,`)
		assert.Contains(t, text, "NOT CHECKED: since and until left out 2 records with no readable time")
	}
}
