package straighten

import "slices"

// maxLoopDepth bounds the nesting of loops, and so the dispatchers that a tangle of gotos can need.
const maxLoopDepth = 12

// A region is one block, or a sequence of regions: a loop, or the whole function.
//
// Within a sequence, control only goes forward, which WebAssembly does by leaving a block, or back to the start.
// A sequence that can be entered elsewhere than at its header starts with a dispatcher, which branches on localPC.
type region struct {
	parent *region
	// header is the block itself, or the one that the sequence starts with.
	header   *block
	children []*region
	// entries lists the blocks that the dispatcher leads to. It is empty if none is needed.
	entries []*block
	// jumpedTo is set unless the only way in is to run on from the block before.
	jumpedTo bool

	// label is the depth of the open WebAssembly label that leads here, or 0.
	label int
	// arrivals counts the ways here that have been written, and checks is what holds on all of them.
	arrivals int
	checks   checks
}

// contains reports whether b lies in r, which may be nil.
func (r *region) contains(b *block) bool {
	for around := b.region; around != nil; around = around.parent {
		if around == r {
			return true
		}
	}
	return false
}

// layOut arranges as a sequence the blocks that can be reached from a header and some other entries, and for which
// inside holds. With the edges to the header cut, each cycle that is left becomes a sequence of its own, a loop.
func layOut(header *block, entries []*block, inside func(*block) bool, depth int) *region {
	follow := func(b *block) bool { return b != header && inside(b) }
	components := stronglyConnected(append([]*block{header}, entries...), follow)
	nests := depth < maxLoopDepth
	if !nests {
		components = slices.Collect(slices.Chunk(slices.Concat(components...), 1))
	}
	parts, partOf := make([]*part, len(components)), map[*block]*part{}
	for i, blocks := range components {
		loopsAlone := follow(blocks[0]) && slices.Contains(blocks[0].successors(), blocks[0])
		parts[i] = &part{place: i, blocks: blocks, isLoop: nests && (len(blocks) > 1 || loopsAlone)}
		for _, b := range blocks {
			partOf[b] = parts[i]
		}
	}

	entries = slices.Clone(entries)
	for _, p := range parts {
		entries = append(entries, p.noteEdges(partOf, follow)...)
	}
	sequence := &region{header: header, entries: without(entries, header)}
	if len(sequence.entries) > 0 {
		for _, b := range append(entries, header) {
			partOf[b].entered = append(partOf[b].entered, b)
			partOf[b].jumpedTo = true
		}
	}

	for _, p := range parts {
		child := &region{header: p.blocks[0]}
		if p.isLoop {
			inLoop := func(b *block) bool { return partOf[b] == p }
			child = layOut(child.header, without(p.entered, child.header), inLoop, depth+1)
		} else {
			child.header.region = child
		}
		child.parent, child.jumpedTo = sequence, p.jumpedTo
		sequence.children = append(sequence.children, child)
	}
	return sequence
}

// A part is what will become one child of a sequence.
type part struct {
	place  int
	blocks []*block
	// entered lists those of its blocks that control comes to from outside it.
	entered          []*block
	isLoop, jumpedTo bool
}

// noteEdges tells later parts of the edges that lead to them from p. It returns the targets of edges that go backward
// and that no loop holds. There are such edges only at maxLoopDepth, and they lead through the dispatcher.
func (p *part) noteEdges(partOf map[*block]*part, follow func(*block) bool) (backward []*block) {
	for _, b := range p.blocks {
		for _, s := range b.successors() {
			switch to := partOf[s]; {
			case !follow(s):
			case to.place > p.place:
				runsOn := to.place == p.place+1 && !p.isLoop && s != b.taken
				to.jumpedTo = to.jumpedTo || !runsOn
				to.entered = append(to.entered, s)
			case !p.isLoop:
				backward = append(backward, s)
			}
		}
	}
	return backward
}

// without returns the distinct blocks of a list other than one, in the order of their PCs.
func without(blocks []*block, omitted *block) []*block {
	rest := slices.DeleteFunc(slices.Clone(blocks), func(b *block) bool { return b == omitted })
	slices.SortFunc(rest, func(a, b *block) int { return int(a.pc - b.pc) })
	return slices.Compact(rest)
}

// stronglyConnected returns the components that can be reached from the roots, along edges to blocks for which
// follow holds. Every edge between two of them goes forward, and each starts with the block at which it was found.
// This is Tarjan's algorithm.
func stronglyConnected(roots []*block, follow func(*block) bool) (components [][]*block) {
	const finished = 1 << 30
	var stack []*block
	position := map[*block]int{}
	// visit returns the lowest position on the stack that b leads to.
	var visit func(b *block) int
	visit = func(b *block) int {
		if at, seen := position[b]; seen {
			return at
		}
		start := len(stack)
		position[b], stack = start, append(stack, b)
		lowest := start
		for _, s := range b.successors() {
			if follow(s) {
				lowest = min(lowest, visit(s))
			}
		}
		if lowest == start {
			components = append(components, slices.Clone(stack[start:]))
			for _, member := range stack[start:] {
				position[member] = finished
			}
			stack = stack[:start]
		}
		return lowest
	}
	for _, root := range roots {
		visit(root)
	}
	slices.Reverse(components)
	return components
}
