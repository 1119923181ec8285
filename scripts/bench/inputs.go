package main

import (
	"bufio"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// serverLog writes a mixed log of about size bytes: web requests, sshd, the
// kernel and an application, with a few rare things to find.
func serverLog(path string, size int) {
	f := must(os.Create(path))
	w, r := bufio.NewWriterSize(f, 1<<20), rand.New(rand.NewPCG(1, uint64(size)))
	one := func(words string) string {
		list := strings.Fields(words)
		return list[r.IntN(len(list))]
	}
	address := func() string { return fmt.Sprintf("%s.%d", one("192.0.2 198.51.100 203.0.113"), r.IntN(256)) }
	at := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	for written := 0; written < size; {
		var line string
		switch n := r.IntN(1000); {
		case n < 350:
			line = fmt.Sprintf(`nginx: %s - - "%s /%s/%d HTTP/1.1" %s %d "Mozilla/5.0 (X11; Linux x86_64)"`, address(), one("GET GET GET POST"),
				one("api/orders api/users static/img login search"), r.IntN(99999), one("200 200 200 304 404 500"), r.IntN(50000))
		case n < 400:
			line = fmt.Sprintf("sshd[%d]: Failed password for %s from %s port %d ssh2", r.IntN(60000), one("root admin deploy test"), address(), r.IntN(60000))
		case n < 500:
			line = fmt.Sprintf("kernel: [%d.%06d] eth0: link %s, queue %d of 8", r.IntN(99999), r.IntN(999999), one("ready idle busy"), r.IntN(8))
		case n < 505:
			line = fmt.Sprintf("scanner: stored object sha256=%016x%016x%016x%016x", r.Uint64(), r.Uint64(), r.Uint64(), r.Uint64())
		case n < 515:
			line = fmt.Sprintf("mailer: queued message for %s%d@example.org", one("billing support alerts"), r.IntN(100))
		case n < 520:
			line = "app: " + one("Permission PERMISSION permission") + " denied for request: " + one("ошибка доступа timeout größe")
		default:
			line = fmt.Sprintf("app[%d]: %s %s %s in %d ms, request %08x, worker %s", r.IntN(60000), one("INFO INFO INFO DEBUG WARN"),
				one("processed loaded rendered validated refreshed"), one("invoice session template catalogue profile"), r.IntN(900), r.Uint32(), one("north south east west"))
		}
		at = at.Add(time.Duration(r.IntN(400)) * time.Millisecond)
		written += must(fmt.Fprintln(w, at.Format(time.Stamp), "web01", line))
	}
	check(w.Flush())
	check(f.Close())
}

// sourceTree copies n of the Go distribution's own source files, which nobody
// has tuned anything to, going round again if it has too few.
func sourceTree(n int) string {
	dir := folder("tree")
	source := must(filepath.EvalSymlinks(filepath.Join(strings.TrimSpace(string(must(exec.Command("go", "env", "GOROOT").Output()))), "src")))
	for round := 0; n > 0; round++ {
		check(filepath.WalkDir(source, func(path string, d fs.DirEntry, err error) error {
			if err != nil || n == 0 || !d.Type().IsRegular() || filepath.Ext(path) != ".go" {
				return err
			}
			// The two programs differ, on purpose, over NUL bytes.
			if data := must(os.ReadFile(path)); !strings.Contains(string(data), "\x00") {
				write(filepath.Join(dir, fmt.Sprint(round), strings.TrimPrefix(path, source)), data)
				n--
			}
			return nil
		}))
	}
	return dir
}
