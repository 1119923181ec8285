package main

import (
	"cmp"
	"strconv"
	"strings"

	"cordon/modules/sdk"
	"cordon/modules/sdk/wire"
	"cordon/modules/yara/engine"
)

// matchesShown is how many matches of one string in one file are listed.
const matchesShown = 10

// A sighting is one match of a string. For a file that matched with no string to show, it has only the path.
type sighting struct {
	path string
	// rule has the string, at a position that is -1 if there is none.
	rule, position int
	engine.Match
}

// A detail has the matches of one rule's strings, in the order of the files.
type detail struct {
	top *sdk.Top[sighting]
	// clipped counts the strings that have more matches than are listed.
	clipped int
}

func newDetail(result *sdk.Result) *detail {
	keepOrder := func(_, _ sighting) int { return 0 }
	return &detail{top: sdk.NewTop(result, keepOrder)}
}

func (d *detail) add(path string, outcome engine.Outcome) {
	if len(outcome.Strings) == 0 {
		d.top.Add(sighting{path: path, position: -1})
	}
	for _, one := range outcome.Strings {
		for _, m := range one.Matches {
			d.top.Add(sighting{path, int(one.Rule), one.String, m})
		}
		if one.More {
			d.clipped++
		}
	}
}

func (d *detail) Encode(w *wire.Writer) {
	kept, others := d.top.Kept()
	w.Int(len(kept))
	for _, s := range kept {
		w.Text(s.path)
		w.Int(s.rule)
		w.Int(s.position)
		w.Int64(s.Offset)
		w.Int64(s.Length)
		w.Text(s.Data)
	}
	w.Int(others)
	w.Int(d.clipped)
}

func (d *detail) Merge(r *wire.Reader, _ int64) {
	for range r.Int() {
		path, rule, position := r.Text(), r.Int(), r.Int()
		d.top.Add(sighting{path, rule, position, engine.Match{Offset: r.Int64(), Length: r.Int64(), Data: r.Text()}})
	}
	d.top.Pass(r.Int())
	d.clipped += r.Int()
}

func (d *detail) table(j *job, t totals) (sdk.Text, error) {
	info, err := j.index.Info(j.chosen)
	if err != nil {
		return nil, err
	}
	lead := struct {
		totals
		Rule        string `json:"rule"`
		Description string `json:"description,omitempty"`
		Author      string `json:"author,omitempty"`
		Source      string `json:"source"`
	}{t, info.Name, sdk.Clip(info.Description, 400), sdk.Clip(info.Author, 100), info.Source}
	if d.clipped > 0 {
		j.result.Add("a string's matches in a file are listed up to the first " + strconv.Itoa(matchesShown) +
			", and " + sdk.Count(d.clipped, "such list") + " stopped there")
	}
	// Rules in several files may share the name.
	names := map[int][]string{int(j.chosen): info.Strings}
	var readErr error
	columns := []string{"file", "offset", "string", "bytes", "text"}
	text, err := j.result.Table(lead, columns, d.top.Len(), func(i int) sdk.Row {
		s := d.top.At(i)
		if s.position >= 0 && names[s.rule] == nil && readErr == nil {
			info, readErr = j.index.Info(uint32(s.rule))
			names[s.rule] = info.Strings
		}
		if s.position < 0 || readErr != nil {
			return sdk.Row{s.path, nil, nil, nil, nil}
		}
		return sdk.Row{s.path, s.Offset, sdk.Clip(names[s.rule][s.position], 60), s.Length, shown(s.Match)}
	})
	return text, cmp.Or(readErr, err)
}

// shown writes a match as text if it is ASCII or UTF-16, and else as a hex string, clipped in either case.
func shown(m engine.Match) string {
	const mostText, mostHex = 80, 24
	text, read := "{ "+hexOf(m.Data[:min(len(m.Data), mostHex)])+"}", mostHex
	if isText(m.Data) {
		text, read = m.Data[:min(len(m.Data), mostText)], mostText
	} else if narrow, ok := fromWide(m.Data); ok {
		text, read = narrow[:min(len(narrow), mostText)], 2*mostText
	}
	if m.Length > int64(min(read, len(m.Data))) {
		text += "…"
	}
	return text
}

func isText(data string) bool {
	return !strings.ContainsFunc(data, func(r rune) bool { return r > '~' || r < ' ' && (r < '\t' || r > '\r') })
}

func fromWide(data string) (text string, ok bool) {
	var narrow []byte
	for ; len(data) >= 2 && data[1] == 0; data = data[2:] {
		narrow = append(narrow, data[0])
	}
	return string(narrow), data == "" && len(narrow) > 1 && isText(string(narrow))
}

func hexOf(data string) string {
	const digits = "0123456789ABCDEF"
	var text []byte
	for _, b := range []byte(data) {
		text = append(text, digits[b>>4], digits[b&15], ' ')
	}
	return string(text)
}
