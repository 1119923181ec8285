package wasm

const (
	opUnreachable  = 0x00
	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opElse         = 0x05
	opEnd          = 0x0b
	opBr           = 0x0c
	opBrIf         = 0x0d
	opBrTable      = 0x0e
	opReturn       = 0x0f
	opCall         = 0x10
	opCallIndirect = 0x11
	opDrop         = 0x1a
	opSelect       = 0x1b
	opSelectTyped  = 0x1c
	opLocalGet     = 0x20
	opLocalSet     = 0x21
	opLocalTee     = 0x22
	opGlobalGet    = 0x23
	opGlobalSet    = 0x24
	opTableGet     = 0x25
	opTableSet     = 0x26
	opFirstLoad    = 0x28
	opFirstStore   = 0x36
	opMemorySize   = 0x3f
	opMemoryGrow   = 0x40
	opI32Const     = 0x41
	opI64Const     = 0x42
	opF32Const     = 0x43
	opF64Const     = 0x44
	opI64LtS       = 0x53
	opI32ShrU      = 0x76
	opI64Sub       = 0x7d
	opI64ExtendU   = 0xad
	opRefNull      = 0xd0
	opRefFunc      = 0xd2
	opBulk         = 0xfc
	opVector       = 0xfd

	vectorConst = 12
)

// exitCheckBytes is the size from which a function also pays as it returns.
// Fuel is paid in advance, so a deep recursion would otherwise run the tail of
// every frame with no check at all.
const exitCheckBytes = 128

// A block is open. For a loop, cost is where its charge goes once its size is known.
type block struct{ cost, start int }

func (m *meter) copyCode(wrapped []int) {
	m.work.mutableGlobals = len(m.Globals) + addedGlobals
	m.work.declarations = len(m.types) + m.globals
	m.work.limit = maxFunctionCost
	if r := m.byID[secCode]; r != nil {
		m.out[secCode].data = make([]byte, 0, len(r.data)*5/4)
		m.work.limit += float64(len(r.data)) * maxCostPerByte
	}
	var out, size []byte
	addBody := func() {
		size = appendU32(size[:0], len(out))
		m.add(secCode, size)
		m.out[secCode].data = append(m.out[secCode].data, out...)
	}
	next := len(m.Imports)
	m.each(secCode, func(r *reader) {
		if next >= len(m.functions) {
			r.fail("it has more bodies than functions")
			return
		}
		out = m.body(out[:0], r.sized(), m.functions[next])
		m.finishEstimate(next)
		next++
		addBody()
	})
	if next != len(m.functions) {
		(&reader{err: &m.err}).fail("it has a function without a body")
		return
	}
	for _, i := range wrapped {
		t := m.types[m.functions[i]]
		m.work.begin(t, 0)
		m.work.call(signature{})
		m.work.call(t)
		m.finishEstimate(i)
		out = m.refill(append(out[:0], 0))
		for param := range t.params {
			out = appendU32(append(out, opLocalGet), param)
		}
		out = append(appendU32(append(out, opCall), i), opEnd)
		addBody()
	}
	if m.dispatch != nil && m.err == nil {
		for _, typeIndex := range m.dispatch.types {
			out = m.dispatcher(out[:0], typeIndex)
			addBody()
		}
	}
}

// finishEstimate refuses the module if a function took it past what may be compiled.
func (m *meter) finishEstimate(function int) {
	m.work.finish()
	r := reader{err: &m.err}
	if m.work.cost() > maxFunctionCost {
		r.fail("its function %d is too complex: compiling it could take over %d MiB; "+
			"split the function, or build with optimisation", function, maxFunctionCost>>20)
	} else if m.work.total > m.work.limit {
		r.fail("its code is too complex for its size: compiling it could take over %d MiB "+
			"and %d KiB more for each byte", maxFunctionCost>>20, maxCostPerByte>>10)
	}
}

