package intel

import (
	"crypto/md5"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
	"cordon/modules/internal/evidence"
	"cordon/modules/internal/tabletest"
	"cordon/modules/sdk"
	"cordon/modules/sdk/sdktest"
	"cordon/modules/sdk/sweep"
)

func randomLog(random *rand.Rand, words int) string {
	forms := []string{
		"203.0.113.%d ", "10.0.%d.1\n", "2001:db8::%d\r\n", "h%d.evil.example ", "hxxp://a.example/%d?x\n\n", "%032d\n",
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
		files := map[string]string{"log": randomLog(random, 2000), "d/3.bin": payload}
		for i := range 8 {
			files[fmt.Sprint("d/", i)] = randomLog(random, random.IntN(1<<(3+i)))
		}
		files["d/0"] += "\n" + digest // a mention, which the file itself then outranks
		feed := fmt.Sprintf("%s\n%s\n%x\n10.0.0.0/20\n2001:db8::/123\nevil.example C2\nunreadable\n",
			randomLog(random, 60), digest, md5.Sum([]byte(files["log"])))
		files["d/5.feed"] = feed
		x := tool(t, files)
		x.Data["feed"], x.Limits.ResultBytes = feed, 1<<20
		for _, query := range [][]string{
			{"path=log", "feed=d/5.feed"}, {"path=d", "feed=d/5.feed"}, {"path=."}, {"path=.", "offset=20"},
		} {
			const preparing = 1
			sweep.PieceBytes, x.Parts = 1<<30, 0
			want := x.Ask(query...)
			require.NotEmpty(t, want.Rows)
			require.Equal(t, preparing, x.Parts)
			sweep.PieceBytes, x.Parts = 50+random.Int64N(3000), 0
			require.Equal(t, want, x.Ask(query...), "seed %d, %s", seed, query)
			require.Greater(t, x.Parts, preparing+1)
		}
	}
}

func TestSeveralFeedsInstalledOrInAFolder(t *testing.T) {
	x := tool(t, map[string]string{"log": "1.2.3.4 5.5.5.5 evil.example 7.7.7.7", "empty": ""})
	for name, feed := range map[string]string{
		"f/a.json": testBundle, "f/b.csv": "ip,name\n7.7.7.7,Half\n5.6.7.8,\"a",
		"f/c.txt": "5.5.5.5 Back\n1.2.3.4 Too\n?", "f/d.zip": "PK\x03\x04\x00", "f/.env": "7.7.7.7",
	} {
		x.Data[name], x.Files[name] = feed, feed
	}
	x.Withheld["f/.env"] = true
	r := x.Ask("path=log")
	assert.Equal(t, []string{
		"current|1.2.3.4|campaign: Dusk; Too|f/a.json; f/c.txt",
		"current|5.5.5.5|Back|f/c.txt",
		"current|evil.example|campaign: Dusk|f/a.json",
	}, tabletest.Rows(r.Table, "status", "indicator", "linked_to", "listed_in"))
	assert.Equal(t, feedCount{Indicators: 8, Revoked: 1, Expired: 1, Files: 2}, r.Feed)
	for _, gap := range []string{
		"NOT CHECKED: feed f/b.csv: line 3", "NOT CHECKED: feed f/d.zip: it is not text", "NOT CHECKED: feed f/.env: ",
		"f/c.txt: line 3: ?",
	} {
		assert.Contains(t, r.Gaps(), gap)
	}
	assert.Equal(t, r.NotChecked, x.Ask("path=empty").NotChecked)
	assert.Equal(t, r, x.Ask("path=log", "feed=f"))

	withWindows(t, 37)
	assert.Equal(t, r, x.Ask("path=log"))
}

func withWindows(t *testing.T, size int64) {
	usual := windowBytes
	windowBytes = size
	t.Cleanup(func() { windowBytes = usual })
}

func TestAFeedThatChangesBetweenWindowsIsAGap(t *testing.T) {
	withWindows(t, 37)
	x := tool(t, nil)
	x.Data["a"], x.Data["b"] = "1.1.1.1\n2.2.2.2", "3.3.3.3 Kept"
	sdktest.Handle(x.Host, "handle_close", func(abi.CloseRequest) (abi.Empty, error) {
		x.Data["a"] = "2.2.2.2\n1.1.1.1"
		return abi.Empty{}, nil
	})
	r := x.Ask("value=3.3.3.3")
	assert.Equal(t, []string{"Kept"}, tabletest.Rows(r.Table, "linked_to"))
	assert.Contains(t, r.Gaps(), "feed a: it changed while it was read")
}

