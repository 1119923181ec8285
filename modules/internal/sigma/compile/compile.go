// Package compile turns Sigma 2 rules, in YAML, into a sigma.Ruleset. It trusts nothing in a rule. One that
// is wrong, or past a limit, is refused by name and costs the others nothing.
package compile

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"cordon/modules/internal/sigma"
	"cordon/modules/internal/yamltree"
	"cordon/modules/sdk"
)

// The limits. SigmaHQ's rules come to 1.6 MB, and the largest of them to 250 KB.
const (
	// MaxFileBytes bounds a file of rules.
	MaxFileBytes = 16 << 20
	// maxRuleBytes bounds the size of a rule, and maxSetBytes that of all. A size is the bytes of the texts, and
	// nodeBytes for each text, each node and each step of a regular expression.
	maxRuleBytes   = 1 << 20
	maxSetBytes    = 4 << 20
	largeRuleBytes = 32 << 10
	nodeBytes      = 8
	maxDocuments   = 30_000
	maxFilters     = 2000
	// maxProse bounds a title or the like.
	maxProse = 600
)

var errSetFull = fmt.Errorf("there is no room for it in the limit of %d MiB for a set", maxSetBytes>>20)

// A Compiler gathers the rules of some files. The zero value is ready.
type Compiler struct {
	rules   []*draft
	filters []*filter
	refused []sigma.Refusal
	// size is that of the rules, and large has those over largeRuleBytes, the largest last.
	size                 int
	large                []*draft
	documents, unwritten int
}

// A draft is a rule whose references are still names.
type draft struct {
	sigma.Rule
	name, file string
	size       int
	links      *links
	// err is why it has been refused.
	err error
}

// IsRuleFile reports whether a file in a folder may hold rules.
func IsRuleFile(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return extension == ".yml" || extension == ".yaml"
}

// Refuse notes a file that cannot be read.
func (c *Compiler) Refuse(file string, why error) { c.refuse(&draft{file: file}, why) }

func (c *Compiler) refuse(d *draft, why error) {
	const nameBytes, reasonBytes = 160, 200
	name := sdk.Clip(cmp.Or(d.Title, d.file), nameBytes)
	c.refused = append(c.refused, sigma.Refusal{ID: d.ID, Name: name, Reason: sdk.Clip(why.Error(), reasonBytes)})
}

// Add reads the documents of one file.
func (c *Compiler) Add(file string, text []byte) {
	// Sigma 1 lets a document lend its keys to those after it.
	var global, previous document
	// A key that comes twice costs every rule that inherits it.
	var globalErr, previousErr error
	for node, err := range yamltree.Documents(text) {
		c.documents++
		if c.documents > maxDocuments {
			c.Refuse(file, fmt.Errorf("the rest of it is past the %d documents that a set may have", maxDocuments))
			return
		}
		if err != nil {
			c.Refuse(file, err)
			continue
		}
		switch action := node.Get("action").Text(); {
		case !node.Exists():
		case action == "global":
			global, globalErr = document{node}, checkKeys(node)
		case action == "reset":
			global, globalErr = nil, nil
		case action == "repeat" && len(previous) < maxLayers:
			previous = append(document{node}, previous...)
			previousErr = cmp.Or(checkKeys(node), previousErr)
			c.addDocument(file, previous, previousErr)
		default:
			previous = append(document{node}, global...)
			previousErr = cmp.Or(checkKeys(node), globalErr)
			c.addDocument(file, previous, previousErr)
		}
	}
}

// checkKeys refuses a key that comes twice, since only its last value would be read.
func checkKeys(node yamltree.Node) error {
	key, line := node.RepeatedKey()
	switch {
	case line == 0:
		return nil
	case key == "title":
		return fmt.Errorf("it has a second title at line %d; put a line of --- between rules", line)
	}
	return fmt.Errorf("the key %.60q comes a second time at line %d; give it once, with a list of values", key, line)
}

// A document is a YAML document, and any that it inherits from.
type document []yamltree.Node

const maxLayers = 64

func (d document) get(keys ...string) yamltree.Node {
	for _, layer := range d {
		if found := layer.Get(keys...); found.Exists() {
			return found
		}
	}
	return yamltree.Node{}
}

func (d document) prose(key string) string { return prose(d.get(key).Text()) }

func prose(text string) string { return sdk.Clip(strings.Join(strings.Fields(text), " "), maxProse) }

// texts reads a list of scalars, or one.
func texts(n yamltree.Node) (all []string) {
	if n.Text() != "" {
		return []string{n.Text()}
	}
	for item := range n.Items() {
		all = append(all, item.Text())
	}
	return all
}

