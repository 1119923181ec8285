package gate

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
)

// MaxArgumentBytes bounds one call's arguments.
const MaxArgumentBytes = 2 << 20

func badArguments(format string, args ...any) error {
	return trail.Faultf("bad_arguments", abi.Invalid, format, args...)
}

func (a *attempt) parse() error {
	data := []byte(a.Arguments)
	if len(data) > MaxArgumentBytes {
		return trail.Faultf("bad_arguments", abi.TooLarge, "the arguments are larger than %d MiB", MaxArgumentBytes>>20)
	}
	// Some hosts pass on the model's arguments as a string of JSON.
	if quoted := ""; bytes.HasPrefix(data, []byte(`"`)) && json.Unmarshal(data, &quoted) == nil {
		data = []byte(quoted)
	}
	if len(data) > 0 && json.Unmarshal(data, &a.arguments) != nil {
		a.arguments = nil
		return badArguments("the arguments must be a JSON object of names and values")
	}
	return nil
}

// normalise gives each argument its declared type, accepting whatever is
// unambiguous. No error repeats a value, which may be a secret.
func (a *attempt) normalise() error {
	params, foreign := a.tool.Params, a.tool.Schema != nil
	canonical := make(map[string]json.RawMessage, len(a.arguments))
	for _, name := range slices.Sorted(maps.Keys(a.arguments)) {
		if slices.ContainsFunc(params, func(p abi.Param) bool { return p.Name == name }) {
			continue
		}
		if a.tool.Open {
			canonical[name] = a.arguments[name]
			continue
		}
		if len(params) == 0 {
			return badArguments("%s takes no arguments", a.tool.ListedName)
		}
		var names []string
		for _, p := range params {
			names = append(names, p.Name)
		}
		return badArguments("%s has no argument %.64q; its arguments are %s",
			a.tool.ListedName, name, strings.Join(names, ", "))
	}
	for _, p := range params {
		raw := a.arguments[p.Name]
		if foreign && raw != nil && fitsSchema(p, raw) {
			canonical[p.Name] = raw
			continue
		}
		if raw == nil || string(raw) == "null" || string(raw) == `""` && !p.Required {
			if p.Required {
				return badArguments("%s needs the argument %s", a.tool.ListedName, p.Name)
			}
			continue
		}
		value, err := convert(p, raw, foreign)
		if err != nil {
			return badArguments("%s %v", p.Name, err)
		}
		canonical[p.Name] = value
	}
	a.arguments = canonical
	return nil
}

// fitsSchema reports that an Extism plug-in should get a value as it was sent.
// To a plug-in an empty string or a null may mean something.
func fitsSchema(p abi.Param, raw json.RawMessage) bool {
	switch {
	case string(raw) == "null":
		return p.Required
	case p.Type == "string":
		return raw[0] == '"' && p.Enum == nil
	}
	return p.Type == ""
}

// convertNested accepts a list or an object, or a string that holds one.
func convertNested(p abi.Param, raw json.RawMessage) (json.RawMessage, error) {
	if quoted := ""; json.Unmarshal(raw, &quoted) == nil {
		raw = []byte(strings.TrimSpace(quoted))
	}
	example := map[string]string{"array": `["a", "b"]`, "object": `{"name": "value"}`}[p.Type]
	if !json.Valid(raw) || raw[0] != example[0] {
		return nil, errors.New("must be a JSON " + p.Type + ", like " + example)
	}
	return raw, nil
}

// convert gives a value its declared type. With exact, a whole number keeps all its digits.
func convert(p abi.Param, raw json.RawMessage, exact bool) (json.RawMessage, error) {
	if p.Type == "array" || p.Type == "object" {
		return convertNested(p, raw)
	}
	text := string(raw)
	switch raw[0] {
	case '[', '{':
		return nil, errors.New("must be a single " + p.Type + ", not a list or an object; for several values, make one call each, or use commas where its description allows")
	case '"':
		if err := json.Unmarshal(raw, &text); err != nil {
			return nil, errors.New("is not valid JSON")
		}
	}
	if p.Type == "string" && p.Enum == nil {
		return json.Marshal(text)
	}
	text = strings.ToLower(strings.TrimSpace(text))
	switch p.Type {
	case "string":
		bare := strings.NewReplacer("-", "", "_", "", " ", "")
		i := slices.IndexFunc(p.Enum, func(choice string) bool { return `"`+choice+`"` == string(raw) })
		if i < 0 {
			i = slices.IndexFunc(p.Enum, func(choice string) bool { return bare.Replace(strings.ToLower(choice)) == bare.Replace(text) })
		}
		if i < 0 {
			return nil, errors.New("must be one of " + strings.Join(p.Enum, ", "))
		}
		return json.Marshal(p.Enum[i])
	case "boolean":
		i := slices.Index([]string{"false", "true", "0", "1", "no", "yes"}, text)
		if i < 0 {
			return nil, errors.New("must be true or false")
		}
		return json.Marshal(i%2 == 1)
	}
	if exact && json.Valid([]byte(text)) && strings.Trim(text, "-0123456789") == "" {
		return []byte(text), nil
	}
	n, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil || math.IsNaN(n) || math.IsInf(n, 0):
		return nil, errors.New("must be a number, in digits")
	case p.Type == "number":
		return json.Marshal(n)
	case n != math.Trunc(n):
		return nil, errors.New("must be a whole number")
	}
	// Past 2^53 a number is no longer exact, and no file or count gets there.
	return json.Marshal(int64(max(min(n, 1<<53), -1<<53)))
}
