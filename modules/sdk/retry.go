package sdk

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"cordon/hostfuncs/abi"
)

// CorrectedCall is what to call the next call to make, in advice. The system prompt has the same words.
const CorrectedCall = abi.CorrectedCall

// longestRetry is the most bytes of arguments that an error repeats.
const longestRetry = 400

// adviseRetry ends an error with the same call, less the optional argument that is at fault.
// Told only what is wrong, a small model explains that to the user, and makes no second call.
func adviseRetry(err error, tool abi.Tool, args reflect.Value, blanks []blank) error {
	own := AsError(err)
	hasSecret := slices.ContainsFunc(tool.Params, func(p abi.Param) bool { return p.Secret })
	if hasSecret || own.Code != Invalid && own.Code != NotFound {
		return err
	}
	at := slices.IndexFunc(blanks, func(b blank) bool {
		return b.name != "path" && blames(own.Message, b.name, args.FieldByIndex(b.field).String())
	})
	if at < 0 {
		return err
	}
	args.FieldByIndex(blanks[at].field).SetString("")
	others := givenArguments(args)
	if len(others) > longestRetry {
		return err
	}
	return Errorf(own.Code, "%s. To do without %s, make %s: %s with these arguments: %s",
		own.Message, blanks[at].name, CorrectedCall, tool.Name, others)
}

// blames reports whether a message opens with an argument's name, or quotes its value or a name in that.
func blames(message, name, value string) bool {
	isSeparator := func(r rune) bool { return strings.ContainsRune(" ,=!~<>", r) }
	isQuoted := func(text string) bool { return strings.Contains(message, strconv.Quote(text)) }
	opens := strings.HasPrefix(message, name+" ") || strings.HasPrefix(message, name+"=")
	names := strings.FieldsFunc(value, isSeparator)
	return value != "" && (opens || isQuoted(value) || slices.ContainsFunc(names, isQuoted))
}

// givenArguments writes the arguments that are not empty, as a JSON object.
func givenArguments(args reflect.Value) string {
	var members []string
	for _, field := range argumentsOf(args.Type()) {
		if value := args.FieldByIndex(field.Index); !value.IsZero() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			text, _ := JSON(value.Interface()) // a string, a number or a boolean, which came as JSON
			members = append(members, strconv.Quote(name)+": "+string(text))
		}
	}
	return "{" + strings.Join(members, ", ") + "}"
}
