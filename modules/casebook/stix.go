package main

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"cordon/modules/internal/casefile"
	"cordon/modules/sdk"
)

// A bundle says what was observed and which rules matched it. It has no indicator and no sighting,
// since a case holds no verdict but the agent's.

func init() { formats["stix"] = format{write: writeSTIX} }

// A stixObject has the properties of every type that is written.
type stixObject struct {
	Type        string `json:"type"`
	SpecVersion string `json:"spec_version"`
	ID          string `json:"id"`
	CreatedBy   string `json:"created_by_ref,omitempty"`
	Created     string `json:"created,omitempty"`
	Modified    string `json:"modified,omitempty"`
	observable

	Description   string   `json:"description,omitempty"`
	IdentityClass string   `json:"identity_class,omitempty"`
	Published     string   `json:"published,omitempty"`
	ReportTypes   []string `json:"report_types,omitempty"`
	Abstract      string   `json:"abstract,omitempty"`
	Content       string   `json:"content,omitempty"`
	Authors       []string `json:"authors,omitempty"`
	FirstObserved string   `json:"first_observed,omitempty"`
	LastObserved  string   `json:"last_observed,omitempty"`
	Observed      int      `json:"number_observed,omitempty"`
	Relationship  string   `json:"relationship_type,omitempty"`
	Source        string   `json:"source_ref,omitempty"`
	Target        string   `json:"target_ref,omitempty"`
	Image         string   `json:"image_ref,omitempty"`
	Objects       []string `json:"object_refs,omitempty"`

	References []stixReference `json:"external_references,omitempty"`
}

type stixReference struct {
	Source      string `json:"source_name"`
	ID          string `json:"external_id,omitempty"`
	Description string `json:"description,omitempty"`
}

type bundle struct {
	c *casefile.Case
	// author is the id of Cordon's identity.
	author string
	// ids has the objects that are written, in order.
	ids     []string
	written map[string]bool
	// entities has the id of each entity's object, or "" if STIX has none for it.
	entities map[casefile.Entity]string
	out      []byte
	err      error
}

func writeSTIX(c *casefile.Case) ([]byte, error) {
	b := &bundle{c: c, written: map[string]bool{}, entities: map[casefile.Entity]string{}}
	version := fmt.Sprint(changedAt(c).UnixMilli(), len(c.All))
	b.out = fmt.Appendf(nil, `{"type":"bundle","id":%q,"objects":[`, b.id("bundle", version))
	author := b.object("identity", "author")
	author.Name, author.IdentityClass = "Cordon", "system"
	b.author = b.add(author)
	for _, it := range c.Evidence {
		b.evidence(it)
	}
	report := b.report()
	for _, it := range notesOf(c) {
		note := b.object("note", strconv.Itoa(it.Order)+noteWords(it))
		note.Created, note.Modified = stixTime(it.Added), stixTime(it.Added)
		note.Abstract, note.Content = notesCaveat, visible(noteWords(it))
		note.Authors, note.Objects = []string{strings.TrimSpace("AI agent " + visible(c.Owner))}, []string{report.ID}
		b.add(note)
	}
	report.Objects = b.ids
	b.add(report)
	return append(b.out, "\n]}\n"...), b.err
}

func stixTime(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// id names something of this case, the same in every export. STIX asks for the form of a random UUID.
func (b *bundle) id(kind, key string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s\x00%d\x00%s\x00%s", b.c.Owner, b.c.Name, b.c.Opened, kind, key))
	return kind + "--" + uuid(sum[:], 4)
}

func uuid(digest []byte, version byte) string {
	digest[6] = digest[6]&0x0f | version<<4
	digest[8] = digest[8]&0x3f | 0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", digest[:4], digest[4:6], digest[6:8], digest[8:10], digest[10:16])
}

// object starts an object that has versions. Each change to the case makes a new one.
func (b *bundle) object(kind, key string) stixObject {
	return stixObject{
		Type: kind, ID: b.id(kind, key), CreatedBy: b.author,
		Created: stixTime(openedAt(b.c)), Modified: stixTime(changedAt(b.c)),
	}
}

// add writes an object on a line, unless it is there already, and returns its id.
func (b *bundle) add(o stixObject) string {
	if b.written[o.ID] {
		return o.ID
	}
	o.SpecVersion = "2.1"
	line, err := sdk.JSON(o)
	if err != nil {
		b.err = err
	}
	if len(b.ids) > 0 {
		b.out = append(b.out, ',')
	}
	b.out = append(append(b.out, '\n'), line...)
	b.written[o.ID], b.ids = true, append(b.ids, o.ID)
	return o.ID
}

func (b *bundle) report() stixObject {
	risk := b.c.Risk()
	lines := append(missing(b.c), riskWords(risk))
	for _, reason := range risk.Reasons {
		lines = append(lines, fmt.Sprintf("+%d %s", reason.Points, visible(reason.Why)))
	}
	for _, f := range factsOf(b.c) {
		lines = append(lines, f.name+": "+visible(f.value))
	}
	report := b.object("report", "")
	report.Name, report.Description = visible(b.c.Name), strings.Join(lines, "\n")
	report.Published, report.ReportTypes = report.Modified, []string{"observed-data"}
	return report
}

// startEvidence returns observed data. That must have a time, so a record with none becomes a note.
func (b *bundle) startEvidence(it *casefile.Item) stixObject {
	key := it.Ref() + "\x00" + it.Identity + it.File.SHA256
	when := it.Time
	if it.Kind == casefile.WholeFile {
		when = it.Added
	}
	const lastYear = 9999
	if when.IsZero() || when.Year() < 1 || when.Year() > lastYear {
		note := b.object("note", key)
		note.Abstract = "Evidence with no time that STIX can hold"
		note.Content = fmt.Sprintf("Evidence %d (%s): %s", it.Order, timeWords(it), visible(it.Summary))
		return note
	}
	o := b.object("observed-data", key)
	o.FirstObserved, o.Observed = when.Format(time.RFC3339Nano), 1
	o.LastObserved = o.FirstObserved
	return o
}

func (b *bundle) evidence(it *casefile.Item) {
	o := b.startEvidence(it)
	o.Objects = []string{b.file(it.File.Path, it.File.SHA256)}
	o.References = []stixReference{{"cordon-evidence", visible(it.Ref()), visible(it.Summary)}}
	for entity := range it.EachEntity() {
		switch id := b.entity(entity); {
		case id == "":
			o.References = append(o.References, stixReference{"cordon-entity", visible(string(entity)), "no STIX form"})
		case entity.Kind() == casefile.Host: // which is no observable
			b.relate(o.ID, id, "The evidence names this host.")
		default:
			o.Objects = append(o.Objects, id)
		}
	}
	for f := range b.c.EachFinding(it) {
		o.References = append(o.References, stixReference{"cordon-finding", visible(f.ID), visible(findingWords(f))})
		for _, technique := range f.Techniques {
			if techniqueID.MatchString(technique) {
				b.relate(o.ID, b.attackPattern(technique), "The evidence matched a "+visible(f.Words()))
			}
		}
	}
	o.Objects = distinct(o.Objects)
	b.add(o)
}

var techniqueID = regexp.MustCompile(`^T\d{4}(\.\d{3})?$`)

func (b *bundle) attackPattern(technique string) string {
	o := b.object("attack-pattern", technique)
	o.Name, o.References = technique, []stixReference{{Source: "mitre-attack", ID: technique}}
	return b.add(o)
}

func (b *bundle) relate(source, target, why string) {
	o := b.object("relationship", source+target)
	o.Relationship, o.Source, o.Target, o.Description = "related-to", source, target, why
	b.add(o)
}
