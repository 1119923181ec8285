package pattern

import (
	"encoding/base64"
	"errors"
	"slices"
	"strconv"
)

// A Form is one of the three ways to write a string.
type Form uint8

// The forms.
const (
	Text Form = iota
	Hex
	Regexp
)

// A Definition is a string as a rule gives it.
type Definition struct {
	Form Form
	// Source is a text's bytes, or what stands between the braces or the slashes.
	Source                                string
	NoCase, DotAll, ASCII, Wide, FullWord bool
	XOR                                   bool
	XORMin, XORMax                        byte
	Base64, Base64Wide                    bool
	// Alphabet is empty, or has 64 bytes.
	Alphabet string
	// Weak keeps its patterns out of the atoms, for a string that is seldom looked for.
	Weak bool
}

// A Piece is a string, or the part of one between two long jumps. It matches where any of its patterns does.
type Piece struct {
	Patterns Range
	// GapMin and GapMax bound the bytes between the piece before and this one.
	GapMin, GapMax int64
}

// A Builder compiles strings into Tables. The zero value is ready.
type Builder struct {
	Tables
	classNumbers map[Class]uint32
	// owed counts the atoms that Finish will add, and limit is the Size that the string being added may reach.
	owed, limit int
}

// A Mark is a state of a Builder.
type Mark struct{ patterns, code, text, columns, atoms, owed int }

// Mark returns the state that Undo goes back to.
func (b *Builder) Mark() Mark {
	return Mark{len(b.Patterns), len(b.Code), len(b.Text), len(b.Columns), len(b.Atoms), b.owed}
}

// Undo drops the strings that were added since a mark.
func (b *Builder) Undo(m Mark) {
	b.Patterns, b.Code, b.Text = b.Patterns[:m.patterns], b.Code[:m.code], b.Text[:m.text]
	b.Columns, b.Atoms, b.owed = b.Columns[:m.columns], b.Atoms[:m.atoms], m.owed
}

// Size estimates the bytes of the tables, once they are finished.
func (b *Builder) Size() int {
	atoms := len(b.Atoms) + b.owed
	return 48*len(b.Patterns) + 16*len(b.Code) + 32*len(b.Classes) + len(b.Text) + 4*len(b.Columns) + 8*atoms
}

func (b *Builder) classNumber(c Class) uint32 {
	number, known := b.classNumbers[c]
	if !known {
		if b.classNumbers == nil {
			b.classNumbers = map[Class]uint32{}
		}
		number = Append(&b.Classes, c).Start
		b.classNumbers[c] = number
	}
	return number
}

// These bound a hex string or a regular expression, as it is written and once it is compiled.
const (
	maxSource   = 256 << 10
	maxCompiled = 2 << 20
)

// Add compiles a string. The patterns of its first piece get the given owner, and each later piece the next number.
func (b *Builder) Add(d Definition, owner uint32) ([]Piece, error) {
	if d.Form == Text {
		start := uint32(len(b.Patterns))
		err := b.addText(d, owner)
		return []Piece{{Patterns: Range{start, uint32(len(b.Patterns))}}}, err
	}
	tree, err := d.parse()
	if err != nil {
		return nil, err
	}
	b.limit = b.Size() + maxCompiled
	var pieces []Piece
	for _, part := range splitAtJumps(d, tree) {
		start := uint32(len(b.Patterns))
		if err := b.addTree(d, part, owner+uint32(len(pieces))); err != nil {
			return nil, err
		}
		pieces = append(pieces, Piece{Range{start, uint32(len(b.Patterns))}, part.gapMin, part.gapMax})
	}
	return pieces, nil
}

// AddOperand compiles a regular expression of a condition, for Matcher.Search, and returns its pattern's number.
func (b *Builder) AddOperand(d Definition) (uint32, error) {
	tree, err := d.parse()
	if err != nil {
		return 0, err
	}
	p := Pattern{reach: maxReach, flags: flagWeak}
	err = b.assemble(&p, []*node{tree}, 0)
	return Append(&b.Patterns, p).Start, err
}

func (d Definition) parse() (*node, error) {
	switch {
	case len(d.Source) > maxSource:
		return nil, errTooComplex
	case d.Form == Hex:
		return parseHex(d.Source)
	}
	return parseRegexp(d.Source, d.NoCase, d.DotAll)
}

// templates returns a pattern for each width that a string has, with its modifiers.
func (d Definition) templates(owner uint32) (forms []Pattern) {
	p := Pattern{Owner: owner, xorMin: d.XORMin, xorMax: d.XORMax}
	p.flags = flagNoCase.when(d.NoCase) | flagXOR.when(d.XOR) | flagFullWord.when(d.FullWord) | flagWeak.when(d.Weak)
	if d.ASCII || !d.Wide {
		forms = append(forms, p)
	}
	if d.Wide {
		p.flags |= flagWide
		forms = append(forms, p)
	}
	return forms
}

func (f flags) when(set bool) flags {
	if set {
		return f
	}
	return 0
}

