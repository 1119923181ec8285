// Command inspect is the module behind inspect_file. It takes every file for
// malware that was built to break its parsers.
package main

import (
	"cmp"
	"errors"
	"io"
	"strconv"
	"strings"

	"cordon/modules/internal/filter"
	"cordon/modules/internal/printable"
	"cordon/modules/internal/rank"
	"cordon/modules/sdk"
)

type args struct {
	Path   string `json:"path"`
	View   string `json:"view" enum:"summary,imports,strings" default:"summary"`
	Filter string `json:"filter,omitempty" help:"Text in an import or string; a|b for either"`
	Offset int    `json:"offset,omitempty"`
	Resume string `json:"resume,omitempty" help:"From a partial result"`
}

func init() {
	sdk.Tool("inspect_file",
		"Identify a file without running it: real type, SHA-256 and, for programs, sections, packing signs, imports and signature.", inspect)
}

func main() {}

func inspect(a args) (sdk.Text, error) {
	f, err := sdk.Open(a.Path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	switch a.View {
	case "imports":
		return encode(listImports(f, a))
	case "strings":
		return encode(listStrings(f, a))
	}
	if a.Filter != "" {
		return nil, sdk.Errorf(sdk.Invalid, "filter needs view=strings or view=imports")
	}
	return encode(summarise(f, a.Offset))
}

func encode[Result any](result Result, err error) (sdk.Text, error) {
	if err != nil {
		return nil, err
	}
	return sdk.JSON(result)
}

// timely ends any parser's work at the deadline.
type timely struct{ io.ReaderAt }

var errOutOfTime = errors.New("time ran out")

func (t timely) ReadAt(p []byte, offset int64) (int, error) {
	if sdk.TimeIsShort() {
		return 0, errOutOfTime
	}
	return t.ReaderAt.ReadAt(p, offset)
}

type listing struct {
	Path    string `json:"path"`
	Total   int    `json:"total"`
	Matched int    `json:"matched"`
	Partial string `json:"partial,omitempty"`
	Resume  string `json:"resume,omitempty"`
	Note    string `json:"note,omitempty"`
	rank.Table
}

func (r *listing) count(matched int, columns ...string) {
	if r.Matched, r.Columns = matched, columns; matched == 0 && r.Total > 0 {
		r.Note = "filter" + filter.ChoiceSyntax
	}
}

const maxCell = 300

func listImports(f *sdk.File, a args) (listing, error) {
	_, p, err := examine(timely{f}, f.Size)
	if err != nil {
		return listing{}, err
	}
	if p == nil {
		return listing{}, sdk.Errorf(sdk.Invalid, "%s is not a PE, ELF or Mach-O program, so it has no imports; try view=strings", f.Path)
	}
	r := listing{Path: f.Path, Total: len(p.imports), Partial: strings.Join(p.unchecked, "; ")}
	wanted := filter.NewChoice(a.Filter)
	top := rank.NewTop(a.Offset, cmp.Compare[int])
	for i, symbol := range p.imports {
		if filter.Has(wanted, symbol.library+" "+symbol.name) {
			top.Add(i)
		}
	}
	r.count(top.Total, "library", "function")
	top.Fill(&r.Table, rank.Room(r), func(i int) rank.Row {
		return rank.Row{sdk.Clip(p.imports[i].library, maxCell), sdk.Clip(p.imports[i].name, maxCell)}
	})
	return r, nil
}

func listStrings(f *sdk.File, a args) (listing, error) {
	from, err := strconv.ParseUint(cmp.Or(a.Resume, "0"), 10, 62)
	if err != nil {
		return listing{}, sdk.Errorf(sdk.Invalid, "resume must be copied from a partial result; leave it out to start at the beginning")
	}
	type found struct {
		offset int64
		wide   bool
		text   string
	}
	r, wanted := listing{Path: f.Path}, filter.NewChoice(a.Filter)
	top := rank.NewTop(a.Offset, func(a, b found) int { return cmp.Compare(a.offset, b.offset) })
	next, err := printable.Scan(f, int64(from), func(run printable.Run) {
		r.Total++
		if filter.Has(wanted, run.Text) {
			item := found{offset: run.Offset, wide: run.Wide}
			if top.Total >= a.Offset && top.Wants(item) { // they come in order, so earlier pages need no text
				item.text = wanted.Excerpt(string(run.Text), maxCell)
			}
			top.Add(item)
		}
	}, sdk.TimeIsShort)
	if err != nil {
		return r, err
	}
	if next >= 0 {
		r.Partial, r.Resume = "time ran out; call again with resume set as given here for the rest", strconv.FormatInt(next, 10)
	}
	r.count(top.Total, "byte", "encoding", "text")
	top.Fill(&r.Table, rank.Room(r), func(s found) rank.Row {
		if s.wide {
			return rank.Row{s.offset, "utf16", s.text}
		}
		return rank.Row{s.offset, "ascii", s.text}
	})
	return r, nil
}
