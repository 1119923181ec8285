package main

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html"
	"slices"
	"strconv"
	"strings"

	"cordon/modules/internal/casefile"
	"cordon/modules/sdk"
)

func init() { formats["html"] = format{write: writeHTML, records: true} }

//go:embed report.css
var reportStyle string

// A page is a report being written. A case's text reaches it only as the values of add.
// html/template would do the same, but makes the module larger for every other call, and is slow in the sandbox.
type page struct {
	out bytes.Buffer
	c   *casefile.Case
}

// markup is HTML of our own. Only a constant converts to it unasked.
type markup string

// add writes a template with each {} replaced by the next value, as text. Attributes must be in double quotes.
func (p *page) add(template markup, values ...string) {
	rest := string(template)
	for _, value := range values {
		before, after, _ := strings.Cut(rest, "{}")
		p.out.WriteString(before)
		p.out.WriteString(html.EscapeString(visible(value)))
		rest = after
	}
	p.out.WriteString(rest)
}

func number(n int) string { return strconv.Itoa(n) }

func writeHTML(c *casefile.Case) ([]byte, error) {
	p, risk := &page{c: c}, c.Risk()
	p.head()
	p.summary(risk)
	p.notes()
	p.timeline()
	p.tactics(risk.Tactics)
	p.graph(c.Nodes())
	p.evidence()
	p.add("<footer>Cordon copied each record from its file. <code>cordon case verify</code> checks them again. " +
		"All times are UTC.</footer>\n</main></body></html>\n")
	return p.out.Bytes(), nil
}

func (p *page) head() {
	digest := sha256.Sum256([]byte(reportStyle))
	p.add(`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; style-src 'sha256-{}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Case {}</title>
`, base64.StdEncoding.EncodeToString(digest[:]), p.c.Name)
	p.add("<style>" + markup(reportStyle) + "</style></head>\n<body><main>\n")
}

func (p *page) summary(risk casefile.Risk) {
	p.add(`<header><p class="quiet">Cordon case report</p><h1>{}</h1><dl class="facts">`, p.c.Name)
	for _, f := range factsOf(p.c) {
		p.add("<div><dt>{}</dt><dd>{}</dd></div>", f.name, f.value)
	}
	p.add("</dl></header>\n")
	for _, sentence := range missing(p.c) {
		p.add(`<p class="missing">{}</p>`+"\n", sentence)
	}
	p.add(`<section id="risk"><h2>Risk</h2><div class="risk"><p class="score {}"><b>{}</b> of 100 <span>{}</span></p>`,
		risk.Level, number(risk.Score), risk.Level)
	if len(risk.Reasons) == 0 {
		p.add("<p>{}</p></div></section>\n", noReasons)
		return
	}
	p.reasons(risk)
	p.add("</div></section>\n")
}

func (p *page) reasons(risk casefile.Risk) {
	sum := 0
	p.add("<ul>")
	for _, reason := range risk.Reasons {
		sum += reason.Points
		p.add("<li><b>+{}</b><span>{}", number(reason.Points), reason.Why)
		if it := evidenceFor(p.c, reason); it != nil {
			id := number(it.Order)
			p.add(` <a href="#e{}">evidence&nbsp;{}</a>`, id, id)
		}
		p.add("</span></li>\n")
	}
	if sum > risk.Score {
		p.add(`<li class="quiet"><b>{}</b><span>in all. The score stops at 100.</span></li>`, number(sum))
	}
	p.add("</ul>")
}

// evidenceFor returns the piece that a reason names, or nil. Once a log is rotated, two pieces may have one ref.
func evidenceFor(c *casefile.Case, reason casefile.Reason) *casefile.Item {
	for _, it := range c.Evidence {
		for f := range c.EachFinding(it) {
			if f.Words() == reason.Why && it.Ref() == reason.Ref {
				return it
			}
		}
	}
	return nil
}

