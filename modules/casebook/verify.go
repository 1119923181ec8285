package main

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"slices"

	"cordon/modules/internal/casefile"
	"cordon/modules/internal/casefile/take"
	"cordon/modules/internal/logs"
	"cordon/modules/sdk"
)

// A verification is what checking a case found.
type verification struct {
	Pieces int `json:"pieces"`
	Files  int `json:"files"`
	// Grown names the files that have only been added to, as a log is.
	Grown []string `json:"grown,omitempty"`
	// Faults has a sentence for each file or piece that is not as it was, or could not be checked.
	Faults []string `json:"faults,omitempty"`
}

func verify(a caseArgs) (v verification, err error) {
	c, err := casefile.Load(sdk.CaseRequest{Case: a.Case, Owner: a.Owner, Records: true})
	if err != nil {
		return v, err
	}
	var gaps sdk.Gaps
	c.ReportMissing(&gaps)
	v.Faults = gaps.Sentences()
	// A file that was taken from twice, and changed in between, is checked against each state.
	var files []sdk.CaseFile
	pieces := map[sdk.CaseFile][]*casefile.Item{}
	for _, it := range c.All {
		if it.File == nil {
			continue
		}
		if pieces[*it.File] == nil {
			files = append(files, *it.File)
		}
		pieces[*it.File] = append(pieces[*it.File], it)
		v.Pieces++
	}
	v.Files = len(files)
	for _, file := range files {
		if v.checkFile(file, slices.ContainsFunc(pieces[file], isRecord)) {
			v.checkRecords(file.Path, pieces[file])
		}
	}
	return v, nil
}

func isRecord(it *casefile.Item) bool { return it.Kind == casefile.LogRecord }

// checkFile reports whether the file can be read at all. Only a log may have grown.
func (v *verification) checkFile(was sdk.CaseFile, isLog bool) bool {
	now, err := sdk.Hash(was.Path, "sha256")
	switch {
	case err != nil:
		v.Faults = append(v.Faults, "not checked: "+sdk.AsError(err).Message)
		return false
	case now.SHA256 == was.SHA256:
	case isLog && now.Bytes > was.Size && digestOfStart(was) == was.SHA256:
		if !slices.Contains(v.Grown, was.Path) {
			v.Grown = append(v.Grown, was.Path)
		}
	default:
		v.Faults = append(v.Faults, was.Path+" has changed: its SHA-256 was "+was.SHA256+" and is "+now.SHA256)
	}
	return true
}

// digestOfStart hashes as much of a file as it once had. It returns "" if that cannot be read.
func digestOfStart(was sdk.CaseFile) string {
	f, err := sdk.Open(was.Path)
	if err != nil {
		return ""
	}
	defer f.Close()
	sum := sha256.New()
	if _, err := io.CopyBuffer(sum, io.LimitReader(f, was.Size), make([]byte, 1<<20)); err != nil {
		return ""
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// checkRecords reads a file once, and takes each piece from it again.
func (v *verification) checkRecords(path string, pieces []*casefile.Item) {
	for len(pieces) > 0 {
		reading, wanted := pieces[0].Reading, map[int64][]*casefile.Item{}
		var own []*casefile.Item
		pieces = slices.DeleteFunc(pieces, func(it *casefile.Item) bool {
			if isRecord(it) && it.Reading == reading {
				own, wanted[it.Number] = append(own, it), append(wanted[it.Number], it)
			}
			return !isRecord(it) || it.Reading == reading
		})
		if own == nil {
			continue
		}
		isSame, err := findAgain(path, reading, wanted)
		for _, it := range own {
			switch {
			case isSame[it]:
			case err != nil:
				v.Faults = append(v.Faults, it.Ref()+" was not checked: "+sdk.AsError(err).Message)
			default:
				v.Faults = append(v.Faults, it.Ref()+" is gone, or is not what the case holds")
			}
		}
	}
}

func findAgain(path string, reading casefile.Reading, wanted map[int64][]*casefile.Item,
) (map[*casefile.Item]bool, error) {
	reader, err := logs.NewReader(reading.Encoding, reading.Timezone)
	if err != nil {
		return nil, err
	}
	isSame := map[*casefile.Item]bool{}
	covered, err := reader.ReadFiles(new(sdk.Result), logs.Pass{Path: path, Visit: func(e *logs.Entry) {
		for _, it := range wanted[e.Place.Number] {
			isSame[it] = isSame[it] || take.IsOf(it, e)
		}
	}})
	if err == nil && covered.Partial {
		err = sdk.Errorf(sdk.Timeout, "time ran out")
	}
	return isSame, err
}
