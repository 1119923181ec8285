//go:build !wasip1

package main

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
)

func TestPages(t *testing.T) {
	const latin = "caf\ufffd\n[latin: lines 1-1, bytes 0-5 of 5; \ufffd stands for bytes that are not UTF-8; " +
		"end of file; some text in latin is in another encoding, and was misread: try encoding=windows-1252]"
	host := harness.RealFiles(t, harness.Tree(t, map[string]string{
		"a": "one\ntwo\nthree\n", "crlf": "one\r\ntwo\r\n", "open": "one\ntwo", "empty": "", "latin": "caf\xe9\n", "wide": "ééééé",
		"crash": "a\n" + strings.Repeat("\x00", 100) + "b\n", "program": "\x7fELF\x00\x01\x00\x02",
	}))
	for arguments, want := range map[string]string{
		`"path":"a"`:                               "one\ntwo\nthree\n[a: lines 1-3, bytes 0-14 of 14; end of file]",
		`"path":"a","max_bytes":9`:                 "one\ntwo\n[a: lines 1-2, bytes 0-8 of 14; more follows: offset=8]",
		`"path":"a","offset":8`:                    "three\n[a: bytes 8-14 of 14; end of file]",
		`"path":"a","start_line":2`:                "two\nthree\n[a: lines 2-3, bytes 4-14 of 14; end of file]",
		`"path":"a","start_line":9`:                "[a: bytes 14-14 of 14; that is past the end of the file; tail_lines reads the end]",
		`"path":"a","tail_lines":2`:                "two\nthree\n[a: bytes 4-14 of 14; the last 2 lines; end of file]",
		`"path":"a","tail_lines":9`:                "one\ntwo\nthree\n[a: lines 1-3, bytes 0-14 of 14; end of file]",
		`"path":"a","tail_lines":3,"max_bytes":10`: "two\nthree\n[a: bytes 4-14 of 14; only the last 2 of 3 lines fit: raise max_bytes for more; end of file]",
		`"path":"open","tail_lines":1`:             "two\n[open: bytes 4-7 of 7; the last 1 line; end of file]",
		`"path":"empty"`:                           "[empty: bytes 0-0 of 0; end of file]",
		`"path":"crlf"`:                            "one\ntwo\n[crlf: lines 1-2, bytes 0-10 of 10; end of file]",
		`"path":"latin"`:                           latin,
		`"path":"wide","max_bytes":5`:              "éé\n[wide: lines 1-1, bytes 0-4 of 10; more follows: offset=4]",
		`"path":"wide","offset":7`:                 "é\n[wide: bytes 8-10 of 10; end of file]",
		`"path":"crash"`:                           "a\n[100 NUL bytes]b\n[crash: lines 1-2, bytes 0-104 of 104; end of file]",
	} {
		got, err := host.Call("read_text_file", "{"+arguments+"}")
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	_, err := host.Call("read_text_file", `{"path":"program"}`)
	assert.ErrorContains(t, err, "binary file")
	_, err = host.Call("read_text_file", `{"path":"a","tail_lines":1,"offset":2}`)
	assert.ErrorContains(t, err, "only one of")
}

func TestEncodingsAndLineEndings(t *testing.T) {
	host := harness.RealFiles(t, harness.Tree(t, map[string]string{
		"cr": "one\rtwo\rthree\r", "crcrlf": "one\r\r\ntwo\r\r\nthree\r\r\n", "latin": "caf\xe9\n",
		"false": "\xff\xfe@echo off\r\n", "unmarked": "o\x00n\x00e\x00\n\x00",
	}))
	for arguments, want := range map[string]string{
		`"path":"cr","start_line":2,"max_bytes":6`:     "two\n[cr: lines 2-2, bytes 4-8 of 14; more follows",
		`"path":"cr","tail_lines":1`:                   "three\n[cr: bytes 8-14",
		`"path":"crcrlf","start_line":2,"max_bytes":9`: "two\n[crcrlf: lines 2-2, bytes 6-12",
		`"path":"latin","encoding":"cp1252"`:           "café\n[latin: lines 1-1, bytes 0-6 of text decoded from w",
		`"path":"false"`:                               "try encoding=utf-8]",
		`"path":"false","encoding":"utf-8"`:            "@echo off\n[false: lines 1-1",
		`"path":"unmarked"`:                            "try encoding=utf-16le",
		`"path":"unmarked","encoding":"utf-16le"`:      "one\n[unmarked: lines 1-1",
		`"path":"latin","encoding":"klingon"`:          `"klingon" is not an encoding`,
	} {
		got, err := host.Call("read_text_file", "{"+arguments+"}")
		assert.Contains(t, fmt.Sprint(got, err), want)
	}
}

func TestPagesJoinUpToTheWholeFile(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var text string
	for range 2000 {
		text += []string{"a", "é", "世", "😀", "bcd", "\r\n"}[r.IntN(6)]
	}
	host := harness.RealFiles(t, harness.Tree(t, map[string]string{"a": text}))
	closing := regexp.MustCompile(`\[a: .*?(?:offset=(\d+))?]$`)
	var joined string
	for offset := "0"; offset != ""; {
		page, err := host.Call("read_text_file", fmt.Sprintf(`{"path":"a","offset":%s,"max_bytes":%d}`, offset, 1+r.IntN(20)))
		require.NoError(t, err)
		require.True(t, utf8.ValidString(page))
		found := closing.FindStringSubmatch(page)
		joined, offset = joined+strings.TrimSuffix(page, found[0]), found[1]
	}
	flat := strings.NewReplacer("\r\n", "", "\n", "")
	assert.Equal(t, flat.Replace(text), flat.Replace(joined))
}
