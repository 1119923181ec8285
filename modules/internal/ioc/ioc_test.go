package ioc

import (
	"math/rand/v2"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func found(f *Finder, line string) string {
	var out []string
	for _, h := range f.Find([]byte(line)) {
		out = append(out, h.Kind.String()+":"+string(h.Value))
	}
	return strings.Join(out, " ")
}

var (
	md5Like = strings.Repeat("a1", 16)
	lines   = map[string]string{
		"from 203.0.113.7 port 22":                 "ipv4:203.0.113.7",
		"to 1.2.3.4:443, then 5.6.7.8.":            "ipv4:1.2.3.4 ipv4:5.6.7.8",
		"1.2.3.4-5.6.7.8 dump_9.9.9.9.pcap":        "ipv4:1.2.3.4 ipv4:5.6.7.8 ipv4:9.9.9.9",
		"1.2.3.4.5 v1.2.3.4 v1.2.3.4.5 1.2.3":      "",
		"256.1.1.1 1.2.3.04 1.2.3.4a 1234.2.3.4":   "",
		"1234.1.2.3.4 1.3.6.1.4.1.311":             "",
		"Chrome/120.0.0.0 Version=4.0.0.0":         "",
		`version="1.0.0.0" FileVersion: 2.0.0.0`:   "",
		"1.2.3.4...5.6.7.8 .9.9.9.9":               "ipv4:1.2.3.4 ipv4:5.6.7.8 ipv4:9.9.9.9",
		"HIER_DIRECT/1.2.3.4 地址5.6.7.8。":           "ipv4:1.2.3.4 ipv4:5.6.7.8",
		`wget%201.2.3.4 "a\n5.6.7.8"`:              "ipv4:1.2.3.4 ipv4:5.6.7.8",
		"\x1b[31m1.2.3.4\x1b[0m":                   "ipv4:1.2.3.4",
		"1[.]2[.]3[.]4 5(.)6{.}7[dot]8":            "ipv4:1.2.3.4 ipv4:5.6.7.8",
		"[2001:DB8:0:0:0:0:0:1]:443 ip:fe80::1%e0": "ipv6:2001:db8::1 ipv6:fe80::1",
		"::1 and 2001:db8::2. 2001:db8::3: gone":   "ipv6:::1 ipv6:2001:db8::2 ipv6:2001:db8::3",
		"2001:db8::/32 2001:db8::4.443":            "ipv6:2001:db8:: ipv6:2001:db8::4",
		"::ffff:1.2.3.4":                           "ipv4:1.2.3.4",
		"12:34:56 aa:bb:cc:dd:ee:ff:00:11 a[::2]":  "",
		"std::map face::add 01/Jan/2026:10:11:12":  "",
		"see EVIL.COM, a-b.example.co.uk. x.co.za": "domain:evil.com domain:a-b.example.co.uk domain:x.co.za",
		"wait...evil.com...then":                   "domain:evil.com",
		"аpple.com müller.de":                      "domain:аpple.com domain:müller.de",
		"1.2.3.4.nip.io":                           "domain:1.2.3.4.nip.io",
		"setup.exe notes.txt e.g. icon@2x.png":     "",
		"main.py user.name System.Net daemon.info": "ambiguous:main.py ambiguous:user.name ambiguous:system.net ambiguous:daemon.info",
		`C:\Windows\more.com \\evil.com\share`:     "ambiguous:more.com domain:evil.com",
		"evil[.]zip main.py www.x.sh shop.com.py":  "domain:evil.zip ambiguous:main.py domain:www.x.sh domain:shop.com.py",
		"evil [dot] com":                           "domain:evil.com",
		"hxxps[://]Evil[.]com/A.php?x=1,2.":        "url:https://evil.com/A.php?x=1,2 domain:evil.com",
		"(http://1.2.3.4:80/a_(b)), next":          "url:http://1.2.3.4:80/a_(b) ipv4:1.2.3.4",
		`{"u":"http:\/\/evil.sh\/x"}`:              "url:http://evil.sh/x domain:evil.sh",
		"http://bank.com@evil.com/,next":           "url:http://bank.com@evil.com domain:evil.com",
		"${jndi:ldap://evil.com/a} http:// x":      "url:ldap://evil.com/a domain:evil.com",
		"<First.Do+x@Evil.com> b[at]evil[.]org":    "email:first.do+x@evil.com domain:evil.com email:b@evil.org domain:evil.org",
		"jörg@evil.com root@1.2.3.4":               "email:jörg@evil.com domain:evil.com ipv4:1.2.3.4",
		"postgres://me:Secret@db.evil.com/x":       "domain:db.evil.com",
		"redis://me:Se/cret@db.evil.com":           "domain:db.evil.com",
		"ftp://me:pw@a.com a:b@c.org":              "url:ftp://me:pw@a.com domain:a.com email:b@c.org domain:c.org",
		"ws://a.com:80/b@c.org":                    "url:ws://a.com:80/b@c.org domain:a.com email:b@c.org domain:c.org",
		"poc-cve-2021-44228.txt CVE-2021-1":        "cve:CVE-2021-44228",

		"MD5=" + strings.ToUpper(md5Like) + " " + md5Like + md5Like + ".bin":                      "md5:" + md5Like + " sha256:" + md5Like + md5Like,
		"IMPHASH=" + md5Like + ",MD5=" + md5Like:                                                  "imphash:" + md5Like + " md5:" + md5Like,
		`(Definition 1.249.109.0) \A.App_11.0.0.0_x64__k\ log_1.2.3.4_x64.txt connection 5.6.7.0`: "ipv4:1.2.3.4 ipv4:5.6.7.0",
		md5Like + "0 0x" + md5Like + " " + strings.Repeat("1", 32):                                "",
	}
)

func TestFind(t *testing.T) {
	var f Finder
	for line, want := range lines {
		assert.Equal(t, want, found(&f, line), line)
	}
}

func TestEager(t *testing.T) {
	assert.Equal(t, "md5:"+md5Like, found(&Finder{Eager: true}, "IMPHASH="+md5Like))
	letters, digits := strings.Repeat("a", 32), strings.Repeat("1", 32)
	assert.Equal(t, "md5:"+letters+" md5:"+digits, found(&Finder{Eager: true}, letters+" "+digits))
	assert.Equal(t, "ambiguous:c2.nosuchtld", found(&Finder{Eager: true}, "c2.nosuchtld"))
}

func TestEveryAddressIsFoundAsNetipSpellsIt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var f Finder
	for range 2000 {
		var b [16]byte
		for i := 0; i < 16; i += 2 {
			if random.IntN(3) > 0 {
				b[i], b[i+1] = byte(random.Uint32()), byte(random.Uint32())
			}
		}
		v4 := netip.AddrFrom4([4]byte(b[:4]))
		b[0] = 0x2a
		v6 := netip.AddrFrom16(b)
		require.Equal(t, "ipv4:"+v4.String()+" ipv6:"+v6.String()+" ipv6:"+v6.String(),
			found(&f, "a="+v4.String()+" b="+v6.String()+", ["+v6.StringExpanded()+"]"))
	}
}

func TestScope(t *testing.T) {
	for addr, want := range map[string]string{
		"10.1.2.3": "private", "172.32.0.1": "", "100.64.0.1": "private", "fd00::1": "private",
		"::1": "loopback", "fe80::1": "link-local", "255.255.255.0": "reserved", "224.0.0.1": "multicast",
	} {
		assert.Equal(t, want, Scope(netip.MustParseAddr(addr)), addr)
	}
}

func FuzzFind(f *testing.F) {
	for line := range lines {
		f.Add([]byte(line))
	}
	for _, pair := range escapedLines {
		f.Add([]byte(pair[0]))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		for _, h := range (&Finder{Eager: true, FileNameParts: 3}).Find(line) {
			require.NotEmpty(t, ASCII(h.Kind, h.Value))
			if h.Kind == IPv4 || h.Kind == IPv6 {
				addr, err := netip.ParseAddr(string(h.Value))
				require.NoError(t, err)
				require.Equal(t, addr.String(), string(h.Value))
			}
		}
	})
}
