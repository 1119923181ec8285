package main

import (
	"bytes"
	"errors"
	"slices"

	"cordon/modules/sdk"
	"cordon/modules/sdk/sweep"
	"cordon/modules/yara/engine"
	"cordon/modules/yara/library"
)

var errHoldsWithheld = errors.New("the archive holds a withheld file")

// isZipOrTar reports whether a file is one, compressed or not. It asks the host only if the head allows it.
func isZipOrTar(f *library.File) (bool, error) {
	const tarMagicAt = 257
	mayBeTar := bytes.HasPrefix(f.Head[min(len(f.Head), tarMagicAt):], []byte("ustar"))
	if !mayBeTar && !bytes.HasPrefix(f.Head, []byte("PK")) && !isCompressed(f.Type()) {
		return false, nil
	}
	opened, err := sdk.Read(sdk.ReadRequest{Path: f.Path, Unpack: true})
	if sdk.CodeOf(err) == sdk.Timeout {
		return false, err
	}
	return opened.Archive, nil // unpacking it meets any other error again
}

// checkMembers returns errHoldsWithheld if the host lists a withheld file in an archive.
// It lists nothing past damage, and nothing in an archive that is inside another.
func checkMembers(path string) error {
	holdsWithheld := false
	covered, err := sdk.Walk(sdk.Selection{Path: path, NamesOnly: true}, func(e sdk.Entry) bool {
		holdsWithheld = e.Withheld
		return !holdsWithheld
	})
	switch {
	case holdsWithheld || covered.Protected > 0:
		return errHoldsWithheld
	case covered.TimedOut:
		return sdk.Errorf(sdk.Timeout, "%s", sweep.OutOfTime)
	}
	return err
}

// hideTexts keeps an archive's bytes out of the result: they may be those of a member that checkMembers cannot see.
func hideTexts(found []engine.StringMatches) {
	for _, one := range found {
		for i := range one.Matches {
			one.Matches[i].Data = ""
		}
	}
}

// scanEntered scans the own bytes of an archive whose members the sweep visits next. It leaves out the
// rules that match one of those, so that a member which is stored as it is counts once.
func (j *job) scanEntered(path string) (engine.Outcome, error) {
	outcome, _, err := j.scanBytes(path)
	if err != nil || len(outcome.Matched) == 0 {
		return outcome, err
	}
	// A member that cannot be read here is named in its own turn, and the archive keeps its match.
	_, _ = sdk.Walk(sdk.Selection{Path: path, SkipVCS: true, NamesOnly: true}, func(e sdk.Entry) bool {
		if e.Path == path || e.Kind != sdk.KindFile && !e.Archive {
			return true
		}
		member, _, _ := j.scanBytes(e.Path)
		outcome.Matched = slices.DeleteFunc(outcome.Matched, func(rule uint32) bool {
			return slices.Contains(member.Matched, rule)
		})
		return len(outcome.Matched) > 0 && !sdk.TimeIsShort()
	})
	return outcome, nil
}
