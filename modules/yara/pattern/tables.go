package pattern

// Tables is a set of compiled patterns. No element holds a pointer, so a table can be stored as it lies in memory.
type Tables struct {
	Patterns []Pattern
	Code     []Instruction
	Classes  []Class
	// Text has the literals, and the values and masks of opBytes.
	Text []byte
	// Columns has numbers of Classes.
	Columns []uint32
	// Atoms is sorted by bucket, and Buckets says where each bucket starts.
	Atoms   []Atom
	Buckets []uint32
	// Filter has the bits of every atom.
	Filter []uint64
}

// A Range is a part of a table.
type Range struct{ Start, End uint32 }

// Len returns the number of its elements.
func (r Range) Len() int { return int(r.End - r.Start) }

// Of returns a range's elements.
func Of[T any](table []T, r Range) []T { return table[r.Start:r.End] }

// Append adds elements to a table, and returns their range.
func Append[T any](table *[]T, elements ...T) Range {
	start := len(*table)
	*table = append(*table, elements...)
	return Range{uint32(start), uint32(len(*table))}
}

type flags uint8

const (
	flagLiteral flags = 1 << iota
	flagNoCase
	flagXOR
	flagWide
	flagFullWord
	flagGreedy
	flagWeak
	flagShortest
)

// A Pattern is one form that a string takes in a file: its UTF-16 form, say, or one of its Base64 forms.
//
// It is looked for by its anchor, the place in it that is rarest in files. A pattern has atoms, which are
// all the four bytes that its anchor can be; or it is weak, for want of rare ones, and has columns.
type Pattern struct {
	// Owner is the number that the builder's caller gave.
	Owner uint32
	// text is a literal's bytes, and anchor the offset of its anchor.
	text   Range
	anchor uint32
	// columns lists the bytes allowed at each position from the anchor on.
	columns Range
	// A program matches from its start by whole, and from its anchor by forward and backward.
	whole, forward, backward uint32
	// reach is how many bytes it may read in each direction, and slots counts its branches.
	reach, slots   uint16
	flags          flags
	xorMin, xorMax byte
}

// Weak reports that the pattern has no atoms, so that only a Sieve finds it.
func (p Pattern) Weak() bool { return p.flags&flagWeak != 0 }

// Greedy reports that of two matches at one offset the longer counts.
func (p *Pattern) Greedy() bool { return p.flags&flagGreedy != 0 }

// Shortest reports that a long jump follows the pattern, so that the shortest of its matches at an offset counts.
func (p *Pattern) Shortest() bool { return p.flags&flagShortest != 0 }

// Reach returns the most bytes that MatchesAt reads past its position.
func (p *Pattern) Reach() int { return p.text.Len() + 2*int(p.reach) + Context }

const (
	// Context is how many bytes beside a match decide whether it is a whole word.
	Context = 2
	// maxReach bounds a literal, and a hex string between its long jumps.
	maxReach = 32 << 10
	// Margin is how much of the file must lie on each side of an anchor that is verified, unless the file ends.
	Margin = maxReach + 4*Context
	// regexpReach is how far libyara follows a regular expression from its anchor.
	regexpReach = 1024
)

type opcode uint8

const (
	opMatch       opcode = iota
	opBytes              // a pairs of a value and a mask, at operand in Text
	opRepeat             // a to b bytes of the class numbered operand
	opBranch             // go on at a, and failing that at b
	opJump               // go on at a
	opBegin              // ^
	opEnd                // $
	opBoundary           // \b
	opNotBoundary        // \B
)

// An Instruction is a step of a program.
type Instruction struct {
	op   opcode
	lazy bool
	// slot numbers a program's branches and repeats, so that none is tried twice at one position.
	slot          uint16
	operand, a, b uint32
}
