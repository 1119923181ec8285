package intel

import (
	"math/rand/v2"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/internal/tabletest"
)

const traffic = `198.51.100.77 0.0.0.0 127.0.0.1 255.255.255.0 2001:db8::77
https://cdn.a.example/x b.example ok.example abuse@ok.example https://ok.example/report
C:\Users\a\Evil Tool.exe notminer.exe miner.exe.bak bänk.example xn--mller-kva.example`

const mispEvent = `{"Attribute":[
{"type":"ip-dst|port","value":"198.51.100.77|443","to_ids":true,"comment":"C2"},
{"type":"link","value":"https://ok.example/report","to_ids":false}],
"Object":[{"Attribute":[{"type":"domain|ip","value":"a.example|192.0.2.1","to_ids":"1"}]},
{"Attribute":[{"type":"hostname","value":"b.example","to_ids":true}],"deleted":true}],
"RelatedEvent":[{"Event":{"info":"Other"}}],"info":"Dusk"}`

const (
	mispRows = "current|198.51.100.77|event: Dusk; C2\ncurrent|a.example|event: Dusk\nrevoked|b.example|event: Dusk"
	network  = "current|198.51.100.0/24|"
	oddRange = "current|198.51.100.10-198.51.100.90|"
	domainA  = "current|a.example|"
	domains  = domainA + "\ncurrent|b.example|"
)