func (m *meter) body(out []byte, r *reader, typeIndex uint32) []byte {
	var groups []byte
	locals := 0
	n := r.each(func() {
		count := r.u32()
		groups, locals = append(appendU32(groups, count), r.valueType()), locals+int(count)
	})
	if m.locals += locals; locals > maxLocals || m.locals > maxAllLocals {
		r.fail("it has more than %d locals in a function, or %d in all", maxLocals, maxAllLocals)
		return out
	}
	m.work.begin(m.types[typeIndex], len(m.types[typeIndex].params)+locals)
	cost := len(r.data) + locals
	out = m.charge(append(appendU32(out, n), groups...), cost)
	wrap, calls := cost >= exitCheckBytes, false
	if wrap {
		out = m.resultType(append(out, opBlock), typeIndex)
	}
	m.open = append(m.open[:0], block{})
	for len(m.open) > 0 && m.err == nil {
		if m.work.fixed > maxFunctionCost {
			return out // finishEstimate refuses it.
		}
		switch op := r.byte(); op {
		case opBlock, opIf, opLoop:
			out = m.enter(out, op, r)
		case opEnd:
			b := m.open[len(m.open)-1]
			if m.open, out = m.open[:len(m.open)-1], append(out, op); b.cost > 0 {
				putCost(out[b.cost:], b.start-len(r.data))
			}
			m.work.end()
		case opBr, opBrIf:
			out = m.branch(out, op, r.below(len(m.open), "label"))
		case opBrTable:
			n := r.below(len(r.data), "label count")
			out = appendU32(append(out, op), n)
			for range n + 1 {
				label := r.below(len(m.open), "label")
				out = appendU32(out, label)
				m.work.tableEntry(label)
			}
			m.work.unreachable = true
		case opReturn:
			out = m.branch(out, opBr, uint32(len(m.open)-1))
		case opCall:
			out, calls = m.call(out, r), true
		case opCallIndirect:
			out, calls = m.callIndirect(out, r), true
		case opBulk:
			out = m.bulk(out, r)
		default:
			start := len(out)
			out = m.plain(out, op, r)
			m.work.plain(out[start:])
		}
	}
	if r.more() {
		r.fail("it has code after the end of a function")
	}
	if wrap && calls {
		out = m.charge(out, cost)
	}
	if wrap {
		out = append(out, opEnd)
	}
	return out
}

func (m *meter) branch(out []byte, op byte, label uint32) []byte {
	m.work.branch(label)
	if op == opBr {
		m.work.unreachable = true
	} else {
		m.work.push(-1)
	}
	return appendU32(append(out, op), label)
}

func (m *meter) call(out []byte, r *reader) []byte {
	callee := r.below(len(m.functions), "function")
	if m.err != nil {
		return out
	}
	m.work.call(m.types[m.functions[callee]])
	return appendU32(append(out, opCall), m.renamed[callee])
}

func (m *meter) resultType(out []byte, typeIndex uint32) []byte {
	results := m.types[typeIndex].results
	switch len(results) {
	case 0:
		return append(out, typeEmpty)
	case 1:
		return append(out, results[0])
	}
	if _, ok := m.blockTypes[typeIndex]; !ok {
		m.blockTypes[typeIndex] = m.addType(signature{results: results})
	}
	return appendSigned(out, int64(m.blockTypes[typeIndex]))
}

func (m *meter) enter(out []byte, op byte, r *reader) []byte {
	t := r.signed(5)
	if short := byte(t & 0x7f); t >= int64(len(m.types)) || t < -64 || t < 0 && short != typeEmpty && !isValueType(short) {
		r.fail("it has a block of an unknown type")
		return out
	}
	var blockType signature
	if t >= 0 {
		blockType = m.types[t]
	} else if t&0x7f != typeEmpty {
		blockType.results = []byte{byte(t & 0x7f)}
	}
	m.work.enter(op, blockType)
	out = appendSigned(append(out, op), t)
	var b block
	if op == opLoop {
		out = appendU32(append(out, opGlobalGet), m.fuel)
		b = block{cost: len(out) + 1, start: len(r.data)}
		out = m.pay(append(out, opI64Const, 0, 0, 0, 0))
	}
	m.open = append(m.open, b)
	return out
}

// putCost writes a number below 2^27 in exactly four bytes.
func putCost(out []byte, cost int) {
	copy(out, []byte{byte(cost) | 0x80, byte(cost>>7) | 0x80, byte(cost>>14) | 0x80, byte(cost >> 21)})
}

func (m *meter) charge(out []byte, cost int) []byte {
	return m.pay(appendSigned(append(appendU32(append(out, opGlobalGet), m.fuel), opI64Const), int64(cost)))
}

// pay takes the fuel and a cost from the stack, and refuels if none is left.
func (m *meter) pay(out []byte) []byte {
	m.work.conditionalCall()
	out = appendU32(append(out, opI64Sub, opGlobalSet), m.fuel)
	out = appendU32(append(out, opGlobalGet), m.fuel)
	return append(m.refill(append(out, opI64Const, 0, opI64LtS, opIf, typeEmpty)), opEnd)
}

