package automaton

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"cordon/hostfuncs/abi"
)

// A speller turns an automaton over rune classes into one over bytes. It adds
// states for the inside of a rune, and for a run of '\r' that may end the line.
type speller struct {
	*subset
	trie  trie
	table abi.Table
	// sample holds one byte of each column, and leads the edge after each byte.
	sample []int
	leads  [256]edge

	// wide lists the classes that hold non-ASCII runes. States that agree on
	// them share their inside states, through the first of them.
	wide        []int
	replacement int
	first       []uint16
	added       []addition
	addedIDs    map[addition]uint16
}

// An addition is inside a rune, at a node, after a state; or, with no node,
// after a run of '\r' that led to state, where end is the verdict if the line ends.
type addition struct {
	state, end uint16
	at         edge
}

func spell(s *subset) (*abi.Table, bool) {
	p := &speller{subset: s, replacement: s.classOf(utf8.RuneError), addedIDs: map[addition]uint16{}}
	p.wide = slices.Clone(s.class[s.interval(utf8.RuneSelf):])
	slices.Sort(p.wide)
	p.wide = slices.Compact(p.wide)
	p.groupStates()
	p.groupBytes()

	columns := make([]int, len(p.sample))
	for column, b := range p.sample {
		columns[column] = s.classOf(rune(b))
	}
	p.table.Next = make([]uint16, 0, len(s.states)*len(columns))
	for id := range s.states {
		from := uint16(id)
		settled := p.settles(from)
		for column, b := range p.sample {
			var to uint16
			switch {
			case b == '\n':
				to = s.atEnd[id]
			case b == '\r':
				to = p.afterReturn(p.on(from, columns[column]), s.atEnd[id])
			case b < utf8.RuneSelf:
				to = p.on(from, columns[column])
			case settled || p.leads[b] == invalid:
				to = p.on(from, p.replacement)
			default:
				to = p.add(addition{state: p.first[id], at: p.leads[b]})
			}
			p.table.Next = append(p.table.Next, to)
		}
	}
	for i := 0; i < len(p.added); i++ {
		for column := range p.sample {
			p.table.Next = append(p.table.Next, p.after(p.added[i], column))
		}
	}
	return &p.table, s.exact
}

// afterReturn returns the cell for a '\r' that leads to state, unless it is part of the line's ending.
// Then the verdict is end. A state whose own verdict is the same serves for any further '\r' too.
func (p *speller) afterReturn(state, end uint16) uint16 {
	if p.endVerdict(state) == end {
		return state
	}
	return p.add(addition{state: state, end: end})
}

// after returns the cell of an added state.
func (p *speller) after(a addition, column int) uint16 {
	b, state := p.sample[column], a.state
	if a.at == 0 && b == '\n' {
		return a.end
	}
	if a.at == 0 && b == '\r' {
		return p.afterReturn(p.on(state, p.classOf('\r')), a.end)
	}
	if a.at != 0 {
		n := &p.trie.nodes[a.at.node()]
		if !utf8.RuneStart(byte(b)) {
			if e := n.edges[b&0x3f]; e >= 0 {
				return p.on(state, int(e))
			} else if e != invalid {
				return p.add(addition{state: state, at: e})
			}
		}
		// Like regexp, read each byte of a broken rune as U+FFFD.
		for range n.read {
			state = p.on(state, p.replacement)
		}
	}
	if state >= abi.NoMatch {
		return state
	}
	return p.table.Next[int(state)*p.table.Classes+column]
}

func (p *speller) on(state uint16, class int) uint16 {
	if state >= abi.NoMatch {
		return state
	}
	return p.next[int(state)*len(p.samples)+class]
}

func (p *speller) endVerdict(state uint16) uint16 {
	if state >= abi.NoMatch {
		return state
	}
	return p.atEnd[state]
}

// settles reports whether any run of non-ASCII text leads from state to one
// place, so that its bytes need no decoding.
func (p *speller) settles(state uint16) bool {
	to := p.on(state, p.replacement)
	return !slices.ContainsFunc(p.wide, func(class int) bool { return p.on(state, class) != to || p.on(to, class) != to })
}

func (p *speller) add(a addition) uint16 {
	id, ok := p.addedIDs[a]
	if ok {
		return id
	}
	n := len(p.states) + len(p.added)
	if n >= int(abi.NoMatch) || (n+1)*p.table.Classes > abi.MaxTableCells/2 {
		p.exact = false
		return abi.Maybe
	}
	p.addedIDs[a], p.added = uint16(n), append(p.added, a)
	return uint16(n)
}

func (p *speller) groupStates() {
	firsts := map[string]uint16{}
	var key []byte
	for id := range p.states {
		key = key[:0]
		for _, class := range p.wide {
			key = binary.LittleEndian.AppendUint16(key, p.on(uint16(id), class))
		}
		first, ok := firsts[string(key)]
		if !ok {
			first, firsts[string(key)] = uint16(id), uint16(id)
		}
		p.first = append(p.first, first)
	}
}

// groupBytes gives bytes that every state treats alike the same column.
func (p *speller) groupBytes() {
	column := func(b int) byte {
		p.sample = append(p.sample, b)
		return byte(len(p.sample) - 1)
	}
	columns := map[int]byte{}
	for b := range utf8.RuneSelf {
		class := p.classOf(rune(b))
		if _, ok := columns[class]; !ok {
			columns[class] = column(b)
		}
		p.table.Class[b] = columns[class]
	}
	decode := false
	for id := range p.states {
		decode = decode || !p.settles(uint16(id))
	}
	p.trie = trie{alphabet: p.alphabet, ids: map[node]edge{}, plain: map[[3]int]edge{}}
	for b := range p.leads {
		if p.leads[b] = invalid; decode {
			p.leads[b] = p.trie.lead(b)
		}
	}
	keys := map[string]byte{}
	var key []byte
	for b := utf8.RuneSelf; b < 256; b++ {
		key = binary.LittleEndian.AppendUint32(key[:0], uint32(p.leads[b]))
		for i := 0; i < len(p.trie.nodes) && !utf8.RuneStart(byte(b)); i++ {
			key = binary.LittleEndian.AppendUint32(key, uint32(p.trie.nodes[i].edges[b&0x3f]))
		}
		if _, ok := keys[string(key)]; !ok {
			keys[string(key)] = column(b)
		}
		p.table.Class[b] = keys[string(key)]
	}
	p.table.Classes = len(p.sample)
}
