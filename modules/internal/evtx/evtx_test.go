package evtx

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/scripts/specimen"
)

var noon = time.Date(2026, 3, 14, 12, 0, 0, 123456700, time.UTC)

// kept is what an event held when it was visited.
type kept struct {
	Time   time.Time
	Data   []Field
	Offset int64
}

func readAll(data []byte) (events []kept, damage Damage, err error) {
	f, err := Open(bytes.NewReader(data), int64(len(data)), &damage)
	for i := 0; err == nil && i < f.Chunks; i++ {
		err = f.ReadChunk(i, func(e *Event) {
			events = append(events, kept{e.Time, slices.Clone(e.Data()), e.Offset})
		})
	}
	return events, damage, err
}

func logons(n int) []byte {
	events := make([]specimen.Event, n)
	for i := range events {
		events[i] = specimen.Logon{Time: noon.Add(time.Duration(i) * time.Second), User: "svc", Type: 3}.Event()
	}
	return specimen.EVTX(events)
}

func TestValuesReadAsInEventViewer(t *testing.T) {
	raw := func(kind byte, value string) specimen.Field {
		return specimen.Field{Name: "v", Type: kind, Value: []byte(value)}
	}
	for want, field := range map[string]specimen.Field{
		"naïve 🔑":                                specimen.Text("v", "naïve 🔑\x00"),
		"0xc000006a":                             specimen.Hex("v", 0xc000006a),
		"S-1-5-21-1-2-4294967295-500":            specimen.SID("v", "S-1-5-21-1-2-4294967295-500"),
		"-2":                                     raw(kindInt16, "\xfe\xff"),
		"18446744073709551615":                   raw(kindUint64, "\xff\xff\xff\xff\xff\xff\xff\xff"),
		"1.5":                                    raw(kindFloat32, "\x00\x00\xc0\x3f"),
		"true":                                   raw(kindBool, "\x01\x00\x00\x00"),
		"00AB":                                   raw(kindBinary, "\x00\xab"),
		"01":                                     raw(kindGUID, "\x01"),
		"ansi":                                   raw(kindANSI, "ansi\x00"),
		"1, 2":                                   raw(kindArray|kindUint16, "\x01\x00\x02\x00"),
		"1601-01-01T00:00:00.0000001Z":           raw(kindFileTime, "\x01\x00\x00\x00\x00\x00\x00\x00"),
		"2026-03-14T01:02:03.0040000Z":           raw(kindSystemTime, "\xea\x07\x03\x00\x06\x00\x0e\x00\x01\x00\x02\x00\x03\x00\x04\x00"),
		"{03020100-0504-0706-0809-0A0B0C0D0E0F}": raw(kindGUID, "\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f"),
	} {
		events, damage, err := readAll(specimen.EVTX([]specimen.Event{specimen.Audit(noon, 7, field)}))
		require.NoError(t, err)
		assert.Zero(t, damage)
		assert.Equal(t, []Field{{"v", want}}, events[0].Data)
		assert.Equal(t, noon, events[0].Time)
	}
}

func TestUserDataAndUnnamedValues(t *testing.T) {
	list := specimen.Text("", "a\x00b\x00")
	list.Type |= kindArray
	events, _, err := readAll(specimen.EVTX([]specimen.Event{
		{Time: noon, ID: 1102, UserData: "LogFileCleared", Fields: []specimen.Field{specimen.Text("SubjectUserName", "svc")}},
		{Time: noon, ID: 6009, Fields: []specimen.Field{list}},
	}))
	require.NoError(t, err)
	assert.Equal(t, []Field{{"SubjectUserName", "svc"}}, events[0].Data)
	assert.Equal(t, []Field{{"Data1", "a"}, {"Data2", "b"}}, events[1].Data)
}

