package straighten

import (
	"encoding/binary"
	"slices"
)

// An opcode is an instruction's byte, or its prefix and then the number after that.
type opcode uint16

const (
	opUnreachable  opcode = 0x00
	opNop          opcode = 0x01
	opBlock        opcode = 0x02
	opLoop         opcode = 0x03
	opIf           opcode = 0x04
	opElse         opcode = 0x05
	opEnd          opcode = 0x0b
	opBr           opcode = 0x0c
	opBrIf         opcode = 0x0d
	opBrTable      opcode = 0x0e
	opReturn       opcode = 0x0f
	opCall         opcode = 0x10
	opCallIndirect opcode = 0x11
	opDrop         opcode = 0x1a
	opSelect       opcode = 0x1b
	opLocalGet     opcode = 0x20
	opLocalSet     opcode = 0x21
	opLocalTee     opcode = 0x22
	opGlobalGet    opcode = 0x23
	opGlobalSet    opcode = 0x24

	opI32Load    opcode = 0x28 // the first load
	opI64Load    opcode = 0x29
	opI32Load8U  opcode = 0x2d
	opI32Store   opcode = 0x36 // the first store
	opI64Store   opcode = 0x37
	opI64Store32 opcode = 0x3e // the last store

	opI32Const opcode = 0x41
	opI64Const opcode = 0x42
	opF32Const opcode = 0x43
	opF64Const opcode = 0x44

	opI32Eqz opcode = 0x45
	opI32Eq  opcode = 0x46
	opI32Ne  opcode = 0x47
	opI32LeU opcode = 0x4d
	opI64Eqz opcode = 0x50
	opI64Eq  opcode = 0x51
	opI64Ne  opcode = 0x52
	opI64LtS opcode = 0x53
	opI64LtU opcode = 0x54
	opI64GtS opcode = 0x55
	opI64GtU opcode = 0x56
	opI64LeS opcode = 0x57
	opI64LeU opcode = 0x58
	opI64GeS opcode = 0x59
	opI64GeU opcode = 0x5a

	opI32Add  opcode = 0x6a
	opI32Sub  opcode = 0x6b
	opI32Or   opcode = 0x72
	opI64Add  opcode = 0x7c
	opI64And  opcode = 0x83
	opI64ShrU opcode = 0x88
	opWrap    opcode = 0xa7 // i32.wrap_i64
	opExtend  opcode = 0xad // i64.extend_i32_u

	prefixBulk          = 0xfc
	opMemoryCopy opcode = prefixBulk<<8 | 10
	opMemoryFill opcode = prefixBulk<<8 | 11

	opV128Load   opcode = 0xfd00
	opV128Store  opcode = 0xfd0b
	opI64x2Splat opcode = 0xfd12

	// opInvalid stands for what cannot be decoded.
	opInvalid opcode = 0xfffe
	// opFrame is the pass's own: the i32 address that lies its immediate above the frame's base.
	opFrame opcode = 0xffff
)

// Types of values and blocks.
const (
	typeI32   = 0x7f
	typeI64   = 0x7e
	typeV128  = 0x7b
	typeEmpty = 0x40
)

const vectorBytes = 16

func (op opcode) isLoad() bool  { return opI32Load <= op && op < opI32Store || op == opV128Load }
func (op opcode) isStore() bool { return opI32Store <= op && op <= opI64Store32 || op == opV128Store }

func (op opcode) isAccess() bool { return op.isLoad() || op.isStore() }

// width returns the number of bytes that a load or store reaches.
func (op opcode) width() int64 {
	if op == opV128Load || op == opV128Store {
		return vectorBytes
	}
	return [...]int64{4, 8, 4, 8, 1, 1, 2, 2, 1, 1, 2, 2, 4, 4, 4, 8, 4, 8, 1, 2, 1, 2, 4}[op-opI32Load]
}

// isArithmetic reports whether op computes a value from its operands alone.
func (op opcode) isArithmetic() bool {
	return opI32Eqz <= op && op <= 0xc4 || prefixBulk<<8 <= op && op < prefixBulk<<8|8
}

// operands returns the number of operands of an arithmetic instruction.
func (op opcode) operands() int {
	switch {
	case opI32Eq <= op && op <= 0x66 && op != opI64Eqz, // comparisons
		0x6a <= op && op <= 0x78, 0x7c <= op && op <= 0x8a, // integers
		0x92 <= op && op <= 0x98, 0xa0 <= op && op <= 0xa6: // floats
		return 2
	}
	return 1
}

