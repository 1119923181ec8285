package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

func init() { suites["vault"] = benchVault }

const benchSecrets, benchRecords = 10_000, 1_000_000

func benchVault() {
	home := folder("vault")
	env := []string{"CORDON_HOME=" + home, "ZTMCP_MASTER_PASSWORD=for the benchmark"}
	write(filepath.Join(home, "policy.toml"), []byte("[vault]\nretrievals_per_minute = 1000000\n"))
	agent := func(name string) *client {
		add := cordon(env, "agent", "add", name)
		add.Stderr = nil
		return serve(append(env, "CORDON_AGENT_TOKEN="+strings.TrimSpace(string(must(add.Output())))))
	}
	fmt.Println("| job | median | target |\n|---|---|---|")
	row := func(job string, took time.Duration, target string) {
		fmt.Printf("| %s | %s | %s |\n", job, ms(took), target)
	}

	busy := agent("busy")
	defer busy.close()
	busy.call("audit_recent", args{})
	n := 0
	key := func(step int) string { n++; return fmt.Sprint("key-", n*step%benchSecrets) }
	store := func() { busy.call("secure_store", args{"key": key(1), "value": strings.Repeat("v", 200)}) }
	row("first vault call, which derives the key", timed(store), "")
	row("`secure_store`, flushed to disk", median(benchSecrets-1, store), "")
	row("`secure_retrieve` among 10,000 secrets", median(1000, func() { busy.call("secure_retrieve", args{"key": key(7919)}) }), "under 2 ms")

	fillAuditLog(filepath.Join(home, "data", "audit.jsonl"), "busy", benchRecords)
	row("`audit_recent` with 1,000,000 records", sideBySide(50, busy.job("audit_recent", args{}))[0], "under 20 ms")
	quiet := agent("quiet")
	defer quiet.close()
	quiet.call("audit_recent", args{})
	row("the same, for an agent with few of them", sideBySide(9, quiet.job("audit_recent", args{}))[0], "under 20 ms")
	row("`cordon dashboard`, from launch to the page and its data", sideBySide(5, func() time.Duration { return openDashboard(env) })[0], "under 1 s")

	verify := cordon(env, "audit", "verify")
	peak := 0.0
	took := timed(func() {
		check(verify.Start())
		done := make(chan error)
		go func() { done <- verify.Wait() }()
		for {
			select {
			case err := <-done:
				check(err)
				return
			case <-time.After(20 * time.Millisecond):
				peak = max(peak, (&client{cmd: verify}).megabytes("VmHWM"))
			}
		}
	})
	row(fmt.Sprintf("`cordon audit verify`, in %.0f MB of memory", peak), took, "streams")
	check(os.RemoveAll(filepath.Join(home, "data")))
}

// fillAuditLog appends records with the product's own writer, which lives in a
// program of its own to keep its dependencies out of this module.
func fillAuditLog(path, agent string, n int) {
	fill := exec.Command("go", "run", "./scripts/bench/fillaudit", path, agent, fmt.Sprint(n))
	fill.Stderr = os.Stderr
	check(fill.Run())
}

func openDashboard(env []string) time.Duration {
	cmd := cordon(env, "dashboard")
	cmd.Stderr = nil
	out := bufio.NewReader(must(cmd.StdoutPipe()))
	defer func() {
		check(cmd.Process.Kill())
		_ = cmd.Wait() // it was killed
	}()
	return timed(func() {
		check(cmd.Start())
		origin, token, _ := strings.Cut(strings.TrimSpace(must(out.ReadString('\n'))), "/?token=")
		const audit = "/api/v1/audit/"
		for _, path := range []string{"/?token=" + token, audit + "records", audit + "summary", audit + "chain"} {
			request := must(http.NewRequest(http.MethodGet, origin+path, nil))
			request.Header.Set("Authorization", "Bearer "+token)
			response, err := http.DefaultClient.Do(request)
			check(err)
			if body := must(io.ReadAll(response.Body)); response.StatusCode != http.StatusOK {
				panic(string(body))
			}
			check(response.Body.Close())
		}
	})
}
