// Package engine compiles YARA rules into an index of flat tables, and scans files with it. It trusts neither
// rules nor files, but does trust an index that it wrote.
//
// Conditions have three values: true, false and unknown. A rule is first evaluated on a file's head, with its
// strings unknown, and only the rules that are still unknown have their strings verified. Strings that have no
// rare bytes are looked for last, and only for a rule that they could decide. A rule that stays unknown is
// reported with its cause.
package engine

import (
	"cordon/modules/yara/library"
	"cordon/modules/yara/pattern"
)

// A Set is compiled rules. Its tables refer to one another by position.
type Set struct {
	pattern.Tables
	rules   []rule
	strings []ruleString
	pieces  []piece
	nodes   []node
	loops   []loop
	// lists has the operands of nodes, the members of sets, and each file's global rules.
	lists []uint32
	texts []byte
	// unprompted lists the rules that can match though none of their atoms does.
	unprompted []uint32
}

type span = pattern.Range

type rule struct {
	condition uint32
	strings   span
	// globals are the rules that must match too, in lists.
	globals span
	// first is the first rule with this one's name, under which a match is reported.
	first uint32
	// referenced marks a rule that others depend on.
	private, global, referenced, refused bool
}

// A ruleString is one of a rule's strings. It has one piece, unless it has long jumps.
type ruleString struct {
	pieces  span
	private bool
}

type piece struct {
	pattern.Piece
	rule uint32
	// counted says that every match is needed, and not only the first. Weak says that some pattern is.
	counted, weak bool
}

type operator uint8

// The operators. Unless a comment says otherwise, a, b and c are the nodes of the operands.
const (
	opConstant operator = iota // a and b are its low and high bits
	opText                     // texts from a to b
	opVariable                 // a is its number
	opRule                     // a is its number
	opCall                     // function a, of the nodes in lists from b to c
	opAnd                      // of the nodes in lists from b to c
	opOr
	opFilesize
	opRead // at a; b is the size, with the flags below
	opNot
	opDefined
	opNegate
	opComplement

	// For these, a is a string's number or currentString.
	opFound
	opFoundAt
	opFoundIn
	opCount
	opCountIn
	opOffset
	opLength

	// For these, a is a loop's number.
	opOfStrings
	opOfRules
	opForEach
	opForRange

	opAdd
	opSubtract
	opMultiply
	opDivide
	opModulo
	opBitAnd
	opBitOr
	opBitXor
	opShiftLeft
	opShiftRight

	opEqual
	opNotEqual
	opLess
	opLessOrEqual
	opGreater
	opGreaterOrEqual

	opContains
	opStartsWith
	opEndsWith
	opIContains
	opIStartsWith
	opIEndsWith
	opIEquals
	opMatches
)

const (
	readSigned    = 1 << 8
	readBigEndian = 1 << 9
	// currentString is the $ of a loop over strings.
	currentString = 1<<32 - 1
	// maxVariables is how many loops may nest.
	maxVariables = 8
)

// A node is an operator of a condition, and the kind of its result.
type node struct {
	op      operator
	kind    library.Kind
	a, b, c uint32
}

// A loop is `for` or `of`.
type loop struct {
	// quantifier is a node whose value is undefined for `all`, and zero for `none`.
	quantifier, body uint32
	variable         uint32
	// items are strings, rules or nodes, in lists. For a range, they are the nodes of its two ends.
	items   span
	percent bool
	// placed marks `of ... at` and `of ... in`, which are undefined if their place is.
	placed bool
}

func (s *Set) list(r span) []uint32 { return pattern.Of(s.lists, r) }
