package record

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/sdk"
	"cordon/modules/sdk/sdktest"
	"cordon/modules/sdk/sweep"
)

func init() {
	sdk.Tool("twice", "", func(a Args) (sdk.Text, error) {
		first, _ := Ask(a, JSONLines("at"))
		second, err := Ask(a, JSONLines("at"))
		return append(first, second...), err
	})
	sdk.Tool("folder", "", func(a Args) (sdk.Text, error) {
		result, _ := sdk.NewResult(0)
		answer, _ := NewAnswer(Query{GroupBy: ParseFields(a.GroupBy)}, result)
		read, err := answer.ReadFiles(result, JSONLines("at"), a.Path, a.Resume)
		if err != nil {
			return nil, err
		}
		result.Note = fmt.Sprint(read.Files, " files")
		return answer.groupTable(result, answer.Totals())
	})
}

func randomLog(random *rand.Rand, lines int) string {
	var log strings.Builder
	for range lines {
		switch random.IntN(40) {
		case 0:
			log.WriteString("not JSON\r\n\n")
		case 1:
			fmt.Fprintf(&log, `{"user":"long","pad":%q}`+"\n", strings.Repeat("x", random.IntN(3000)))
		default:
			fmt.Fprintf(&log, `{"at":"2026-03-14T12:%02d:00Z","user":"u%d","tags":["a","t%d"]}`+"\n",
				random.IntN(60), random.IntN(9), random.IntN(3))
		}
	}
	return strings.TrimSuffix(log.String(), "\n"[:random.IntN(2)])
}

func withPieces(t *testing.T, size int64) {
	usual := sweep.PieceBytes
	sweep.PieceBytes = size
	t.Cleanup(func() { sweep.PieceBytes = usual })
}

func randomFolder(random *rand.Rand) *sdktest.Host {
	host := sdktest.New()
	for i := range 8 {
		host.Files[fmt.Sprint("logs/", i)] = randomLog(random, random.IntN(1<<(2+i)))
	}
	host.Files["logs/4a"], host.Withheld["logs/4a"] = "", true
	return host
}

func TestPartsGiveWhatOneInstanceWould(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 1))
		host := randomFolder(random)
		host.Files["log"] = randomLog(random, 400)
		for tool, queries := range map[string][]string{
			"logins": {
				`"path":"log"`, `"path":"log","offset":70`, `"path":"log","group_by":"user,tags"`,
				`"path":"log","where":"pad~x"`, `"path":"log","where":"absent=1"`,
			},
			"folder": {`"path":"logs","group_by":"user"`},
			"twice":  {`"path":"log","group_by":"user"`},
		} {
			for _, query := range queries {
				withPieces(t, 1<<30)
				host.Parts = 0
				want, wantErr := host.Call(tool, "{"+query+"}")
				require.Zero(t, host.Parts)
				withPieces(t, 50+random.Int64N(3000))
				got, err := host.Call(tool, "{"+query+"}")
				require.Greater(t, host.Parts, 1)
				require.Equal(t, wantErr, err, query)
				require.Equal(t, want, got, "seed %d, %s", seed, query)
			}
		}
	}
}

func TestResumedPartsReadEachRecordOnce(t *testing.T) {
	type part struct {
		Records int
		Resume  string
		Gaps    []string `json:"not_checked"`
	}
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 2))
		host := randomFolder(random)
		ask := func(resume string) (p part) {
			text, err := host.Call("folder", `{"path":"logs","group_by":"user","resume":"`+resume+`"}`)
			require.NoError(t, err)
			require.NoError(t, json.Unmarshal([]byte(text), &p))
			return p
		}
		whole := ask("")
		withPieces(t, 50+random.Int64N(3000))
		host.Time = 0
		records, withheld, calls := 0, 0, 0
		for p := (part{}); calls == 0 || p.Resume != ""; calls++ {
			require.Less(t, calls, 1000)
			p = ask(p.Resume)
			records += p.Records
			withheld += strings.Count(strings.Join(p.Gaps, ""), "1 withheld")
		}
		assert.Greater(t, calls, 1)
		assert.Equal(t, whole.Records, records, "seed %d", seed)
		assert.Equal(t, 1, withheld, "seed %d", seed)
	}
}
