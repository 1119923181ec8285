package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

func init() { suites["json"] = jsonSuite }

// jsonSuite groups JSON lines by one field. Each program must find the same number of groups.
func jsonSuite() {
	const groups = 40
	root := folder("json")
	c := serve(nil, "--root", root, "--toolsets", "triage")
	defer c.close()
	rivals := []struct {
		program, howToGet string
		arguments         func(file string) []string
	}{
		{"jq", "install jq", func(file string) []string {
			return []string{"-n", "reduce inputs.rule.id as $id ({}; .[$id] += 1) | length", file}
		}},
		{"duckdb", "pip install duckdb-cli", func(file string) []string {
			const query = "select count(*) from (select rule.id, count(*) from read_ndjson('%s') group by 1)"
			return []string{"-csv", "-noheader", "-c", fmt.Sprintf(query, file)}
		}},
	}
	fmt.Print("| Wazuh alerts by rule | rival | its time | Cordon | speed |\n|---|---|---|---|---|\n")
	for _, scale := range []int{3, 30} {
		file := filepath.Join(root, "alerts.json")
		want := fmt.Sprintf(`"matched":%d,`, alertsLog(file, scale))
		ours := whole(func() {
			text := c.call("query_wazuh_alerts", args{"path": file, "group_by": "rule"})
			if !strings.Contains(text, want) {
				panic("not every alert was counted: " + text)
			}
		})
		ours()
		for _, r := range rivals {
			path, ok := rival(r.program, r.howToGet)
			if !ok {
				continue
			}
			theirs := whole(func() {
				output := must(exec.Command(path, r.arguments(file)...).Output())
				if strings.TrimSpace(string(output)) != fmt.Sprint(groups) {
					panic(r.program + " found other groups: " + string(output))
				}
			})
			times := sideBySide(max(1, 9/scale), theirs, ours)
			speed := float64(times[0]) / float64(times[1])
			fmt.Printf("| %d MB | %s | %s | %s | %.2fx |\n", 20*scale, r.program, ms(times[0]), ms(times[1]), speed)
		}
	}
}
