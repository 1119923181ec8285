package osv

import (
	"slices"
	"strings"

	"cordon/modules/sdk/finding"
	"cordon/modules/sdk/wire"
)

// An indexRecord is an advisory as the index holds it.
type indexRecord struct {
	// source is the file that it came from.
	source       string
	id, headline string
	aliases      []string
	targets      []target
}

// A target is a package that an advisory is about.
type target struct {
	packageName
	severity finding.Severity
	ranges   [][]event
	// versions has the sorted Order keys of those that are listed one by one.
	versions []string
}

// recordOf keeps what an advisory says of the known Ecosystems.
func recordOf(source string, a *advisory) indexRecord {
	r := indexRecord{source: source, id: a.ID, headline: a.headline(), aliases: a.Aliases}
	for i := range a.Affected {
		entry := &a.Affected[i]
		ecosystem := Ecosystem(strings.TrimSpace(entry.Package.Ecosystem))
		if ecosystem.Set() == 0 {
			continue
		}
		name := ecosystem.Canonical(strings.TrimSpace(entry.Package.Name))
		t := target{packageName: packageName{ecosystem, name}, severity: a.severity(entry)}
		for _, span := range entry.Ranges {
			if span.Type != "GIT" { // commits cannot be ordered without the repository
				t.ranges = append(t.ranges, span.Events)
			}
		}
		for _, version := range entry.Versions {
			if key, ok := ecosystem.Order(version); ok {
				t.versions = append(t.versions, key)
			}
		}
		slices.Sort(t.versions)
		r.targets = append(r.targets, t)
	}
	return r
}

func (r *indexRecord) encode(w *wire.Writer) {
	w.Text(r.source)
	w.Text(r.id)
	w.Text(r.headline)
	w.Texts(r.aliases)
	w.Int(len(r.targets))
	for _, t := range r.targets {
		w.Text(string(t.ecosystem))
		w.Text(t.canonical)
		w.Int(int(t.severity))
		w.Texts(t.versions)
		w.Int(len(t.ranges))
		for _, events := range t.ranges {
			w.Int(len(events))
			for _, e := range events {
				w.Text(e.Introduced)
				w.Text(e.Fixed)
				w.Text(e.LastAffected)
			}
		}
	}
}

func decodeRecord(r *wire.Reader) *indexRecord {
	decoded := &indexRecord{source: r.Text(), id: r.Text(), headline: r.Text(), aliases: r.Texts()}
	for range r.Int() {
		name := packageName{Ecosystem(r.Text()), r.Text()}
		t := target{packageName: name, severity: finding.Severity(r.Int()), versions: r.Texts()}
		for range r.Int() {
			events := make([]event, r.Int())
			for i := range events {
				events[i] = event{Introduced: r.Text(), Fixed: r.Text(), LastAffected: r.Text()}
			}
			t.ranges = append(t.ranges, events)
		}
		decoded.targets = append(decoded.targets, t)
	}
	return decoded
}
