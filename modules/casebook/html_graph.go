package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"cordon/modules/internal/casefile"
	"cordon/modules/sdk"
)

const (
	maxGraphNodes = 24
	maxGraphLinks = 72
	rowHeight     = 46
)

// kindOrder runs from where an attack comes from to what it leaves behind.
var kindOrder = []string{
	casefile.Address, casefile.Domain, casefile.Account, casefile.Host, casefile.Process, casefile.File,
}

// An edge joins two nodes, by their places in a list.
type edge struct{ from, to, evidence int }

// edgesOf returns the best attested first.
func edgesOf(nodes []*casefile.Node) (edges []edge) {
	for from, n := range nodes {
		for _, link := range n.Links(nodes[from+1:]) {
			edges = append(edges, edge{from, slices.Index(nodes, link.To), len(link.Evidence)})
		}
	}
	slices.SortStableFunc(edges, func(a, b edge) int { return b.evidence - a.evidence })
	return edges
}

// graph takes the riskiest node first. It is drawn twice, and the style shows the drawing that fits.
func (p *page) graph(all []*casefile.Node) {
	if len(all) == 0 {
		return
	}
	nodes := slices.Clone(all[:min(len(all), maxGraphNodes)])
	slices.SortStableFunc(nodes, func(a, b *casefile.Node) int {
		return slices.Index(kindOrder, a.Entity.Kind()) - slices.Index(kindOrder, b.Entity.Kind())
	})
	edges := edgesOf(nodes)
	p.add(`<section id="graph"><h2>Evidence graph</h2><p class="quiet">` +
		`A line joins two things that one piece of evidence names, and is thicker for more. The numbers are risks.`)
	if len(all) > len(nodes) {
		p.add(" These are the {} riskiest of {} entities.", number(len(nodes)), number(len(all)))
	}
	if len(edges) > maxGraphLinks {
		p.add(" Of their {} links, the {} with most evidence are drawn.", number(len(edges)), number(maxGraphLinks))
		edges = edges[:maxGraphLinks]
	}
	p.add("</p>")
	p.draw(ring(len(nodes)), nodes, edges)
	p.draw(column(len(nodes)), nodes, edges)
	p.legend("critical", "high", "medium", "low", "none")
	p.add("</section>\n")
}

// A layout gives each node a row of its own on one side, so that no labels overlap and no line crosses one.
type layout struct {
	class         string
	width, height int
	// hub is the x that lines bend towards. Labels are on the side away from it.
	hub          int
	labelColumns int
	places       []point
}

type point struct{ x, y int }

// ring runs down the left of an ellipse, and then down its right.
func ring(nodes int) layout {
	rows := (nodes + 1) / 2
	l := layout{class: "wide", width: 920, height: rows * rowHeight, hub: 460, labelColumns: 30}
	const narrowest, bulge = 100, 90
	for i := range nodes {
		y := i%rows*rowHeight + rowHeight/2
		fromMiddle := 2*float64(y)/float64(l.height) - 1
		reach := narrowest + int(bulge*math.Sqrt(1-fromMiddle*fromMiddle))
		if i < rows {
			reach = -reach
		}
		l.places = append(l.places, point{l.hub + reach, y})
	}
	return l
}

// column is for a phone.
func column(nodes int) layout {
	l := layout{class: "narrow", width: 350, height: nodes * rowHeight, hub: -30, labelColumns: 26}
	for i := range nodes {
		l.places = append(l.places, point{116, i*rowHeight + rowHeight/2})
	}
	return l
}

// path bends a line further for nodes that are further apart, so that those on one side nest.
func (l layout) path(e edge) string {
	a, b := l.places[e.from], l.places[e.to]
	apart := max(a.y-b.y, b.y-a.y)
	bend := func(end point) int { return end.x + (l.hub-end.x)*(l.height+3*apart)/(4*l.height) }
	return fmt.Sprintf("M%d %dC%d %d %d %d %d %d", a.x, a.y, bend(a), a.y, bend(b), b.y, b.x, b.y)
}

func (p *page) draw(l layout, nodes []*casefile.Node, edges []edge) {
	p.add(`<svg class="graph {}" viewBox="0 0 {} {}">`, l.class, number(l.width), number(l.height))
	const thickest = 4
	for _, e := range edges {
		thickness := 1 + (thickest-1)*(e.evidence-1)/max(edges[0].evidence-1, thickest-1)
		p.add(`<path d="{}" stroke-width="{}"><title>{} and {}: {}</title></path>`,
			l.path(e), number(thickness),
			nodes[e.from].Entity.Name(), nodes[e.to].Entity.Name(), sdk.Count(e.evidence, "piece"))
	}
	for i, n := range nodes {
		at, labelX, anchor := l.places[i], "22", "start"
		if at.x < l.hub {
			labelX, anchor = "-22", "end"
		}
		p.add(`<a href="#e{}"><g transform="translate({} {})" text-anchor="{}"><title>{}</title>`,
			number(n.Evidence[0].Order), number(at.x), number(at.y), anchor, string(n.Entity))
		p.add(`<circle r="15" class="{}"/><text y="4" class="points">{}</text>`, n.Risk().Level, number(n.Score))
		p.add(`<text x="{}" y="-2" class="name">{}</text>`, labelX, labelOf(n.Entity, l.labelColumns))
		p.add(`<text x="{}" y="13" class="quiet">{}, in {}</text></g></a>`+"\n",
			labelX, shorten(n.Entity.Kind(), len(casefile.Account)), sdk.Count(len(n.Evidence), "piece"))
	}
	p.add("</svg>")
}

// labelOf drops the folders of a path that is too long, since its end says most.
func labelOf(e casefile.Entity, columns int) string {
	name := e.Name()
	if at := strings.LastIndexAny(name, `/\`); at > 0 && widthOf(visible(name)) > columns {
		name = "…" + name[at:]
	}
	return shorten(name, columns)
}
