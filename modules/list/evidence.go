package main

import (
	"slices"
	"strings"

	"cordon/modules/internal/filekind"
	"cordon/modules/sdk"
)

// evidence is the files of one kind, at any depth.
type evidence struct {
	Kind  string   `json:"kind"`
	Files int      `json:"files"`
	Paths []string `json:"first"`
	Tool  string   `json:"tool"`
}

// maxSurveyed keeps a first look at a large tree quick.
const maxSurveyed = 20_000

// survey says what evidence there is under the roots, by the files' names, and sets the call to make next.
func survey(result *sdk.Result) ([]evidence, error) {
	const mostPaths, longest = 2, 100
	found, seen := map[*filekind.Kind]evidence{}, 0
	selection := sdk.Selection{Exclude: "node_modules", SkipVCS: true, NamesOnly: true, SkipArchives: true}
	coverage, err := sdk.Walk(selection, func(e sdk.Entry) bool {
		if e.Kind == sdk.KindFile || e.Archive {
			kind := filekind.Of(e.Path)
			one := found[kind]
			one.Files++
			if len(one.Paths) < mostPaths && len(e.Path) <= longest && !e.Withheld {
				one.Paths = append(one.Paths, e.Path)
			}
			found[kind] = one
		}
		seen++
		return seen < maxSurveyed
	})
	if seen == maxSurveyed || coverage.TimedOut || coverage.Unreadable > 0 {
		result.Add("evidence counts only the " + sdk.Count(seen, "name") + " that were read first")
	}
	view, _ := sdk.Policy() // without it, no toolset is known to be off
	var all []evidence
	for _, kind := range filekind.All {
		one, present := found[kind]
		if !present {
			continue
		}
		one.Kind, one.Tool = kind.Name, kind.Tool
		if slices.Contains(view.ToolsetsOff, kind.Toolset) {
			one.Tool = "none: toolset " + kind.Toolset + " is off"
		} else if kind.IsLog {
			result.Next = "detect_attacks"
		}
		all = append(all, one)
	}
	// A small page keeps the kinds that come first, and room for its rows.
	for len(all) > 0 && sdk.Size(all) > sdk.Limits().ResultBytes/2 {
		result.Item("kind", "of evidence left out for lack of room", all[len(all)-1].Kind)
		all = all[:len(all)-1]
	}
	return all, err
}

// sumUp names the evidence in a sentence.
func sumUp(all []evidence) string {
	if len(all) == 0 {
		return ""
	}
	return sdk.Sentences("The evidence is: " + sdk.Some(len(all), sdk.VerdictRoom(), func(i int) string {
		if len(all[i].Paths) == 0 {
			return all[i].Kind
		}
		return all[i].Kind + ", such as " + strings.Join(all[i].Paths, " and ")
	}))
}
