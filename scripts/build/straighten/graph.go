package straighten

// What Go's calling convention fixes.
const (
	// goType is the type of every compiled function. Its parameter is the PC to start at, and its
	// result is 1 if the goroutine stopped and the WebAssembly stack must unwind.
	goType = 0
	// localPC is that parameter, and localSP a copy of globalSP, the goroutine's stack pointer.
	localPC, localSP  = 0, 1
	globalSP, globalG = 0, 2
	// slot is the size of a return address on the goroutine's stack.
	slot = 8
	// A return address is a function's number, and then this many bits of PC.
	pcBits = 16
	// firstNumber is the number of the first function that is not imported.
	firstNumber = 0x1000
)

// A function of the module.
type function struct {
	name      string
	typeIndex int64
	// body is nil for an import.
	body []byte
	// graph is nil if the function has a shape that the pass does not know.
	*graph

	// returns says that a caller may go on after calling it, at once or by being resumed.
	returns bool
	// unwinds says that a call to it may give 1.
	unwinds bool
}

// A graph is a function's control flow.
//
// Go moves the stack pointer down by the frame's size on entry, and by one slot around each call. The graph has
// neither move. Its addresses count from one base, the slot that holds the return address of the calls that it makes:
//
//	base+0                  the return address of a callee
//	base+slot               the frame, which starts with the callee's arguments
//	base+slot+frame         this function's return address
//	base+slot+frame+slot    this function's arguments and results
type graph struct {
	// locals holds the type of each local, the parameter included.
	locals []byte
	frame  int64
	// address is the return address for PC 0.
	address int64
	// blocks starts with the entry.
	blocks []*block
	// recovery is where the runtime continues the function after a recovered panic, if it defers.
	recovery []*block
	// temporaries gives the index of each local that the pass has added.
	temporaries map[temporary]int64
}

type temporary struct {
	valueType byte
	number    int64
}

// temporary returns the index of an added local. The same type and number give the same one.
func (g *graph) temporary(valueType byte, number int64) int64 {
	key := temporary{valueType, number}
	if g.temporaries[key] == 0 {
		g.temporaries[key] = int64(len(g.locals))
		g.locals = append(g.locals, valueType)
	}
	return g.temporaries[key]
}

// A block is a run of statements with one entry.
type block struct {
	// pc is the value of localPC that leads here. It is noPC for a block that only its predecessor leads to.
	pc   int64
	body []*expr
	exit

	// region is the block's place in the layout.
	region *region
}

const noPC = -1

// An exit says how a block ends.
type exit struct {
	kind exitKind
	// value is the condition of a branch, or the number of the function that an indirect call calls.
	value       *expr
	taken, next *block
	// callee is nil for an indirect call.
	callee *function
	// index is the callee's, and returnPC the PC of the return address.
	index, returnPC int64
}

type exitKind int

const (
	exitTrap exitKind = iota
	exitReturn
	// exitJump goes to next.
	exitJump
	// exitBranch goes to taken if value is not zero, or else to next.
	exitBranch
	// exitCall calls, and goes to next. That is nil if the callee never returns.
	exitCall
	// exitTailCall gives up the frame, and returns what the callee does.
	exitTailCall
	// exitGrow calls morestack before there is a frame. The function is then started again.
	exitGrow
)

// successors returns the blocks that b leads to. The likelier comes last.
func (b *block) successors() []*block {
	switch {
	case b.taken != nil:
		return []*block{b.taken, b.next}
	case b.next != nil:
		return []*block{b.next}
	}
	return nil
}

// walk calls visit with each expression of b: an access before its operands, and any other after them.
// That is the order in which the writer comes to them.
func (b *block) walk(visit func(*expr)) {
	var walk func(e *expr)
	walk = func(e *expr) {
		if e.op.isAccess() {
			visit(e)
		}
		for _, arg := range e.args {
			walk(arg)
		}
		if !e.op.isAccess() {
			visit(e)
		}
	}
	for _, statement := range b.body {
		walk(statement)
	}
	if b.value != nil {
		walk(b.value)
	}
}

func always(*block) bool { return true }

// reachable returns the blocks that can run, if control only leaves those for which goesOn holds.
func (g *graph) reachable(goesOn func(*block) bool) []*block {
	found := append([]*block{g.blocks[0]}, g.recovery...)
	seen := map[*block]bool{}
	for _, b := range found {
		seen[b] = true
	}
	for i := 0; i < len(found); i++ {
		for _, s := range found[i].successors() {
			if !seen[s] && goesOn(found[i]) {
				seen[s] = true
				found = append(found, s)
			}
		}
	}
	return found
}
