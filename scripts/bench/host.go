package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"
)

func init() {
	suites["host"] = hostSuite
	suites["wall"] = wallSuite
}

// hostSuite times each query on the machine as it is, and again with a busy server's processes.
func hostSuite() {
	const extra = 1000
	c := serve(nil)
	defer c.close()
	names := []string{"get_host_security_summary", "resolve_local_target"}
	jobs := []func() time.Duration{c.job(names[0], args{}), c.job(names[1], args{"target": "localhost"})}
	for _, operation := range []string{"processes", "services", "tcp_listeners", "autoruns"} {
		names, jobs = append(names, operation), append(jobs, c.job("host_security_operation", args{"operation": operation}))
	}
	sideBySide(1, jobs...) // loads the modules
	usual := sideBySide(15, jobs...)

	busy := make([]string, len(jobs))
	if sleep, ok := rival("sleep", "coreutils"); ok {
		for range extra {
			idle := exec.Command(sleep, "120")
			check(idle.Start())
			defer func() {
				check(idle.Process.Kill())
				_ = idle.Wait() // reports the kill
			}()
		}
		for i, took := range sideBySide(9, jobs...) {
			busy[i] = ms(took)
		}
	}
	fmt.Printf("| query | this machine | with %d more processes | target on Linux |\n|---|---|---|---|\n", extra)
	for i, name := range names {
		fmt.Printf("| %s | %s | %s | under 150 ms |\n", name, ms(usual[i]), busy[i])
	}
}

// wallSuite shows what the second wall and its helper process cost.
func wallSuite() {
	if runtime.GOOS != "linux" {
		fmt.Println("NOT MEASURED: the second wall needs Linux")
		return
	}
	root := folder("wall")
	write(filepath.Join(root, "a.txt"), []byte("hello\n"))
	var starts, reads, queries []func() time.Duration
	var idle []float64
	for _, enabled := range []bool{true, false} {
		policy := filepath.Join(folder("policy"), "policy.toml")
		write(policy, fmt.Appendf(nil, "confinement.enabled = %t\n", enabled))
		start := func() *client { return serve(nil, "--root", root, "--policy", policy) }
		starts = append(starts, func() time.Duration {
			var c *client
			took := timed(func() {
				c = start()
				c.request("tools/list", "{}")
			})
			c.close()
			return took
		})
		c := start()
		defer c.close()
		time.Sleep(200 * time.Millisecond) // the helper starts beside the server
		idle = append(idle, c.megabytes("VmRSS"), c.megabytes("RssAnon"))
		reads = append(reads, c.job("read_text_file", args{"path": "a.txt"}))
		queries = append(queries, c.job("resolve_local_target", args{"target": "::1"}))
	}
	fmt.Println("| | behind the wall | without it |\n|---|---|---|")
	row := func(name string, n int, jobs []func() time.Duration) {
		medians := sideBySide(n, jobs...)
		fmt.Printf("| %s | %s | %s |\n", name, ms(medians[0]), ms(medians[1]))
	}
	row("start to tools/list", 41, starts)
	row("a small read", 501, reads)
	row("a call that needs the helper", 501, queries)
	fmt.Printf("| idle, resident, summed over processes | %.1f MB | %.1f MB |\n", idle[0], idle[2])
	fmt.Printf("| of which not shared with the binary's file | %.1f MB | %.1f MB |\n", idle[1], idle[3])
}
