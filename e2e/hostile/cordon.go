package hostile

import (
	"fmt"
	"slices"

	"cordon/hostfuncs/abi"
	"cordon/runtime/wasm"
)

// Cordon is the kind of module that uses Cordon's own calling convention.
var Cordon = Kind{
	Imports: []Import{
		{abi.Namespace, "take", Signature{Params: []byte{I32}}},
		{abi.Namespace, "finish", Signature{Params: []byte{I32, I32, I32}}},
	},
	Host: func(name string) Import { return Import{abi.Namespace, name, Signature{[]byte{I32, I32}, []byte{I32}}} },
	Invoke: func(function, pointer, size int) Code {
		const reply, localGet, localSet, lessThan, sub, choose = 4096, 0x20, 0x21, 0x48, 0x6b, 0x1b
		failed := Join(Code{localGet, 1}, Const(0), Code{lessThan})
		length := Join(Const(0), Code{localGet, 1, sub, localGet, 1}, failed, Code{choose})
		return Join(Const(pointer, size), Call(function), Code{localSet, 1}, Const(reply), Call(0), Const(reply), length, failed, Call(1))
	},
	Answer: func(pointer, size int) Code { return Join(Const(pointer, size, 0), Call(1)) },
	Finish: func(m Module, tool string, body Code) []byte {
		m.Funcs = append(m.Funcs, Func{Export: "cordon_call", Signature: Signature{Params: []byte{I32}}, Body: body})
		return wasm.AppendCustom(m.Assemble(), abi.ManifestSection, fmt.Appendf(nil, `{"format":1,"tools":[{"name":%q,"description":"Misbehave."}]}`, tool))
	},
}

// InPart is a Cordon module whose tool only starts a part, and gives that part's result. The part runs the body.
var InPart = Kind{
	Imports: append(slices.Clone(Cordon.Imports), Cordon.Host("call_part")),
	Host:    Cordon.Host, Invoke: Cordon.Invoke, Answer: Cordon.Answer,
	Finish: func(m Module, tool string, body Code) []byte {
		// Only a part's call is as large as the input.
		const callPart, at, inputBytes, collect = 2, 60_000, 3000, `{"collect":true}`
		const localGet, lessThan, ifThen, leave, end = 0x20, 0x48, 0x04, 0x0f, 0x0b
		first := Join(Const(at, '\n', inputBytes), MemoryFill, Const(at, inputBytes), Call(callPart), Drop)
		for i, b := range collect {
			first = Join(first, Const(at+i, int(b), 1), MemoryFill)
		}
		first = Join(first, Cordon.Invoke(callPart, at, len(collect)))
		isFirst := Join(Code{localGet, 0}, Const(inputBytes), Code{lessThan})
		return Cordon.Finish(m, tool, Join(isFirst, Code{ifThen, 0x40}, first, Code{leave, end}, body))
	},
}
