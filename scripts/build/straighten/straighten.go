// Package straighten rewrites the WebAssembly that Go's linker writes, so that it runs about twice as fast in wazero
// and compiles to half the machine code. It is not trusted: the runtime reads its output as it reads any module.
//
// A goroutine stops by returning from every WebAssembly function, and goes on by calling each again with the PC at
// which it was. To allow that, Go compiles every jump as a trip through one loop around one br_table. This package
//
//   - reads each function back into a control-flow graph (parse.go), and leaves one of any other shape as it is;
//   - finds the calls that never return or never unwind (calls.go), and so the PCs at which a function can be resumed;
//   - simplifies statements (simplify.go), and replaces the runtime's byte loops (routines.wat);
//   - nests the graph as blocks and loops (layout.go), and writes it (write.go) with few bounds checks (bounds.go).
//
// Frames, return addresses and the tables that describe them do not change, so the collector and tracebacks work as
// they did.
//
// # Where a function can be resumed
//
// Only wasm_pc_f_loop and wasm_pc_f_loop_export call a function with a PC other than 0. They take it from the slot
// under the stack pointer, which a call wrote, or gogo did from a goroutine's saved PC. That is one of these:
//
//   - The entry: of a new goroutine, or after morestack, whose return address is PC 0.
//   - The return address of a call that may unwind, and whose callee may return. That covers what mcall saves, and
//     the call to which a recovered panic returns during Goexit.
//   - The PC before the return address of a call to deferreturn, where a recovered panic goes on.
//   - PC 1 of goexit, and a PC of a wasmexport wrapper. Both functions are left as they are.
//
// The return address of sigpanic is never resumed. A straightened function traps at any PC but these.
package straighten

import "strings"

// provedVersion is the release of Go whose compiler and runtime the pass was checked against. Before changing it, read
// what has changed in cmd/internal/obj/wasm, cmd/compile/internal/wasm and the runtime's *_wasm.s, and in every
// assignment to a goroutine's sched.pc. Then run .ci/checks.d/straighten.sh.
const provedVersion = "go1.26"

// A Result is a module that does what the linked one did. It has no names for its functions.
type Result struct {
	Module []byte
	// Skipped says why no code was rewritten, or is empty.
	Skipped string
	// Straightened counts the functions that were rewritten, and Kept names the others.
	Straightened int
	Kept         []string
}

// Module straightens what Go linked for wasip1 without the -s flag. The result depends on those bytes alone.
func Module(linked []byte) (*Result, error) {
	m, err := readModule(linked)
	if err != nil {
		return nil, err
	}
	result := &Result{}
	switch {
	case !strings.HasPrefix(m.goVersion, provedVersion+"."):
		result.Skipped = "it was built with " + m.goVersion + ", and only the code of " + provedVersion + " is known"
	case m.index("runtime.gogo") < 0:
		result.Skipped = "it was linked without the names of its functions"
	default:
		m.analyse()
		m.rewrite(result)
	}
	result.Module = m.encode()
	return result, nil
}

// analyse gives each function that has a known shape its graph, ready to be written.
func (m *module) analyse() {
	for i := m.imports; i < len(m.functions); i++ {
		m.functions[i].graph = parse(m, i)
	}
	routines := m.addRoutines()
	for _, g := range m.graphs() {
		g.inlineCalls()
	}
	analyseCalls(m.functions)
	for _, g := range m.graphs() {
		g.simplify(routines)
	}
}

func (m *module) graphs() (graphs []*graph) {
	for _, f := range m.functions {
		if f.graph != nil {
			graphs = append(graphs, f.graph)
		}
	}
	return graphs
}

func (m *module) rewrite(result *Result) {
	for _, f := range m.functions[m.imports:] {
		if f.graph == nil {
			result.Kept = append(result.Kept, f.name)
			continue
		}
		f.body = write(f.graph)
		result.Straightened++
	}
}
