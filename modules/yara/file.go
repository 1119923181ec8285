package main

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"cordon/modules/sdk"
	"cordon/modules/sdk/sweep"
	"cordon/modules/yara/engine"
	"cordon/modules/yara/library"
)

// secondTry is the position in a file at which time ran out. The call that resumes there starts the file again.
const secondTry = 1

func (j *job) scanFile() error {
	if err := j.loadScanner(); err != nil {
		return err
	}
	path := j.sweep.At.Path
	outcome, err := j.scanBytes(path)
	switch outcome.FileType {
	case "GZIP", "XZ", "ZSTD", "BZIP2":
		if err == nil {
			err = j.addUnpacked(path, &outcome)
		}
	case "ZIP", "RAR", "7Z", "CAB":
		j.result.Item("archive", "scanned only as packed bytes, which hide what is inside", path)
	}
	isLate := errors.Is(err, library.ErrOutOfTime) || sdk.CodeOf(err) == sdk.Timeout
	if isLate && !j.sweep.Single() && j.sweep.At.Offset != secondTry {
		j.sweep.At.Offset = secondTry
		return sdk.Errorf(sdk.Timeout, "%s", sweep.OutOfTime)
	}
	if len(outcome.Matched) > 0 {
		j.filesMatched++
		j.view.add(path, outcome)
	}
	j.undecided.add(path, outcome.Undecided)
	switch {
	case isLate:
		j.result.Incomplete(sdk.Clip(path, 200) +
			" could not be scanned in one call's time, so more rules may match it; raise limits.call_seconds")
	case err != nil && outcome.FileType != "":
		j.sweep.Fault(err) // what was read still counts
	default:
		return err
	}
	return nil
}

func (j *job) loadScanner() error {
	if j.scanner != nil {
		return nil
	}
	set, err := j.index.Load()
	if err != nil {
		return err
	}
	j.scanner = engine.NewScanner(set, sdk.TimeIsShort)
	if j.Rule != "" {
		j.scanner.Choose(j.chosen, matchesShown)
	}
	return nil
}

func (j *job) scanBytes(path string) (engine.Outcome, error) {
	f, err := sdk.Open(path)
	if err != nil {
		return engine.Outcome{}, err
	}
	defer f.Close()
	return j.scanner.Scan(path, f, f.Size)
}

// addUnpacked adds what the rules say about the content of a compressed file, as far as it can be unpacked.
func (j *job) addUnpacked(path string, packed *engine.Outcome) error {
	f, err := sdk.OpenUnpacked(path)
	if err != nil {
		return err
	}
	defer f.Close()
	size, damage := measure(f)
	unpacked, err := j.scanner.Scan(path, f, size)
	if len(packed.Matched) == 0 && len(unpacked.Strings) > 0 {
		packed.Strings, j.result.Note = unpacked.Strings, "offsets in a compressed file are those of its content"
	}
	for _, rule := range unpacked.Matched {
		if !slices.Contains(packed.Matched, rule) {
			packed.Matched = append(packed.Matched, rule)
		}
	}
	for _, rule := range unpacked.Undecided {
		if !slices.Contains(packed.Undecided, rule) {
			packed.Undecided = append(packed.Undecided, rule)
		}
	}
	return cmp.Or(err, damage)
}

// measure reads a stream to its end, since rules ask for its size before anything else.
func measure(stream io.Reader) (size int64, err error) {
	buffer := make([]byte, 64<<10)
	for err == nil {
		if sdk.TimeIsShort() {
			return size, library.ErrOutOfTime
		}
		var n int
		n, err = stream.Read(buffer)
		size += int64(n)
	}
	if errors.Is(err, io.EOF) {
		return size, nil
	}
	return size, err
}