func (b *Builder) addText(d Definition, owner uint32) error {
	if d.Source == "" {
		return errors.New("a text string is empty")
	}
	for _, p := range d.templates(owner) {
		text := []byte(d.Source)
		if p.flags&flagWide != 0 {
			text = widen(text)
		}
		forms := [][]byte{text}
		if d.Base64 || d.Base64Wide {
			forms = d.base64Forms(text)
		}
		for _, form := range forms {
			if err := b.addLiteral(p, form); err != nil {
				return err
			}
		}
	}
	return nil
}

func widen(text []byte) []byte {
	wide := make([]byte, 2*len(text))
	for i, b := range text {
		wide[2*i] = b
	}
	return wide
}

// base64Forms encodes a text at each of its three alignments, without the characters that its neighbours affect.
func (d Definition) base64Forms(text []byte) (forms [][]byte) {
	const standard = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	for before := range 3 {
		encoded := base64.RawStdEncoding.AppendEncode(nil, append(make([]byte, before), text...))
		first, end := (8*before+5)/6, 8*(before+len(text))/6
		if first >= end {
			continue
		}
		encoded = encoded[first:end]
		if d.Alphabet != "" {
			for i, c := range encoded {
				encoded[i] = d.Alphabet[slices.Index([]byte(standard), c)]
			}
		}
		if d.Base64 {
			forms = append(forms, encoded)
		}
		if d.Base64Wide {
			forms = append(forms, widen(encoded))
		}
	}
	return forms
}

var errTooLong = errors.New("a string spans over " + strconv.Itoa(maxReach) + " bytes")

func (b *Builder) addLiteral(p Pattern, text []byte) error {
	if len(text) > maxReach {
		return errTooLong
	}
	p.flags |= flagLiteral
	p.text = Append(&b.Text, text...)
	b.anchorLiteral(&p, text)
	b.Patterns = append(b.Patterns, p)
	return nil
}

// A part is what becomes a Piece.
type part struct {
	items          []*node
	gapMin, gapMax int64
	// jumps is how many bytes its long jumps can span.
	jumps int
	// followed is set for all but a string's last.
	followed bool
}

const (
	// libyara lets a lazy run of dots that is longer than this pass over anything, newlines too.
	longJump = 200
	// maxJumps is how far the long jumps of one piece may add up. Past that, the next piece starts.
	maxJumps = 8 << 10
)

func splitAtJumps(d Definition, tree *node) []part {
	items := []*node{tree}
	if tree.kind == nodeSequence {
		items = tree.subs
	}
	parts := []part{{}}
	for i, item := range items {
		last := &parts[len(parts)-1]
		inside := i > 0 && i < len(items)-1
		isJump := item.kind == nodeRepeat && item.lazy && item.subs[0].dot
		// In a regular expression, .*? and .+? are no jumps.
		isLong := item.max > longJump && (d.Form == Hex || item.max != unbounded || item.min > 1)
		switch {
		case !inside || !isJump || !isLong || d.Wide:
			last.items = item.flatten(last.items)
		case len(last.items) == 0:
			last.gapMin, last.gapMax = last.gapMin+int64(item.min), last.gapMax+gapOf(item)
		case last.jumps+item.max <= maxJumps:
			last.items = append(last.items, repeat(&jumped, item.min, item.max, true))
			last.jumps += item.max
		default:
			last.followed = true
			parts = append(parts, part{gapMin: int64(item.min), gapMax: gapOf(item)})
		}
	}
	return parts
}

func gapOf(jump *node) int64 {
	const largerThanAnyFile = 1 << 44
	if jump.max == unbounded {
		return largerThanAnyFile
	}
	return int64(jump.max)
}

// maxAlternatives is the most alternatives of a whole string that each become a pattern, with its own anchor.
const maxAlternatives = 1024

func (b *Builder) addTree(d Definition, whole part, owner uint32) error {
	tree := &node{kind: nodeSequence, subs: whole.items}
	reach := regexpReach + whole.jumps
	if d.Form == Hex {
		_, reach = tree.span()
	}
	if reach > maxReach {
		return errTooLong
	}
	alternatives := [][]*node{whole.items}
	if only := whole.items; len(only) == 1 && only[0].kind == nodeChoice && len(only[0].subs) <= maxAlternatives {
		alternatives = nil
		for _, sub := range only[0].subs {
			alternatives = append(alternatives, sub.flatten(nil))
		}
	}
	for _, p := range d.templates(owner) {
		p.reach = uint16(reach)
		p.flags = p.flags&^flagNoCase | flagGreedy.when(tree.isGreedy()) | flagShortest.when(whole.followed)
		for _, items := range alternatives {
			if err := b.addSequence(p, items); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *Builder) addSequence(p Pattern, items []*node) error {
	if b.Size() > b.limit {
		return errTooComplex
	}
	if text, ok := plainText(items); ok {
		if p.flags&flagWide != 0 {
			text = widen(text)
		}
		p.reach = 0
		return b.addLiteral(p, text)
	}
	err := b.assemble(&p, items, b.anchorSequence(&p, items))
	b.Patterns = append(b.Patterns, p)
	return err
}

func plainText(items []*node) (text []byte, ok bool) {
	for _, item := range items {
		if item.kind != nodeClass || item.class.size() != 1 {
			return nil, false
		}
		value, _, _ := item.class.asMask()
		text = append(text, value)
	}
	return text, len(text) > 0
}
