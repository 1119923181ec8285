package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"cordon/modules/internal/casefile"
	"cordon/modules/sdk"
)

const (
	maxLanes = 12
	// laneSteps is how many places a lane has. Records in one place share a mark.
	laneSteps = 100
)

// A lane is the records of one host.
type lane struct {
	host    string
	records []*casefile.Item
	// weight is that of its gravest finding.
	weight int
}

func weightOf(c *casefile.Case, it *casefile.Item) int {
	if f := c.Gravest(it); f != nil {
		return f.Weight()
	}
	return 0
}

// lanesOf returns the gravest host first.
func lanesOf(c *casefile.Case) (lanes []*lane) {
	byHost := map[string]*lane{}
	for _, it := range c.Evidence {
		if it.Kind != casefile.LogRecord || it.Time.IsZero() {
			continue
		}
		host := casefile.HostName(it.Host)
		l := byHost[host]
		if l == nil {
			l = &lane{host: cmp.Or(host, "(no host)")}
			byHost[host], lanes = l, append(lanes, l)
		}
		l.records, l.weight = append(l.records, it), max(l.weight, weightOf(c, it))
	}
	slices.SortStableFunc(lanes, func(a, b *lane) int { return b.weight - a.weight })
	return lanes
}

// timeline places its marks by percentages, so that it fits any width without shrinking them.
func (p *page) timeline() {
	lanes := lanesOf(p.c)
	if len(lanes) == 0 {
		return
	}
	p.add(`<section id="timeline"><h2>Timeline by host</h2><p class="quiet">` +
		`Each mark leads to its evidence. A larger one stands for several records, and leads to the gravest.`)
	drawn := 0
	for _, l := range lanes {
		drawn += len(l.records)
	}
	if drawn < len(p.c.Evidence) {
		p.add(" Whole files and records with no time ({}) are not drawn.", sdk.Count(len(p.c.Evidence)-drawn, "piece"))
	}
	if len(lanes) > maxLanes {
		p.add(" Of {} hosts, the {} with the gravest findings have a lane each.", number(len(lanes)), number(maxLanes))
		rest := &lane{host: "(" + sdk.Count(len(lanes)-maxLanes, "other host") + ")"}
		for _, l := range lanes[maxLanes:] {
			rest.records = append(rest.records, l.records...)
		}
		lanes = append(lanes[:maxLanes], rest)
	}
	p.add(`</p><div class="lanes">`)
	for _, l := range lanes {
		p.lane(l)
	}
	p.axis()
	p.add("</div>")
	p.legend("critical", "high", "medium", "low", casefile.FeedHit, "none")
	p.add("</section>\n")
}

// stepOf returns a time's place in the case's span. A Duration would hold only 292 years.
func (p *page) stepOf(t time.Time) int {
	first, last := float64(p.c.Span.First.UnixMicro()), float64(p.c.Span.Last.UnixMicro())
	if first == last {
		return laneSteps / 2
	}
	return int((float64(t.UnixMicro()) - first) / (last - first) * laneSteps)
}

func (p *page) lane(l *lane) {
	type mark struct {
		gravest             *casefile.Item
		step, weight, count int
	}
	marks := make([]mark, laneSteps+1)
	for _, it := range l.records {
		step, weight := p.stepOf(it.Time), weightOf(p.c, it)
		m := &marks[step]
		if m.count == 0 || weight > m.weight {
			m.gravest, m.step, m.weight = it, step, weight
		}
		m.count++
	}
	marks = slices.DeleteFunc(marks, func(m mark) bool { return m.count == 0 })
	// The gravest are drawn last, on top.
	slices.SortStableFunc(marks, func(a, b mark) int { return a.weight - b.weight })

	p.add(`<p>{} <span class="quiet">{}</span></p><svg height="32"><line x2="100%" y1="16" y2="16"/>`,
		shorten(l.host, 40), sdk.Count(len(l.records), "record"))
	for _, m := range marks {
		radius, title := 6, timeWords(m.gravest)+" "+m.gravest.Summary
		if m.count > 1 {
			radius, title = 9, fmt.Sprintf("%s (and %d more)", title, m.count-1)
		}
		p.add(`<a href="#e{}"><circle class="{}" cx="{}%" cy="16" r="{}"><title>{}</title></circle></a>`,
			number(m.gravest.Order), classOf(p.c.Gravest(m.gravest)), number(m.step), number(radius), title)
	}
	p.add("</svg>\n")
}

func (p *page) axis() {
	first, last := p.c.Span.First.UnixMicro(), p.c.Span.Last.UnixMicro()
	p.add(`<p></p><svg height="42">`)
	for _, tick := range []struct {
		percent       int64
		anchor, class string
	}{{0, "start", ""}, {25, "middle", "wide"}, {50, "middle", ""}, {75, "middle", "wide"}, {100, "end", ""}} {
		if first == last && tick.percent != 50 {
			continue
		}
		when := time.UnixMicro(first + int64((float64(last)-float64(first))*float64(tick.percent)/100)).UTC()
		x := fmt.Sprintf("%d%%", tick.percent)
		p.add(`<g class="{}" text-anchor="{}"><line x1="{}" x2="{}" y2="6"/>`, tick.class, tick.anchor, x, x)
		p.add(`<text x="{}" y="21">{}</text><text x="{}" y="37" class="quiet">{}</text></g>`,
			x, when.Format(time.TimeOnly), x, when.Format(time.DateOnly))
	}
	p.add("</svg>")
}

func (p *page) legend(classes ...string) {
	p.add(`<p class="legend">`)
	for _, class := range classes {
		p.add(`<span class="{}">{}</span> `, class, class)
	}
	p.add("</p>")
}