func TestOneValue(t *testing.T) {
	x := tool(t, nil)
	x.Data["a"], x.Data["b"] = testBundle, "100::/64"
	for value, want := range map[string][]string{
		"1[.]2.3.4:80":       {"current|1.2.3.4||"},
		"6.6.1.1":            {"expired|6.6.0.0/16||6.6.1.1"},
		"cdn.evil.example/a": {"current|evil.example||cdn.evil.example"},
		"100::1":             {"current|100::/64||100::1"},
		"9.9.9.9":            {},
	} {
		assert.Equal(t, want, tabletest.Rows(x.Ask("value="+value).Table, "status", "indicator", "first", "seen_as"))
	}
	x.Refuses("must be one address", "value=1.2.3.999")
	x.Refuses("must be one address", "value=1.2.3.0/24")
	x.Refuses("give path or value, not both", "path=a.log", "value=1.2.3.4")
}

func TestNoUsableFeedIsAnError(t *testing.T) {
	x := tool(t, map[string]string{"log": "1.2.3.4", "f/notes": "just words"})
	x.Refuses("cordon data add feeds PATH", "path=log")
	x.Data["notes"] = "just words"
	x.Refuses("feed notes: nothing in it can be looked for", "path=log")
	x.Refuses("feed f/notes: nothing in it can be looked for", "path=log", "feed=f")
}

func TestExpiryIsJudgedByTheCall(t *testing.T) {
	x := tool(t, map[string]string{"log": "1.1.1.1 1.1.1.1\n1.1.1.1\n2.2.2.2"})
	x.Data["feed"] = "ip,name,expires\n1.1.1.1,,\n2.2.2.2,Short,2900-01-01\n2.2.2.2,Long,9000-01-01T00:00:00Z\n"
	x.Data["more"] = "ip,name,expires\n2.2.2.2,Past,2200-01-01\n"
	at := func(year int) result {
		// A later page takes its time from the first, which lets a test choose it.
		sdktest.Handle(x.Host, "page_continue", func(abi.ContinueRequest) (abi.FirstPage, error) {
			return abi.FirstPage{Time: time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC).UnixNano()}, nil
		})
		return x.Ask("path=log", "offset=1")
	}
	assert.Equal(t, []string{"current|Short; Long; Past"}, tabletest.Rows(at(2199).Table, "status", "linked_to"))
	assert.Zero(t, at(2199).Feed.Expired)
	assert.Equal(t, []string{"current|Short; Long"}, tabletest.Rows(at(2201).Table, "status", "linked_to"))
	assert.Equal(t, 1, at(2201).Feed.Expired)
	x.Data["feed"] = "1.1.1.1"
	assert.Equal(t, []string{"expired|Past"}, tabletest.Rows(at(2201).Table, "status", "linked_to"))
}

func addresses(from, step, count int) string {
	var list strings.Builder
	for i := range count {
		n := from + i*step
		fmt.Fprintf(&list, "10.%d.%d.%d\n", n>>16, n>>8&255, n&255)
	}
	return list.String()
}

// At this size some keys pass the sieve that are not listed, and the index is larger than its cache.
func TestAllThatIsListedMatchesAndNothingElse(t *testing.T) {
	x := tool(t, map[string]string{"log": addresses(0, 1, 300_000)})
	x.Data["a"], x.Data["b"] = addresses(0, 6, 30_000), addresses(1, 6, 35_000)
	assert.Equal(t, 65_000, x.Ask("path=log").Matched)
}

func TestKeysWithOneHashDoNotMatchEachOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	byHash := map[uint64]string{}
	var listed, other string
	for listed == "" {
		other = fmt.Sprintf("h%x.example", random.Uint64())
		hash := hashKey([]byte(other))
		listed, byHash[hash] = byHash[hash], other
	}
	x := tool(t, map[string]string{"feed": listed, "log": other + "\n" + listed, "other": other})
	assert.Equal(t, []string{"1|log:2"}, tabletest.Rows(x.Ask("path=log", "feed=feed").Table, "count", "first"))
	assert.Empty(t, x.Ask("path=other", "feed=feed").Rows)
}

func TestAFeedThatDoesNotFitIsAGap(t *testing.T) {
	b := builder{out: io.Discard}
	require.NoError(t, b.add("a", &contents{slots: make([]uint64, maxListings)}))
	assert.Equal(t, errIndexFull, b.add("b", &contents{slots: []uint64{0}}))
	assert.Equal(t, errIndexFull, b.add("c", &contents{size: maxRecordBytes + 1}))
	assert.Len(t, b.sources, 1)
}

func TestAnIndexThatCannotBeReadIsAnError(t *testing.T) {
	host := sdktest.New()
	host.Data["feed"] = addresses(0, 1, 20_000)
	_, err := host.Call("match_threat_intel", `{"value":"1.2.3.4"}`)
	require.NoError(t, err)
	x, err := loadInstalled()
	require.NoError(t, err)
	s := newSearch(x.sieve)
	s.line([]byte("10.0.0.1"), evidence.Place{})
	sdktest.Handle(host, "data_index", func(abi.IndexRequest) (abi.IndexResponse, error) {
		return abi.IndexResponse{}, sdk.Errorf(sdk.Unavailable, "it changed")
	})
	_, err = s.confirm(x, time.Now())
	assert.ErrorContains(t, err, "it changed")
}
