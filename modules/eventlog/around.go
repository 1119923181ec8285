package main

import (
	"cmp"
	"slices"
	"time"

	"cordon/modules/internal/logs"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
	"cordon/modules/sdk/sweep"
)

type aroundTotals struct {
	Ref string `json:"ref"`
	// Before and After count the records on each side.
	Before int `json:"before"`
	After  int `json:"after"`
	Files  int `json:"files"`
}

// around lists the records nearest in time, in order. Each further page has the next nearest on both sides.
func (p *pivot) around(e *logs.Entry) (sdk.Text, error) {
	self := record.Hit{Place: p.from, Time: e.Time()}
	if self.Time.IsZero() {
		p.args.Path = p.from.Path
		p.result.Add("this record has no time, so its neighbours are only those of its own file")
	}
	before, _ := record.NewAnswer(record.Query{Order: record.Newest}, p.result) // it names no field
	after, _ := record.NewAnswer(record.Query{Order: record.Oldest}, p.result)
	pass := p.pass()
	pass.Tallies, pass.Full = []sweep.Tally{before.Tally(), after.Tally()}, nil
	pass.Visit = func(e *logs.Entry) {
		p.see(e)
		hit := record.Hit{Place: e.Place, Time: e.Time()}
		switch {
		case hit.Time.IsZero() != self.Time.IsZero(), p.isStart(e):
		case hit.Compare(&self) < 0:
			before.Add(e, &e.Place)
		default:
			after.Add(e, &e.Place)
		}
	}
	if err := p.pivotPass(pass); err != nil {
		return nil, err
	}
	return p.neighbourTable(self, before.Rows, after.Rows)
}

// isStart reports whether an entry is the one that the ref names. A part knows offsets, and not the numbers of lines.
func (p *pivot) isStart(e *logs.Entry) bool {
	isSameFile := e.Place.Path == p.from.Path
	return isSameFile && e.Place.Offset == p.from.Offset && (p.args.Channel == "" || e.Place.Number == p.from.Number)
}

// pivotPass is readInto for a tool that has no resume.
func (p *pivot) pivotPass(pass logs.Pass) error {
	err := p.readInto(pass)
	p.result.WithoutResume("query_event_log takes one file at a time, with since and until")
	return err
}

func (p *pivot) neighbourTable(self record.Hit, before, after *sdk.Top[record.Hit]) (sdk.Text, error) {
	// The record comes first, and then the two sides take turns.
	total, even := 1+before.Len()+after.Len(), min(before.Len(), after.Len())
	nearest := func(i int) record.Hit {
		switch i--; {
		case i < 0:
			return self
		case i < 2*even && i%2 == 0:
			return before.At(i / 2)
		case i < 2*even:
			return after.At(i / 2)
		case before.Len() > even:
			return before.At(i - even)
		}
		return after.At(i - even)
	}
	const pageRows = 13
	var page []record.Hit
	for i := p.args.Offset; i < min(total, p.args.Offset+pageRows); i++ {
		page = append(page, nearest(i))
	}
	slices.SortFunc(page, func(a, b record.Hit) int { return a.Compare(&b) })

	t := aroundTotals{self.Ref(), before.Len(), after.Len(), p.covered.Files}
	s := &sheet{query: p.query}
	distance := column{"when", func(e *event, _ int) any {
		gap := e.Time().Sub(self.Time).Round(time.Millisecond)
		return cmp.Or(when(p.isStart(e.Entry), "this one"), when(gap >= 0, "+")+gap.String())
	}}
	names := s.lay(t, append([]column{distance}, s.anyFormat()...), pageRows)
	p.result.Limit = pageRows
	return record.Table(p.result, p, t, names, total, func(i int) record.Hit { return page[i-p.args.Offset] },
		func(r record.Record, _ record.Hit) sdk.Row { return s.row(r.(*event)) })
}
