package intel

import (
	"crypto/md5"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/internal/evidence"
	"cordon/modules/internal/ioc"
	"cordon/modules/internal/tabletest"
	"cordon/modules/sdk"
	"cordon/modules/sdk/sdktest"
	"cordon/scripts/specimen"
)

type result struct {
	totals
	tabletest.Table
}

func tool(t *testing.T, files map[string]string) tabletest.Tool[result] {
	return tabletest.New[result](t, "match_threat_intel", files)
}

const payload = "\x00payload"

var digest = fmt.Sprintf("%x", md5.Sum([]byte(payload)))

var testBundle = `{"type":"bundle","objects":[
{"type":"indicator","id":"i1","pattern":"[ipv4-addr:value = '1.2.3.4' OR domain-name:value = 'Evil.example']"},
{"type":"Indicator","id":"i2","pattern":"[file:hashes.MD5 = '` + strings.ToUpper(digest) + `']"},
{"type":"indicator","id":"i3","modified":"2026-02-01T00:00:00Z","revoked":true,"pattern":"[ipv4-addr:value = '5.5.5.5']"},
{"type":"indicator","id":"i3","modified":"2026-01-01T00:00:00Z","pattern":"[ipv4-addr:value = '5.5.5.5']"},
{"type":"indicator","id":"i4","name":"old","valid_until":"2020-01-01 00:00:00+0000","pattern":"[ipv4-addr:value IN ('6.6.0.0/16','1.2.3.4')]"},
{"type":"indicator","id":"i5","pattern_type":"yara","name":"Rule","pattern":"rule x {}"},
{"type":"indicator","id":"i6","pattern":"[url:value = 'http://a.example/x' OR process:pid = 4]"},
{"type":"malware","id":"m","name":"Lantern"},{"type":"campaign","id":"c","name":"Dusk"},{"type":"x-custom","name":{"a":1}},
{"type":"relationship","relationship_type":"indicates","source_ref":"i1","target_ref":"c"},
{"type":"relationship","relationship_type":"indicates","source_ref":"i1","target_ref":"m","revoked":true},
{"type":"relationship","relationship_type":"indicates","source_ref":"i2","target_ref":"m"}]}`

func TestBundle(t *testing.T) {
	x := tool(t, map[string]string{
		"feed.json": testBundle, "x.bin": payload,
		"near.log": "11.2.3.45 1.2.3.45 11.2.3.4 1.2.3.4.5 notevil.example evil.example.org 6.7.0.1 http://a.example/xy",
		"hit.log":  "5.5.5.5 6.6.1.2\n1[.]2.3.4 1.2.3.4\n1.2.3.4:80 cdn.EVIL.example hxxps://a.example/x?id=1",
	})
	r := x.Ask("path=.", "feed=feed.json")
	assert.Equal(t, []string{
		"current|" + digest + "|malware: Lantern|1|x.bin|this file's digest",
		"current|1.2.3.4|campaign: Dusk|2|hit.log:2|",
		"current|evil.example|campaign: Dusk|1|hit.log:3|cdn.evil.example",
		"current|http://a.example/x||1|hit.log:3|https://a.example/x?id=1",
		"revoked|5.5.5.5||1|hit.log:1|",
		"expired|6.6.0.0/16|indicator: old|1|hit.log:1|6.6.1.2",
	}, tabletest.Rows(r.Table, r.Columns...))
	assert.Equal(t, []int{4, 2, 3}, []int{r.Matched, r.SetApart, r.Hashed})
	assert.Equal(t, feedCount{Indicators: 6, Revoked: 1, Expired: 1}, r.Feed)
	assert.Subset(t, r.NotChecked, []string{
		"1 feed indicator not evaluated: yara rule Rule",
		"1 feed indicator evaluated only in some alternatives: [url:value = 'http://a.example/x' OR process:pid = 4]",
	})
	assert.Empty(t, x.Ask("path=near.log", "feed=feed.json").Rows)
}

