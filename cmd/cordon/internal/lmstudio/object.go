package lmstudio

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
)

// An object is a JSON object that keeps its members' order, and their values
// exactly as they were written.
type object []member

type member struct {
	name  string
	value json.RawMessage
}

func (o *object) UnmarshalJSON(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	if open, _ := decoder.Token(); open != json.Delim('{') { // json.Unmarshal has checked the syntax
		return errors.New("is not a JSON object")
	}
	for decoder.More() {
		name, err := decoder.Token()
		if err != nil {
			return err
		}
		m := member{name: name.(string)}
		if err := decoder.Decode(&m.value); err != nil {
			return err
		}
		*o = append(*o, m)
	}
	return nil
}

func (o object) MarshalJSON() ([]byte, error) {
	var members [][]byte
	for _, m := range o {
		members = append(members, slices.Concat(compact(m.name), []byte(":"), m.value))
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}")), nil
}

// index finds the last member of a name, which is the one that LM Studio's parser keeps.
func (o object) index(name string) int {
	for i, m := range slices.Backward(o) {
		if m.name == name {
			return i
		}
	}
	return -1
}

// child returns the object under a name, which is empty if there is none.
func (o object) child(name string) (child object, err error) {
	if i := o.index(name); i >= 0 {
		err = json.Unmarshal(o[i].value, &child)
	}
	return child, err
}

func (o *object) set(name string, value json.RawMessage) {
	if i := o.index(name); i >= 0 {
		(*o)[i].value = value
	} else {
		*o = append(*o, member{name, value})
	}
}

// compact leaves <, > and & as they are, which json.Marshal would not.
func compact[T string | int | []string | object](value T) json.RawMessage {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // these types always encode
	return bytes.TrimSpace(text.Bytes())
}

func (o object) indented() []byte {
	var text bytes.Buffer
	_ = json.Indent(&text, compact(o), "", "  ") // compact's result is valid
	return append(text.Bytes(), '\n')
}
