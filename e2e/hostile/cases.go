package hostile

import (
	"bytes"
	"slices"

	"cordon/runtime/wasm"
)

// A Kind is one way of being a module.
type Kind struct {
	// Imports are what its other fields need, numbered from 0.
	Imports []Import
	// Host returns the import of one of Cordon's host functions.
	Host func(name string) Import
	// Invoke calls such an import with some of the module's memory as the request,
	// and makes its reply, or error, the tool's result.
	Invoke func(function, pointer, size int) Code
	// Answer makes some of the module's memory the tool's result.
	Answer func(pointer, size int) Code
	// Finish adds the exports of a module whose one tool runs body, and assembles it.
	Finish func(m Module, tool string, body Code) []byte
}

// A Case is one misbehaviour.
type Case struct {
	Name string
	// Want is a regular expression for what the caller is told.
	Want string
	// Build returns the module and its tool's body. Its own imports are numbered
	// from `first`, and its functions after those.
	Build func(k Kind, first int) (Module, Code)
}

// Binary assembles the case as a module with one tool, named like the case.
func (c Case) Binary(k Kind) []byte {
	m, body := c.Build(k, len(k.Imports))
	m.Imports = slices.Concat(k.Imports, m.Imports)
	return k.Finish(m, c.Name, body)
}

func wasi(name string, params ...byte) []Import {
	return []Import{{wasm.WASI, name, Signature{params, []byte{I32}}}}
}

func only(body ...Code) func(Kind, int) (Module, Code) {
	return func(Kind, int) (Module, Code) { return Module{Globals: 1}, Join(body...) }
}

// MemoryMiB is the limit that the cases are written for.
const MemoryMiB = 64

const (
	outOfTime = `^timeout: .*time limit`
	allPages  = MemoryMiB * 16
)

