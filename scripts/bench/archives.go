package main

import (
	"archive/tar"
	"archive/zip"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

func init() { suites["archives"] = archivesSuite }

// archivesSuite searches one large log and a tree of small files, unpacked and packed.
func archivesSuite() {
	logs, tree, packed := folder("log"), sourceTree(10_000), folder("packed")
	log := filepath.Join(logs, "big.log")
	serverLog(log, 128<<20)
	pack := func(name string, fill func(io.Writer)) string {
		file := must(os.Create(filepath.Join(packed, name)))
		fill(file)
		check(file.Close())
		return file.Name()
	}
	zipOf := func(folder string) func(io.Writer) {
		return func(to io.Writer) {
			w := zip.NewWriter(to)
			check(w.AddFS(os.DirFS(folder)))
			check(w.Close())
		}
	}
	rows := [][2]string{
		{"a log of 128 MiB", log},
		{"the log in a zip", pack("log.zip", zipOf(logs))},
		{"the log as zstd", pack("log.zst", func(to io.Writer) {
			w := must(zstd.NewWriter(to))
			must(w.Write(must(os.ReadFile(log))))
			check(w.Close())
		})},
		{"a tree of 10,000 files", tree},
		{"the tree in a zip", pack("tree.zip", zipOf(tree))},
		{"the tree in a tar.gz", pack("tree.tar.gz", func(to io.Writer) {
			compressed := gzip.NewWriter(to)
			w := tar.NewWriter(compressed)
			check(w.AddFS(os.DirFS(tree)))
			check(w.Close())
			check(compressed.Close())
		})},
	}
	c := serve(nil, "--root", logs, "--root", tree, "--root", packed)
	defer c.close()
	fmt.Print("| search in | time | processor time |\n|---|---|---|\n")
	for _, row := range rows {
		const runs = 5
		search := func() { c.call("search_text", args{"pattern": "password", "path": row[1], "count_only": true}) }
		search()
		before := c.cpuTime()
		took := median(runs, search)
		fmt.Printf("| %s | %s | %s |\n", row[0], ms(took), ms((c.cpuTime()-before)/runs))
	}
}
