package compile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"cordon/modules/internal/sigma"
	"cordon/modules/internal/yamltree"
)

const (
	// maxInputs bounds the rules, and the fields, that a correlation names.
	maxInputs = 64
	// maxChain bounds how many correlations may build on one another.
	maxChain = 8
)

// links are what a correlation says of other rules.
type links struct {
	names []string
	// aliases has the aliases of each of the names.
	aliases  [][]sigma.Alias
	generate bool
	// counted is the one input of a rule that counts in its condition.
	counted *draft

	inputs []*draft
	// height counts the correlations in its longest chain. It is 0 until the inputs are found.
	height int
}

var correlationKeys = []string{"type", "rules", "group-by", "timespan", "condition", "aliases", "generate", "field"}

func (d *draft) readCorrelation(n, generate yamltree.Node) (err error) {
	for key := range n.Members() {
		if !slices.Contains(correlationKeys, key) {
			return fmt.Errorf("a correlation has no key %.40q; it takes %s", key, strings.Join(correlationKeys, ", "))
		}
	}
	c := &sigma.Correlation{
		Type: sigma.CorrelationType(n.Get("type").Text()), GroupBy: texts(n.Get("group-by")),
		Field: cmp.Or(n.Get("condition", "field").Text(), n.Get("field").Text()),
	}
	d.Correlation = c
	d.links = &links{names: texts(n.Get("rules"))}
	d.links.generate = strings.EqualFold(cmp.Or(n.Get("generate").Text(), generate.Text()), "true")
	if len(d.links.names) == 0 || max(len(d.links.names), len(c.GroupBy)) > maxInputs {
		return fmt.Errorf("a correlation takes from 1 to %d rules, and at most as many fields", maxInputs)
	}
	if c.Timespan, err = parseTimespan(n.Get("timespan").Text()); err != nil {
		return err
	}
	if c.Bounds, err = readBounds(n.Get("condition")); err != nil {
		return err
	}
	d.size = len(c.Field) + len(strings.Join(c.GroupBy, "")) + maxInputs*nodeBytes
	for _, name := range d.links.names {
		var aliases []sigma.Alias
		for alias, fields := range n.Get("aliases").Members() {
			if field := fields.Get(name).Text(); field != "" {
				aliases = append(aliases, sigma.Alias{Name: alias, Field: field})
				d.size += len(alias) + len(field) + nodeBytes
			}
		}
		d.links.aliases = append(d.links.aliases, aliases)
	}
	return checkType(c, len(d.links.names))
}

// checkType also gives a temporal correlation its usual condition: that every input matches.
func checkType(c *sigma.Correlation, inputs int) error {
	switch c.Type {
	case sigma.Temporal, sigma.TemporalOrdered:
		every := []sigma.Bound{{Relation: "gte", Number: float64(inputs)}}
		if c.Bounds == nil {
			c.Bounds = every
		}
		if c.Type == sigma.TemporalOrdered && !slices.Equal(c.Bounds, every) {
			return errors.New("temporal_ordered takes no condition but that all of its rules match")
		}
		c.Field = ""
	case sigma.EventCount:
		c.Field = ""
	case sigma.ValueCount, sigma.ValueSum, sigma.ValueAverage:
		if c.Field == "" {
			return fmt.Errorf("%s needs one field in its condition", c.Type)
		}
	default:
		return fmt.Errorf("the correlation type %q is not supported", c.Type)
	}
	if c.Bounds == nil {
		return fmt.Errorf("%s needs a condition, such as gte: 10", c.Type)
	}
	return nil
}

func readBounds(condition yamltree.Node) (bounds []sigma.Bound, err error) {
	if condition.Exists() && !condition.IsMap() {
		return nil, errors.New("a correlation's condition must be a map, such as gte: 10")
	}
	for key, value := range condition.Members() {
		number, isNumber := sigma.ParseNumber(value.Text())
		switch {
		case key == "field":
		case !slices.Contains(sigma.Relations, key) || !isNumber:
			return nil, fmt.Errorf("%q in the correlation's condition is not a comparison with a number", key)
		default:
			bounds = append(bounds, sigma.Bound{Relation: key, Number: number})
		}
	}
	return bounds, nil
}

const (
	day = 24 * time.Hour
	// forever is longer than any log.
	forever = time.Duration(math.MaxInt64)
)

