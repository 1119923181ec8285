// Package casefile says what the entries of a case mean, and works out its timeline, entities and risk.
// It trusts the host for when an entry was added and for its file, and takes all else as text.
package casefile

import (
	"iter"
	"strconv"
	"strings"
	"time"
	"unicode"

	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
)

// A Kind is what an item is.
type Kind string

// The kinds. A note is the agent's words, and the others are evidence.
const (
	Note      Kind = "note"
	LogRecord Kind = "record"
	WholeFile Kind = "file"
)

// An Item is one entry of a case.
type Item struct {
	Kind Kind
	// Time is when a record happened, or when a file was last changed. It is zero for a note, and if unknown.
	Time time.Time
	// Number is the N of a record's ref.
	Number int64
	// Identity is a digest of a record's content, the same in each copy of it.
	Identity     string
	Format, Host string
	// Summary is a note's text, or says in a line what a record is.
	Summary string
	// Severity and Status are what a note sets them to, if anything.
	Severity, Status string
	// Entities and Findings are packed: see EachEntity and EachFinding.
	Entities, Findings string
	Reading
	// Assumed says that its log leaves out the zone or the year, or the order of day and month.
	Assumed bool
	// Record is a Copy, as JSON, if it was asked for.
	Record string

	// The host gives these. File is nil for a note. Order counts a case's items from 1.
	Added  time.Time
	Module string
	File   *sdk.CaseFile
	Order  int

	// sortTime is Time in a form that is quick to compare, and last for none.
	sortTime int64
}

// A Reading is the arguments, if any, with which a record's file was read.
type Reading struct{ Encoding, Timezone string }

// A Copy is a record's own fields.
type Copy struct {
	// Fields are pairs of a name and a value.
	Fields [][2]string `json:"fields"`
	// Clipped says that values were shortened to fit. The item's Identity is of the whole.
	Clipped bool `json:"clipped,omitempty"`
}

// ASCII's separators part an item's facts, the members of a list, and the fields of one.
const factEnd, memberEnd, fieldEnd = "\x1f", "\x1e", "\x1d"

// Plain makes text fit to be a fact: on one line, and with no control character.
func Plain(text string, longest int) string {
	isSpace := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	return sdk.Clip(strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "\ufffd"), isSpace), " "), longest)
}

// Entry returns the item as the host stores it. Its texts must be Plain. A later version may add facts at the end.
func (it *Item) Entry(path string) sdk.CaseEntry {
	var when, assumed string
	if it.Assumed {
		assumed = "1"
	}
	if !it.Time.IsZero() {
		when = strconv.FormatInt(it.Time.UnixMicro(), 10)
	}
	facts := []string{string(it.Kind), when, strconv.FormatInt(it.Number, 10), it.Identity, it.Format, it.Host,
		it.Summary, it.Severity, it.Status, it.Entities, it.Findings, it.Encoding, it.Timezone, assumed}
	return sdk.CaseEntry{Path: path, Facts: strings.Join(facts, factEnd), Record: it.Record}
}

// cursor takes the fields of a text, one after another.
type cursor struct{ rest, separator string }

func (c *cursor) text() (field string) {
	at := strings.IndexByte(c.rest, c.separator[0])
	if at < 0 {
		field, c.rest = c.rest, ""
	} else {
		field, c.rest = c.rest[:at], c.rest[at+1:]
	}
	return field
}

func (c *cursor) number() int64 {
	n, _ := strconv.ParseInt(c.text(), 10, 64) // another module may have written anything
	return n
}

