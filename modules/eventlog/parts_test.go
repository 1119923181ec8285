package main

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/internal/evtx"
	"cordon/modules/internal/logs"
	"cordon/modules/sdk/sweep"
	"cordon/scripts/specimen"
)

func withPieces(t *testing.T, size int64) {
	usual := sweep.PieceBytes
	sweep.PieceBytes = size
	t.Cleanup(func() { sweep.PieceBytes = usual })
}

// randomLog has accounts that are renamed, at times that tie and are out of order, and some damage.
func randomLog(random *rand.Rand, records int) string {
	sid := func() string { return fmt.Sprint("S-1-5-21-1-2-3-", 1000+random.IntN(5)) }
	events := make([]specimen.Event, records)
	for i := range events {
		at := random.IntN(4)
		switch n := random.IntN(100); {
		case n < 2:
			events[i] = made(at, logs.Auditing, 4720, "TargetSid="+sid(),
				fmt.Sprint("TargetUserName=name", random.IntN(3)))
		case n < 30:
			events[i] = made(at, logs.Auditing, 4732, "MemberSid="+sid(), "TargetSid=S-1-5-32-544")
		default:
			events[i] = specimen.Logon{Time: minute(at), User: fmt.Sprint("user", n%7), Type: 3}.Event()
		}
	}
	for i := range events {
		events[i].Computer = fmt.Sprint("PC", records) // so that no event of one log is a copy of another's
	}
	log := specimen.EVTX(events)
	log[42] += byte(random.IntN(2)) // it claims a chunk that is missing
	if random.IntN(2) == 0 {
		clear(log[:8])
	}
	for range random.IntN(4) {
		at := int(evtx.ChunkOffset(0)) + 8 + random.IntN(len(log)-5000)
		clear(log[at : at+700])
	}
	return string(log)
}

func TestPartsGiveWhatOneInstanceWould(t *testing.T) {
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 1))
		x := tool(t)
		x.Files["a.evtx"], x.Files["b.evtx"] = randomLog(random, 900), randomLog(random, 200)
		x.Files["c.evtx"] = string(specimen.Noise(200_000))
		for _, query := range []string{
			`"path":""`, `"path":"a.evtx"`, `"path":"c.evtx"`, `"preset":"admin_group_changes"`,
			`"group_by":"MemberSid,TargetUserName"`, `"event_id":"4624","offset":30`, `"where":"Absent=1"`,
			`"where":"MemberSid=name1"`, `"path":"a.evtx","event_id":"4732","contains":"name2"`,
		} {
			withPieces(t, 1<<30)
			x.Parts = 0
			want, wantErr := x.Call("query_event_log", "{"+query+"}")
			require.Zero(t, x.Parts)
			// Ranges are from much less than a chunk to several.
			withPieces(t, 2000<<random.IntN(6))
			got, err := x.Call("query_event_log", "{"+query+"}")
			require.Equal(t, query != `"path":"c.evtx"`, x.Parts > 1, query)
			require.Equal(t, wantErr, err, query)
			require.Equal(t, want, got, "seed %d, %s", seed, query)
		}
	}
}

func TestResumedPartsReadEachRecordOnce(t *testing.T) {
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 2))
		x := tool(t)
		x.Files["a.evtx"], x.Files["b.evtx"] = randomLog(random, 900), randomLog(random, 300)
		withPieces(t, 1<<30)
		want := x.Ask().Records
		withPieces(t, 2000<<random.IntN(6))
		x.Time = 0
		records, calls := 0, 0
		for r := (result{}); calls == 0 || r.Resume != ""; calls++ {
			require.Less(t, calls, 1000)
			r = x.Ask("resume=" + r.Resume)
			records += r.Records
		}
		assert.Greater(t, calls, 1)
		assert.Equal(t, want, records, "seed %d", seed)
	}
}