var timeUnits = map[string]time.Duration{
	"s": time.Second, "m": time.Minute, "h": time.Hour, "d": day, "w": 7 * day, "M": 30 * day, "y": 365 * day,
}

func parseTimespan(text string) (time.Duration, error) {
	digits := text[:max(len(text)-1, 0)]
	count, err := strconv.ParseUint(digits, 10, 31)
	unit := timeUnits[text[len(digits):]]
	if err != nil || unit == 0 || time.Duration(count) > forever/unit {
		return 0, fmt.Errorf("the timespan %q is not a number and a unit, such as 5m", text)
	}
	return time.Duration(count) * unit, nil
}

var (
	aggregation = regexp.MustCompile(
		`^\s*(count|sum|avg)\(\s*([^\s()]*)\s*\)\s*(?:by\s+([^<>=]+?))?\s*(<=|>=|==|<|>|=)\s*(\d{1,15})\s*$`)
	relations        = map[string]string{"<": "lt", "<=": "lte", ">": "gt", ">=": "gte", "=": "eq", "==": "eq"}
	aggregationTypes = map[string]sigma.CorrelationType{
		"count": sigma.ValueCount, "sum": sigma.ValueSum, "avg": sigma.ValueAverage,
	}
)

// readAggregation makes a rule with Sigma 1's "| count(field) by group > 5" a correlation of what it counts.
func (d *draft) readAggregation(text, timeframe string, counted *draft) (err error) {
	parts := aggregation.FindStringSubmatch(text)
	if parts == nil {
		return errors.New("after | a condition takes only count, sum or avg, such as count() by user > 5")
	}
	function, field, groups, relation, limit := parts[1], parts[2], parts[3], parts[4], parts[5]
	number, _ := sigma.ParseNumber(limit)
	c := &sigma.Correlation{
		Type: aggregationTypes[function], Field: field, Timespan: forever,
		GroupBy: strings.Fields(strings.ReplaceAll(groups, ",", " ")),
		Bounds:  []sigma.Bound{{Relation: relations[relation], Number: number}},
	}
	if function == "count" && field == "" {
		c.Type = sigma.EventCount
	}
	if len(c.GroupBy) > maxInputs {
		return fmt.Errorf("it groups by more than %d fields", maxInputs)
	}
	if timeframe != "" {
		if c.Timespan, err = parseTimespan(timeframe); err != nil {
			return err
		}
	}
	d.Condition, d.Correlation = nil, c
	d.links = &links{counted: counted, inputs: []*draft{counted}, aliases: make([][]sigma.Alias, 1), height: 1}
	return checkType(c, 1)
}

var errChain = fmt.Errorf("its correlations refer to themselves, or build on more than %d others", maxChain)

// link finds a correlation's inputs, or refuses it. Depth counts the correlations that wait for it.
func (d *draft) link(byName map[string][]*draft, depth int) {
	if d.err != nil || d.links == nil || d.links.height > 0 {
		return
	}
	d.err = errChain // what a correlation finds if it comes back to this one
	height := 1
	for _, name := range d.links.names {
		if len(byName[name]) != 1 {
			d.err = fmt.Errorf("%d rules in this set have the id or name %q, and it needs one", len(byName[name]), name)
			return
		}
		input := byName[name][0]
		if depth > maxDepth {
			return
		}
		input.link(byName, depth+1)
		if input.err != nil {
			if !errors.Is(input.err, errChain) {
				d.err = fmt.Errorf("its rule %q was refused", name)
			}
			return
		}
		if input.links != nil {
			height = max(height, input.links.height+1)
		}
		d.links.inputs = append(d.links.inputs, input)
	}
	if height <= maxChain {
		d.err, d.links.height = nil, height
	}
}

func (d *draft) numberInputs(numbers map[*draft]int) {
	if d.links == nil {
		return
	}
	for i, input := range d.links.inputs {
		numbered := sigma.Input{Rule: numbers[input], Aliases: d.links.aliases[i]}
		d.Correlation.Inputs = append(d.Correlation.Inputs, numbered)
	}
}

// silenced returns the rules that correlations read, unless one of those asks for their matches too.
func silenced(rules []*draft) map[*draft]bool {
	silent := map[*draft]bool{}
	for _, d := range rules {
		if d.err != nil || d.links == nil {
			continue
		}
		for _, input := range d.links.inputs {
			wasSilent, isRead := silent[input]
			silent[input] = !d.links.generate && (wasSilent || !isRead)
		}
	}
	return silent
}
