package lockfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// jsonReader walks a JSON file member by member, which gives each its line
// and never holds more than one decoded entry. Its first error ends the walk.
type jsonReader struct {
	decoder *json.Decoder
	lines   lineCounter
	guard   *guard
	// listed counts the packages that have been read.
	listed int
	depth  int
	err    error
}

// readJSON calls visit for each member of the object that text holds.
func readJSON(text []byte, g *guard, visit func(r *jsonReader, key string)) error {
	decoder := json.NewDecoder(guardedReader{bytes.NewReader(text), g})
	r := &jsonReader{decoder: decoder, lines: lineCounter{text: text}, guard: g}
	r.members(func(key string, _ int) { visit(r, key) })
	if r.err == nil && r.decoder.More() {
		r.err = errors.New("more text follows the end")
	}
	if errors.Is(r.err, io.EOF) || errors.Is(r.err, io.ErrUnexpectedEOF) {
		return errors.New("not valid JSON: the file is cut short")
	} else if r.err != nil {
		return fmt.Errorf("not valid JSON of this format after line %d: %w", r.line(), r.err)
	}
	return nil
}

func (r *jsonReader) line() int { return r.lines.at(int(r.decoder.InputOffset())) }

func (r *jsonReader) token() (token json.Token) {
	if r.err == nil {
		token, r.err = r.decoder.Token()
	}
	return token
}

// members reads an object, or null. Each call of visit must read or skip one value.
func (r *jsonReader) members(visit func(key string, line int)) {
	switch open := r.token(); {
	case open == nil:
		return
	case open != json.Delim('{'):
		r.err = errors.New("expected an object")
	case r.depth > 500:
		r.err = errors.New("nested too deeply")
	}
	r.depth++
	for r.err == nil && r.decoder.More() {
		if key, ok := r.token().(string); ok {
			visit(key, r.line())
		}
		if !r.guard.allows(r.listed) {
			r.err = r.guard.err
		}
	}
	r.depth--
	r.token()
}

// elements reads an array, or null. Each call of visit must read or skip one value.
func (r *jsonReader) elements(visit func()) {
	switch open := r.token(); {
	case open == nil:
		return
	case open != json.Delim('['):
		r.err = errors.New("expected an array")
	}
	for r.err == nil && r.decoder.More() {
		visit()
		if !r.guard.allows(r.listed) {
			r.err = r.guard.err
		}
	}
	r.token()
}

func (r *jsonReader) read(into any) {
	if r.err == nil {
		r.err = r.decoder.Decode(into)
	}
}

// list appends a package, and counts it for the guard.
func (r *jsonReader) list(packages []Package, p Package) []Package {
	r.listed = len(packages) + 1
	return append(packages, p)
}

func (r *jsonReader) skip() { r.read(new(json.RawMessage)) }
