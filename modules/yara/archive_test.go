//go:build !wasip1

package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
)

// zipOf stores one member as it is.
func zipOf(t *testing.T, name, content string) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	member, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
	require.NoError(t, err)
	_, err = member.Write([]byte(content))
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	return packed.String()
}

func tarOf(t *testing.T, name, content string) string {
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	require.NoError(t, archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))}))
	_, err := archive.Write([]byte(content))
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	return packed.String()
}

func gzipOf(t *testing.T, content string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte(content))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return packed.String()
}

func TestArchivesAreScannedAsFilesToo(t *testing.T) {
	invoice := zipOf(t, "invoice.pdf.lnk", "x")
	root := harness.Tree(t, map[string]string{
		"rules.yar": fmt.Sprintf(`import "hash"
			rule Known { condition: hash.sha256(0, filesize) == "%x" }
			rule Apple { strings: $a = "apple" condition: $a }`, sha256.Sum256([]byte(invoice))),
		"own/a.zip": invoice, "own/b.bin": invoice, "own/c.tar": tarOf(t, "inner.zip", invoice),
		"stored/a.zip": zipOf(t, "a.txt", "apple"), "stored/b.tar": tarOf(t, "b.txt", "apple"),
		"withheld/a.zip": zipOf(t, ".env", "apple"), "withheld/b.jar": zipOf(t, ".env", "apple"),
		"withheld/c.tar": tarOf(t, ".env", "apple"), "withheld/d.bin": tarOf(t, ".env", "apple"),
		"nested.tar":      tarOf(t, "inner.tar", tarOf(t, ".env", "apple")),
		"packed/a.zip.gz": gzipOf(t, invoice), "packed/b.gz.gz": gzipOf(t, gzipOf(t, "apple")),
	})
	server := harness.Start(t, harness.Options{Args: []string{"--root", root, "--toolsets", "triage"}})
	scan := func(path, rule string) result {
		return harness.JSON[result](server, "scan_yara", harness.Args{"path": path, "rule": rule, "rules": "rules.yar"})
	}

	assert.Equal(t, []string{"Known|own/a.zip, own/b.bin, own/c.tar/inner.zip"},
		cells(scan("own", "").Table, "rule", "files"))
	for _, path := range []string{"own/a.zip", "own/b.bin", "own/c.tar/inner.zip"} {
		assert.Equal(t, []string{path}, cells(scan(path, "Known").Table, "file"))
	}
	assert.Equal(t, []string{"stored/a.zip/a.txt, stored/b.tar/b.txt"}, cells(scan("stored", "").Table, "files"))

	withheld := scan("withheld", "")
	assert.Empty(t, withheld.Rows)
	assert.Zero(t, withheld.Files)
	assert.Contains(t, withheld.Gaps(), "4 archives not scanned as a whole, for holding a withheld file")
	assert.Equal(t, []string{"nested.tar/inner.tar|…"}, cells(scan("nested.tar", "Apple").Table, "file", "text"))

	assert.Equal(t,
		[]string{"2 archives scanned only as packed bytes, which hide what is inside: packed/a.zip.gz, packed/b.gz.gz"},
		scan("packed", "").NotChecked)
}