// publishedFeeds give the rows for traffic, and words of the one gap if there is one.
var publishedFeeds = []struct{ feed, rows, gap string }{
	{"198.51.100.10-198.51.100.90", oddRange, ""},
	{"198.51.100.10 - 198.51.100.90 scanners", oddRange + "scanners", ""},
	{"198.51.100.10-90", oddRange, ""},
	{"198.51.100.10,198.51.100.90", oddRange, "taken for a range"},
	{"Bad, Inc:198.51.100.10-198.51.100.90", oddRange + "Bad, Inc", ""},
	{"198.051.100.000 - 198.051.100.255 , 000 , x", network + "000 x", ""},
	{"198.51.100.0\t198.51.100.255\t24\tabuse@ok.example", network + "24", ""},
	{"Start\tEnd\tNetmask\tName\temail\n198.51.100.0\t198.51.100.255\t24\tX\tabuse@ok.example", network + "X", ""},
	{"ip_from,ip_to\n3325256704,3325256959", network, ""},
	{"network,mask\n198.51.100.0,255.255.255.0", network, ""},
	{"ip,name\n198.51.100.10 - 198.51.100.90,X", oddRange + "X", ""},
	{"198.51.100.0 255.255.255.0", network, ""},
	{"198.51.100.0,255.255.255.0", network, ""},
	{"198.51.100.0/255.255.255.0", network, ""},
	{"198.51.100.0 0.0.0.255", network, ""},
	{"198.51.100.0 netmask 255.255.255.0", network, ""},
	{"198.51.100.*", network, ""},
	{"2001:db8::10-2001:db8::90", "current|2001:db8::10-2001:db8::90|", ""},
	{"198.51.100.1 203.0.113.9\n198.51.100.2\t24\n198.51.100.10-198.51.100.76", "", ""},
	{`["198.51.100.10", "198.51.100.90"]`, "", ""},
	{"a.example\n198.51.100.90-198.51.100.10", domainA, "line 2"},

	{"[Adblock Plus 2.0]\n! Title\n||a.example^\n||b.example^$third-party,all", domains, ""},
	{"||a.example^\n@@||ok.example^\nok.example,b.example##.ad\n||ok.example^$domain=x.example", domainA, "3 feed"},
	{"127.0.0.1 localhost\n::1 localhost ip6-localhost\n255.255.255.255 broadcasthost\n0.0.0.0 0.0.0.0\n" +
		"ff02::1 ip6-allnodes\n0.0.0.0\ta.example\n:: x.example b.example", domains, ""},
	{"address=/a.example/x.example/0.0.0.0\nlocal=/b.example/\nserver=/ok.example/10.0.0.1", domains, "line 3"},
	{"server:\nlocal-zone: \"a.example.\" always_nxdomain\nzone \"b.example\" { type master; };", domains, ""},
	{"$TTL 30\n@ IN SOA ok.example. x.ok.example. (\n 1\n 2 )\n NS ok.example.\n$ORIGIN rpz.\n" +
		"a.example CNAME . ; Loader\n*.b.example.rpz. 60 IN CNAME .\n24.0.100.51.198.rpz-ip CNAME .\n" +
		"32.zz.db8.2001.rpz-ip CNAME .\nok.example CNAME rpz-passthru.",
		network + "\ncurrent|2001:db8::/32|\n" + domainA + "Loader\ncurrent|b.example|", "line 11"},
	{"*.a.example\n.b.example", domains, ""},
	{"# Bad domains, updated daily\n0.0.0.0 a.example", domainA, ""},
	{"xn--bnk-qla.example\nMÜLLER.example", "current|xn--bnk-qla.example|\ncurrent|müller.example|", ""},

	{"C2 Domains,Destination IP,Reference URL\n\"a.example; b.example\",198.51.100.77,https://ok.example/report",
		"current|198.51.100.77|\n" + domains, ""},
	{"ip,name\n192.0.2.1,a.example", "", "1 feed column not used"},
	{"domain,WHOIS expiry\na.example,2020-01-01", domainA, ""},
	{"domain,Ziel\na.example,198.51.100.77", domainA, "1 feed column not used, for want of a heading"},
	{"SHA-256,file_name\n" + strings.Repeat("a", 64) + ",notminer.exe\n,evil tool.exe\n,miner.exe",
		"current|evil tool.exe|", "file_name"},
	{"IndicatorType,IndicatorValue,ExpirationTime,Action,Title\nDomainName,a.example,2020-02-13T00:00:00.0Z,Block,T\n" +
		"DomainName,ok.example,,Allowed,T", "expired|a.example|T", "allowed by the feed"},
	{"\"ExpirationDateTime [UTC]\",NetworkIP,DomainName,Active\n\"2/13/2020, 1:00:00.000 PM\",,a.example,true\n" +
		",198.51.100.77,,false", "revoked|198.51.100.77|\nexpired|a.example|", ""},
	{"domain,expires\na.example,4/3/2999\nb.example,4/3/2020", domainA + "\nexpired|b.example|", ""},
	{"domain,expires\na.example,soon\nb.example,never", "uncertain|a.example|\ncurrent|b.example|", "line 2: soon"},
	{"type,value,to_ids\nip-dst|port,198.51.100.77|443,1\nfilename|md5,notminer.exe|" + digest + ",1\n" +
		"filename,Evil Tool.exe,1\nurl,https://ok.example/report,0",
		"current|198.51.100.77|\ncurrent|Evil Tool.exe|", "to_ids is off"},

	{`{"Event":` + mispEvent + `}`, mispRows, "to_ids is off"},
	{mispEvent, mispRows, "to_ids is off"},
	{`[{"Event":` + mispEvent + `}]`, mispRows, "to_ids is off"},
	{`{"response":[{"Event":` + mispEvent + `}]}`, mispRows, "to_ids is off"},
	{`{"response":{"Attribute":[{"type":"domain","value":"a.example","to_ids":true,"Event":{"info":"Dusk"}}]}}`,
		domainA + "event: Dusk", ""},
	{`[{"type":"domain","value":"a.example","to_ids":true},{"type":"mutex","value":"b.example","to_ids":true}]`,
		domainA, "mutex b.example"},
}

func TestPublishedFeeds(t *testing.T) {
	for _, c := range publishedFeeds {
		r := tool(t, map[string]string{"feed": c.feed, "log": traffic}).Ask("path=log", "feed=feed")
		assert.Equal(t, c.rows, strings.Join(tabletest.Rows(r.Table, "status", "indicator", "linked_to"), "\n"), c.feed)
		if c.gap == "" {
			assert.Empty(t, r.NotChecked, c.feed)
		} else {
			assert.Contains(t, r.Gaps(), c.gap, c.feed)
		}
	}
}

func TestAMISPFeedsIndexFilesAreNoFeeds(t *testing.T) {
	r := tool(t, map[string]string{
		"misp/1.json": `{"Event":` + mispEvent + `}`, "misp/manifest.json": `{"1":{"info":"Dusk"}}`,
		"misp/hashes.csv": digest + ",1", "log": digest + " a.example",
	}).Ask("path=log", "feed=misp")
	assert.Equal(t, []string{"a.example"}, tabletest.Rows(r.Table, "indicator"))
	assert.Contains(t, r.Gaps(), "2 MISP index files not read")
	assert.NotContains(t, r.Gaps(), "NOT CHECKED")
}

