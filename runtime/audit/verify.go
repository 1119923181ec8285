package audit

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
	"time"
)

// Place is a line of one of the log's files.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (p Place) String() string {
	if p.Line == 0 {
		return "the end of " + p.File
	}
	return fmt.Sprintf("%s line %d", p.File, p.Line)
}

// BadRecord is the error that names where the chain first breaks.
type BadRecord struct {
	Place
	// Seq is the number that a record in this place should have.
	Seq   uint64
	Cause string
	// Position is the line's, as Lines counts it. It is 0 if the log ends too soon.
	Position int64
}

func (b *BadRecord) Error() string {
	return fmt.Sprintf("record %d (%s) %s", b.Seq, b.Place, b.Cause)
}

// Report describes the part of a chain that holds.
type Report struct {
	Files   int    `json:"files"`
	Records uint64 `json:"records"`
	// First is above 1 when the oldest rotated files have been taken away.
	First uint64 `json:"first"`
	// Head is the Sum of the last record.
	Head string `json:"head"`
	// Torn lists the first of the TornCount records that a crash cut short.
	Torn      []Place `json:"torn,omitempty"`
	TornCount int     `json:"torn_count,omitempty"`
	// Foreign lists the logs in other formats that were set aside.
	Foreign []string `json:"foreign,omitempty"`
}

// lastSeq is the number of the record whose Sum is Head, or 0 if there is none.
func (r Report) lastSeq() uint64 { return max(r.First+r.Records, 1) - 1 }

const maxTornListed = 20

// Verify follows the chain through every file of the log, in constant memory.
// A broken chain gives a *BadRecord, and no log at all fs.ErrNotExist.
func Verify(path string) (Report, error) { return VerifySince(path, Report{}) }

// VerifySince is Verify for a log that was intact at an earlier check. The chain
// also counts as broken if it no longer reaches that check's head, unless the
// head's file has been archived.
func VerifySince(path string, earlier Report) (Report, error) {
	check := verifier{last: genesis(), earlier: earlier}
	err := eachPart(path, false, func(file part) (bool, error) { return true, check.file(file) })
	check.Head = string(check.last.sum[:])
	if err != nil {
		return check.Report, err
	}
	if reached := earlier.lastSeq(); check.last.seq < reached {
		cause := fmt.Sprintf("is missing: the log had reached record %d, and has been cut short", reached)
		return check.Report, check.bad(spot{Place: Place{File: filepath.Base(path)}}, cause)
	}
	if check.Files == 0 {
		return check.Report, fmt.Errorf("no audit log at %s: %w", path, fs.ErrNotExist)
	}
	suffixes, err := besides(path)
	for _, suffix := range suffixes {
		if strings.HasPrefix(suffix, foreignSuffix) {
			check.Foreign = append(check.Foreign, path+suffix)
		}
	}
	return check.Report, err
}

type verifier struct {
	Report
	last    link
	earlier Report
	// position counts the bytes read, over all files.
	position int64
}

// A spot is a line, both as a person finds it and as Lines does.
type spot struct {
	Place
	position int64
}

func (v *verifier) bad(at spot, cause string) error {
	return &BadRecord{Place: at.Place, Position: at.position, Seq: v.last.seq + 1, Cause: cause}
}

func (v *verifier) file(file part) error {
	const notRecord = "is not an audit record"
	v.Files++
	reader := bufio.NewReaderSize(io.LimitReader(file, file.info.Size()), maxLine)
	at := spot{Place: Place{File: file.info.Name()}}
	var brokenAt spot
	var broken int64
	for {
		line, err := reader.ReadSlice('\n')
		v.position += int64(len(line))
		at.position = v.position
		at.Line++
		atEnd := errors.Is(err, io.EOF)
		if errors.Is(err, bufio.ErrBufferFull) {
			return v.bad(at, notRecord)
		} else if err != nil && !atEnd {
			return err
		}
		if claimed, body, whole := parseLink(line); whole {
			if broken > 0 {
				if decode(line).Torn != broken {
					return v.bad(brokenAt, notRecord)
				}
				v.torn(brokenAt.Place)
				broken = 0
			}
			if err := v.record(at, line, claimed, body); err != nil {
				return err
			}
		} else if size := textLen(line); size > 0 {
			if broken == 0 {
				brokenAt = at
			}
			broken += size
		}
		switch {
		case !atEnd:
			continue
		case broken == 0:
		case len(line) == 0 || at.Line == 1 && !bytes.HasPrefix([]byte(linePrefix), line[:min(len(line), len(linePrefix))]):
			// A crash leaves no newline, and starts like a record.
			return v.bad(brokenAt, notRecord)
		case !isGrowing(file):
			v.torn(brokenAt.Place)
		}
		return nil
	}
}

func (v *verifier) record(at spot, line []byte, claimed link, body []byte) error {
	if sumOf(body) != claimed.sum {
		return v.bad(at, "was changed: its content does not match its sum")
	}
	if v.Records == 0 {
		v.First = claimed.seq
		if claimed.seq > 1 && decode(line).Follows != "" {
			v.last = link{seq: claimed.seq - 1, sum: claimed.prev}
		}
	}
	if claimed.seq != v.last.seq+1 {
		return v.bad(at, fmt.Sprintf("is missing: record %d stands in its place", claimed.seq))
	}
	if claimed.prev != v.last.sum {
		return v.bad(at, "does not follow from the record before it: one of the two was replaced")
	}
	if claimed.seq == v.earlier.lastSeq() && string(claimed.sum[:]) != v.earlier.Head {
		return v.bad(at, "is not the one that stood here at an earlier check: the log was replaced")
	}
	v.last = claimed
	v.Records++
	return nil
}

func (v *verifier) torn(at Place) {
	if v.TornCount++; v.TornCount <= maxTornListed {
		v.Torn = append(v.Torn, at)
	}
}

// isGrowing tells a line that is being written from one that was torn.
func isGrowing(file part) bool {
	time.Sleep(20 * time.Millisecond)
	info, err := file.Stat()
	return err == nil && info.Size() != file.info.Size()
}

// decode gives the zero Record for a line that is not one.
func decode(line []byte) (record Record) {
	if json.Unmarshal(line, &record) != nil {
		return Record{}
	}
	return record
}