func (m *meter) refill(out []byte) []byte {
	return appendU32(append(appendU32(append(out, opCall), m.refuel), opGlobalSet), m.fuel)
}

// bulk copies an instruction with the 0xfc prefix. Those that take a length, on
// top of the stack, pay for it first.
func (m *meter) bulk(out []byte, r *reader) []byte {
	const memoryInit, dataDrop, memoryCopy, memoryFill, tableInit, elemDrop, tableCopy, tableGrow, tableSize, tableFill = 8, 9, 10, 11, 12, 13, 14, 15, 16, 17
	op := r.below(tableFill+1, "bulk instruction")
	if op >= memoryInit && op != memoryCopy && op != memoryFill && op != tableSize {
		m.Restorable = false
	}
	if op >= tableInit {
		m.usesTable()
	}
	if op >= memoryInit && op != dataDrop && op != elemDrop && op != tableSize {
		out = appendU32(append(out, opGlobalSet), m.scratch)
		out = appendU32(append(appendU32(append(out, opGlobalGet), m.fuel), opGlobalGet), m.scratch)
		if op < tableInit {
			out = append(out, opI32Const, 2, opI32ShrU)
		}
		out = appendU32(append(m.pay(append(out, opI64ExtendU)), opGlobalGet), m.scratch)
		m.work.bulkOperation()
	}
	m.work.fixed += 2 * trapCost
	switch op {
	case tableSize:
		m.work.push(1)
	case memoryInit, memoryCopy, memoryFill, tableInit, tableCopy, tableFill:
		m.work.push(-3)
	}
	out = append(out, opBulk, byte(op))
	switch op {
	case memoryInit, memoryCopy, tableInit, tableCopy:
		out = appendU32(out, r.u32())
		fallthrough
	case dataDrop, memoryFill, elemDrop, tableGrow, tableSize, tableFill:
		out = appendU32(out, r.u32())
	}
	return out
}

// plain copies an instruction that neither branches nor calls.
func (m *meter) plain(out []byte, op byte, r *reader) []byte {
	out = append(out, op)
	switch {
	case opLocalGet <= op && op < opGlobalGet:
		return appendU32(out, r.u32())
	case 0x45 <= op && op <= 0xc4, op <= 0x01, op == opElse, op == opDrop, op == opSelect, op == 0xd1:
		return out // arithmetic, unreachable, nop, else, drop, select, ref.is_null
	case op == opI32Const:
		return appendSigned(out, int64(int32(r.signed(5))))
	case op == opI64Const:
		return appendSigned(out, r.signed(10))
	case opFirstLoad <= op && op < opMemorySize:
		return memoryArgument(out, r)
	case op == opGlobalGet, op == opGlobalSet:
		return appendU32(out, r.below(m.globals, "global"))
	case op == opF32Const:
		return append(out, r.bytes(4)...)
	case op == opF64Const:
		return append(out, r.bytes(8)...)
	case op == opMemorySize, op == opMemoryGrow:
		return appendU32(out, r.below(1, "memory"))
	case op == opTableGet, op == opTableSet:
		m.usesTable()
		m.Restorable = m.Restorable && op == opTableGet
		return appendU32(out, r.u32())
	case op == opRefNull:
		return append(out, r.valueType())
	case op == opSelectTyped && r.u32() == 1:
		return append(out, 1, r.valueType())
	case op == opVector:
		return vectorInstruction(out, r)
	}
	// That includes ref.func: each one run allocates host memory that no limit covers.
	r.fail("it uses the unsupported instruction %#x", op)
	return out
}

func memoryArgument(out []byte, r *reader) []byte {
	return appendU32(appendU32(out, r.below(8, "alignment")), r.u32())
}

func accessesMemory(vectorOp uint32) bool {
	return vectorOp < vectorConst || 84 <= vectorOp && vectorOp <= 93
}

func vectorInstruction(out []byte, r *reader) []byte {
	op := r.below(256, "vector instruction")
	out = appendU32(out, op)
	if accessesMemory(op) {
		out = memoryArgument(out, r)
	}
	switch {
	case op == vectorConst || op == vectorConst+1:
		return append(out, r.bytes(16)...)
	case 21 <= op && op <= 34, 84 <= op && op <= 91:
		return append(out, r.byte()) // a lane
	}
	return out
}
