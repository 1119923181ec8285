package straighten

import (
	_ "embed"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

//go:embed routines.wat
var routinesText string

// mnemonics has the instructions that routines.wat uses.
var mnemonics = map[string]opcode{
	"block": opBlock, "loop": opLoop, "if": opIf, "br": opBr, "br_if": opBrIf, "return": opReturn, "call": opCall,
	"local.get": opLocalGet, "local.set": opLocalSet, "memory.copy": opMemoryCopy,

	"i32.const": opI32Const, "i32.load": opI32Load, "i32.load8_u": opI32Load8U, "i32.load16_u": 0x2f,
	"i32.eqz": opI32Eqz, "i32.eq": opI32Eq, "i32.ne": opI32Ne,
	"i32.lt_u": 0x49, "i32.gt_u": 0x4b, "i32.le_u": opI32LeU, "i32.ge_u": 0x4f,
	"i32.ctz": 0x68, "i32.add": opI32Add, "i32.sub": opI32Sub, "i32.and": 0x71, "i32.shl": 0x74, "i32.shr_u": 0x76,
	"i32.wrap_i64": opWrap,

	"i64.const": opI64Const, "i64.load": opI64Load, "i64.load8_u": 0x31, "i64.load16_u": 0x33, "i64.load32_u": 0x35,
	"i64.store": opI64Store, "i64.store8": 0x3c, "i64.store16": 0x3d, "i64.store32": opI64Store32,
	"i64.eqz": opI64Eqz, "i64.eq": opI64Eq, "i64.ne": opI64Ne, "i64.ctz": 0x7a, "i64.xor": 0x85,
	"i64.extend_i32_u": opExtend,

	"v128.load": opV128Load, "v128.store": opV128Store, "v128.xor": 0xfd51, "v128.any_true": 0xfd53,
	"i8x16.splat": 0xfd0f, "i8x16.eq": 0xfd23, "i8x16.bitmask": 0xfd64,
}

var valueTypes = map[string]byte{"i32": typeI32, "i64": typeI64, "v128": typeV128}

// addRoutines puts the functions of routines.wat into the module, and returns the index of each.
func (m *module) addRoutines() map[string]int64 {
	tokens := regexp.MustCompile(`;;.*|[()]|[^\s()]+`).FindAllString(routinesText, -1)
	tokens = slices.DeleteFunc(tokens, func(token string) bool { return strings.HasPrefix(token, ";;") })
	routines := map[string]int64{}
	for len(tokens) > 0 {
		routine := readForm(&tokens)
		name := strings.TrimPrefix(routine.words[1], "$")
		index := m.index(name)
		if index < 0 {
			index = len(m.functions)
			typeIndex := m.addType(routine.types("param"), routine.types("result"))
			m.functions = append(m.functions, &function{name: name, typeIndex: typeIndex})
		}
		a := assembler{routines: routines}
		m.functions[index].body = a.function(routine)
		routines[name] = int64(index)
	}
	return routines
}

// A form is what stands in a pair of parentheses: some words, and then other forms.
type form struct {
	words []string
	forms []form
}

// readForm consumes the tokens of one form.
func readForm(tokens *[]string) (f form) {
	*tokens = (*tokens)[1:]
	for (*tokens)[0] != ")" {
		if (*tokens)[0] == "(" {
			f.forms = append(f.forms, readForm(tokens))
		} else {
			f.words, *tokens = append(f.words, (*tokens)[0]), (*tokens)[1:]
		}
	}
	*tokens = (*tokens)[1:]
	return f
}

// types returns the types of a function's declarations of one kind: param, result or local.
func (f form) types(kind string) (types []byte) {
	for _, declaration := range f.forms {
		if declaration.words[0] == kind {
			types = append(types, valueTypes[declaration.words[len(declaration.words)-1]])
		}
	}
	return types
}

// An assembler encodes one function of routines.wat. It panics at a name that it does not know.
type assembler struct {
	// routines has the functions that came before it.
	routines map[string]int64
	// labels starts with the innermost.
	locals, labels []string
	out            []byte
}

func (a *assembler) function(f form) []byte {
	a.out = declare(f.types("local"))
	for _, part := range f.forms {
		switch part.words[0] {
		case "param", "local":
			a.locals = append(a.locals, part.words[1])
		case "result":
		default:
			a.instruction(part)
		}
	}
	return append(a.out, byte(opEnd))
}

func (a *assembler) instruction(f form) {
	op, known := mnemonics[f.words[0]]
	word := f.words[len(f.words)-1]
	var immediate int64
	switch {
	case op == opBlock, op == opLoop:
		a.nested(op, word, f.forms)
		return
	case op == opIf:
		a.instruction(f.forms[0])
		a.nested(op, "", f.forms[1].forms)
		return
	case op == opCall:
		immediate, known = a.routines[strings.TrimPrefix(word, "$")]
	case op == opBr, op == opBrIf:
		immediate, known = int64(slices.Index(a.labels, word)), slices.Contains(a.labels, word)
	case op == opLocalGet, op == opLocalSet:
		immediate, known = int64(slices.Index(a.locals, word)), slices.Contains(a.locals, word)
	case len(f.words) > 1:
		n, err := strconv.ParseInt(strings.TrimPrefix(word, "offset="), 10, 64)
		immediate, known = n, known && err == nil
	}
	if !known {
		panic("routines.wat: cannot assemble " + strings.Join(f.words, " "))
	}
	for _, operand := range f.forms {
		a.instruction(operand)
	}
	a.out = instruction{op, immediate}.appendTo(a.out)
}

func (a *assembler) nested(op opcode, label string, body []form) {
	a.out = append(a.out, byte(op), typeEmpty)
	a.labels = slices.Insert(a.labels, 0, label)
	for _, f := range body {
		a.instruction(f)
	}
	a.labels = a.labels[1:]
	a.out = append(a.out, byte(opEnd))
}
