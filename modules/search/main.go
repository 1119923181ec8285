// Command search is the module for search_text.
package main

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"cordon/modules/sdk"
	"cordon/modules/sdk/scan"
)

type args struct {
	Pattern    string `json:"pattern" help:"Go regular expression, matched line by line"`
	Path       string `json:"path,omitempty" help:"File or folder; default: every root"`
	Glob       string `json:"glob,omitempty" help:"Only these files, e.g. *.log,src/**/*.go"`
	Exclude    string `json:"exclude,omitempty" help:"Globs to skip"`
	IgnoreCase bool   `json:"ignore_case,omitempty"`
	Literal    bool   `json:"literal,omitempty" help:"Pattern is plain text"`
	Context    int    `json:"context,omitempty" help:"Lines around each match, up to 10"`
	MaxMatches int    `json:"max_matches,omitempty" paging:"true"`
	Offset     int    `json:"offset,omitempty" paging:"true"`
	CountOnly  bool   `json:"count_only,omitempty"`
	GroupBy    string `json:"group_by,omitempty" help:"Count lines by a capture group's number, match or file"`
	Encoding   string `json:"encoding,omitempty" help:"E.g. utf-16le, windows-1252"`
}

func init() {
	sdk.Tool("search_text", "Search files for a pattern, hidden and gzip files too. For many matches use group_by, e.g. pattern 'Failed password .* from (\\S+)' with group_by 1.", search)
}

// A query is a call's arguments with its compiled pattern.
type query struct {
	args
	patterns *scan.Patterns
	options  scan.Options
	result   *sdk.Result
}

func search(a args) (sdk.Text, error) {
	switch {
	case a.Pattern == "":
		return nil, sdk.Errorf(sdk.Invalid, "the pattern is empty; to count every line, use ^")
	case strings.Contains(a.Pattern, "\n"):
		return nil, sdk.Errorf(sdk.Invalid, `the pattern has a line break, and a search matches one line at a time; `+
			`join choices with |, and write a backslash as \\ in JSON`)
	case strings.Contains(a.Pattern, "\b") && !a.Literal:
		return nil, sdk.Errorf(sdk.Invalid,
			`the pattern has a backspace character; for a word boundary write \\b in JSON, and for a backspace \\x08`)
	}
	if err := sdk.UseEncoding(a.Encoding); err != nil {
		return nil, err
	}
	expression := a.Pattern
	if a.Literal {
		expression = regexp.QuoteMeta(expression)
	}
	if a.IgnoreCase {
		expression = "(?i)" + expression
	}
	patterns, err := scan.Compile(expression)
	if errors.Is(err, scan.ErrSyntax) {
		return nil, fmt.Errorf("%w. To search for this exact text, set literal=true", err)
	} else if err != nil {
		return nil, err
	}
	q := query{args: a, patterns: patterns}
	q.options.Selection = sdk.Selection{Path: a.Path, Glob: a.Glob, Exclude: a.Exclude}
	if q.result, err = sdk.NewResult(a.Offset); err != nil {
		return nil, err
	}
	switch {
	case a.GroupBy != "":
		return q.groups()
	case a.CountOnly:
		return q.count()
	}
	return q.rows()
}

func (q *query) count() (sdk.Text, error) {
	var lines int64
	files := 0
	coverage, err := q.patterns.Count(q.options, func(_ []byte, n int64) { lines, files = lines+n, files+1 })
	closing := q.result.Closing(false, q.covered(coverage, lines > 0))
	return fmt.Appendf(nil, "%d matching lines in %d files\n%s", lines, files, closing), err
}

// covered notes a scan's gaps, and returns what it covered.
func (q *query) covered(c sdk.Coverage, found bool) string {
	q.result.Skip(c)
	if c.FirstBinary != "" && !found {
		q.result.Add("the first binary file is " + sdk.Clip(c.FirstBinary, 100))
	}
	if !found && !c.TimedOut {
		q.result.Note = q.likelySlip(c)
	}
	return "searched " + sdk.Count(c.Files, "file")
}

// likelySlip names the likeliest mistake behind an empty result.
func (q *query) likelySlip(c sdk.Coverage) string {
	switch p := q.Pattern; {
	case c.Files == 0 && q.Glob != "":
		return "NOTHING WAS SEARCHED: " + sdk.GlobAdvice
	case c.Files == 0:
		return "NOTHING WAS SEARCHED"
	case !q.Literal && strings.Contains(p, `\|`):
		return `\| is a plain bar here: write a|b for either`
	case !q.Literal && regexp.MustCompile(`^/.+/[gimsu]*$`).MatchString(p):
		return "the slashes were searched for too: a pattern needs none around it"
	case !q.Literal && strings.ContainsAny(p, `\[(+?$`):
		return "the pattern was read as a regular expression: for exact text set literal=true"
	case strings.ContainsFunc(p, func(r rune) bool { return r >= utf8.RuneSelf }):
		return "a file in an older encoding spells accented letters differently: try . in their place"
	}
	return ""
}

func main() {}
