package compile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"cordon/modules/internal/sigma"
)

// A filter adds its condition to that of some rules.
type filter struct {
	*draft
	// rules has their ids or names. If it is nil, they are all those of the filter's log source.
	rules []string
}

func (c *Compiler) addFilter(d *draft, doc document) {
	found, err := readDetection(doc, "filter")
	if err == nil && found.aggregation != "" {
		err = errors.New("a filter cannot count")
	}
	if len(c.filters) == maxFilters {
		err = fmt.Errorf("a set may have %d filters", maxFilters)
	}
	if err == nil {
		err = c.reserve(found.size)
	}
	if err != nil {
		c.refuse(d, err)
		return
	}
	d.Condition, d.size = found.condition, found.size
	f := &filter{d, texts(doc.get("filter", "rules"))}
	if len(f.rules) == 1 && strings.EqualFold(f.rules[0], "any") {
		f.rules = nil
	}
	c.filters = append(c.filters, f)
}

func (c *Compiler) apply(f *filter, byName map[string][]*draft) {
	var named []*draft
	for _, name := range slices.Compact(slices.Sorted(slices.Values(f.rules))) {
		named = append(named, byName[name]...)
	}
	if f.rules == nil {
		named = c.rules
	}
	var targets []*draft
	for _, d := range named {
		if d.links != nil && d.links.counted != nil && f.rules != nil {
			d = d.links.counted
		}
		if d.Condition != nil && f.Logsource.Includes(d.Logsource) {
			targets = append(targets, d)
		}
	}
	if len(targets) == 0 {
		c.refuse(f.draft, errors.New("the filter names no rule of its log source in this set"))
		return
	}
	if c.size+f.size*len(targets) > maxSetBytes {
		c.refuse(f.draft, fmt.Errorf("the filter is too large to add to %d rules", len(targets)))
		return
	}
	c.size += f.size * len(targets)
	for _, d := range targets {
		d.Condition = join(sigma.And, d.Condition, f.Condition)
	}
}
