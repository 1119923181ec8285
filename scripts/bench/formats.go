package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"cordon/scripts/specimen"
)

func init() { suites["formats"] = formatsSuite }

// formatsSuite groups the same amount of each format of text log by source. The yardstick for all of them
// is jq, which does that for CloudTrail as JSON lines.
func formatsSuite() {
	jq, ok := rival("jq", "install jq")
	if !ok {
		return
	}
	root := folder("formats")
	c := serve(nil, "--root", root, "--toolsets", "triage")
	defer c.close()
	isYardstick := func(f specimen.LogFormat) bool { return f.File == "trail.ndjson" }
	yardstick := filepath.Join(root, "yardstick")
	writeLog(yardstick, specimen.LogFormats[slices.IndexFunc(specimen.LogFormats, isYardstick)])
	theirs := whole(func() {
		check(exec.Command(jq, "-n", "reduce inputs.sourceIPAddress as $a ({}; .[$a] += 1)", yardstick).Run())
	})
	fmt.Print("| 40 MB of | records | jq | by source | speed | overview |\n|---|---|---|---|---|---|\n")
	for _, format := range specimen.LogFormats {
		file := filepath.Join(root, "log")
		records := writeLog(file, format)
		ours := whole(func() {
			text := c.call("query_event_log", args{"path": file, "group_by": "source"})
			if !strings.Contains(text, fmt.Sprintf(`"matched":%d,"groups":40,`, records)) {
				panic("not every record was counted: " + text)
			}
		})
		overview := c.job("query_event_log", args{"path": file})
		ours()
		times := sideBySide(1, theirs, ours, overview)
		fmt.Printf("| %s (%s) | %d | %s | %s | %.1fx | %s |\n", format.Name, format.File, records,
			ms(times[0]), ms(times[1]), float64(times[0])/float64(times[1]), ms(times[2]))
	}
}

// writeLog repeats some thousands of records up to 40 MB, and returns how many that makes.
func writeLog(path string, format specimen.LogFormat) int {
	const size, records = 40e6, 5000
	header, footer := format.Header, format.Footer
	format.Header, format.Footer = "", ""
	block := format.Write(specimen.Accesses(1, records))
	copies := size / len(block)
	body := bytes.Join(slices.Repeat([][]byte{block}, copies), []byte(format.Between))
	write(path, slices.Concat([]byte(header), body, []byte(footer)))
	return copies * records
}
