package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cordon/modules/sdk/sweep"
	"cordon/scripts/specimen"
)

func randomLog(random *rand.Rand, words int) string {
	forms := []string{
		"203.0.113.%d ", "10.0.0.%d\n", "2001:db8::%d\r\n", "evil%d.zip ", "evil%d[.]zip\n\n", "hxxp://a.example/%d ",
		"u%d@b.example\n", "CVE-2026-100%d ", "%032da\n",
	}
	var log strings.Builder
	for range words {
		fmt.Fprintf(&log, forms[random.IntN(len(forms))], random.IntN(40))
	}
	return log.String()
}

func TestPartsGiveWhatOneInstanceWould(t *testing.T) {
	usual := sweep.PieceBytes
	t.Cleanup(func() { sweep.PieceBytes = usual })
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 1))
		files := map[string]string{"log": randomLog(random, 2000), "d/3.bin": "\x00 1.2.3.4", "d/4.env": ""}
		for i := range 8 {
			files[fmt.Sprint("d/", i)] = randomLog(random, random.IntN(1<<(3+i)))
		}
		x := tool(t, files)
		x.Withheld["d/4.env"], x.Limits.ResultBytes = true, 1<<20
		for _, query := range [][]string{
			{"path=log"}, {"path=d"}, {"path=d", "kind=domain"}, {"path=.", "kind=ambiguous"}, {"path=.", "offset=50"},
		} {
			sweep.PieceBytes, x.Parts = 1<<30, 0
			want := x.Ask(query...)
			require.NotEmpty(t, want.Rows)
			require.Zero(t, x.Parts)
			sweep.PieceBytes = 50 + random.Int64N(3000)
			require.Equal(t, want, x.Ask(query...), "seed %d, %s", seed, query)
			require.Greater(t, x.Parts, 1)
		}
	}
}

func TestOneEventLogIsSharedBetweenParts(t *testing.T) {
	usual := sweep.PieceBytes
	t.Cleanup(func() { sweep.PieceBytes = usual })
	events := make([]specimen.Event, 500)
	for i := range events {
		events[i] = specimen.Logon{Time: time.Now(), User: "svc", Address: fmt.Sprint("203.0.113.", i/10)}.Event()
	}
	x := tool(t, map[string]string{"a.evtx": string(specimen.EVTX(events))})
	sweep.PieceBytes = 1 << 30
	want := x.Ask("path=a.evtx")
	require.Len(t, want.Rows, 50)
	sweep.PieceBytes, x.Parts = 20_000, 0
	require.Equal(t, want, x.Ask("path=a.evtx"))
	require.Greater(t, x.Parts, 1)
}
