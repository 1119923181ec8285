package record

import (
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
	// Distinct, if set, has its different values counted in each of those groups.
	Distinct *Field
	// Tallies counts the matches by each of these fields as well.
	Tallies []*Field
	// Typed are fields that the caller named, beside those in Where. Check wants some record to have each.
	Typed []*Field

	// Weigh, if set, says how grave a match is. Graver rows and groups come first.
	Weigh func(Record) int
	// Label, if set, describes a group by its gravest record.
	Label *Field
	// Order sorts the rows or groups.
	Order Order
}

// A Hit is a match that may be shown. Its Place finds it again: keeping each one would not fit in memory.
type Hit struct {
	Place
	// Time is the record's, and Weight is what Query.Weigh gave it.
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
	// Unparsed counts the lines that are no records.
	Unparsed Unparsed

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
	a.Groups.order, a.Rows = q.Order, sdk.NewTop(page, q.Order.compareHits)
	return a, nil
}

// Add takes one record, and reports whether it matched.
func (a *Answer) Add(r Record, at *Place) (matched bool) {
	when, n := r.Time(), 1
	if repeater, ok := r.(Repeater); ok {
		n = repeater.Repeats()
	}
	a.Records += n
	a.Read.Add(when)
	if !a.Scope.Holds(r) {
		return false
	}
	a.InScope += n
	if when.IsZero() {
		a.timeless += n
	}
	if len(a.missing) > 0 {
		a.noteFields(r)
	}
	if !a.Passes(r) {
		return false
	}
	a.Matched += n
	a.Span.Add(when)
	hit := Hit{Place: *at, Time: when}
	if a.Weigh != nil {
		hit.Weight = a.Weigh(r)
	}
	a.Flagged += n * min(hit.Weight, 1)
	for _, tally := range a.Tallied {
		for _, g := range tally.of(r) {
			g.add(&hit, n)
		}
	}
	if len(a.GroupBy) == 0 {
		a.Rows.Add(hit)
		return true
	}
	for _, g := range a.Groups.of(r) {
		if isExample := g.add(&hit, n); isExample && a.Label != nil {
			const longest = 200
			g.Label = strings.Clone(sdk.Clip(a.Label.Value(r), longest))
		}
		if a.Distinct != nil {
			a.Groups.noteDistinct(g, a.Distinct.Values(r))
		}
	}
	return true
}

// Passes reports whether a record passes Where and Filter, be it in the scope or not.
func (a *Answer) Passes(r Record) bool {
	for _, c := range a.Where {
		if !c.Holds(r) {
			return false
		}
	}
	return a.Filter.Holds(r)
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
	if len(a.missing) == 0 || a.InScope > sampled && len(a.offered) > 0 {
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

// Report adds the answer's own gaps.
func (a *Answer) Report(gaps *sdk.Gaps) {
	a.Unparsed.Report(gaps)
	if a.Groups.overflowed {
		gaps.Incomplete("a record with over 256 values in the grouped fields counts under only its first 256")
	}
	if a.timeless > 0 && slices.ContainsFunc(a.Filter, isBounded) {
		gaps.NotChecked("since and until left out " + sdk.Count(a.timeless, "record") + " with no readable time")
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