func TestDamageIsCountedAndTheRestIsRead(t *testing.T) {
	const total = 400
	clean, _, err := readAll(logons(total))
	require.NoError(t, err)
	require.Len(t, clean, total)
	second := int(ChunkOffset(1))
	inChunk := func(chunk int) int {
		return len(slices.DeleteFunc(slices.Clone(clean), func(e kept) bool { return ChunkAt(e.Offset) != chunk }))
	}
	for name, c := range map[string]struct {
		spoil func(b []byte) []byte
		left  int
		want  Damage
	}{
		"file header wiped":  {func(b []byte) []byte { clear(b[:headerSize]); return b }, total, Damage{BadHeaders: 1}},
		"chunk header wiped": {func(b []byte) []byte { clear(b[second : second+512]); return b }, total, Damage{BadHeaders: 1}},
		"records hidden":     {func(b []byte) []byte { le.PutUint32(b[second+48:], 512); return b }, total, Damage{BadHeaders: 1}},
		"chunk wiped":        {func(b []byte) []byte { clear(b[second : second+chunkSize]); return b }, total - inChunk(1), Damage{MissingChunks: 1}},
		"record wiped":       {func(b []byte) []byte { clear(b[clean[5].Offset:clean[6].Offset]); return b }, total - 1, Damage{BadChecksums: 1, BadRecords: 1}},
		"value edited":       {func(b []byte) []byte { return bytes.Replace(b, []byte("s\x00v\x00c"), []byte("s\x00v\x00x"), 1) }, total, Damage{BadChecksums: 1}},
		"cut short":          {func(b []byte) []byte { return b[:clean[10].Offset+40] }, 10, Damage{MissingChunks: ChunkAt(clean[total-1].Offset) + 1, BadRecords: 1}},
		"stale chunk count":  {func(b []byte) []byte { b[42] = 1; return b }, total, Damage{}},
		"unused space":       {func(b []byte) []byte { return append(b, specimen.Noise(chunkSize)...) }, total, Damage{}},
	} {
		events, damage, err := readAll(c.spoil(logons(total)))
		require.NoError(t, err, name)
		assert.Equal(t, c.left, len(events), name)
		assert.Equal(t, c.want, damage, name)
	}
}

// One 30 KB value, used 2,000 times by its template.
func TestATemplateCannotMultiplyItsValues(t *testing.T) {
	c := newChunk()
	c.reset(bytes.Repeat([]byte("x\x00"), 15_000))
	root := &element{name: "EventData"}
	for range 2000 {
		root.children = append(root.children, &element{name: "v", content: text{{hole: 0}}})
	}
	values := []value{{kindString, 0, 30_000}}
	assert.False(t, c.addRuns(new(Event), newTemplate(root), values, 0))

	c.reset(c.data)
	root.children = root.children[:chunkBudget/30_000-2]
	assert.True(t, c.addRuns(new(Event), newTemplate(root), values, 0))
}

type failingReader struct{ *bytes.Reader }

func (r failingReader) ReadAt(p []byte, offset int64) (int, error) {
	if offset > 0 {
		return 0, errors.New("disk gone")
	}
	return r.Reader.ReadAt(p, offset)
}

func TestAReadErrorIsNotDamage(t *testing.T) {
	data := logons(1)
	f, err := Open(failingReader{bytes.NewReader(data)}, int64(len(data)), new(Damage))
	require.NoError(t, err)
	assert.EqualError(t, f.ReadChunk(0, nil), "disk gone")
}

const liveEvent = `<Event xmlns='http://schemas.microsoft.com/win/2004/08/events/event'><System><Provider Name='P' Guid='{1}'/>
<EventID Qualifiers='4'>7</EventID><TimeCreated SystemTime='2026-03-14T12:00:00.1234567Z'/><Execution ProcessID='4'/><Security/></System>
<EventData><Data Name='ProcessId'>0x10</Data><Data Name='Name'>a&amp;b` + "\x01" + `</Data><Data Name='Empty'/></EventData></Event>`

func TestParseXML(t *testing.T) {
	e, err := ParseXML(liveEvent)
	require.NoError(t, err)
	assert.Equal(t, []Field{{"ProcessId", "0x10"}, {"Name", "a&b\x01"}, {"Empty", ""}}, e.Data())
	assert.Equal(t, []any{noon, "P", 7}, []any{e.Time, e.Provider, e.ID})
	assert.Equal(t, []string{"4", "0x10", "0x10"}, []string{e.Get("ProcessID"), e.Get("ProcessId"), e.Get("processid")})

	for _, bad := range []string{"", "<Event/>", liveEvent[:200], strings.Repeat("<a>", 100)} {
		_, err := ParseXML(bad)
		assert.Error(t, err, bad)
	}
}

func FuzzEVTX(f *testing.F) {
	file := logons(2)
	f.Add(bytes.TrimRight(file[headerSize+chunkHeaderSize:], "\x00"))
	f.Fuzz(func(t *testing.T, records []byte) {
		data := slices.Concat(file[:headerSize+chunkHeaderSize], records, []byte{0, 0, 0})
		events, _, err := readAll(data)
		require.NoError(t, err)
		log, err := Open(bytes.NewReader(data), int64(len(data)), new(Damage))
		require.NoError(t, err)
		for _, e := range events[:min(len(events), 3)] {
			again, err := log.EventAt(e.Offset)
			require.NoError(t, err)
			require.True(t, slices.Equal(e.Data, again.Data()))
		}
		visitAll(t, data, func(e *Event) { requireLazyAgrees(t, e) })
	})
}

func FuzzEventXML(f *testing.F) {
	f.Add([]byte(liveEvent))
	f.Fuzz(func(t *testing.T, source []byte) {
		if e, err := ParseXML(string(source)); err == nil {
			require.NotEmpty(t, e.System())
		}
	})
}
