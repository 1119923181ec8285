package approvals

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// maxShown bounds what a person is asked to read. A longer call is refused
// rather than cut, since the part that was cut would be approved unseen.
const maxShown = 64 << 10

// ErrTooLong is the answer to a call that is too long to show.
var ErrTooLong = fmt.Errorf("this call needs a person's approval, and its arguments are over the %d bytes that can be shown. Send less in one call", maxShown)

// Argument is one argument as the person sees it.
type Argument struct {
	Name string `json:"name"`
	// Value is JSON text, with each secret replaced by a note of its length.
	Value string `json:"value"`
}

func display(call Call) ([]Argument, error) {
	var arguments map[string]json.RawMessage
	if err := json.Unmarshal(call.Arguments, &arguments); err != nil {
		return nil, fmt.Errorf("the arguments are not a JSON object: %w", err)
	}
	shown, size := []Argument{}, 0
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		value := plainJSON(arguments[name])
		if isSecretArgument(name, value) || slices.Contains(call.Secrets, name) {
			var text string
			if json.Unmarshal(arguments[name], &text) != nil {
				text = value
			}
			value = mask(len(text))
		}
		if size += len(name) + len(value); size > maxShown {
			return nil, ErrTooLong
		}
		shown = append(shown, Argument{name, maskMembers(name, value)})
	}
	return shown, nil
}

// plainJSON undoes needless escapes in a string, which would make it hard to read
// and a secret hard to recognise. Anything else stays as the module will get it:
// decoding an object would drop a repeated key unseen.
func plainJSON(raw json.RawMessage) string {
	var value string
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if !bytes.HasPrefix(raw, []byte(`"`)) || json.Unmarshal(raw, &value) != nil || encoder.Encode(value) != nil {
		return string(raw)
	}
	return string(bytes.TrimSpace(text.Bytes()))
}
