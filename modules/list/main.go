// Command list is the module for list_files. It cannot read a file's content.
package main

import (
	"cmp"
	"time"

	"cordon/modules/sdk"
)

type args struct {
	Path    string `json:"path,omitempty" default:"." help:". is all files"`
	Glob    string `json:"glob,omitempty" help:"Only these, e.g. *.log,src/**/*.go"`
	Exclude string `json:"exclude,omitempty" help:"Globs to skip"`
	Depth   int    `json:"depth,omitempty" default:"0" help:"Levels down"`
	Sort    string `json:"sort" enum:"name,modified,size" default:"name"`
	Offset  int    `json:"offset,omitempty" paging:"true"`
}

type totals struct {
	// Verdict comes first, where a small model reads it.
	Verdict  string     `json:"verdict,omitempty"`
	Evidence []evidence `json:"evidence,omitempty"`
	Total    int        `json:"total"`
}

// maxSorted bounds how deep a sorted listing can be paged, and so its memory.
const maxSorted = 500_000

func init() {
	sdk.Tool("list_files", "List files and folders. With no arguments, says what evidence there is.", list)
}

// orders has none for name, which is the order of the walk.
var orders = map[string]func(a, b sdk.Entry) int{
	"modified": func(a, b sdk.Entry) int { return cmp.Compare(b.Modified, a.Modified) },
	"size":     func(a, b sdk.Entry) int { return cmp.Compare(b.Size, a.Size) },
}

func list(a args) (sdk.Text, error) {
	order := orders[a.Sort]
	if order != nil && a.Offset > maxSorted {
		return nil, sdk.Errorf(sdk.Invalid,
			"offset must not be above %d when sorting by size or time; narrow the listing with path or glob", maxSorted)
	}
	result, err := sdk.NewResult(a.Offset)
	if err != nil {
		return nil, err
	}
	selection := sdk.Selection{Path: a.Path, Glob: a.Glob, Exclude: a.Exclude, Depth: max(a.Depth, 0)}
	selection.SkipArchives = true
	shallow := a.Depth == 0 && a.Glob == "" && order == nil
	if shallow {
		selection.Depth = 1
	}
	entries := sdk.NewTop(result, order)
	coverage, err := sdk.Walk(selection, func(e sdk.Entry) bool {
		switch {
		case shallow && e.Archive:
			result.Note = cmp.Or(result.Note, "give an archive as path to look inside it")
		case shallow && e.Kind == sdk.KindFolder:
			result.Note = "one level only; raise depth, or give a glob, to look inside the folders"
		}
		if order == nil || e.Kind != sdk.KindFolder || e.Archive {
			entries.Add(e)
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	result.Skip(coverage)
	if entries.Len() == 0 && a.Glob != "" {
		result.Note = sdk.GlobAdvice
		if a.Depth > 0 {
			result.Note = "the glob chose no file at that depth. To look deeper, make " +
				sdk.CorrectedCall + " without depth"
		}
	}
	t := totals{Total: entries.Len()}
	if shallow && a.Exclude == "" && a.Offset == 0 && isEverything(a.Path) {
		if t.Evidence, err = survey(result); err != nil {
			return nil, err
		}
		t.Verdict = sumUp(t.Evidence)
	}
	columns := []string{"path", "kind", "size", "modified"}
	return result.Table(t, columns, entries.Len(),
		func(i int) sdk.Row { return row(entries.At(i)) })
}

// isEverything reports whether a path is ".", in any spelling.
func isEverything(path string) bool {
	if path == "" || path == "." {
		return true
	}
	entry, err := sdk.Stat(path)
	return err == nil && entry.Path == "."
}

func row(e sdk.Entry) sdk.Row {
	kind := e.Kind.String()
	if e.Archive {
		kind = "archive"
	}
	if e.Withheld {
		kind = "withheld " + kind
	}
	if e.Kind != sdk.KindFile && !e.Archive {
		return sdk.Row{e.Path, kind, nil, nil}
	}
	return sdk.Row{e.Path, kind, e.Size, sdk.Stamp(time.Unix(0, e.Modified))}
}

func main() {}
