package record

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"cordon/modules/sdk"
)

// MaxFields is the most fields that a query may name.
const MaxFields = 64

// A Query says which records to keep, and how to arrange them.
type Query struct {
	// Scope is the records that the question is about, and Filter narrows them. Either may be nil.
	Scope, Filter And
	// Where narrows them too.
	Where []*Comparison
	// GroupBy, if set, counts the matches by these fields, in place of listing them.
	GroupBy []*Field
	// Tallies counts the matches by each of these fields as well.
	Tallies []*Field
	// Typed are fields that the caller named, beside those in Where. Check wants some record to have each.
	Typed []*Field

	// Weigh, if set, says how grave a match is. Graver rows and groups come first.
	Weigh func(Record) int
	// Label, if set, describes a group by its gravest record.
	Label *Field
	// OldestFirst puts rows of one weight in the order of their times, and then as they were read.
	OldestFirst bool
}

// A Hit is a match that may be shown. Its Place finds it again: keeping each one would not fit in memory.
type Hit struct {
	Place
	Time   time.Time
	Weight int
}

// An Answer is what a query has found so far.
type Answer struct {
	Query
	// Records counts those read, InScope those in the scope, and Flagged the matches that weigh anything.
	Records, InScope, Matched, Flagged int
	// Read spans the records, and Span the matches.
	Read, Span Span
	// Rows or Groups has the matches.
	Rows   *sdk.Top[Hit]
	Groups *Groups
	// Tallied has the groups of each of Tallies.
	Tallied []*Groups
	// Unparsed counts the lines that are no records, from FirstUnparsed on.
	Unparsed      int
	FirstUnparsed Place

	lastUnparsed Place
	// timeless counts the records in the scope that have no time.
	timeless int
	// missing are the typed fields that no record has had, and offered some that they did have.
	missing []*Field
	offered []string
}

// NewAnswer starts the answer to a query, for one page of a result.
func NewAnswer(q Query, page *sdk.Result) (*Answer, error) {
	a := &Answer{Query: q, Groups: newGroups(q.GroupBy...), missing: slices.Clone(q.Typed)}
	for _, c := range q.Where {
		a.missing = append(a.missing, c.Field)
	}
	if len(a.missing) > MaxFields {
		return nil, sdk.Errorf(sdk.TooLarge, "the arguments name over %d fields between them; use fewer", MaxFields)
	}
	for _, f := range q.Tallies {
		a.Tallied = append(a.Tallied, newGroups(f))
	}
	a.Rows = sdk.NewTop(page, func(x, y Hit) int {
		if x.Weight != y.Weight {
			return y.Weight - x.Weight
		}
		order := x.Time.Compare(y.Time)
		if order == 0 {
			order = cmp.Or(strings.Compare(x.Path, y.Path), cmp.Compare(x.Offset, y.Offset),
				cmp.Compare(x.Number, y.Number))
		}
		if q.OldestFirst {
			return order
		}
		return -order
	})
	return a, nil
}

// Add takes one record.
func (a *Answer) Add(r Record, at *Place) {
	when := r.Time()
	a.Records++
	a.Read.Add(when)
	if !a.Scope.Holds(r) {
		return
	}
	a.InScope++
	if when.IsZero() {
		a.timeless++
	}
	if len(a.missing) > 0 {
		a.noteFields(r)
	}
	if !a.passes(r) {
		return
	}
	a.Matched++
	a.Span.Add(when)
	weight := 0
	if a.Weigh != nil {
		weight = a.Weigh(r)
	}
	a.Flagged += min(weight, 1)
	for _, tally := range a.Tallied {
		for _, g := range tally.of(r) {
			g.Count++
		}
	}
	if len(a.GroupBy) == 0 {
		a.Rows.Add(Hit{*at, when, weight})
		return
	}
	for _, g := range a.Groups.of(r) {
		a.count(g, r, weight)
		g.Add(when)
	}
}

func (a *Answer) passes(r Record) bool {
	for _, c := range a.Where {
		if !c.Holds(r) {
			return false
		}
	}
	return a.Filter.Holds(r)
}

func (a *Answer) count(g *Group, r Record, weight int) {
	g.Count++
	if g.Count == 1 || weight > g.Weight {
		g.Weight = weight
		if a.Label != nil {
			const longest = 200
			g.Label = strings.Clone(sdk.Clip(a.Label.Value(r), longest))
		}
	}
}

// Reject counts a line that is not a record. The parts of a very long one count once.
func (a *Answer) Reject(at Place) {
	if at.Path == a.lastUnparsed.Path && at.Number == a.lastUnparsed.Number {
		return
	}
	if a.Unparsed == 0 {
		a.FirstUnparsed = at
	}
	a.Unparsed++
	a.lastUnparsed = at
}

// Full reports that the groups hold their share of a call's memory, so that reading should stop.
func (a *Answer) Full() bool {
	const share = 64 << 20
	held := a.Groups.bytes
	for _, tally := range a.Tallied {
		held += tally.bytes
	}
	return held > share
}

func (a *Answer) noteFields(r Record) {
	a.missing = slices.DeleteFunc(a.missing, func(f *Field) bool { return len(f.Values(r)) > 0 })
	const sampled = 2000
	if len(a.missing) == 0 || a.InScope > sampled {
		return
	}
	a.offer(r.Names())
}

func (a *Answer) offer(names []string) {
	for _, name := range names {
		if len(a.offered) < MaxFields && !slices.Contains(a.offered, name) {
			a.offered = append(a.offered, name)
		}
	}
}

// Check catches a misspelt field, or a,b written for a|b. Either would match nothing,
// and read as "nothing found". Call it only if every record has been read.
func (a *Answer) Check() error {
	if a.InScope > 0 && len(a.missing) > 0 {
		return sdk.Errorf(sdk.Invalid, "none of these records has a field %q. Their fields include: %s",
			a.missing[0].Name, sdk.Clip(strings.Join(a.offered, ", "), 1200))
	}
	for _, c := range a.Where {
		if err := c.check(); err != nil {
			return err
		}
	}
	return nil
}
