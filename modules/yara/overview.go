package main

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"cordon/modules/sdk"
	"cordon/modules/sdk/wire"
	"cordon/modules/yara/engine"
)

// filesNamed is how many files a row names.
const filesNamed = 3

// A fileList counts files, and names the first.
type fileList struct {
	count int
	named []string
}

func (l *fileList) add(count int, paths ...string) {
	l.count += count
	l.named = append(l.named, paths[:min(len(paths), filesNamed-len(l.named))]...)
}

func (l *fileList) encode(w *wire.Writer) {
	w.Int(l.count)
	w.Texts(l.named)
}

func (l *fileList) String() string {
	text := strings.Join(l.named, ", ")
	if rest := l.count - len(l.named); rest > 0 {
		text += " and " + strconv.Itoa(rest) + " more"
	}
	return text
}

// listOf returns the list under a key, which it adds if need be.
func listOf[Key comparable](lists map[Key]*fileList, key Key) *fileList {
	if lists[key] == nil {
		lists[key] = new(fileList)
	}
	return lists[key]
}

// An overview has the files that each rule matched.
type overview map[uint32]*fileList

func (o overview) add(path string, outcome engine.Outcome) {
	for _, rule := range outcome.Matched {
		listOf(o, rule).add(1, path)
	}
}

func (o overview) Encode(w *wire.Writer) {
	w.Int(len(o))
	for rule, files := range o {
		w.Int(int(rule))
		files.encode(w)
	}
}

func (o overview) Merge(r *wire.Reader, _ int64) {
	for range r.Int() {
		listOf(o, uint32(r.Int())).add(r.Int(), r.Texts()...)
	}
}

// defaultScore is what the scanners that read a rule's score take when it has none.
const defaultScore = 75

// table puts the rules with the highest score first, and of those the ones that match the fewest files.
func (o overview) table(j *job, t totals) (sdk.Text, error) {
	type row struct {
		engine.Info
		*fileList
	}
	var rows []row
	for rule, files := range o {
		info, err := j.index.Info(rule)
		if err != nil {
			return nil, err
		}
		info.Score, info.Strings = cmp.Or(info.Score, defaultScore), nil
		rows = append(rows, row{info, files})
	}
	slices.SortFunc(rows, func(a, b row) int {
		return cmp.Or(b.Score-a.Score, a.count-b.count, strings.Compare(a.Name, b.Name))
	})
	lead := struct {
		totals
		RulesMatched int `json:"rules_matched"`
	}{t, len(rows)}
	if len(rows) > 0 {
		path := j.Path
		if rows[0].count == 1 {
			path = rows[0].named[0]
		}
		j.result.Next = sdk.CallOf("scan_yara", "path", path, "rule", rows[0].Name, "rules", j.Rules)
	}
	columns := []string{"rule", "count", "description", "author", "files"}
	return j.result.Table(lead, columns, len(rows), func(i int) sdk.Row {
		r := rows[i]
		return sdk.Row{r.Name, r.count, sdk.Clip(r.Description, 200), sdk.Clip(r.Author, 60), r.String()}
	})
}

// undecided has the files for which each rule could not be evaluated.
type undecided map[engine.Undecided]*fileList

func (u undecided) add(path string, rules []engine.Undecided) {
	for _, rule := range rules {
		listOf(u, rule).add(1, path)
	}
}

func (u undecided) Encode(w *wire.Writer) {
	w.Int(len(u))
	for rule, files := range u {
		w.Int(int(rule.Rule))
		w.Text(rule.Cause)
		files.encode(w)
	}
}

func (u undecided) Merge(r *wire.Reader, _ int64) {
	for range r.Int() {
		listOf(u, engine.Undecided{Rule: uint32(r.Int()), Cause: r.Text()}).add(r.Int(), r.Texts()...)
	}
}

func (u undecided) report(index *engine.Index, gaps *sdk.Gaps) error {
	inOrder := slices.SortedFunc(maps.Keys(u), func(a, b engine.Undecided) int {
		return cmp.Or(cmp.Compare(a.Rule, b.Rule), strings.Compare(a.Cause, b.Cause))
	})
	for _, rule := range inOrder {
		info, err := index.Info(rule.Rule)
		if err != nil {
			return err
		}
		first := fileList{u[rule].count, u[rule].named[:1]}
		gaps.Item("rule", "not evaluated on some files ("+rule.Cause+")", info.Name+" ("+first.String()+")")
	}
	return nil
}
