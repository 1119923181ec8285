// Package sigma runs Sigma rules over log entries. It trusts nothing in an entry. It trusts an
// index, which only Write makes, from rules that package compile has checked.
//
//	YAML -> compile -> Ruleset -> Write -> index -> Open -> Set -> Matcher -> Correlator
//
// An index has a section for each log source, which is read when the first entry of that source
// comes. In a section, each field has one automaton for the texts of all its rules, and a rule is
// evaluated only for an entry that has one of the texts that the rule cannot match without.
package sigma

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// A Level says how grave a match is.
type Level int

// The levels. The zero Level is none.
const (
	Informational Level = iota + 1
	Low
	Medium
	High
	Critical
)

var levelNames = [...]string{"", "informational", "low", "medium", "high", "critical"}

func (l Level) String() string { return levelNames[l] }

// ParseLevel returns the level with a name, or zero.
func ParseLevel(name string) Level {
	for level, known := range levelNames {
		if strings.EqualFold(name, known) {
			return Level(level)
		}
	}
	return 0
}

// About is what a result tells of a rule.
type About struct {
	// ID is the rule's id, or else its name, or else its title.
	ID, Title, Description, Author string
	Level                          Level
	// Tactics and Techniques are ATT&CK's, such as credential-access and T1003.001.
	Tactics, Techniques []string
	FalsePositives      []string
	Logsource           Logsource
}

// A Logsource says which logs a rule reads. Its parts are in lower case, and an empty one means any.
type Logsource struct{ Product, Category, Service string }

func (l Logsource) String() string {
	return strings.Join(strings.Fields(l.Product+" "+l.Category+" "+l.Service), "/")
}

// Includes reports whether every log of another source is one of this source too.
func (l Logsource) Includes(other Logsource) bool {
	return (l.Product == "" || l.Product == other.Product) &&
		(l.Category == "" || l.Category == other.Category) &&
		(l.Service == "" || l.Service == other.Service)
}

// A Rule has either a Condition or a Correlation.
type Rule struct {
	About
	Condition   *Node
	Correlation *Correlation
	// Silent marks a rule that only feeds correlations.
	Silent bool
}

// A Refusal names a rule, or a file of rules, that cannot be run.
type Refusal struct{ ID, Name, Reason string }

// A Ruleset is all that goes into an index.
type Ruleset struct {
	Rules   []Rule
	Refused []Refusal
	// Unwritten counts the rules that are only a part of a written one. They have no ID.
	Unwritten int
	// Updated is when its newest file was written, if that is known.
	Updated time.Time
}

// An Op is the kind of a Node.
type Op uint32

// The kinds of node. The first three have Children, and the others test a Field.
// A test holds if it does for any one of the field's values.
const (
	And Op = iota
	Or
	Not
	// Literal holds if the value, folded and between Start and End, has one of Texts in it.
	Literal
	// Exists holds if the entry has the field.
	Exists
	// Regexp holds if Texts[0], in Go's syntax, matches.
	Regexp
	// Run holds if the value has as many bytes in a row as Texts[1] says, all of them among those of Texts[0].
	Run
	// Network holds for an address in one of the prefixes in Texts.
	Network
	// Compare holds if the value stands in the relation Texts[0], such as "lt", to the number Texts[1].
	// If Texts[2] names a part of a time, such as "hour", the value is a time and that part is compared.
	Compare
	// Reference holds if the value equals that of the field Texts[0], or stands to it as Texts[1] says:
	// "contains", "startswith" or "endswith". Case matters only if Texts[2] is "cased".
	Reference
)

// A Node is a part of a rule's condition.
type Node struct {
	Op       Op
	Children []*Node
	// Field is Keywords to test every field.
	Field string
	Texts []string
	// Steps is about the size of a Regexp's program.
	Steps int
}

// Keywords is the Field of a test of every field.
const Keywords = ""

// Start and End anchor a Literal's text. Neither is a byte of UTF-8, so no folded value has them.
const (
	Start = "\xfe"
	End   = "\xff"
)

// Fold returns a text in the one case that a Literal compares in.
func Fold(text string) string { return string(appendFolded(nil, text)) }

func appendFolded(folded []byte, text string) []byte {
	for i := 0; i < len(text); {
		c := text[i]
		if c >= utf8.RuneSelf {
			r, size := utf8.DecodeRuneInString(text[i:])
			folded = utf8.AppendRune(folded, unicode.ToLower(unicode.ToUpper(r)))
			i += size
			continue
		}
		if c-'A' <= 'Z'-'A' {
			c += 'a' - 'A'
		}
		folded = append(folded, c)
		i++
	}
	return folded
}

// A Correlation relates the matches of other rules in time.
type Correlation struct {
	Type   CorrelationType
	Inputs []Input
	// GroupBy names the fields that related events share, and Field the one whose values are counted or added up.
	GroupBy []string
	Field   string
	// Timespan is the longest time from the first of the events to the last.
	Timespan time.Duration
	// Bounds must all hold for what the Type measures.
	Bounds []Bound
}

// A CorrelationType says what a correlation measures.
type CorrelationType string

// The types of correlation, by their names in a rule.
const (
	EventCount      CorrelationType = "event_count"
	ValueCount      CorrelationType = "value_count"
	ValueSum        CorrelationType = "value_sum"
	ValueAverage    CorrelationType = "value_avg"
	Temporal        CorrelationType = "temporal"
	TemporalOrdered CorrelationType = "temporal_ordered"
)

// An Input is a rule that a correlation reads.
type Input struct {
	// Rule is its place in the Ruleset.
	Rule    int
	Aliases []Alias
}

// An Alias is a correlation's name for one of an input's fields.
type Alias struct{ Name, Field string }

// A Bound is a relation, such as "gte", to a number.
type Bound struct {
	Relation string
	Number   float64
}

// Relations are those that a Bound or a Compare may have.
var Relations = []string{"lt", "lte", "gt", "gte", "eq", "neq"}

func (b Bound) holds(n float64) bool {
	switch b.Relation {
	case "lt":
		return n < b.Number
	case "lte":
		return n <= b.Number
	case "gt":
		return n > b.Number
	case "gte":
		return n >= b.Number
	case "neq":
		return n != b.Number
	}
	return n == b.Number
}