func TestPatterns(t *testing.T) {
	const a, b = "ipv4-addr:value='1.1.1.1'", "ipv4-addr:value = '2.2.2.2'"
	for pattern, want := range map[string]string{
		"[" + a + "] OR ([" + b + "])":              "1.1.1.1 2.2.2.2",
		"[" + a + " OR file:name LIKE '%x']":        "1.1.1.1 …",
		"[" + a + " AND " + b + "]":                 "…",
		"[" + a + "] AND [" + b + "]":               "…",
		"[" + a + "] FOLLOWEDBY [" + b + "]":        "…",
		"[" + a + "] REPEATS 5 TIMES OR[" + b + "]": "2.2.2.2 …",
		"[" + a:                          "…",
		"[ipv4-addr:value != '1.1.1.1']": "…",
		"[x509-certificate:serial_number = '4c:0b:1d']":                                                 "…",
		"[ipv4-addr:value NOT IN ('1.1.1.1')]":                                                          "…",
		"[ipv6-addr:value ISSUBSET '2001:DB8::/32']":                                                    "2001:db8::/32",
		"[network-traffic:dst_ref.type = 'ipv4-addr' AND network-traffic:dst_ref.value = '1.1.1.1/32']": "1.1.1.1",
		"[network-traffic:dst_port = 80 AND network-traffic:dst_ref.value = '1.1.1.1']":                 "…",
		"[file:name = 'a.exe' AND file:hashes.'MD5' = '" + digest + "' AND file:size = 8]":              digest,
		"[file:name = 'a.exe' AND file:size = 8]":                                                       "…",
		`[file:name = 'it\'s ] OR']`:                                                                    "it's ] OR",
		"[email-message:to_refs[*].value = 'A@b.example']":                                              "a@b.example",
		"[windows-registry-key:values[0].value = '1.1.1.1']":                                            "…",
	} {
		values, whole := (&feed{finder: ioc.Finder{Eager: true}}).readPattern(pattern)
		var got []string
		for _, v := range values {
			got = append(got, v.text)
		}
		if !whole {
			got = append(got, "…")
		}
		assert.Equal(t, want, strings.Join(got, " "), pattern)
	}
}

var lists = map[string][]string{
	"# from abuse.ch\r\n1.2.3.4\r\n\r\nevil[.]example # C2\r\n":                                     {"current|1.2.3.4|", "current|evil.example|C2"},
	"1.2.3.0/24 ; SBL1\n0.0.0.0 evil.example\n":                                                     {"current|1.2.3.0/24|SBL1", "current|evil.example|"},
	"1.2.3.4:443,Lantern\revil.example/a seen by ref.example.com":                                   {"current|1.2.3.4|Lantern", "current|http://evil.example/a|seen by ref.example.com"},
	"Indicators;;\n\nMalware;IOC;Link\n\"A;\nB\";1.2.3.4;http://ref.example.com/":                   {"current|1.2.3.4|A; B"},
	"# \"id\",\"ioc_value\",\"malware\"\n\"1\", \"1.2.3.4\", \"A\"\n":                               {"current|1.2.3.4|A"},
	"ip\tdomain\tvalid until\trevoked\n1.2.3.4\t\t2020-01-01\t\n\tevil.example\t2999-01-01\tTRUE\n": {"expired|1.2.3.4|", "revoked|evil.example|"},
	"ip,expires\r1.2.3.4,2020/01/31\r":                                                              {"expired|1.2.3.4|"},
	`["1.2.3.4", "evil.example"]`:                                                                   {"current|1.2.3.4|", "current|evil.example|"},
}

func TestLists(t *testing.T) {
	for list, want := range lists {
		r := tool(t, map[string]string{"feed": list, "log": "1.2.3.4 https://evil.example/a http://ref.example.com/ 0.0.0.0"}).Ask("path=log", "feed=feed")
		assert.Equal(t, want, tabletest.Rows(r.Table, "status", "indicator", "linked_to"), list)
		assert.Empty(t, r.NotChecked, list)
	}
	r := tool(t, map[string]string{"feed": "1.2.3.4\n1.2.3.999\n", "log": ""}).Ask("path=log", "feed=feed")
	assert.Equal(t, feedCount{Indicators: 1}, r.Feed)
	assert.Equal(t, []string{"1 feed indicator not evaluated: line 2: 1.2.3.999"}, r.NotChecked)
}

func TestAnUnusableFeedIsAnErrorAndNotACleanResult(t *testing.T) {
	for feed, words := range map[string]string{
		"":                       "no indicators",
		"```json\n" + testBundle: "other text before it",
		strings.Replace(testBundle, "2020-01-01", "soon", 1): `valid_until of i4`,
		"// from MISP\n" + mispEvent:                         "MISP export with other text before it",
		mispEvent[:100]:                                      "not a valid MISP export",
		"just words":                                         "nothing in it can be looked for",
		testBundle[:300]:                                     "not a valid STIX bundle",
		testBundle + "]":                                     "not a valid STIX bundle",
		"PK\x03\x04\x00":                                     "is not text",
		"ip,name\n1.2.3.4,\"a\n5.6.7.8,b":                    "line 2:",
		strings.Repeat(" ", maxFeedBytes+1):                  "split it",
	} {
		tool(t, map[string]string{"feed": feed, "log": ""}).Refuses(words, "path=log", "feed=feed")
	}
}

func TestAFeedOfTooManyValuesIsRefused(t *testing.T) {
	var list strings.Builder
	for i := range maxFeedValues + 1 {
		fmt.Fprintf(&list, "10.%d.%d.%d\n", i>>16, i>>8&255, i&255)
	}
	for _, feed := range []string{list.String(), "[" + strings.Repeat(`{"name":"a"},`, maxFeedValues) + `{"name":"a"}]`} {
		tool(t, map[string]string{"feed": feed, "log": ""}).Refuses("split it", "path=log", "feed=feed")
	}
}

