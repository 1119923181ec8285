//go:build conformance

package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/internal/evtx"
	"cordon/modules/internal/tabletest"
	"cordon/scripts/specimen"
)

func TestConformanceEVTXRecordCounts(t *testing.T) {
	x := tabletest.New[result](t, "query_event_log", tabletest.PublicData(t, "evtx.tar.xz"))
	counts := map[string]int{ // by libevtx's evtxinfo
		"security": 2261, "system": 1881, "sysmon": 358, "Application_no_crc32": 17,
		"Security_short_selected": 7, "new-user-security": 4, "MSExchange_Management_wec": 1,
	}
	agreed := 0
	for name, want := range counts {
		r := x.Ask("path=" + name + ".evtx")
		if assert.Equal(t, want, r.Records, name) && assert.Empty(t, r.NotChecked, name) {
			agreed++
		}
	}
	fmt.Printf("EVTX record counts: %d of %d logs agree\n", agreed, len(counts))

	r := x.Ask("path=security.evtx", "event_id=4624", "group_by=TargetUserName,LogonType,IpAddress")
	assert.Equal(t, []int{583, 9}, []int{r.Matched, len(r.Rows)})
}

func eachEvent(t *testing.T, log string, visit func(*evtx.Event)) {
	f, err := evtx.Open(strings.NewReader(log), int64(len(log)), new(evtx.Damage))
	require.NoError(t, err)
	for chunk := range f.Chunks {
		require.NoError(t, f.ReadChunk(chunk, visit))
	}
}

var (
	paddedHex = regexp.MustCompile(`^0x0+([0-9a-f])`)
	anyGUID   = regexp.MustCompile(`^\{?([0-9A-Fa-f-]{36})\}?$`)
)

// plainly undoes where the oracles depart from Event Viewer: zeros before hex,
// braces around GUIDs, digits of a second, outer spaces and the kind of line ending.
func plainly(value string) string {
	value = strings.TrimSpace(value)
	if t, err := time.Parse(time.RFC3339Nano, value); err == nil {
		return t.Truncate(time.Microsecond).String()
	}
	return strings.ReplaceAll(anyGUID.ReplaceAllString(paddedHex.ReplaceAllString(value, "0x$1"), "$1"), "\r\n", "\n")
}

type agreement struct{ agreed, total int }

func (a *agreement) check(t *testing.T, want, got, where string) {
	if a.total++; assert.Equal(t, plainly(want), plainly(got), where) {
		a.agreed++
	}
}

// leaves lists the values in a record's JSON, named as the tool names them.
func leaves(name string, value any, visit func(name, value string)) {
	switch v := value.(type) {
	case map[string]any:
		for key, inner := range v {
			switch renamed := map[string]string{"Provider.Name": "Provider", "Provider.Guid": "ProviderGuid", "TimeCreated.SystemTime": "TimeCreated"}[name+"."+key]; {
			case strings.HasPrefix(key, "xmlns"):
			case strings.HasPrefix(key, "#"):
				leaves(name, inner, visit)
			case renamed != "":
				leaves(renamed, inner, visit)
			default:
				leaves(key, inner, visit)
			}
		}
	case []any:
		for i, inner := range v {
			leaves(fmt.Sprint(name, i+1), inner, visit)
		}
	case nil:
	default:
		visit(name, fmt.Sprint(v))
	}
}

func TestConformanceEVTXFields(t *testing.T) {
	files := tabletest.PublicData(t, "evtx-fields.tar.xz")
	var fields agreement
	logs, records := 0, 0
	for name, log := range files {
		stem, isLog := strings.CutSuffix(name, ".evtx")
		if !isLog {
			continue
		}
		logs++
		want := json.NewDecoder(strings.NewReader(files[stem+".json"]))
		want.UseNumber()
		eachEvent(t, log, func(e *evtx.Event) {
			var record any
			require.NoError(t, want.Decode(&record), name)
			records++
			leaves("", record, func(field, value string) { fields.check(t, value, e.Get(field), name+" "+field) })
		})
		assert.False(t, want.More(), "%s has more records", name)
	}
	require.Positive(t, fields.total)
	fmt.Printf("EVTX fields against their JSON: %d of %d agree, in %d records of %d logs\n", fields.agreed, fields.total, records, logs)
}

// valueIn returns the value of the first field with a name, or "".
func valueIn(fields []evtx.Field, name string) string {
	for _, f := range fields {
		if f.Name == name {
			return f.Value
		}
	}
	return ""
}

func TestConformanceEVTXAgainstLibevtx(t *testing.T) {
	files, export := tabletest.PublicData(t, "evtx.tar.xz"), tabletest.Oracle(t, "evtxexport")
	files["specimen"] = string(specimen.EVTX(someLogons))
	var fields agreement
	for _, name := range []string{"security.evtx", "system.evtx", "sysmon.evtx", "new-user-security.evtx", "specimen"} {
		out, ok := export([]byte(files[name]), "-f", "xml")
		require.True(t, ok, name)
		records := strings.SplitAfter(out, "</Event>")
		eachEvent(t, files[name], func(e *evtx.Event) {
			want, err := evtx.ParseXML(records[0])
			require.NoError(t, err, records[0])
			records = records[1:]
			for _, pair := range [][2][]evtx.Field{{want.System(), e.System()}, {want.Data(), e.Data()}} {
				for _, f := range pair[0] {
					fields.check(t, f.Value, valueIn(pair[1], f.Name), name+" "+e.Get("EventRecordID")+" "+f.Name)
				}
			}
		})
		assert.Len(t, records, 1, name)
	}
	fmt.Printf("EVTX fields against evtxexport: %d of %d agree\n", fields.agreed, fields.total)
}
