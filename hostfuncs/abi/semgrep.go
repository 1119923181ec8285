package abi

// SemgrepRequest asks for a scan. A module chooses where, never how.
// The body, if any, is a table over the paths under Path: those that it matches are left out.
type SemgrepRequest struct {
	// Path is a file or folder. Empty means every root.
	Path string `json:"path,omitempty"`
	// Again accepts the previous scan's matches if the files are unchanged, so
	// that turning a page does not run Semgrep a second time.
	Again bool `json:"again,omitempty"`
	// SkipBundles leaves out bundled, minified and vendored JavaScript, unless Path names the file.
	SkipBundles bool `json:"skip_bundles,omitempty"`
	// Pace, if positive, accepts a scan that stops at the deadline, which is otherwise an error. It is the
	// bytes a second to expect of Semgrep, and sizes the first batch of files.
	Pace int `json:"pace,omitempty"`
	// From is a path from an earlier response's Next. The files before it are not scanned.
	From string `json:"from,omitempty"`
	Payload
}

// SemgrepResponse is what a scan found, and what it could not check.
type SemgrepResponse struct {
	Rules   []SemgrepRule  `json:"rules,omitempty"`
	Matches []SemgrepMatch `json:"matches,omitempty"`
	// Scanned counts the files that were checked in full, and Failed lists
	// those that were checked in part or not at all.
	Scanned int              `json:"scanned"`
	Failed  []SemgrepFailure `json:"failed,omitempty"`
	// Uncovered counts the files that no rule applies to.
	Uncovered int `json:"uncovered,omitempty"`
	// Kinds counts the scanned and the uncovered files by extension, in lower case with its dot.
	// A file that was scanned as a language, such as PHP in a.inc, counts under that language's extension.
	Kinds map[string]SemgrepKind `json:"kinds,omitempty"`
	// Languages lists those that the rules name, in lower case.
	Languages []string `json:"languages,omitempty"`
	// Bundles lists the files that SkipBundles left out.
	Bundles []string `json:"bundles,omitempty"`
	// Remaining counts the files that the deadline left unscanned, and Next lists the first two.
	Remaining int      `json:"remaining,omitempty"`
	Next      []string `json:"next,omitempty"`
	// Dependencies lists the folders of installed packages that were left out
	// for their size.
	Dependencies []string `json:"dependencies,omitempty"`
	// Problems holds Semgrep's complaints that concern no one file, such as a
	// broken local rule.
	Problems []string `json:"problems,omitempty"`
	// RulesModified is the time of the newest rule file in the semgrep data set, in Unix nanoseconds, or zero.
	RulesModified int64    `json:"rules_modified,omitempty"`
	Coverage      Coverage `json:"coverage"`
}

// SemgrepKind counts the files that have one extension.
type SemgrepKind struct {
	Scanned   int `json:"scanned,omitempty"`
	Uncovered int `json:"uncovered,omitempty"`
}

// SemgrepRule describes a rule that matched, in the rule's own words.
type SemgrepRule struct {
	ID       string `json:"id"`
	Severity string `json:"severity"`
	Message  string `json:"message"`
	// Fix is the text that the rule would put in the match's place.
	Fix string `json:"fix,omitempty"`
	// Metadata is the rule's, as JSON text. It has whatever shape its author chose, often with cwe and confidence.
	Metadata string `json:"metadata,omitempty"`
}

// SemgrepMatch is one place where a rule matched.
type SemgrepMatch struct {
	// Rule is an index into the response's Rules.
	Rule int    `json:"rule"`
	Path string `json:"path"`
	Line int    `json:"line"`
	// Column counts from 1. Start and End are byte offsets in the file as it was scanned: UTF-8 with plain newlines.
	Column int `json:"column"`
	Start  int `json:"start"`
	End    int `json:"end"`
	// Text is the matched lines, clipped around the match if they are long.
	Text string `json:"text"`
}

// SemgrepFailure is a file that was not checked in full.
type SemgrepFailure struct {
	Path  string `json:"path"`
	Cause string `json:"cause"`
}