// read takes a line of a page.
func (it *Item) read(line string, files []sdk.CaseFile) {
	host := cursor{line, "\t"}
	it.Added, it.Module = time.UnixMilli(host.number()).UTC(), host.text()
	if n := host.number(); n > 0 {
		it.File = &files[n-1]
	}
	facts := cursor{host.text(), factEnd}
	it.Record, it.Kind = host.text(), Kind(facts.text())
	if micros := facts.number(); micros != 0 {
		it.Time = time.UnixMicro(micros).UTC()
	}
	it.Number, it.Identity, it.Format, it.Host = facts.number(), facts.text(), facts.text(), facts.text()
	it.Summary, it.Severity, it.Status = facts.text(), facts.text(), facts.text()
	it.Entities, it.Findings = facts.text(), facts.text()
	it.Reading, it.Assumed = Reading{facts.text(), facts.text()}, facts.text() != ""
	// Only the host can tie an entry to a file. Without one, it is somebody's words, whatever it calls itself.
	if it.File == nil {
		it.Kind, it.Time, it.Entities, it.Findings = Note, time.Time{}, "", ""
	} else if it.Kind != LogRecord {
		it.Kind = WholeFile
	}
}

// Ref names a record as PATH#N, and a file by its path. A note has none.
func (it *Item) Ref() string {
	switch it.Kind {
	case LogRecord:
		return record.Place{Path: it.File.Path, Number: it.Number}.Ref()
	case WholeFile:
		return it.File.Path
	}
	return ""
}

// An Entity is something that evidence is about, written as its kind, a colon and its name: "account:admin".
type Entity string

// MaxEntities is how many are kept of one record.
const MaxEntities = 100

// The kinds of entity.
const (
	Host    = "host"
	Account = "account"
	Address = "address"
	Domain  = "domain"
	File    = "file"
	Process = "process"
)

// Kind returns the entity's kind.
func (e Entity) Kind() string { return string(e[:max(strings.IndexByte(string(e), ':'), 0)]) }

// Name returns the entity's name.
func (e Entity) Name() string { return string(e[strings.IndexByte(string(e), ':')+1:]) }

// SetEntities packs an item's entities.
func (it *Item) SetEntities(all []Entity) {
	it.Entities = ""
	for _, e := range all {
		it.Entities += string(e) + memberEnd
	}
}

// EachEntity yields what the item is about.
func (it *Item) EachEntity() iter.Seq[Entity] { return members[Entity](it.Entities) }

func members[Member ~string](list string) iter.Seq[Member] {
	return func(yield func(Member) bool) {
		for c := (cursor{list, memberEnd}); c.rest != ""; {
			if !yield(Member(c.text())) {
				return
			}
		}
	}
}

// A Finding is a rule that matched a piece of evidence, or an indicator in it that a feed lists.
type Finding struct {
	// ID is the rule's id, or the indicator.
	ID    string `json:"id"`
	Title string `json:"title"`
	// Level is the rule's, from informational to critical, or FeedHit.
	Level string `json:"level"`
	// Tactics and Techniques are ATT&CK's: credential-access, T1110.
	Tactics    []string `json:"tactics,omitempty"`
	Techniques []string `json:"techniques,omitempty"`
}

// FeedHit is the Level of an indicator.
const FeedHit = "feed"

// Weight is what the finding alone adds to a risk.
func (f *Finding) Weight() int { return weights[f.Level].alone }

// Words says what was found.
func (f *Finding) Words() string {
	if f.Level == FeedHit {
		return strings.TrimSuffix("in a feed: "+f.ID+", "+f.Title, ", ")
	}
	return f.Level + " rule: " + f.Title
}

// SetFindings packs an item's findings.
func (it *Item) SetFindings(all []Finding) {
	it.Findings = ""
	for _, f := range all {
		fields := []string{f.ID, f.Title, f.Level, strings.Join(f.Tactics, ","), strings.Join(f.Techniques, ",")}
		for i, field := range fields {
			fields[i] = Plain(field, 300)
		}
		it.Findings += strings.Join(fields, fieldEnd) + memberEnd
	}
}

func readFinding(packed string) *Finding {
	c := cursor{packed, fieldEnd}
	return &Finding{c.text(), c.text(), c.text(), sdk.List(renamedTactics.Replace(c.text())), sdk.List(c.text())}
}

// renamedTactics joins the two that ATT&CK has split one into, since rules use the old name and the new.
var renamedTactics = strings.NewReplacer("stealth", "defense-evasion", "defense-impairment", "defense-evasion")
