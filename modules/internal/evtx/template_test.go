package evtx

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/scripts/specimen"
)

func visitAll(t *testing.T, data []byte, visit func(*Event)) *File {
	f, err := Open(bytes.NewReader(data), int64(len(data)), new(Damage))
	require.NoError(t, err)
	for i := range f.Chunks {
		require.NoError(t, f.ReadChunk(i, visit))
	}
	return f
}

// chunkEach makes a log in which each list of events starts a chunk.
func chunkEach(lists ...[]specimen.Event) []byte {
	log := specimen.EVTX(lists[0])
	for _, events := range lists[1:] {
		log = append(log, specimen.EVTX(events)[headerSize:]...)
	}
	return log
}

func hasEvenSize(f Field) bool { return (len(f.Name)+len(f.Value))%2 == 0 }

var (
	evenSieve  = NewSieve(hasEvenSize)
	triedNames = []string{"", "Level", "level", "LEVEL", "Computer", "Binary", "Content", "Data1", "data2", "v", "V"}
)

// requireLazyAgrees checks what is decoded on demand against the whole event, decoded.
func requireLazyAgrees(t *testing.T, e *Event) {
	lookUp := func(e *Event) (found []Field) {
		for _, name := range triedNames {
			if value, ok := e.Lookup(name); ok {
				found = append(found, Field{name, value})
			}
		}
		return found
	}
	found, sifted := lookUp(e), evenSieve.Sift(e)
	whole := &Event{decoded: true, system: e.System(), data: e.Data()}
	require.Equal(t, lookUp(whole), found)
	want := slices.DeleteFunc(slices.Concat(whole.data, whole.system), func(f Field) bool { return !hasEvenSize(f) })
	require.True(t, slices.Equal(want, sifted), "%v, not %v", sifted, want)
}

func TestFieldsOnDemandAreThoseOfTheWholeEvent(t *testing.T) {
	list := specimen.Text("", "a\x00b\x00")
	list.Type |= kindArray
	var events []specimen.Event
	for _, value := range []string{"", "1", "1", "22", "1", "a long value: 1", "a long value: 2", "A long value: 2"} {
		for _, fields := range [][]specimen.Field{
			{specimen.Text("v", value), specimen.Text("V", "upper"), specimen.Text("v", "second")},
			{specimen.Text("level", value), specimen.Text("Binary", value)},
			{specimen.Text("Level", value), specimen.Text("Content", value)},
			{specimen.Text("", value), list, specimen.Text("Data1", "named")},
		} {
			events = append(events, specimen.Audit(noon, 7, fields...))
		}
	}
	visited := 0
	visitAll(t, specimen.EVTX(events), func(e *Event) {
		requireLazyAgrees(t, e)
		first := events[visited].Fields[0]
		assert.Equal(t, e.chunk.format(first.Type, first.Value), e.Data()[0].Value)
		visited++
	})
	assert.Len(t, events, visited)
}

// Every specimen's GUID is zero. Here the templates' bytes are the same too, but for a name outside the second.
func TestTemplatesAreToldApartByContent(t *testing.T) {
	withName := func(name string) []specimen.Event {
		return []specimen.Event{
			{Time: noon, ID: 1, UserData: "First", Fields: []specimen.Field{specimen.Text(name, "x")}},
			{Time: noon, ID: 2, UserData: "Other", Fields: []specimen.Field{specimen.Text(name, "x")}},
		}
	}
	var names []string
	visitAll(t, chunkEach(withName("one"), withName("two")), func(e *Event) { names = append(names, e.Data()[0].Name) })
	assert.Equal(t, []string{"one", "one", "two", "two"}, names)
}

func TestATemplateIsKeptWhereverAChunkPutsIt(t *testing.T) {
	a, b := specimen.Audit(noon, 1, specimen.Text("a", "x")), specimen.Audit(noon, 2, specimen.Text("b", "y"))
	templates := map[*template]bool{}
	visitAll(t, chunkEach([]specimen.Event{a, b}, []specimen.Event{b, a}), func(e *Event) {
		for _, r := range e.runs {
			templates[r.template] = true
		}
	})
	assert.Len(t, templates, 3, "System, a and b")
}

func TestTheTemplatesKeptAreBounded(t *testing.T) {
	events := make([]specimen.Event, maxCacheBytes/templateBytes+1)
	for i := range events {
		events[i] = specimen.Audit(noon, 1, specimen.Text(strconv.Itoa(i), "x"))
	}
	visited := 0
	f := visitAll(t, specimen.EVTX(events), func(e *Event) {
		require.Equal(t, []Field{{strconv.Itoa(visited), "x"}}, e.Data())
		visited++
	})
	assert.Len(t, events, visited)
	assert.Less(t, len(f.chunk.cache.byShape), len(events))
}

// A record's cost does not depend on what is asked of it.
func TestAMultiplyingRecordIsDamageEvenIfNoFieldIsRead(t *testing.T) {
	fields := []specimen.Field{specimen.Text("v", strings.Repeat("x", 20_000))}
	for range 250 {
		fields = append(fields, specimen.Text("v", ""))
	}
	log := specimen.EVTX([]specimen.Event{specimen.Audit(noon, 7, fields...)})
	for hole := range byte(len(fields)) {
		const afterSystem = 8 // the holes that System has too
		if hole >= afterSystem {
			log = bytes.ReplaceAll(log, []byte{tokenHole, hole, 0, kindString}, []byte{tokenHole, 0, 0, kindString})
		}
	}
	f := visitAll(t, log, func(*Event) { t.Error("the record was read") })
	assert.Equal(t, 1, f.damage.BadRecords)
}

func TestARecordAllocatesNothingUntilAValueChanges(t *testing.T) {
	data := logons(400)
	records := 0
	visit := func(e *Event) {
		records++
		e.Get("TargetUserName")
	}
	f := visitAll(t, data, func(*Event) {})
	require.NoError(t, f.ReadChunk(0, visit))
	inChunk := records
	allocations := testing.AllocsPerRun(3, func() { require.NoError(t, f.ReadChunk(0, visit)) })
	assert.Less(t, allocations, float64(inChunk)/2, "only the chunk's names")
}

func TestSkippedKindsAreWrittenAsNumbers(t *testing.T) {
	c, noise := newChunk(), specimen.Noise(4000)
	for kind := range byte(64) {
		for i := 0; i < 3900 && numberKinds>>kind&1 != 0; i++ {
			text := c.format(kind, noise[i:i+i%18])
			require.True(t, MayBeInNumber(text), "kind %d: %s", kind, text)
		}
	}
	assert.False(t, MayBeInNumber("0 lsass 0"))
}
