// Command search is the module for search_text.
package main

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"cordon/modules/internal/filekind"
	"cordon/modules/sdk"
	"cordon/modules/sdk/scan"
	"cordon/modules/sdk/sweep"
)

type args struct {
	Pattern    string `json:"pattern" help:"One word, or a regular expression"`
	Path       string `json:"path,omitempty" default:"." help:". is all files"`
	Glob       string `json:"glob,omitempty" default:"none" help:"Globs of names to keep"`
	Exclude    string `json:"exclude,omitempty" help:"Globs to skip"`
	IgnoreCase bool   `json:"ignore_case,omitempty"`
	Literal    bool   `json:"literal,omitempty" help:"Pattern is plain text"`
	Context    int    `json:"context,omitempty" help:"Lines around each match, up to 10"`
	MaxMatches int    `json:"max_matches,omitempty" paging:"true"`
	Offset     int    `json:"offset,omitempty" paging:"true"`
	CountOnly  bool   `json:"count_only,omitempty"`
	GroupBy    string `json:"group_by,omitempty" default:"none" help:"Count by match, file, or ( ) group number"`
	Encoding   string `json:"encoding,omitempty"`
	Resume     string `json:"resume,omitempty" default:"none"`
}

func init() {
	sdk.Tool("search_text",
		"Search source code and documents for a regular expression. For logs, use query_event_log.", search)
}

// A query is a call's arguments with its compiled pattern.
type query struct {
	args
	patterns *scan.Patterns
	options  scan.Options
	matcher  *scan.Matcher
	result   *sdk.Result

	sweep *sweep.Sweep
	// first is where this call starts. within is how far into the line at the sweep's place it has got.
	first  sweep.Position
	within int
	// cutShort is the place before the line in which time ran out.
	cutShort   *scan.Place
	pageIsFull bool
	coverage   sdk.Coverage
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
	q := query{args: a, patterns: patterns, matcher: patterns.Matcher(0)}
	defer q.matcher.Close()
	q.options.Selection = sdk.Selection{Path: a.Path, Glob: a.Glob, Exclude: a.Exclude}
	if q.result, err = sdk.NewResult(a.Offset); err != nil {
		return nil, err
	}
	if err := q.startSweep(); err != nil {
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

// likelySlip names the likeliest mistake behind an empty result.
func (q *query) likelySlip(c sdk.Coverage) string {
	switch p := q.Pattern; {
	case c.Files == 0 && q.Glob != "":
		return "NOTHING WAS SEARCHED: " + sdk.GlobAdvice
	case c.Files == 0 && c.Binary > 0:
		return "NOTHING WAS SEARCHED: " + q.binaryAdvice(c)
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
	case strings.Contains(p, " "):
		return "the words were searched for as one phrase: try a single word, with ignore_case=true"
	case c.Binary > 0:
		return q.binaryAdvice(c)
	}
	return ""
}

// binaryAdvice gives the call that searches what this tool skips.
func (q *query) binaryAdvice(c sdk.Coverage) string {
	text := sdk.Clip(q.Pattern, 80)
	if c.Binary == 1 && filekind.BinaryReader(c.FirstBinary) == "inspect_file" {
		file := sdk.Clip(c.FirstBinary, 100)
		return "call " + sdk.CallOf("inspect_file", "path", file, "view", "strings", "filter", text)
	}
	return "for Windows event logs, call " +
		sdk.CallOf("query_event_log", "path", sdk.Clip(q.Path, 100), "contains", text)
}

func main() {}
