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
	outcome, err := j.scanLayers(path)
	if errors.Is(err, errHoldsWithheld) {
		j.result.Item("archive", "not scanned as a whole, for holding a withheld file", path)
		j.sweep.Files-- // the sweep counts every visit that does not fail
		return nil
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

// scanLayers scans a file's own bytes and what they unpack to, and notes a file that hides more.
func (j *job) scanLayers(path string) (engine.Outcome, error) {
	if j.sweep.AtArchive {
		return j.scanEntered(path)
	}
	outcome, isArchive, err := j.scanBytes(path)
	hidesMore := isArchive || isContainer(outcome.FileType)
	if err == nil && !isArchive && isCompressed(outcome.FileType) {
		var innerType string
		innerType, err = j.addUnpacked(path, &outcome)
		hidesMore = isCompressed(innerType) || isContainer(innerType)
	}
	if hidesMore && outcome.FileType != "" {
		j.result.Item("archive", "scanned only as packed bytes, which hide what is inside", path)
	}
	return outcome, err
}

func isCompressed(fileType string) bool {
	return fileType == "GZIP" || fileType == "XZ" || fileType == "ZSTD" || fileType == "BZIP2"
}

func isContainer(fileType string) bool {
	return fileType == "ZIP" || fileType == "RAR" || fileType == "7Z" || fileType == "CAB"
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

// scanBytes scans a file's own bytes, and reports whether it is a zip or tar file. It refuses one of those that
// holds a withheld file, with errHoldsWithheld.
func (j *job) scanBytes(path string) (outcome engine.Outcome, isArchive bool, err error) {
	f, err := sdk.Open(path)
	if err != nil {
		return outcome, false, err
	}
	defer f.Close()
	outcome, err = j.scanner.ScanIf(path, f, f.Size, func(file *library.File) (err error) {
		if isArchive, err = isZipOrTar(file); err != nil || !isArchive {
			return err
		}
		return checkMembers(path)
	})
	if isArchive {
		hideTexts(outcome.Strings)
	}
	return outcome, isArchive, err
}

// addUnpacked adds what the rules say about the content of a compressed file, as far as it can be unpacked.
// It returns the type of that content.
func (j *job) addUnpacked(path string, packed *engine.Outcome) (fileType string, err error) {
	f, err := sdk.OpenUnpacked(path)
	if err != nil {
		return "", err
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
	return unpacked.FileType, cmp.Or(err, damage)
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
