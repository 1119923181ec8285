package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

func init() { suites["workspace"] = workspaceSuite }

func workspaceSuite() {
	const folders, each = 2000, 100
	root := folder("workspace")
	names := []string{"handler_%d.go", "handler_%d_test.go", "notes-%d.md", "fixture-%d.json"}
	for i := range folders * each {
		write(filepath.Join(root, fmt.Sprintf("services/group%d/package%d", i/each/50, i/each), fmt.Sprintf(names[i%len(names)], i)), nil)
	}
	c := serve(nil, "--workspace", root)
	defer c.close()
	if status := c.call("vxi_project_status", nil); !strings.Contains(status, `{"source":50000,"test":50000,"docs":50000,"other":50000}`) {
		panic("wrong counts: " + status)
	}
	times := sideBySide(5, c.job("vxi_project_status", nil), whole(func() { check(cordon(nil, "workspace", "status", "--workspace", root).Run()) }))
	fmt.Println("| 200,000 files | time | target |\n|---|---|---|")
	fmt.Printf("| vxi_project_status | %s | under 2 s |\n| cordon workspace status, start-up included | %s | under 2 s |\n", ms(times[0]), ms(times[1]))
	if find, ok := rival("find", "findutils"); ok {
		fmt.Printf("| find, listing only | %s | |\n", ms(median(5, func() { check(exec.Command(find, root).Run()) })))
	}
}