// addDocument refuses the document if keysErr is set.
func (c *Compiler) addDocument(file string, doc document, keysErr error) {
	d := &draft{Rule: sigma.Rule{About: aboutOf(doc)}, name: doc.get("name").Text(), file: file}
	switch {
	case keysErr != nil:
		d.err = keysErr
	case doc.get("filter").Exists() && !doc.get("detection").Exists():
		c.addFilter(d, doc)
		return
	case !doc.get("detection").Exists() && !doc.get("correlation").Exists():
		d.err = errors.New("not a Sigma rule: it has no detection, correlation or filter")
	case d.Title == "":
		d.err = errors.New("it has no title")
	case d.Level == 0:
		d.err = fmt.Errorf("level %q is not one of Sigma's", doc.prose("level"))
	case doc.get("correlation").Exists():
		d.err = d.readCorrelation(doc.get("correlation"), doc.get("generate"))
	default:
		d.err = d.readDetection(doc)
	}
	if d.err == nil {
		d.err = c.reserve(d.size)
	}
	if d.err != nil {
		d.Condition = nil
	} else if d.size > largeRuleBytes && d.links == nil {
		c.large = append(c.large, d)
		slices.SortStableFunc(c.large, func(a, b *draft) int { return a.size - b.size })
	}
	if d.err == nil && d.links != nil && d.links.counted != nil {
		c.rules = append(c.rules, d.links.counted)
		c.unwritten++
	}
	c.rules = append(c.rules, d)
}

// reserve takes room in the set. Rules that are large, and larger than this, are refused to make it.
func (c *Compiler) reserve(size int) error {
	for c.size+size > maxSetBytes {
		last := len(c.large) - 1
		if last < 0 || c.large[last].size <= size {
			return errSetFull
		}
		largest := c.large[last]
		largest.Condition, largest.err = nil, errSetFull
		c.large, c.size = c.large[:last], c.size-largest.size
	}
	c.size += size
	return nil
}

func aboutOf(doc document) sigma.About {
	const mostItems = 16
	about := sigma.About{
		ID:    cmp.Or(doc.prose("id"), doc.prose("name"), doc.prose("title")),
		Title: doc.prose("title"), Description: doc.prose("description"), Author: doc.prose("author"),
		Level: sigma.ParseLevel(cmp.Or(doc.prose("level"), sigma.Medium.String())),
	}
	part := func(key string) string { return strings.ToLower(prose(doc.get("logsource", key).Text())) }
	about.Logsource = sigma.Logsource{Product: part("product"), Category: part("category"), Service: part("service")}
	for _, tag := range texts(doc.get("tags")) {
		number, isAttack := strings.CutPrefix(strings.ToLower(tag), "attack.t")
		if isAttack && number != "" && strings.Trim(number, "0123456789.") == "" && len(about.Techniques) < mostItems {
			about.Techniques = append(about.Techniques, "T"+prose(number))
		}
		tactic, isAttack := strings.CutPrefix(strings.ReplaceAll(strings.ToLower(tag), "_", "-"), "attack.")
		if isAttack && !strings.ContainsAny(tactic, "0123456789") && len(about.Tactics) < mostItems {
			about.Tactics = append(about.Tactics, prose(tactic))
		}
	}
	for _, text := range texts(doc.get("falsepositives")) {
		if len(about.FalsePositives) < mostItems {
			about.FalsePositives = append(about.FalsePositives, prose(text))
		}
	}
	return about
}

func (d *draft) readDetection(doc document) error {
	found, err := readDetection(doc, "detection")
	if err != nil {
		return err
	}
	d.Condition, d.size = found.condition, found.size
	if found.aggregation == "" {
		return nil
	}
	counted := &draft{Rule: sigma.Rule{About: d.About, Condition: d.Condition, Silent: true}, file: d.file}
	timeframe := cmp.Or(doc.get("detection", "timeframe").Text(), doc.get("timeframe").Text())
	if err := d.readAggregation(found.aggregation, timeframe, counted); err != nil {
		return err
	}
	counted.ID = ""
	return nil
}

// Ruleset applies the filters and links the correlations. Call it once, after the last Add.
func (c *Compiler) Ruleset() *sigma.Ruleset {
	byName := map[string][]*draft{}
	for _, d := range c.rules {
		byName[d.ID] = append(byName[d.ID], d)
		if d.name != d.ID {
			byName[d.name] = append(byName[d.name], d)
		}
	}
	delete(byName, "")
	for _, f := range c.filters {
		c.apply(f, byName)
	}
	for _, d := range c.rules {
		d.link(byName, 0)
	}
	numbers := map[*draft]int{}
	for _, d := range c.rules {
		if d.err != nil {
			c.refuse(d, d.err)
		} else {
			numbers[d] = len(numbers)
		}
	}
	set := &sigma.Ruleset{Rules: make([]sigma.Rule, len(numbers)), Refused: c.refused, Unwritten: c.unwritten}
	silent := silenced(c.rules)
	for d, number := range numbers {
		d.numberInputs(numbers)
		set.Rules[number] = d.Rule
		set.Rules[number].Silent = d.Silent || silent[d]
	}
	return set
}
