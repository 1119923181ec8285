// Command bench times bin/cordon beside the best alternative, in one run, with
// the sandbox and the audit log on. Arguments choose suites; none runs them all.
package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"
)

// suites is filled by each suite's file.
var suites = map[string]func(){}

// work holds the generated inputs and the state folders, and is removed at the end.
var work string

func main() {
	names, all := os.Args[1:], slices.Sorted(maps.Keys(suites))
	if len(names) == 0 {
		names = all
	}
	for _, name := range names {
		if suites[name] == nil {
			fmt.Fprintf(os.Stderr, "bench: no suite %q; there are %v\n", name, all)
			os.Exit(2)
		}
	}
	work = must(os.MkdirTemp("", "cordon-bench-"))
	defer os.RemoveAll(work)
	fmt.Printf("%s/%s, %d cores, %s\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	for _, name := range names {
		fmt.Printf("\n## %s\n\n", name)
		suites[name]()
	}
}

// check ends the run at any error: a figure from a failed job is worthless.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// folder returns a new folder for inputs.
func folder(name string) string { return must(os.MkdirTemp(work, name+"-")) }

func write(path string, data []byte) {
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, data, 0o644))
}

// rival finds a program to compare with, or says that the comparison is left out.
func rival(program, howToGet string) (path string, ok bool) {
	path, err := exec.LookPath(program)
	if err != nil {
		fmt.Printf("NOT COMPARED: %s is not on PATH (%s)\n", program, howToGet)
	}
	return path, err == nil
}

// timed returns how long one run takes.
func timed(run func()) time.Duration {
	start := time.Now()
	run()
	return time.Since(start)
}

// sideBySide takes n samples of each job in turn, so that all meet the same
// noise, and returns their medians.
func sideBySide(n int, jobs ...func() time.Duration) []time.Duration {
	samples := make([][]time.Duration, len(jobs))
	for range n {
		for i, job := range jobs {
			samples[i] = append(samples[i], job())
		}
	}
	medians := make([]time.Duration, len(jobs))
	for i, s := range samples {
		slices.Sort(s)
		medians[i] = s[len(s)/2]
	}
	return medians
}

// whole makes a job of all that run does.
func whole(run func()) func() time.Duration { return func() time.Duration { return timed(run) } }

// median times n runs.
func median(n int, run func()) time.Duration { return sideBySide(n, whole(run))[0] }

// ms writes a duration with three significant digits.
func ms(d time.Duration) string {
	if d >= 999*time.Millisecond {
		return fmt.Sprintf("%.3g s", d.Seconds())
	}
	return fmt.Sprintf("%.3g ms", d.Seconds()*1000)
}
