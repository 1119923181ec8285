package ioc

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func auditHex(text string) string { return strings.ToUpper(hex.EncodeToString([]byte(text))) }

// escapedLines pair a line with what is found in it.
var escapedLines = [][2]string{
	// JSON, and JSON within JSON.
	{`{"m":"Query:\texample.com"}`, "domain:example.com"},
	{`{"m":"HOST\na.example\r\nb.example\fc.example"}`, "domain:a.example domain:b.example domain:c.example"},
	{`{"m": ["x", "A:\ta.example"]}`, "domain:a.example"},
	{`{"m":"say \"hi\" NOW\ta.example"}`, "domain:a.example"},
	{`{"u":"http:\/\/a.example\/x?a=1\u0026b=2\u003cb.example"}`,
		"url:http://a.example/x?a=1&b=2 domain:a.example domain:b.example"},
	{`{"h":"m\u00fcller.de"}`, "domain:müller.de"},
	{`{"log":"{\"m\":\"SEEN\\na.example\",\"u\":\"http:\\\/\\\/b.example\"}"}`,
		"domain:a.example url:http://b.example domain:b.example"},
	{`{"m":"seen:\\na.example\\nb.example"}`, "domain:a.example domain:b.example"},
	{`{"m":"C:\\a.exe\nb.example"}`, "domain:b.example"},
	{`{"m":"\u001b[31m1.2.3.4"}`, "ipv4:1.2.3.4"},
	{`lookup failed\nwww.a.example\nretry`, "domain:www.a.example"},
	{`msg="first\na.example" then:\tb.example`, "domain:a.example domain:b.example"},

	// Paths and accounts.
	{`C:\temp\new.example.com`, "ambiguous:new.example.com"},
	{`"C:\Program Files\new.example.com"`, "ambiguous:new.example.com"},
	{`{"p":"C:\\temp\\new.example.com"}`, "ambiguous:new.example.com"},
	{`{"p":"C:\\Windows\\more.com"}`, "ambiguous:more.com"},
	{`{"l":"{\"p\":\"C:\\\\temp\\\\new.example.com\"}"}`, "ambiguous:new.example.com"},
	{`copy \\nas.example.com\share`, "domain:nas.example.com"},
	{`"\\nas.example.com\temp\x64.example.com"`, "domain:nas.example.com ambiguous:x64.example.com"},
	{`{"p":"\\\\nas.example.com\\temp"}`, "domain:nas.example.com"},
	{`{"m":"Share:\t\\\\nas.example.com"}`, "domain:nas.example.com"},
	{`Share:\\nas.example.com\share`, "domain:nas.example.com"},
	{`CORP\tom.hr corp\nancy@a.example`, "ambiguous:tom.hr email:nancy@a.example domain:a.example"},
	{`- '\tree.com' '\\nas.example.com'`, "ambiguous:tree.com ambiguous:ree.com domain:nas.example.com"},
	{`bin\tree.com`, "ambiguous:tree.com ambiguous:ree.com"},

	// Web servers.
	{`"GET /\x22a.example\x22 \x091.2.3.4"`, "domain:a.example ipv4:1.2.3.4"},
	{`"{\x22m\x22:\x22SEEN\x5Cna.example\x22}" "m\xC3\xBCller.de"`, "domain:a.example domain:müller.de"},

	// Percent.
	{"/?u=http%3A%2F%2Fa.example%2Fb%3Fc%3D1%26d&e=2", "url:http://a.example/b?c=1&d domain:a.example"},
	{"https://w.example/?u=http%253A%252F%252Fa.example%252Fb&x=1",
		"url:https://w.example/?u=http%253A%252F%252Fa.example%252Fb&x=1 domain:w.example " +
			"url:http://a.example/b domain:a.example"},
	{"http://a.example/my%20file.exe", "url:http://a.example/my%20file.exe domain:a.example"},
	{"u=http:%2F%2Fa.example http://b%2Eexample%2Fc",
		"url:http://a.example domain:a.example url:http://b.example/c domain:b.example"},
	{"to=bob%40a.example&c=ping+b.example+-c+1", "email:bob@a.example domain:a.example domain:b.example"},
	{"%65vil.example 1%2E2%2E3%2E4", "domain:evil.example ipv4:1.2.3.4"},
	{"LIKE '%bad.example%' OR '%185.1.2.3%' OR '%45.1.2.3%'", "domain:bad.example ipv4:185.1.2.3 ipv4:45.1.2.3"},
	{"Chrome/120.0.0.0%20Safari Chrome%2F121.0.0.0", ""},

	// HTML.
	{"http://a.example/?a=1&amp;b=2&amp;amp;c=3&copy=4&quot;",
		"url:http://a.example/?a=1&b=2&c=3&copy=4 domain:a.example"},
	{"a&#46;example&nbsp;b&#x40;m&uuml;ller.de", "domain:a.example email:b@müller.de domain:müller.de"},
	{`{"h":"http://a.example/?a\u0026amp;b"}`, "url:http://a.example/?a&b domain:a.example"},

	// rsyslog, auditd and Windows' DNS server.
	{"peer:#011203.0.113.9#012a.example#015", "ipv4:203.0.113.9 domain:a.example"},
	{"a2=" + auditHex("curl a.example/x") + " a3[0]=" + auditHex(" b.example"), "domain:a.example domain:b.example"},
	{`"proctitle":"` + auditHex("nc\x001.2.3.4\x0080") + `"`, "ipv4:1.2.3.4"},
	{"name=" + strings.ToUpper(md5Like), "md5:" + md5Like},
	{"saddr=02000050CB0071090000000000000000", "ipv4:203.0.113.9"},
	{"saddr=0A0001BB0000000020010DB800000000000000000000000100000000", "ipv6:2001:db8::1"},
	{"A (3)cdn(12)lantern-lamp(3)zip(0) (1)a[C00C](7)example(0)", "domain:cdn.lantern-lamp.zip domain:a.example"},
	{"(3)ab(7)example(0) (1)a.example", "domain:a.example"},

	// Ports, and other numbers with dots.
	{"IP 10.0.0.5.51234 > 1.2.3.4.7: Flags", "ipv4:10.0.0.5 ipv4:1.2.3.4"},
	{"IP a.example.51234 > b.example.https: Flags 1.2.3.4.ssh", "domain:a.example domain:b.example ipv4:1.2.3.4"},
	{"IP6 2001:db8::1.443 > 2001:db8::2.51234: Flags", "ipv6:2001:db8::1 ipv6:2001:db8::2"},
	{"tcp4 0 0 1.2.3.4.5 5.6.7.8.9 ESTABLISHED", "ipv4:1.2.3.4 ipv4:5.6.7.8"},
	{"from 198.51.100.7.40000 to 8.8.8.8.53.", "ipv4:198.51.100.7 ipv4:8.8.8.8"},
	{"11.2.0.4.0 4.1.2.3.1234 11.2.3.4.70000 1.3.6.1.22 11.2.3.4.443.1 version 11.2.3.4.443", ""},
	{"AttributeSyntaxOID: 2.5.5.9 urn:oid:1.2.3.4 OID.2.5.4.5 android 1.2.3.5", "ipv4:1.2.3.5"},
	{"extension 2.5.29.17 from 2.5.29.18", "ambiguous:2.5.29.17 ipv4:2.5.29.18"},

	// Names beyond ASCII.
	{"пример.рф конец.Начало http://例え.jp/a", "domain:пример.рф url:http://例え.jp/a domain:例え.jp"},
}

