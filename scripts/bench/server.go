package main

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

func init() { suites["server"], suites["hash"] = serverSuite, hashSuite }

const referenceServer = "@modelcontextprotocol/server-filesystem"

// reference returns the command of the reference file server, which it installs
// in the user's cache folder.
func reference(root string) (start func() *exec.Cmd, ok bool) {
	npm, ok := rival("npm", "install Node.js")
	if !ok {
		return nil, false
	}
	prefix := filepath.Join(must(os.UserCacheDir()), "cordon-bench")
	script := filepath.Join(prefix, "node_modules", referenceServer, "dist", "index.js")
	if _, err := os.Stat(script); err != nil {
		must(exec.Command(npm, "install", "--silent", "--no-audit", "--no-fund", "--prefix", prefix, referenceServer+"@2026.8.31").Output())
	}
	return func() *exec.Cmd { return exec.Command("node", script, root) }, true
}

func serverSuite() {
	root := folder("server")
	file := filepath.Join(root, "a.log")
	serverLog(file, 8<<10)
	write(file, must(os.ReadFile(file))[:4096])
	node, ok := reference(root)
	if !ok {
		return
	}
	ours := func() *exec.Cmd { return cordon(nil, "serve", "--root", root) }
	cold := func() *exec.Cmd { return cordon([]string{"CORDON_HOME=" + folder("cold")}, "serve", "--root", root) }
	read := args{"path": file}
	launch := func(start func() *exec.Cmd, thenRead bool) func() time.Duration {
		return func() time.Duration {
			cmd, began := start(), time.Now()
			c := connect(cmd)
			defer c.close()
			if c.request("tools/list", "{}"); thenRead {
				c.call("read_text_file", read)
			}
			return time.Since(began)
		}
	}
	fmt.Print("| | reference | Cordon | ratio | must | goal |\n|---|---|---|---|---|---|\n")
	row := func(name string, times []time.Duration, targets string) {
		fmt.Printf("| %s | %s | %s | %.2fx | %s |\n", name, ms(times[0]), ms(times[1]), float64(times[1])/float64(times[0]), targets)
	}
	row("launch to `tools/list`, empty cache", sideBySide(15, launch(node, false), launch(cold, false)), "0.15x | 0.05x")
	launch(ours, true)()
	row("launch to the first read, warm cache", sideBySide(15, launch(node, true), launch(ours, true)), "0.6x | 0.4x")

	servers := []*client{connect(node()), connect(ours())}
	memory := func(name, targets string) {
		time.Sleep(time.Second)
		a, b := servers[0].megabytes("Pss"), servers[1].megabytes("Pss")
		fmt.Printf("| %s | %.0f MB | %.0f MB | %.2fx | %s |\n", name, a, b, b/a, targets)
	}
	for _, c := range servers {
		defer c.close()
		c.request("tools/list", "{}")
	}
	memory("resident memory, idle", "0.35x | 0.2x")
	var paced, burst []func() time.Duration
	for _, c := range servers {
		if !strings.Contains(c.call("read_text_file", read), string(must(os.ReadFile(file)))) {
			panic("a server did not return the whole file")
		}
		one := c.job("read_text_file", read)
		paced = append(paced, func() time.Duration {
			time.Sleep(50 * time.Millisecond)
			return one()
		})
		params := callParams("read_text_file", read)
		burst = append(burst, func() time.Duration {
			const calls = 200
			var last []byte
			took := timed(func() {
				for range calls {
					last, _ = c.request("tools/call", params)
				}
			})
			resultText(last)
			return took / calls
		})
	}
	row("4 KB read, 50 ms between calls", sideBySide(61, paced...), "0.7x | 0.5x")
	// The reference cannot hash or search text, so it gets its nearest tools.
	servers[0].call("get_file_info", read)
	servers[0].call("search_files", args{"path": root, "pattern": "*.log"})
	servers[1].call("hash_file", read)
	servers[1].call("search_text", args{"pattern": "Failed"})
	row("4 KB read, back to back", sideBySide(15, burst...), "1x | 0.5x")
	memory("resident memory after read, hash and search", "1x | 0.6x")
	servers[1] = connect(cold())
	defer servers[1].close()
	servers[1].call("read_text_file", read)
	servers[1].call("hash_file", read)
	servers[1].call("search_text", args{"pattern": "Failed"})
	time.Sleep(2 * time.Second)
	memory("the same, 3 s after compiling them for the first time", "1x | 0.6x")
	fmt.Printf("\nThe first call ever, with an empty cache: %s (must be within 3 s).\n", ms(sideBySide(3, launch(cold, true))[0]))

	for _, size := range []int64{5 << 20, 5 << 30} {
		big := filepath.Join(root, "big.log")
		serverLog(big, 64<<10)
		check(os.Truncate(big, size))
		c := connect(ours())
		c.call("read_text_file", args{"path": big, "offset": size / 2})
		c.call("read_text_file", args{"path": big, "tail_lines": 10})
		time.Sleep(300 * time.Millisecond)
		fmt.Printf("Peak memory for a page and the tail of a %d MB file: %.0f MB.\n", size>>20, c.megabytes("VmHWM"))
		c.close()
	}
}

func hashSuite() {
	openssl, ok := rival("openssl", "install OpenSSL")
	if !ok {
		return
	}
	root := folder("hash")
	defer os.RemoveAll(root)
	file := filepath.Join(root, "1GB")
	f := must(os.Create(file))
	must(io.CopyN(f, rand.Reader, 1<<30))
	check(f.Sync())
	check(f.Close())
	c := serve(nil, "--root", root)
	defer c.close()
	fmt.Print("| 1 GB | `openssl dgst` | Cordon | ratio | must | goal |\n|---|---|---|---|---|---|\n")
	for _, job := range []struct{ algorithm, flags, targets string }{{"sha256", "-sha256", "1.15x | 1x"}, {"all", "-sha256 -md5 -sha1 -sha512", "|"}} {
		a := args{"path": file, "algorithm": job.algorithm}
		ours := c.call("hash_file", a)
		times := sideBySide(3, whole(func() {
			for flag := range strings.FieldsSeq(job.flags) {
				if digest := bytes.Fields(must(exec.Command(openssl, "dgst", "-r", flag, file).Output()))[0]; !strings.Contains(ours, string(digest)) {
					panic("the digests differ")
				}
			}
		}), c.job("hash_file", a))
		fmt.Printf("| %s | %s | %s | %.2fx | %s |\n", job.algorithm, ms(times[0]), ms(times[1]), float64(times[1])/float64(times[0]), job.targets)
	}
}
