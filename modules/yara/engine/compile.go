package engine

import (
	"errors"
	"io"
	"path"
	"strings"

	"cordon/modules/sdk/wire"
	"cordon/modules/yara/library"
	"cordon/modules/yara/pattern"
)

// Six thousand real rules compile to 11 MiB, and each part of a call holds a copy.
const (
	maxRuleBytes    = 8 << 20
	maxSetBytes     = 40 << 20
	maxIncludeDepth = 16
	maxRefusals     = 1000
)

// A Compiler turns rule files into an index. Each file, with those that it includes, is a namespace of its own.
type Compiler struct {
	// read returns a file's content.
	read func(path string) (string, error)
	stop func() bool

	set      Set
	patterns pattern.Builder
	names    []string
	infos    wire.Writer
	places   []span
	summary  Summary
	// depths has, for each rule, the longest chain of rules that it depends on.
	depths []int
	// files has the rules that each compiled file makes visible.
	files map[string][]uint32
	// first and latest have the first and the latest rule of each name, in any namespace.
	first, latest map[string]uint32
}

// NewCompiler returns a compiler that reads files, and the files that they include, by the given function.
// Once stop reports true it compiles no more, and is of no further use.
func NewCompiler(read func(path string) (string, error), stop func() bool) *Compiler {
	return &Compiler{
		read: read, stop: stop,
		files: map[string][]uint32{}, first: map[string]uint32{}, latest: map[string]uint32{},
	}
}

// A namespace is the rules that can name one another, and that its global rules apply to.
type namespace struct {
	byName map[string]uint32
	// visible lists its rules in order. Those from start on were compiled for it.
	visible  []uint32
	start    int
	included map[string]bool
}

// AddFiles compiles some files, each once, even if others include it.
func (c *Compiler) AddFiles(paths []string) {
	// A file that includes others goes first, so that they are compiled in its namespace.
	for _, includersOnly := range []bool{true, false} {
		for _, name := range paths {
			if _, done := c.files[name]; done || c.stop() {
				continue
			}
			switch source, err := c.read(name); {
			case err != nil && !includersOnly:
				c.refuse(Refusal{Source: name, Cause: err.Error()})
			case err == nil && (!includersOnly || hasInclude(source)):
				c.AddSource(name, source)
			}
		}
	}
}

func hasInclude(source string) bool {
	for {
		before, after, found := strings.Cut(source, `include "`)
		if !found || before == "" || before[len(before)-1] <= ' ' {
			return found
		}
		source = after
	}
}

// AddSource compiles the text of one file.
func (c *Compiler) AddSource(name, source string) {
	space := &namespace{byName: map[string]uint32{}, start: len(c.set.rules), included: map[string]bool{}}
	c.compileFile(space, name, source, 0)
	c.applyGlobals(space)
}

func (c *Compiler) compileFile(space *namespace, name, source string, depth int) {
	c.files[name], space.included[name] = nil, true
	before := len(space.visible)
	p := parser{Compiler: c, space: space, name: name, includeDepth: depth, line: 1}
	p.lexer.source = strings.TrimPrefix(source, "\ufeff")
	if !strings.Contains(source, "\n") {
		p.lexer.source = strings.ReplaceAll(p.lexer.source, "\r", "\n") // or the first // would hide all the rest
	}
	if cause := whyNotSource(source); cause != "" {
		c.refuse(Refusal{Source: name, Cause: cause})
		return
	}
	p.file()
	c.files[name] = space.visible[before:]
}

func whyNotSource(content string) string {
	switch {
	case strings.HasPrefix(content, "YARA") && strings.Contains(content[:min(len(content), 32)], "\x00"):
		return "it is compiled; give the rules' source"
	case strings.HasPrefix(content, "\xff\xfe"), strings.HasPrefix(content, "\xfe\xff"):
		return "it is UTF-16; save it as UTF-8"
	}
	return ""
}

