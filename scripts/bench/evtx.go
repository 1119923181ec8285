package main

import (
	"bytes"
	encoding "encoding/binary" // binary is the program under test
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

func init() { suites["evtx"] = evtxSuite }

// renderEVTX has PyPI's evtx render every record as XML, on every core. It prints
// their number and the nanoseconds that this took, which leaves out Python's start.
const renderEVTX = `
import sys, time, evtx
start = time.perf_counter_ns()
records = sum(1 for _ in evtx.PyEvtxParser(sys.argv[1]).records())
print(records, time.perf_counter_ns() - start)
`

// evtxSuite compares queries of a real Security log with the Rust parser's rendering of it.
func evtxSuite() {
	sample, ok := publicSecurityLog()
	if !ok {
		return
	}
	python, ok := rival("python3", "install Python")
	if !ok {
		return
	}
	if exec.Command(python, "-c", "from evtx import PyEvtxParser").Run() != nil {
		fmt.Println("NOT COMPARED: python3 cannot import evtx (pip install evtx)")
		return
	}
	root := folder("evtx")
	path := filepath.Join(root, "Security.evtx")
	write(path, repeatChunks(sample, 1024))
	var records int
	render := func() (took time.Duration) {
		out := must(exec.Command(python, "-c", renderEVTX, path).Output())
		must(fmt.Sscan(string(out), &records, &took))
		return took
	}
	render()

	server := serve(nil, "--root", root, "--toolsets", "triage")
	defer server.close()
	fmt.Printf("64 MiB, %d records.\n\n", records)
	fmt.Println("| query | matches | `evtx` renders | Cordon | ratio (target 4x, goal 1x) |\n|---|---|---|---|---|")
	for _, query := range []args{
		{},
		{"group_by": "EventID"},
		{"group_by": "TargetUserName,LogonType,IpAddress"},
		{"event_id": "4624", "where": "LogonType=3"},
		{"where": "SubjectUserName!=SYSTEM"},
		{"preset": "successful_logons"},
		{"contains": "lsass"},
	} {
		label := must(json.Marshal(query))
		query["path"] = "Security.evtx"
		text := server.call("query_event_log", query)
		var result struct {
			Records, Matched int
			Resume           string
		}
		check(json.Unmarshal([]byte(text), &result))
		if result.Records != records || result.Resume != "" {
			panic(fmt.Sprintf("%s should have read %d records: %.400s", label, records, text))
		}
		times := sideBySide(5, render, server.job("query_event_log", query))
		fmt.Printf("| `%s` | %d | %s | %s | %.2fx |\n",
			label, result.Matched, ms(times[0]), ms(times[1]), times[1].Seconds()/times[0].Seconds())
	}
}

// publicSecurityLog returns the one in the conformance tests' data, or says that the comparison is left out.
func publicSecurityLog() (log []byte, ok bool) {
	archive := filepath.Join(os.Getenv("CORDON_CONFORMANCE_DATA"), "evtx.tar.xz")
	if _, err := os.Stat(archive); err != nil {
		fmt.Printf("NOT COMPARED: %v (set CORDON_CONFORMANCE_DATA to the folder of public test data)\n", err)
		return nil, false
	}
	tar, ok := rival("tar", "install tar and xz")
	if !ok {
		return nil, false
	}
	return must(exec.Command(tar, "-xOf", archive, "evtx/security.evtx").Output()), true
}

// repeatChunks makes a log of n chunks from those that another has in use.
func repeatChunks(log []byte, n int) []byte {
	const headerSize, chunkSize = 4096, 64 << 10
	var chunks [][]byte
	for rest := log[headerSize:]; len(rest) >= chunkSize; rest = rest[chunkSize:] {
		if bytes.HasPrefix(rest, []byte("ElfChnk\x00")) {
			chunks = append(chunks, rest[:chunkSize])
		}
	}
	out := bytes.Clone(log[:headerSize])
	le.PutUint64(out[16:], uint64(n-1)) // the last chunk
	le.PutUint16(out[42:], uint16(n))
	le.PutUint32(out[124:], crc32.ChecksumIEEE(out[:120]))
	for i := range n {
		out = append(out, chunks[i%len(chunks)]...)
	}
	return out
}

var le = encoding.LittleEndian