// An instruction has at most one immediate that matters: an index, a label, a
// constant's bits, a block's type or a memory offset.
type instruction struct {
	op        opcode
	immediate int64
}

// readLocals consumes the start of a body, and returns the type of each local that it declares.
func readLocals(r *reader) (types []byte) {
	r.each(func(int) {
		count, valueType := r.unsigned(), r.byte()
		types = append(types, slices.Repeat([]byte{valueType}, int(count))...)
	})
	return types
}

// declare encodes locals of some types.
func declare(types []byte) []byte {
	var runs []byte
	count := 0
	for ; len(types) > 0; count++ {
		n := 1
		for n < len(types) && types[n] == types[0] {
			n++
		}
		runs, types = append(appendUnsigned(runs, n), types[0]), types[n:]
	}
	return append(appendUnsigned(nil, count), runs...)
}

// decode returns a body's instructions, and the labels of its last br_table.
// It stops with opInvalid at any instruction that Go's compiler does not use.
func decode(r *reader) (code []instruction, table []int64) {
	for len(r.data) > 0 {
		in := instruction{op: opcode(r.byte())}
		if in.op == prefixBulk {
			in.op = prefixBulk<<8 | opcode(r.byte())
		}
		switch op := in.op; {
		case op.isArithmetic(), op == opUnreachable, op == opNop, op == opEnd, op == opReturn, op == opSelect:
		case op.hasIndex():
			in.immediate = r.unsigned()
		case op.isAccess():
			r.unsigned() // the alignment, which is only a hint
			in.immediate = r.unsigned()
		case op == opI32Const:
			in.immediate = int64(int32(r.signed()))
		case op == opI64Const:
			in.immediate = r.signed()
		case op == opF32Const, op == opF64Const:
			var bits [8]byte
			copy(bits[:], r.bytes(op.floatBytes()))
			in.immediate = int64(binary.LittleEndian.Uint64(bits[:]))
		case op == opCallIndirect:
			in.immediate = r.unsigned()
			r.byte() // the table
		case op == opBrTable:
			table = nil
			r.each(func(int) { table = append(table, r.unsigned()) })
			table = append(table, r.unsigned())
		case op == opMemoryCopy:
			r.bytes(2)
		case op == opMemoryFill:
			r.bytes(1)
		default:
			r.fail()
		}
		if r.failed {
			in.op = opInvalid
		}
		code = append(code, in)
	}
	return code, table
}

// hasIndex reports whether op is followed by one unsigned number. A block's simple type reads as one.
func (op opcode) hasIndex() bool {
	return opBlock <= op && op <= opIf || op == opBr || op == opBrIf || op == opCall ||
		opLocalGet <= op && op <= opGlobalSet
}

func (op opcode) floatBytes() int64 {
	if op == opF32Const {
		return 4
	}
	return 8
}

// appendTo encodes any instruction but br_table.
func (in instruction) appendTo(out []byte) []byte {
	if in.op > 0xff {
		out = append(out, byte(in.op>>8))
	}
	out = append(out, byte(in.op))
	switch op := in.op; {
	case op.hasIndex():
		return appendUnsigned(out, in.immediate)
	case op.isAccess():
		return appendUnsigned(append(out, 0), in.immediate)
	case op == opI32Const, op == opI64Const:
		return appendSigned(out, in.immediate)
	case op == opF32Const, op == opF64Const:
		return append(out, binary.LittleEndian.AppendUint64(nil, uint64(in.immediate))[:op.floatBytes()]...)
	case op == opCallIndirect:
		return append(appendUnsigned(out, in.immediate), 0)
	case op == opMemoryCopy:
		return append(out, 0, 0)
	case op == opMemoryFill:
		return append(out, 0)
	}
	return out
}

// An expr is an instruction with its operands. One that has no result is a statement.
type expr struct {
	instruction
	args []*expr
}

// apply returns an expr whose instruction has no immediate.
func apply(op opcode, args ...*expr) *expr { return with(op, 0, args...) }

// with returns an expr whose instruction has an immediate.
func with(op opcode, immediate int64, args ...*expr) *expr {
	return &expr{instruction{op, immediate}, args}
}