// tactics shows those that scored, each with the rules that name it.
func (p *page) tactics(tactics []string) {
	if len(tactics) == 0 {
		return
	}
	var rules []*casefile.Finding
	seen := map[*casefile.Finding]bool{}
	for _, it := range p.c.Evidence {
		for f := range p.c.EachFinding(it) {
			if !seen[f] && f.Weight() > 0 {
				seen[f], rules = true, append(rules, f)
			}
		}
	}
	slices.SortStableFunc(rules, func(a, b *casefile.Finding) int { return b.Weight() - a.Weight() })
	p.add(`<section id="tactics"><h2>ATT&amp;CK tactics</h2>` +
		`<p class="quiet">Those that the matching rules name, in the order of an attack.</p><ol class="tactics">`)
	for _, tactic := range tactics {
		isOther := func(f *casefile.Finding) bool { return !slices.Contains(f.Tactics, tactic) }
		p.tactic(tactic, slices.DeleteFunc(slices.Clone(rules), isOther))
	}
	p.add("</ol></section>\n")
}

// tactic takes at least one rule, the gravest first.
func (p *page) tactic(name string, rules []*casefile.Finding) {
	const most = 4
	p.add(`<li class="{}"><h3>{}</h3><div>`, classOf(rules[0]), strings.ReplaceAll(name, "-", " "))
	for _, f := range rules[:min(len(rules), most)] {
		p.add(`<p>{} <span class="quiet">{}</span></p>`, f.Title, strings.Join(f.Techniques, ", "))
	}
	if len(rules) > most {
		p.add(`<p class="quiet">and {}</p>`, sdk.Count(len(rules)-most, "more rule"))
	}
	p.add("</div></li>\n")
}

// classOf returns the style of a finding, which may be nil.
func classOf(f *casefile.Finding) string {
	if f == nil || f.Weight() == 0 { // only the known levels have a weight
		return "none"
	}
	return f.Level
}

func (p *page) notes() {
	notes := notesOf(p.c)
	if len(notes) == 0 {
		return
	}
	p.add(`<section id="notes"><h2>The agent's notes</h2><p class="quiet">{}</p>`, notesCaveat)
	for _, note := range notes {
		p.add(`<blockquote><p class="quiet">The agent wrote, at {}</p><p>{}</p></blockquote>`+"\n",
			sdk.Stamp(note.Added), noteWords(note))
	}
	p.add("</section>\n")
}

func (p *page) evidence() {
	if len(p.c.Evidence) == 0 {
		return
	}
	p.add(`<section id="evidence"><h2>Evidence</h2><p class="quiet">All of it, oldest first.</p>`)
	for _, it := range p.c.Evidence {
		id := number(it.Order)
		p.add(`<article id="e{}" class="{}"><h3>{} <span>{}</span> <a href="#e{}">evidence&nbsp;{}</a></h3><p>{}</p>`,
			id, classOf(p.c.Gravest(it)), timeWords(it), it.Host, id, id, it.Summary)
		for f := range p.c.EachFinding(it) {
			p.add(`<p class="found {}">{}</p>`, classOf(f), findingWords(f))
		}
		p.add(`<p class="source">{}<br>SHA-256 of the file: {}</p>`, it.Ref(), it.File.SHA256)
		p.record(copyOf(it))
		p.add("</article>\n")
	}
	p.add("</section>\n")
}

func (p *page) record(record casefile.Copy) {
	if len(record.Fields) == 0 {
		return
	}
	p.add("<details><summary>Record</summary><dl>")
	for _, field := range record.Fields {
		lines := linesOf(field[1])
		p.add("<dt>{}<dd>{}", field[0], lines[0])
		for _, line := range lines[1:] {
			p.add("\n{}", line)
		}
	}
	p.add("</dl>")
	if record.Clipped {
		p.add(`<p class="quiet">{}</p>`, clippedCopy)
	}
	p.add("</details>")
}
