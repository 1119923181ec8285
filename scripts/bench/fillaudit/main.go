// Command fillaudit appends made-up records to an audit log, for the benchmark.
//
//	fillaudit FILE AGENT COUNT
package main

import (
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"
	"time"

	"cordon/runtime/audit"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: fillaudit FILE AGENT COUNT")
	}
	if err := fill(os.Args[1], os.Args[2], os.Args[3]); err != nil {
		log.Fatal(err)
	}
}

func fill(path, agent, count string) error {
	n, err := strconv.Atoi(count)
	if err != nil {
		return err
	}
	file, err := audit.Open(path, 64<<20)
	if err != nil {
		return err
	}
	defer file.Close()
	start := time.Now().Add(-time.Duration(n) * time.Second)
	for i := 0; i < n && err == nil; i++ {
		record := audit.Record{
			Timestamp: start.Add(time.Duration(i) * time.Second), Agent: agent, Tool: "read_text_file", Status: audit.OK,
			Module: "read", Digest: strings.Repeat("0", 64), DurationMS: 0.25,
		}
		record.Details.Touched = []string{fmt.Sprintf("logs/host-%d/auth.log", i%100)}
		err = file.Append(record)
	}
	return err
}
