package lmstudio

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"github.com/tailscale/hujson"
)

// An object is a JSON object that keeps its members' order, and their text as it was written.
type object struct{ *hujson.Object }

func asObject(v *hujson.Value) (object, error) {
	members, ok := v.Value.(*hujson.Object)
	if !ok {
		return object{}, errors.New("is not a JSON object")
	}
	return object{members}, nil
}

// get returns the last member of a name, or nil. That is the one that LM Studio's
// parser keeps, whereas hujson's Find and Patch take the first.
func (o object) get(name string) *hujson.Value {
	for i, m := range slices.Backward(o.Members) {
		if nameOf(m) == name {
			return &o.Members[i].Value
		}
	}
	return nil
}

func nameOf(m hujson.ObjectMember) string { return m.Name.Value.(hujson.Literal).String() }

// member is get, but adds an empty object if there is none.
func (o object) member(name string) *hujson.Value {
	if o.get(name) == nil {
		o.Members = append(o.Members, hujson.ObjectMember{
			Name:  hujson.Value{Value: encode(name)},
			Value: hujson.Value{Value: new(hujson.Object)},
		})
	}
	return o.get(name)
}

// encode leaves <, > and & as they are, which json.Marshal would not.
func encode[T string | int | []string](value T) hujson.ValueTrimmed {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)               // these types always encode
	parsed, _ := hujson.Parse(text.Bytes()) // and to valid JSON
	return parsed.Value
}

func (o object) compact() []byte {
	v := hujson.Value{Value: o.Object}.Clone()
	v.Minimize()
	return v.Pack()
}

func (o object) indented() []byte {
	var text bytes.Buffer
	_ = json.Indent(&text, o.compact(), "", "  ") // compact's result is valid
	return append(text.Bytes(), '\n')
}