// include makes a file's rules visible in the including one.
func (p *parser) include(name string) error {
	if name = strings.ReplaceAll(name, `\`, "/"); !path.IsAbs(name) {
		name = path.Join(path.Dir(p.name), name)
	}
	rules, compiled := p.files[name]
	switch {
	case p.space.included[name]:
	case compiled:
		p.space.included[name] = true
		for _, number := range rules {
			p.space.add(p.names[number], number)
		}
	case p.includeDepth == maxIncludeDepth:
		return errors.New("includes are nested too deeply")
	default:
		source, err := p.read(name)
		if err != nil {
			return errors.New("an included file cannot be read: " + err.Error())
		}
		p.compileFile(p.space, name, source, p.includeDepth+1)
	}
	return nil
}

func (n *namespace) add(name string, number uint32) {
	if known, ok := n.byName[name]; !ok || known != number {
		n.byName[name] = number
		n.visible = append(n.visible, number)
	}
}

func (c *Compiler) addRule(space *namespace, r rule, info Info, depth int) {
	number := uint32(len(c.set.rules))
	name := strings.Clone(info.Name)
	r.first = number
	if first, known := c.first[name]; known {
		r.first = first
	} else if !r.refused {
		c.first[name] = number
	}
	c.latest[name] = number
	space.add(name, number)
	c.set.rules, c.names, c.depths = append(c.set.rules, r), append(c.names, name), append(c.depths, depth)
	start := len(c.infos.Data)
	info.encode(&c.infos)
	c.places = append(c.places, span{Start: uint32(start), End: uint32(len(c.infos.Data))})
}

func (c *Compiler) refuse(r Refusal) {
	c.summary.Refused++
	if len(c.summary.Refusals) < maxRefusals {
		r.Rule = strings.Clone(r.Rule)
		c.summary.Refusals = append(c.summary.Refusals, r)
	}
}

// applyGlobals makes the namespace's rules depend on its global ones. If one of those was refused, so are they.
func (c *Compiler) applyGlobals(space *namespace) {
	var globals []uint32
	broken := ""
	for _, number := range space.visible {
		if r := &c.set.rules[number]; r.global {
			globals, r.referenced = append(globals, number), true
			if r.refused {
				broken = c.names[number]
			}
		}
	}
	list := pattern.Append(&c.set.lists, globals...)
	for number := space.start; number < len(c.set.rules); number++ {
		r := &c.set.rules[number]
		r.globals = list
		if broken != "" && !r.refused {
			r.refused = true
			info := decodeInfo(&wire.Reader{Data: pattern.Of(c.infos.Data, c.places[number])})
			c.refuse(Refusal{Rule: info.Name, Source: info.Source, Cause: "the global rule " + broken + " was refused"})
		}
	}
}

// size estimates the bytes of the index.
func (c *Compiler) size() int {
	s := &c.set
	return c.patterns.Size() + len(c.infos.Data) + len(s.texts) + 4*len(s.lists) + 16*len(s.nodes) +
		24*len(s.loops) + 48*len(s.pieces) + 128*len(s.rules)
}

// Finish writes the index, with some notes for its Summary. Nothing may be added afterwards.
func (c *Compiler) Finish(w io.Writer, notes []byte) error {
	c.set.Tables = c.patterns.Finish()
	catalogue := catalogue{names: []byte("\n"), infos: c.infos.Data, places: c.places}
	for number, r := range c.set.rules {
		if !r.refused {
			c.summary.Rules++
			catalogue.names = append(catalogue.names, c.names[number]...)
		}
		catalogue.names = append(catalogue.names, '\n')
	}
	c.listUnprompted()
	c.summary.Notes = notes
	catalogue.summary = c.summary.encode()
	return writeIndex(w, &c.set, &catalogue)
}

// listUnprompted evaluates each rule for a file of which nothing is known but that it has none of the atoms.
func (c *Compiler) listUnprompted() {
	s := NewScanner(&c.set, func() bool { return false })
	s.stage, s.file = stageNoFile, &library.File{}
	for number, r := range c.set.rules {
		if !r.refused && !r.private && s.verdictOf(uint32(number)) != no {
			c.set.unprompted = append(c.set.unprompted, uint32(number))
		}
	}
}

// Progress returns how many of the rules so far can be evaluated, and the first refusals.
func (c *Compiler) Progress() (usable int, refusals []Refusal) {
	for _, r := range c.set.rules {
		if !r.refused {
			usable++
		}
	}
	return usable, c.summary.Refusals
}
