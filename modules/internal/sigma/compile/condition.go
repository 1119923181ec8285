package compile

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"cordon/modules/internal/sigma"
	"cordon/modules/internal/yamltree"
)

const (
	// maxDepth bounds how deep a condition's parentheses, and a search's lists, are nested.
	maxDepth = 64
	// maxSearches bounds a detection's named searches, and maxConditionBytes its condition.
	maxSearches       = 2000
	maxConditionBytes = 16 << 10
)

var errTooLarge = fmt.Errorf("it comes to more than %d MiB of values", maxRuleBytes>>20)

// A detection is the searches of a rule or a filter, and the condition that joins them.
type detection struct {
	condition *sigma.Node
	// aggregation is what follows a | in the condition.
	aggregation string
	// size grows with each use of a search.
	size int

	written  map[string]yamltree.Node
	names    []string
	searches map[string]search
	// tokens is what is left of the condition.
	tokens []string
}

type search struct {
	node *sigma.Node
	size int
}

// readDetection reads the section with a key: detection or filter.
func readDetection(doc document, key string) (*detection, error) {
	d := &detection{written: map[string]yamltree.Node{}, searches: map[string]search{}}
	for _, layer := range slices.Backward(doc) {
		maps.Insert(d.written, layer.Get(key).Members())
	}
	conditions := texts(d.written["condition"])
	delete(d.written, "condition")
	delete(d.written, "timeframe")
	if key == "filter" {
		delete(d.written, "rules")
	}
	switch {
	case len(conditions) == 0:
		return nil, fmt.Errorf("its %s has no condition", key)
	case len(d.written) > maxSearches || len(strings.Join(conditions, " ")) > maxConditionBytes:
		return nil, fmt.Errorf("it has over %d searches, or a condition of over %d KiB",
			maxSearches, maxConditionBytes>>10)
	}
	d.names = slices.Sorted(maps.Keys(d.written))
	var alternatives []*sigma.Node
	for _, condition := range conditions {
		node, err := d.parse(condition)
		if err != nil {
			return nil, err
		}
		if d.aggregation != "" && len(conditions) > 1 {
			return nil, errors.New("a list of conditions cannot count")
		}
		alternatives = append(alternatives, node)
	}
	d.condition = join(sigma.Or, alternatives...)
	return d, nil
}

var spaceParentheses = strings.NewReplacer("(", " ( ", ")", " ) ")

func (d *detection) parse(condition string) (*sigma.Node, error) {
	condition, d.aggregation, _ = strings.Cut(condition, "|")
	d.tokens = strings.Fields(spaceParentheses.Replace(condition))
	node, err := d.parseList(sigma.Or, 0)
	if err == nil && len(d.tokens) > 0 {
		return nil, fmt.Errorf("the condition has %q where and, or or its end should be", d.tokens[0])
	}
	return node, err
}

// accept takes the next token if it is a given word.
func (d *detection) accept(word string) bool {
	if len(d.tokens) == 0 || !strings.EqualFold(d.tokens[0], word) {
		return false
	}
	d.tokens = d.tokens[1:]
	return true
}

// parseList reads operands with "or" between them, or with "and", which binds more tightly.
func (d *detection) parseList(op sigma.Op, depth int) (*sigma.Node, error) {
	word, parseOperand := "and", d.parseOperand
	if op == sigma.Or {
		word, parseOperand = "or", func(depth int) (*sigma.Node, error) { return d.parseList(sigma.And, depth) }
	}
	var operands []*sigma.Node
	for more := true; more; more = d.accept(word) {
		operand, err := parseOperand(depth)
		if err != nil {
			return nil, err
		}
		operands = append(operands, operand)
	}
	return join(op, operands...), nil
}

func (d *detection) parseOperand(depth int) (*sigma.Node, error) {
	switch {
	case depth > maxDepth:
		return nil, fmt.Errorf("the condition is nested more than %d deep", maxDepth)
	case len(d.tokens) == 0:
		return nil, errors.New("the condition ends too early")
	case d.accept("not"):
		operand, err := d.parseOperand(depth + 1)
		return not(operand), err
	case d.accept("("):
		inner, err := d.parseList(sigma.Or, depth+1)
		if err == nil && !d.accept(")") {
			return nil, errors.New("the condition lacks a closing parenthesis")
		}
		return inner, err
	case len(d.tokens) >= 3 && strings.EqualFold(d.tokens[1], "of"):
		quantifier, pattern := d.tokens[0], d.tokens[2]
		d.tokens = d.tokens[3:]
		return d.quantified(strings.ToLower(quantifier), pattern)
	}
	name := d.tokens[0]
	d.tokens = d.tokens[1:]
	return d.use(name)
}

// quantified reads "1 of pattern" or "all of pattern".
func (d *detection) quantified(quantifier, pattern string) (*sigma.Node, error) {
	op, isKnown := map[string]sigma.Op{"1": sigma.Or, "any": sigma.Or, "all": sigma.And}[quantifier]
	if !isKnown {
		return nil, fmt.Errorf("the condition has %q, where only 1 of and all of exist", quantifier+" of")
	}
	var operands []*sigma.Node
	for _, name := range d.names {
		matches, _ := path.Match(pattern, name) // a bad pattern matches nothing
		if pattern == "them" {
			matches = !strings.HasPrefix(name, "_")
		}
		if !matches {
			continue
		}
		operand, err := d.use(name)
		if err != nil {
			return nil, err
		}
		operands = append(operands, operand)
	}
	if operands == nil {
		return nil, fmt.Errorf("the condition's %q matches no search", pattern)
	}
	return join(op, operands...), nil
}

// use returns the search with a name, and counts its size once more.
func (d *detection) use(name string) (*sigma.Node, error) {
	s, isRead := d.searches[name]
	if !isRead {
		written, exists := d.written[name]
		if !exists {
			return nil, fmt.Errorf("the condition names %q, which is not defined", name)
		}
		r := searchReader{room: maxRuleBytes - d.size}
		node, err := r.read(written, 0)
		if err != nil {
			return nil, err
		}
		s = search{node, r.size}
		d.searches[name] = s
	}
	d.size += s.size
	if d.size > maxRuleBytes {
		return nil, errTooLarge
	}
	return s.node, nil
}

func not(operand *sigma.Node) *sigma.Node {
	return &sigma.Node{Op: sigma.Not, Children: []*sigma.Node{operand}}
}

// join is And or Or of one or more operands, which it leaves as they are.
func join(op sigma.Op, operands ...*sigma.Node) *sigma.Node {
	if len(operands) == 1 {
		return operands[0]
	}
	joined := &sigma.Node{Op: op}
	for _, operand := range operands {
		if operand.Op == op {
			joined.Children = append(joined.Children, operand.Children...)
		} else {
			joined.Children = append(joined.Children, operand)
		}
	}
	return joined
}
