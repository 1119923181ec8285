package main

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"cordon/modules/internal/casefile"
	"cordon/modules/sdk"
)

func init() { formats["text"] = format{write: writeText} }

const terminalColumns = 120

// A screen is text for a terminal.
type screen struct{ bytes.Buffer }

func writeText(c *casefile.Case) ([]byte, error) {
	var s screen
	s.row("Case ", c.Name)
	for _, f := range factsOf(c) {
		s.row("  "+cell(f.name, 20), f.value)
	}
	for _, sentence := range missing(c) {
		s.row("! ", sentence)
	}
	s.risk(c.Risk())
	s.timeline(c)
	s.entities(c.Nodes())
	s.notes(notesOf(c))
	return s.Bytes(), nil
}

func (s *screen) heading(text string) { s.WriteString("\n" + text + "\n") }

// row writes some cells and then text, which wraps within its own column, and so cannot pass for another row.
func (s *screen) row(cells, text string) {
	indent := widthOf(cells)
	for text = visible(text); ; cells = strings.Repeat(" ", indent) {
		line, rest := cut(text, terminalColumns-indent)
		if space := strings.LastIndexByte(line, ' '); rest != "" && space > len(line)/2 {
			line, rest = line[:space], text[space+1:]
		}
		s.WriteString(strings.TrimRight(cells+line, " ") + "\n")
		if rest == "" {
			return
		}
		text = rest
	}
}

// cell fits text to a column, and adds the gap that follows it.
func cell(text string, columns int) string {
	const gap = 2
	text = shorten(text, columns)
	return text + strings.Repeat(" ", columns+gap-widthOf(text))
}

func widthOf(text string) (columns int) {
	for _, r := range text {
		columns += columnsOf(r)
	}
	return columns
}

func (s *screen) risk(r casefile.Risk) {
	s.heading(riskWords(r))
	if len(r.Reasons) == 0 {
		s.row("  ", noReasons)
	}
	for _, reason := range r.Reasons {
		s.row(fmt.Sprintf("  %+3d  ", reason.Points), reason.Why)
	}
}

func (s *screen) timeline(c *casefile.Case) {
	if len(c.Evidence) == 0 {
		return
	}
	const widestHost = 24
	hostColumns := len("HOST")
	for _, it := range c.Evidence {
		hostColumns = max(hostColumns, widthOf(shorten(it.Host, widestHost)))
	}
	idColumns := max(len("ID"), len(strconv.Itoa(len(c.All))))
	cells := func(id, when, host string) string {
		return "  " + cell(id, idColumns) + cell(when, len("2006-01-02T15:04:05Z")) + cell(host, hostColumns)
	}
	s.heading("Timeline")
	s.row(cells("ID", "TIME", "HOST"), "WHAT")
	under := cells("", "", "")
	for _, it := range c.Evidence {
		s.row(cells(strconv.Itoa(it.Order), timeWords(it), it.Host), it.Summary)
		for f := range c.EachFinding(it) {
			s.row(under[2:]+"! ", findingWords(f))
		}
		s.row(under[2:]+"@ ", it.Ref())
	}
}

func (s *screen) entities(nodes []*casefile.Node) {
	if len(nodes) == 0 {
		return
	}
	const most = 30
	cells := func(risk, evidence, kind string) string {
		return fmt.Sprintf("  %4s  %8s  %s", risk, evidence, cell(kind, len(casefile.Account)))
	}
	s.heading("Entities")
	s.row(cells("RISK", "EVIDENCE", "KIND"), "NAME")
	for _, n := range nodes[:min(len(nodes), most)] {
		s.row(cells(strconv.Itoa(n.Score), strconv.Itoa(len(n.Evidence)), n.Entity.Kind()), n.Entity.Name())
	}
	if len(nodes) > most {
		s.row("  ", fmt.Sprintf("These are the %d riskiest of %d. An export as md lists all.",
			most, len(nodes)))
	}
}

func (s *screen) notes(notes []*casefile.Item) {
	if len(notes) == 0 {
		return
	}
	s.heading("Notes. " + notesCaveat)
	for _, note := range notes {
		s.row("  "+sdk.Stamp(note.Added)+"  ", noteWords(note))
	}
}