func FuzzFeed(f *testing.F) {
	f.Add(testBundle)
	for list := range lists {
		f.Add(list)
	}
	for _, c := range publishedFeeds {
		f.Add(c.feed)
	}
	sdktest.New()
	f.Fuzz(func(t *testing.T, text string) {
		var stored pageList
		feed := newFeed(&stored, "", time.Now())
		if feed.parse(strings.NewReader(text)) != nil {
			return
		}
		require.Positive(t, feed.indicators)
		b := builder{out: &stored}
		require.NoError(t, b.add("feed", &feed.contents))
		require.NoError(t, b.finish())
		x, err := openIndex(stored.reader())
		require.NoError(t, err)
		s := newSearch(x.sieve)
		s.line([]byte(text), evidence.Place{})
		matches, err := s.confirm(x, time.Now())
		require.NoError(t, err)
		for _, m := range matches {
			require.NotEmpty(t, m.status)
		}
	})
}

func FuzzPattern(f *testing.F) {
	f.Add("([url:value IN ('http://a.example', 'b')] WITHIN 5 SECONDS OR [file:hashes.'SHA-256' = 'a' AND file:x[*] > 1])")
	f.Fuzz(func(t *testing.T, pattern string) {
		values, _ := new(feed).readPattern(pattern)
		for _, v := range values {
			require.NotEmpty(t, v.text)
		}
	})
}

func init() {
	sdk.Tool("match_threat_intel", "", Match)
	PrepareInstalled()
}

func TestAURLIsFoundWhereItsHostAndPathAreFieldsOfTheirOwn(t *testing.T) {
	for _, line := range []string{
		"1.0\tC\tGET\tlantern.example\t/a/p.php?x=1\t-", `{"host":"lantern.example","uri":"/a/p.php"}`,
		`{"host": "sensor", "http": {"hostname": "lantern.example", "url": "\/a\/p.php"}}`,
	} {
		x := tabletest.New[totals](t, "match_threat_intel", map[string]string{
			"log": line, "other": strings.Replace(line, "p.php", "q.php", 1), "feed": "https://lantern.example/a/p.php",
		})
		assert.Equal(t, []int{1, 0}, []int{x.Ask("path=log", "feed=feed").Matched,
			x.Ask("path=other", "feed=feed").Matched})
	}
}

func TestTheVerdictQuotesALogAndNoOtherFile(t *testing.T) {
	const line = "pc7 GET http://evil.example/a"
	events := specimen.EVTX([]specimen.Event{specimen.Logon{User: "pc7", Address: "1.2.3.4"}.Event()})
	x := tool(t, map[string]string{
		"feed.json": testBundle, "proxy.log": line + "\nevil.example\n", "run.sh": line, "a.evtx": string(events),
	})
	assert.Regexp(t, `first at a.evtx record 1\.$`, x.Ask("path=a.evtx", "feed=feed.json").Verdict)
	assert.Contains(t, x.Ask("path=proxy.log", "feed=feed.json").Verdict, "proxy.log:1 ("+line+")")
	assert.NotContains(t, x.Ask("path=run.sh", "feed=feed.json").Verdict, "pc7")
}

func TestTheFileThatAFeedWasInstalledFromIsNoEvidence(t *testing.T) {
	const feed = "1.2.3.4\n5.6.7.8\n"
	x := tool(t, map[string]string{"feeds/bad.txt": feed, "same-size/bad.txt": "1.2.3.4\n9.9.9.9\n"})
	x.Data["1/bad.txt"] = feed
	got := x.Ask()
	assert.Equal(t, "Known threat: 1.2.3.4 is listed, seen 1 time, first at same-size/bad.txt:1.", got.Verdict)
	assert.Contains(t, got.NotChecked, "the feed itself was not searched")
}

func TestTheVerdictQuotesNoPasswordOrQueryOfAURL(t *testing.T) {
	for _, line := range []string{
		"pc7 GET http://dave:hunter2@evil.example/a?token=hunter3 403",
		"pc7 evil.example " + strings.Repeat("x ", 42) + "http://dave:hunter2hunter2hunter2@a.example/",
	} {
		verdict := tool(t, map[string]string{"feed.json": testBundle, "a.log": line}).Ask("feed=feed.json").Verdict
		assert.Contains(t, verdict, "(pc7 ")
		assert.NotContains(t, verdict, "hunter")
	}
}

func TestTheVerdictTellsOfAnExpiredMatch(t *testing.T) {
	x := tool(t, map[string]string{"feed.json": testBundle})
	assert.Equal(t, "Listed, but no longer current: 6.6.0.0/16 (expired).",
		x.Ask("feed=feed.json", "value=6.6.1.2").Verdict)
}
