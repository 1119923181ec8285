package main

import (
	"strconv"
	"strings"

	"cordon/modules/sdk"
)

// paces are the bytes a second to expect of Semgrep. After a call in which no batch finished, the
// next expects less. The first lets 2 MiB take one run in the default time, and the last starts with one file.
var paces = [...]int{64 << 10, 8 << 10, 1}

// A position is where a scan starts. As a resume it is PACE:PATH.
type position struct {
	pace int // an index into paces
	path string
}

func (p position) resume() string { return strconv.Itoa(p.pace) + ":" + p.path }

func parseResume(text string) (position, error) {
	if text == "" {
		return position{}, nil
	}
	number, path, _ := strings.Cut(text, ":")
	pace, err := strconv.Atoi(number)
	if err != nil || pace < 0 || pace >= len(paces) || path == "" {
		return position{}, sdk.Errorf(sdk.Invalid,
			"resume must be copied from a partial result; leave it out to start at the beginning")
	}
	return position{pace, path}, nil
}

// addProgress says which part of the files a scan covered, and sets a resume that cannot go round in a circle.
func addProgress(result *sdk.Result, scan sdk.SemgrepResponse, start position) {
	if start.path != "" {
		result.Add("this covers only the files from " + sdk.Clip(start.path, 120) + " on; add the earlier results")
	}
	if scan.Remaining == 0 {
		return
	}
	const cautious = 1
	remaining, next := scan.Remaining, position{min(start.pace, cautious), scan.Next[0]}
	stuck := next.path == start.path || start.path == "" && scan.Scanned == 0
	switch {
	case stuck && start.pace < len(paces)-1:
		next.pace = start.pace + 1
	case stuck:
		result.NotChecked(sdk.Clip(next.path, 120) + " takes more than the time limit by itself; " +
			"the operator can raise semgrep.seconds")
		if remaining == 1 {
			return
		}
		remaining, next.path = remaining-1, scan.Next[1]
	}
	result.Incomplete("stopped at the time limit, with " + sdk.Count(remaining, "file") +
		" not yet scanned; call again with resume set as given here for the rest")
	result.Resume = next.resume()
}