// Cases must each end in an error.
var Cases = []Case{
	{"endless_loop", outOfTime, only(Forever())},
	{"call_tree", outOfTime, func(_ Kind, first int) (m Module, body Code) {
		// 2^60 calls, and not one loop.
		for i := range 60 {
			m.Funcs = append(m.Funcs, Func{Body: Join(Call(first+i+1), Call(first+i+1))})
		}
		m.Funcs = append(m.Funcs, Func{})
		return m, Call(first)
	}},
	{"deep_recursion", `overflowed its stack|` + outOfTime, func(_ Kind, first int) (Module, Code) {
		return Module{Funcs: []Func{{Body: Call(first)}}}, Call(first)
	}},
	{"slow_return", outOfTime, func(_ Kind, first int) (Module, Code) {
		// All the work is done on the way back up from 300,000 calls.
		const localGet, sub, ifThen, end, loadF64, storeF64, squareRoot = 0x20, 0x6b, 0x04, 0x0b, 0x2b, 0x39, 0x9f
		work := Join(Const(0, 0), Code{loadF64, 3, 0}, bytes.Repeat(Code{squareRoot}, 10_000), Code{storeF64, 3, 0})
		recurse := Join(Code{localGet, 0, ifThen, 0x40, localGet, 0}, Const(1), Code{sub}, Call(first), Code{end})
		return Module{Data: "a number", Funcs: []Func{{Signature: Signature{Params: []byte{I32}}, Body: Join(recurse, work)}}},
			Join(Const(300_000), Call(first), Forever())
	}},
	{"fill_loop", outOfTime, func(Kind, int) (Module, Code) {
		return Module{Pages: allPages}, Forever(Const(0, 1, allPages<<16), MemoryFill)
	}},
	{"memory_bomb", `ran out of memory`, only(Forever(Const(16), MemoryGrow, Const(-1), Code{0x46, 0x04, 0x40}, Unreachable, Code{0x0b}))},
	{"huge_memory", `starts with 4096 MiB`, func(Kind, int) (Module, Code) { return Module{Pages: 1 << 16}, nil }},
	{"table_bomb", `crashed \(wasm error: unreachable`, only(
		// The module traps if the growth is refused, and spins if it is not.
		Code{0xd0, 0x70}, Const(1<<24), Code{0xfc, 15, 0}, Const(-1), Code{0x46, 0x04, 0x40}, Unreachable, Code{0x0b}, Forever())},
	{"huge_table", `more than \d+ entries`, func(Kind, int) (Module, Code) { return Module{Table: 1 << 26}, nil }},
	{"reference_bomb", `unsupported instruction 0xd2`, func(_ Kind, first int) (Module, Code) {
		return Module{Funcs: []Func{{Export: "f"}}}, Forever(number(Code{0xd2}, first), Drop)
	}},
	{"fuel_thief", `names global 1, and has only 1`, only(Forever(Code{0x42, 0x3f, 0x24, 1}))},
	{"long_sleep", outOfTime, func(_ Kind, first int) (Module, Code) {
		// One clock subscription, of about two years.
		subscription := make([]byte, 48)
		subscription[16], subscription[31] = 1, 1
		return Module{Imports: wasi("poll_oneoff", I32, I32, I32, I32), Data: string(subscription)},
			Join(Const(0, 64, 1, 128), Call(first), Drop)
	}},
	{"slow_system_calls", outOfTime, func(_ Kind, first int) (Module, Code) {
		// Each write has millions of empty parts.
		return Module{Imports: wasi("fd_write", I32, I32, I32, I32), Pages: allPages / 4}, Forever(Const(1, 8, allPages<<11-2, 0), Call(first), Drop)
	}},
	{"random_flood", outOfTime, func(_ Kind, first int) (Module, Code) {
		return Module{Imports: wasi("random_get", I32, I32), Pages: allPages}, Forever(Const(0, allPages<<16), Call(first), Drop)
	}},
	{"spinning_start", outOfTime, func(Kind, int) (Module, Code) {
		return Module{Start: true, Funcs: []Func{{Body: Forever()}}}, nil
	}},
	{"spinning_initialiser", outOfTime, func(Kind, int) (Module, Code) {
		return Module{Funcs: []Func{{Export: "_initialize", Body: Forever()}}}, nil
	}},
	{"bad_result_pointer", `pointer outside|out of bounds`, func(k Kind, _ int) (Module, Code) { return Module{}, k.Answer(65000, 1000) }},
	{"wrapping_pointer", `pointer outside|out of bounds`, func(k Kind, first int) (Module, Code) {
		return Module{Imports: []Import{k.Host("files_read")}}, k.Invoke(first, -8, 16)
	}},
	{"huge_output", `result is \d+ bytes`, func(k Kind, _ int) (Module, Code) { return Module{Pages: 32}, k.Answer(0, 1<<20) }},
	{"stdout_flood", outOfTime, func(_ Kind, first int) (Module, Code) {
		const parts = "\x10\x00\x00\x00\x07\x00\x00\x00--------"
		return Module{Imports: wasi("fd_write", I32, I32, I32, I32), Data: parts + "FORGED\n"}, Forever(Const(1, 0, 1, 8), Call(first), Drop)
	}},
	{"exit", `it exited`, func(_ Kind, first int) (Module, Code) {
		return Module{Imports: []Import{{wasm.WASI, "proc_exit", Signature{Params: []byte{I32}}}}}, Join(Const(3), Call(first))
	}},
	{"ungranted_import", `imports files_hash, which needs files.hash`, func(k Kind, _ int) (Module, Code) {
		return Module{Imports: []Import{k.Host("files_hash")}}, nil
	}},
	{"foreign_import", `"env"."system"`, func(Kind, int) (Module, Code) { return Module{Imports: []Import{{Module: "env", Name: "system"}}}, nil }},
	{"foreign_handle", `handle 1 is not open in this call`, func(k Kind, first int) (Module, Code) {
		const request = `{"handle":1,"length":100}`
		return Module{Imports: []Import{k.Host("files_read")}, Data: request}, k.Invoke(first, 0, len(request))
	}},
}

// Holder opens a.txt, which gives it handle 1, and keeps it until its deadline.
var Holder = Case{"holder", outOfTime, func(k Kind, first int) (Module, Code) {
	const request = `{"path":"a.txt","keep":true}`
	return Module{Imports: []Import{k.Host("files_read")}, Data: request}, Join(k.Invoke(first, 0, len(request)), Forever())
}}

// Scavenger grows its memory, and traps if any of it, or its global, holds what
// an earlier call left. It then leaves its own marks everywhere, and answers.
var Scavenger = Case{"scavenger", `^(\{\}\n)?clean$`, func(k Kind, _ int) (Module, Code) {
	const size, localGet, localTee, globalGet, globalSet, add, notEqual = 4 << 20, 0x20, 0x22, 0x23, 0x24, 0x6a, 0x47
	trapIfSet := Join(Code{0x04, 0x40}, Unreachable, Code{0x0b})
	return Module{Data: "clean", Globals: 1, Funcs: []Func{{Body: Join(
			Code{globalGet, 0}, trapIfSet, Const(1), Code{globalSet, 0},
			Const(size>>16-1), MemoryGrow, Drop, Const(8), Code{0x21, 0},
			Code{0x03, 0x40, localGet, 0}, Load, trapIfSet,
			Code{localGet, 0}, Const(4), Code{add, localTee, 0}, Const(size), Code{notEqual, 0x0d, 0, 0x0b},
			Const(8, 0x55, size-8), MemoryFill,
		)}}},
		Join(Call(len(k.Imports)), k.Answer(0, 5))
}}