func TestTheWholeTableDecidesTheOrderOfDayAndMonth(t *testing.T) {
	between := time.Date(2030, time.March, 20, 0, 0, 0, 0, time.UTC)
	for later, want := range map[string]status{
		"":                                    uncertain,
		"x.example,13/2/2025":                 current,
		"x.example,2/13/2025":                 expired,
		"x.example,,2/13/2025 10:00":          expired,
		"x.example,13/2/2025\nx.io,2/13/2025": uncertain,
	} {
		var stored pageList
		f, b := newFeed(&stored, "", between), builder{out: &stored}
		tool(t, nil)
		require.NoError(t, f.parse(strings.NewReader("domain,expires,added\na.example,3/4/2030\n"+later)))
		require.NoError(t, b.add("feed", &f.contents))
		require.NoError(t, b.finish())
		x, err := openIndex(stored.reader())
		require.NoError(t, err)
		s := newSearch(x.sieve)
		require.NoError(t, s.value("a.example"))
		matches, err := s.confirm(x, between)
		require.NoError(t, err)
		assert.Equal(t, want, matches[0].status, later)
	}
}

func TestDates(t *testing.T) {
	for want, cells := range map[string][]string{
		"2030-04-13T23:59:59": {
			"2030-04-13", "2030/4/13", "13/4/2030", "4/13/30", "13.04.2030", "13-Apr-30", "April 13, 2030",
			"Saturday, 13 April 2030", "20300413",
		},
		"2030-04-03T23:59:59": {"03.04.2030"},
		"2030-04-13T18:00:00": {
			"2030-04-13 18:00:00.0 UTC", "4/13/2030 6:00 PM", "13/04/2030 20:00:00 +02:00", "47586.75", "1902333600",
			"1902333600000", "Sat, 13 Apr 2030 18:00:00 GMT",
		},
	} {
		for _, cell := range cells {
			d, ok := parseDate(cell)
			require.True(t, ok, cell)
			assert.False(t, d.isAmbiguous(), cell)
			assert.Equal(t, want, time.UnixMicro(d.in(0).latest).UTC().Format("2006-01-02T15:04:05"), cell)
		}
	}
	for _, cell := range []string{"30 days", "90", "13/13/2030", "2/30/2030", "4/13/2030 noon", "1.2.30.4", "NaN"} {
		_, ok := parseDate(cell)
		assert.False(t, ok, cell)
	}
}

func TestARangesBlocksHoldExactlyItsAddresses(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	at := func(n int) netip.Addr { return netip.AddrFrom4([4]byte{255, 255, byte(252 + n>>8), byte(n)}) }
	for range 200 {
		first := random.IntN(1024)
		last := min(first+random.IntN(600), 1023)
		v, ok := rangeValue(at(first), at(last))
		require.True(t, ok)
		blocks := v.blocks()
		for n := range 1024 {
			holders := 0
			for _, block := range blocks {
				if block.network.Contains(at(n)) {
					holders++
				}
			}
			require.Equal(t, first <= n && n <= last, holders == 1, "%s has %s", v.text, at(n))
		}
	}
}

func TestARangeIsOneRow(t *testing.T) {
	x := tool(t, map[string]string{"feed": "10.0.0.3-10.0.0.90", "log": "10.0.0.3\n10.0.0.90\n10.0.0.91"})
	r := x.Ask("path=log", "feed=feed")
	assert.Equal(t, []string{"10.0.0.3-10.0.0.90|2|log:1"}, tabletest.Rows(r.Table, "indicator", "count", "first"))
	assert.Equal(t, feedCount{Indicators: 1}, r.Feed)
}

func FuzzDate(f *testing.F) {
	for _, cell := range []string{"3/4/2030 6:00 PM", "13-Apr-30", "47586.75", "2030/4/13"} {
		f.Add(cell)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		if d, ok := parseDate(cell); ok {
			require.LessOrEqual(t, d.in(0).earliest, d.in(dayFirst).earliest)
			require.GreaterOrEqual(t, d.in(0).latest, d.in(monthFirst).latest)
		}
	})
}
