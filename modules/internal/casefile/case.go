package casefile

import (
	"cmp"
	"iter"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
)

// A Case is all of one that the caller may see.
type Case struct {
	sdk.CaseHeader
	// Status and Severity are what the agent last set them to.
	Status, Severity string
	Changed          time.Time
	// Notes are in the order in which they were added.
	Notes []*Item
	// Evidence is the timeline: oldest first, each piece once, and last those with no time.
	Evidence []*Item
	// All has every item as it was added, duplicates too.
	All []*Item
	// Span is that of the records' times.
	Span            record.Span
	Hidden, Damaged int

	findings map[string]*Finding
}

// Name turns what a person or a model calls a case into its name: "Break-in on FILES01" is break-in-on-files01.
func Name(text string) string {
	isGap := func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) && r != '_' }
	name := []rune(strings.Join(strings.FieldsFunc(strings.ToLower(text), isGap), "-"))
	const longest = 64
	return strings.Trim(string(name[:min(len(name), longest)]), "-_")
}

// Load reads a case. It needs cases.read.
func Load(request sdk.CaseRequest) (*Case, error) {
	c := &Case{Status: "open", findings: map[string]*Finding{}}
	for {
		page, err := sdk.ReadCase(request)
		if err != nil {
			return nil, err
		}
		c.CaseHeader, c.Hidden, c.Damaged = page.Header, c.Hidden+page.Hidden, c.Damaged+page.Damaged
		body := string(page.Body)
		items := make([]Item, strings.Count(body, "\n"))
		for i, lines := 0, (cursor{body, "\n"}); i < len(items); i++ {
			items[i].read(lines.text(), page.Files)
			items[i].Order = len(c.All) + 1
			c.All = append(c.All, &items[i])
		}
		if page.Next == 0 {
			c.arrange()
			return c, nil
		}
		request.From = page.Next
	}
}

func (c *Case) arrange() {
	// byIdentity has the places in Evidence of the pieces with one content.
	byIdentity := make(map[string][]int32, len(c.All))
	corrected := c.corrected()
	for _, it := range c.All {
		c.Changed = it.Added
		if corrected[it] {
			continue
		}
		if it.Kind == Note {
			c.Notes = append(c.Notes, it)
			c.Status, c.Severity = cmp.Or(it.Status, c.Status), cmp.Or(it.Severity, c.Severity)
			continue
		}
		identity := cmp.Or(it.Identity, it.File.SHA256)
		alike := byIdentity[identity]
		if at := slices.IndexFunc(alike, func(i int32) bool { return it.repeats(c.Evidence[i]) }); at >= 0 {
			c.Evidence[alike[at]].absorb(it)
			continue
		}
		byIdentity[identity], c.Evidence = append(alike, int32(len(c.Evidence))), append(c.Evidence, it)
		it.sortTime = math.MaxInt64
		if !it.Time.IsZero() {
			it.sortTime = it.Time.UnixMicro()
		}
		if it.Kind == LogRecord {
			c.Span.Add(it.Time)
		}
	}
	slices.SortFunc(c.Evidence, compareEvidence)
}

func compareEvidence(a, b *Item) int {
	switch {
	case a.sortTime != b.sortTime:
		return cmp.Compare(a.sortTime, b.sortTime)
	case a.File != b.File && a.File.Path != b.File.Path:
		return strings.Compare(a.File.Path, b.File.Path)
	}
	return cmp.Or(cmp.Compare(a.Number, b.Number), a.Order-b.Order)
}

// corrected returns the records that were later added again with another zone.
func (c *Case) corrected() map[*Item]bool {
	if !slices.ContainsFunc(c.All, func(it *Item) bool { return it.Timezone != "" }) {
		return nil
	}
	type key struct{ ref, summary string }
	zones, corrected := map[key]string{}, map[*Item]bool{}
	for _, it := range slices.Backward(c.All) {
		k := key{it.Ref(), it.Summary}
		if zone, isKnown := zones[k]; !isKnown {
			zones[k] = it.Timezone
		} else if zone != it.Timezone && it.Kind == LogRecord {
			corrected[it] = true
		}
	}
	return corrected
}

// repeats takes two items with the same content. Two lines of one log may be alike, and are then two events.
func (it *Item) repeats(earlier *Item) bool {
	if it.Kind == WholeFile {
		return it.File.Path == earlier.File.Path
	}
	if it.File.Path == earlier.File.Path {
		return it.Number == earlier.Number
	}
	// Two servers may log the same request in the same second, and not name themselves.
	isCopy := it.File.SHA256 == earlier.File.SHA256 || path.Dir(it.File.Path) == path.Dir(earlier.File.Path)
	return it.Host != "" || isCopy
}

// absorb keeps what was found in a later copy, since rules and feeds may have been updated in between.
func (it *Item) absorb(later *Item) {
	for packed := range members[string](later.Findings) {
		if !strings.Contains(it.Findings, packed+memberEnd) {
			it.Findings += packed + memberEnd
		}
	}
}

// EachFinding yields what was found in a piece of evidence. A finding is the same pointer in every piece.
func (c *Case) EachFinding(it *Item) iter.Seq[*Finding] {
	return func(yield func(*Finding) bool) {
		for packed := range members[string](it.Findings) {
			f := c.findings[packed]
			if f == nil {
				f = readFinding(packed)
				c.findings[packed] = f
			}
			if !yield(f) {
				return
			}
		}
	}
}

// Gravest returns the finding that weighs most in a piece of evidence, or nil.
func (c *Case) Gravest(it *Item) (gravest *Finding) {
	for f := range c.EachFinding(it) {
		if gravest == nil || f.Weight() > gravest.Weight() {
			gravest = f
		}
	}
	return gravest
}

// ReportMissing says what of the case could not be shown.
func (c *Case) ReportMissing(gaps *sdk.Gaps) {
	if c.Hidden > 0 {
		gaps.Incomplete(sdk.Count(c.Hidden, "piece") +
			" of evidence left out: the file is now outside the roots, or withheld")
	}
	if c.Damaged > 0 {
		gaps.Incomplete(sdk.Count(c.Damaged, "change") + " to the case damaged on the disk, and left out")
	}
}

// Report says what is missing, and what was assumed.
func (c *Case) Report(gaps *sdk.Gaps) {
	c.ReportMissing(gaps)
	assumed, crowded := 0, 0
	for _, it := range c.Evidence {
		if it.Assumed {
			assumed++
		}
		if len(it.Entities) > MaxEntities && strings.Count(it.Entities, memberEnd) == MaxEntities {
			crowded++
		}
	}
	if assumed > 0 {
		gaps.Add(sdk.Count(assumed, "record") + " from a log whose zone or dates were assumed; show_event says how")
	}
	if crowded > 0 {
		gaps.Add(sdk.Count(crowded, "record") + " with more entities than the " + strconv.Itoa(MaxEntities) + " kept")
	}
}
