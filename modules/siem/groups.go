package main

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"cordon/modules/sdk"
)

func (x index) groupingsOf(argument string) (by []column, err error) {
	for _, name := range sdk.List(strings.ToLower(argument)) {
		at := slices.IndexFunc(x.groupings, func(c column) bool { return c.name == name || c.fields == name })
		if at < 0 {
			return nil, sdk.Errorf(sdk.Invalid, "cannot group by %q; use any of %s",
				sdk.Clip(name, 40), strings.Join(namesOf(x.groupings), ","))
		}
		if !slices.Contains(by, x.groupings[at]) {
			by = append(by, x.groupings[at])
		}
	}
	return by, nil
}

// A group is one row. The indexer groups by each field of a column, so several of its buckets may make one.
type group struct {
	values      []string
	count       int
	level       float64
	first, last string
	label       string
}

func (g *group) add(b bucket) {
	g.count += b.Count
	if b.Level.Value != nil {
		const tenths = 10 // a score is stored with less precision than it is returned
		g.level = max(g.level, float64(int(*b.Level.Value*tenths+0.5))/tenths)
	}
	if first := stamp(b.First.Value); first != "" {
		g.first, g.last = min(cmp.Or(g.first, first), first), max(g.last, stamp(b.Last.Value))
	}
	if len(b.Label.Buckets) > 0 {
		g.label = b.Label.Buckets[0].Key
	}
}

const bucketsPerRequest, maxBuckets = 2000, 20_000

// groups has the indexer count, and goes through all its buckets, so that each count is exact.
func (q *inquiry) groups(by []column) (all []*group, err error) {
	buckets := &composite{Size: bucketsPerRequest}
	each := map[string]aggregation{
		"level": {Max: &over{Field: q.level}},
		"first": {Min: &over{Field: q.time}}, "last": {Max: &over{Field: q.time}},
	}
	for _, c := range by {
		for _, field := range sdk.List(c.fields) {
			source := aggregation{Terms: &over{Field: field, KeepMissing: true}}
			if field == q.time {
				source = aggregation{Dates: &over{Field: field, KeepMissing: true, Interval: c.name}}
			}
			buckets.Sources = append(buckets.Sources, map[string]aggregation{c.name + " " + field: source})
		}
		if c.name == "rule" {
			each["label"] = aggregation{Terms: &over{Field: "rule.description", Size: 1}}
		}
	}
	known := map[string]*group{}
	for seen := 0; ; seen += bucketsPerRequest {
		f, err := q.send(search{Aggs: map[string]aggregation{"groups": {Composite: buckets, Aggs: each}}})
		if err != nil {
			return nil, err
		}
		page := f.Aggregations.Groups
		for _, b := range page.Buckets {
			values := q.valuesOf(by, b)
			key := strings.Join(values, "\x00")
			if known[key] == nil {
				known[key] = &group{values: values}
				all = append(all, known[key])
			}
			known[key].add(b)
		}
		if len(page.Buckets) < bucketsPerRequest {
			return all, nil
		}
		buckets.After = page.After
		if seen+bucketsPerRequest >= maxBuckets || sdk.TimeIsShort() {
			q.result.Incomplete("there are more groups than were read; narrow the query, or group by less")
			return all, nil
		}
	}
}

var intervalLayouts = map[string]string{"hour": "2006-01-02T15", "day": time.DateOnly}

func (q *inquiry) valuesOf(by []column, b bucket) (values []string) {
	for _, c := range by {
		var own []string
		for _, field := range sdk.List(c.fields) {
			raw := b.Key[c.name+" "+field]
			var text string
			if json.Unmarshal(raw, &text) != nil { // it is a number
				text = string(raw)
			}
			if millis, err := strconv.ParseInt(text, 10, 64); err == nil && field == q.time {
				text = time.UnixMilli(millis).UTC().Format(intervalLayouts[c.name])
			}
			own = append(own, text)
		}
		values = append(values, firstOf(own))
	}
	return values
}

func (q *inquiry) groupTable(by []column) (sdk.Text, error) {
	groups, err := q.groups(by)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(groups, func(a, b *group) int {
		if by[0].fields == q.time {
			return slices.Compare(a.values, b.values)
		}
		return cmp.Or(cmp.Compare(b.level, a.level), b.count-a.count, slices.Compare(a.values, b.values))
	})
	columns := []string{"count", "max_level"}
	for _, c := range by {
		columns = append(columns, c.name)
		if c.name == "rule" {
			columns = append(columns, "description")
		}
	}
	q.totals.Groups = len(groups)
	return q.result.Table(q.totals, append(columns, "first", "last"), len(groups), func(i int) sdk.Row {
		g := groups[i]
		row := sdk.Row{g.count, g.level}
		for i, value := range g.values {
			row = append(row, sdk.Clip(value, maxCell))
			if by[i].name == "rule" {
				row = append(row, sdk.Clip(g.label, maxCell))
			}
		}
		return append(row, g.first, g.last)
	})
}
