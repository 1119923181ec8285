package main

import (
	"bytes"
	"fmt"
	"strings"

	"cordon/modules/internal/casefile"
	"cordon/modules/sdk"
)

// All of a case's text is written as code. Backslashes would not do: GitHub links addresses in spite of them.
// There are no tables, since renderers disagree on a bar within code in a cell.

func init() { formats["md"] = format{write: writeMarkdown, records: true} }

type markdown struct{ bytes.Buffer }

func writeMarkdown(c *casefile.Case) ([]byte, error) {
	var m markdown
	fmt.Fprintf(&m, "# Case %s\n\n", code(c.Name))
	for _, sentence := range missing(c) {
		fmt.Fprintf(&m, "**%s**\n\n", sentence)
	}
	for _, f := range factsOf(c) {
		m.item(f.name, f.value)
	}
	m.risk(c.Risk())
	m.notes(notesOf(c))
	m.timeline(c)
	m.entities(c.Nodes())
	m.evidence(c)
	return m.Bytes(), nil
}

// fenced returns visible text, and a run of backticks that is longer than any in it, and no shorter than least.
func fenced(text, least string) (inside, fence string) {
	// GitHub's renderer takes no fence of more than 80.
	const longRun = "````````"
	inside, fence = strings.ReplaceAll(text, longRun+"`", longRun+`\u0060`), least
	for strings.Contains(inside, fence) {
		fence += "`"
	}
	return inside, fence
}

// code writes text as a code span. A renderer drops one space from each end.
func code(text string) string {
	inside, fence := fenced(visible(text), "`")
	if inside == "" || strings.Trim(inside, "` ") != inside {
		inside = " " + inside + " "
	}
	return fence + inside + fence
}

func (m *markdown) item(name, value string) {
	if value != "" {
		m.WriteString("- " + name + ": " + code(value) + "\n")
	}
}

func (m *markdown) risk(r casefile.Risk) {
	fmt.Fprintf(m, "\n## %s\n\n", riskWords(r))
	if len(r.Reasons) == 0 {
		fmt.Fprintln(m, noReasons)
	}
	for _, reason := range r.Reasons {
		fmt.Fprintf(m, "- **+%d** %s", reason.Points, code(reason.Why))
		if reason.Ref != "" {
			fmt.Fprintf(m, ", first at %s", code(reason.Ref))
		}
		fmt.Fprintln(m)
	}
	if len(r.Tactics) > 0 {
		fmt.Fprintf(m, "\nATT&CK tactics: %s.\n", strings.Join(r.Tactics, ", "))
	}
}

func (m *markdown) notes(notes []*casefile.Item) {
	if len(notes) > 0 {
		fmt.Fprintf(m, "\n## The agent's notes\n\n%s\n", notesCaveat)
	}
	for _, note := range notes {
		fmt.Fprintf(m, "\n> %s: %s\n", sdk.Stamp(note.Added), code(noteWords(note)))
	}
}

func (m *markdown) timeline(c *casefile.Case) {
	if len(c.Evidence) > 0 {
		m.WriteString("\n## Timeline\n\n")
	}
	for _, it := range c.Evidence {
		fmt.Fprintf(m, "- **%s**, [evidence %d](#evidence-%[2]d)", timeWords(it), it.Order)
		if it.Host != "" {
			fmt.Fprintf(m, ", on %s", code(it.Host))
		}
		fmt.Fprintf(m, ": %s\n", code(it.Summary))
		if f := c.Gravest(it); f != nil {
			fmt.Fprintf(m, "  - %s\n", code(findingWords(f)))
		}
	}
}

func (m *markdown) entities(nodes []*casefile.Node) {
	if len(nodes) > 0 {
		m.WriteString("\n## Entities\n\n")
	}
	for _, n := range nodes {
		fmt.Fprintf(m, "- %s: risk %d, in %s\n", code(string(n.Entity)), n.Score, sdk.Count(len(n.Evidence), "piece"))
	}
}

func (m *markdown) evidence(c *casefile.Case) {
	if len(c.Evidence) > 0 {
		m.WriteString("\n## Evidence\n")
	}
	for _, it := range c.Evidence {
		fmt.Fprintf(m, "\n### Evidence %d\n\n", it.Order)
		m.item("Time", timeWords(it))
		m.item("Host", it.Host)
		for f := range c.EachFinding(it) {
			m.item("Found", findingWords(f))
		}
		m.item("Ref", it.Ref())
		m.item("SHA-256 of the file", it.File.SHA256)
		m.record(copyOf(it))
	}
}

func (m *markdown) record(record casefile.Copy) {
	if len(record.Fields) == 0 {
		return
	}
	var lines strings.Builder
	for _, field := range record.Fields {
		opening := visible(field[0]) + ": "
		for _, line := range linesOf(field[1]) {
			lines.WriteString(opening + visible(line) + "\n")
			opening = "    "
		}
	}
	inside, fence := fenced(lines.String(), "```")
	fmt.Fprintf(m, "\n%stext\n%s%[1]s\n", fence, inside)
	if record.Clipped {
		fmt.Fprintf(m, "\n%s\n", clippedCopy)
	}
}
