package main

import (
	"cordon/modules/internal/printable"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
	"cordon/modules/sdk/sweep"
)

// listing leads the imports and the strings.
type listing struct {
	Path    string `json:"path"`
	Total   int    `json:"total"`
	Matched int    `json:"matched"`
}

func (l listing) table(result *sdk.Result, columns []string, row func(i int) sdk.Row) (sdk.Text, error) {
	if l.Matched == 0 && l.Total > 0 {
		result.Note = "filter" + record.ChoiceSyntax
	}
	return result.Table(l, columns, l.Matched, row)
}

const maxCell = 300

func listImports(result *sdk.Result, f *sdk.File, a args) (sdk.Text, error) {
	k, err := kindOf(f)
	if err != nil {
		return nil, err
	}
	p := examine(k, timely{f, result}, f.Size)
	if p == nil {
		return nil, sdk.Errorf(sdk.Invalid,
			"%s is not a PE, ELF or Mach-O program, so it has no imports; try view=strings", f.Path)
	}
	for _, gap := range p.unchecked {
		result.Add(gap)
	}
	wanted, top := record.NewChoice(a.Filter), sdk.NewTop[symbol](result, nil)
	for _, s := range p.imports {
		if record.Has(wanted, s.library+" "+s.name) {
			top.Add(s)
		}
	}
	totals := listing{Path: f.Path, Total: len(p.imports), Matched: top.Len()}
	return totals.table(result, []string{"library", "function"}, func(i int) sdk.Row {
		s := top.At(i)
		return sdk.Row{sdk.Clip(s.library, maxCell), sdk.Clip(s.name, maxCell)}
	})
}

func listStrings(result *sdk.Result, f *sdk.File, a args) (sdk.Text, error) {
	s, err := sweep.New(result, a.Path, a.Resume)
	if err != nil {
		return nil, err
	}
	totals, wanted, top := listing{Path: f.Path}, record.NewChoice(a.Filter), sdk.NewTop[sdk.Row](result, nil)
	visit := func(run printable.Run) {
		totals.Total++
		if !record.Has(wanted, run.Text) {
			return
		}
		var row sdk.Row
		if top.Wants(nil) {
			row = sdk.Row{run.Offset, encodingOf(run), wanted.Excerpt(string(run.Text), maxCell)}
		}
		top.Add(row)
	}
	err = s.RunFile(func() (err error) {
		s.At.Offset, err = printable.Scan(f, s.At.Offset, visit, s.Stop)
		if sdk.CodeOf(err) == sdk.Timeout {
			s.Halt(sweep.OutOfTime)
			return nil
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	totals.Matched = top.Len()
	return totals.table(result, []string{"byte", "encoding", "text"}, top.At)
}

func encodingOf(run printable.Run) string {
	if run.Wide {
		return "utf16"
	}
	return "ascii"
}
