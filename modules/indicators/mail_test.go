package main

import (
	"encoding/base64"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/internal/tabletest"
	"cordon/modules/sdk/sweep"
)

func wrapped(text string) string {
	return regexp.MustCompile(".{1,18}").ReplaceAllString(base64.StdEncoding.EncodeToString([]byte(text)), "$0\n")
}

var message = `Subject: =?utf-8?Q?see_a=2Eexample?=
Content-Type: multipart/mixed;
 boundary="b 1"

--b 1
Content-Transfer-Encoding: Quoted-Printable

-----Original Message-----
<a href=3D"https://pay.exam=
ple.net/i?id=3D7&amp;b">
--b 1
Content-Transfer-Encoding: base64

` + wrapped("first line\nthen b.example.org and\nc.example") + `--b 1
Content-Transfer-Encoding: base64

` + wrapped("PK\x03\x04 d.example") + `--b 1
Content-Type: message/rfc822

Content-Transfer-Encoding: quoted-printable

e.exa=
mple
--b 1

ip=203.0.113.9
--b 1--
`

func TestMailIsDecoded(t *testing.T) {
	for _, ending := range []string{"\n", "\r\n"} {
		r := tool(t, map[string]string{"m": strings.ReplaceAll(message, "\n", ending)}).Ask("path=m")
		assert.Equal(t, []string{
			"a.example|m:1", "https://pay.example.net/i?id=7&b|m:9", "pay.example.net|m:9", "b.example.org|m:14",
			"c.example|m:16", "e.example|m:28", "203.0.113.9|m:32",
		}, tabletest.Rows(r.Table, "value", "first"))
		assert.Equal(t, []string{"1 binary attachment not searched: m:21"}, r.NotChecked)
	}
}

func TestMailWithOnlyCarriageReturns(t *testing.T) {
	x := tool(t, map[string]string{"m": "Content-Transfer-Encoding: quoted-printable\r\rpay.exa=\rmple.net\r"})
	assert.Equal(t, []string{"pay.example.net"}, tabletest.Rows(x.Ask("path=m").Table, "value"))
}

func TestALogThatQuotesAHeaderIsNoMail(t *testing.T) {
	x := tool(t, map[string]string{"a": "INFO: got\nContent-Transfer-Encoding: quoted-printable\n\nip=203.0.113.9"})
	assert.Equal(t, []string{"203.0.113.9"}, tabletest.Rows(x.Ask("path=a").Table, "value"))
}

func TestALargeMailboxIsDecodedAcrossCalls(t *testing.T) {
	const links = 150_000
	const opening = "From a Sat Mar 14 10:00:00 2026\nContent-Transfer-Encoding: quoted-printable\n\n"
	mailbox := opening + strings.Repeat("pay.exa=\nmple.ne=\nt\n", links) + "\n" +
		"From b Sat Mar 14 10:00:01 2026\n\nip=203.0.113.9"
	usual := sweep.PieceBytes
	t.Cleanup(func() { sweep.PieceBytes = usual })
	sweep.PieceBytes = 100_000
	x := tool(t, map[string]string{"box": mailbox})
	want := map[string]float64{"pay.example.net": links, "203.0.113.9": 1}
	for _, isHurried := range []bool{false, true} {
		if isHurried {
			x.Time = 0
		}
		counts, calls := map[string]float64{}, 0
		for resume := ""; resume != "" || calls == 0; calls++ {
			r := x.Ask("path=box", "resume="+resume)
			for _, row := range r.Rows {
				counts[row[1].(string)] += row[2].(float64)
			}
			resume = r.Resume
		}
		require.Equal(t, isHurried, calls > 1)
		assert.Equal(t, want, counts)
	}
}

func TestPunycodeAndUnicodeAreOneDomain(t *testing.T) {
	x := tool(t, map[string]string{"a": "MÜLLER.de bänk.de\nxn--mller-kva.de müller.de BÄNK.de"})
	assert.Equal(t, []string{"xn--mller-kva.de|3|a:1|", "bänk.de|2|a:1|"}, rows(x.Ask("path=a")))
}

func FuzzMail(f *testing.F) {
	f.Add(message)
	f.Fuzz(func(t *testing.T, text string) {
		r := tool(t, map[string]string{"m.eml": text}).Ask("path=m.eml")
		require.GreaterOrEqual(t, r.Unique, len(r.Rows))
	})
}