func TestEscapedValuesAreFoundAndNoneIsInvented(t *testing.T) {
	var f Finder
	for _, pair := range escapedLines {
		assert.Equal(t, pair[1], found(&f, pair[0]), pair[0])
	}
}

func TestASCII(t *testing.T) {
	for _, c := range []struct {
		kind       Kind
		wide, want string
	}{
		{Domain, "_a.MÜller.de", "_a.xn--mller-kva.de"},
		{Domain, "mu\u0308ller.de", "xn--mller-kva.de"},
		{Email, "jörg@müller.de", "jörg@xn--mller-kva.de"},
		{URL, "http://ü@müller.de:80/ü", "http://ü@xn--mller-kva.de:80/ü"},
		{FileName, "müller.de", "müller.de"},
	} {
		assert.Equal(t, c.want, string(ASCII(c.kind, []byte(c.wide))))
	}
}

func TestFileNames(t *testing.T) {
	f := Finder{FileNameParts: NameParts("my tool.ps1")}
	assert.Equal(t, "filename:tmp filename:miner filename:tool.ps1 filename:my tool.ps1 filename:a.7z",
		found(&f, `ran /tmp/miner and My Tool.ps1 C:\a.7z.`))
	assert.Zero(t, NameParts(`C:\a.exe`))
}
