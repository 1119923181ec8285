// Package abi holds the messages that cross the sandbox wall. Host and guest
// both link it, so it trusts nothing and touches nothing.
//
// A message is one line of JSON, optionally followed by a newline and a raw
// body. Bulk data travels in the body because JSON is slow in a guest.
package abi

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// Namespace is the import module that holds every host function.
const Namespace = "cordon"

// Payload is embedded by messages that carry a raw body.
type Payload struct {
	Body []byte `json:"-"`
}

func (p *Payload) payload() *Payload { return p }

// PayloadOf returns a message's Payload, or a spare one if it embeds none.
func PayloadOf[T any](message *T) *Payload {
	if carrier, ok := any(message).(interface{ payload() *Payload }); ok {
		return carrier.payload()
	}
	return new(Payload)
}

// Empty is the message of a function that takes or returns nothing.
type Empty struct{}

// Encode serialises a message.
func Encode[T any](message *T) ([]byte, error) {
	header, err := json.Marshal(message)
	return AppendBody(header, message), err
}

// AppendBody completes a message whose header is already encoded.
func AppendBody[T any](header []byte, message *T) []byte {
	if body := PayloadOf(message).Body; len(body) > 0 {
		return append(append(slices.Grow(header, 1+len(body)), '\n'), body...)
	}
	return header
}

// CutBody gives a message its body, which aliases data, and returns its header.
func CutBody[T any](data []byte, message *T) (header []byte) {
	header, PayloadOf(message).Body, _ = bytes.Cut(data, []byte{'\n'})
	return header
}

// Decode parses a message. The body aliases data.
func Decode[T any](data []byte, message *T) error {
	if header := CutBody(data, message); len(header) > 0 {
		if err := json.Unmarshal(header, message); err != nil {
			return Errorf(Invalid, "malformed message: %v", err)
		}
	}
	return nil
}

// Code is the kind of an Error.
type Code string

// The kinds of error.
const (
	Denied      Code = "denied"
	NotFound    Code = "not found"
	Invalid     Code = "invalid"
	TooLarge    Code = "too large"
	Unavailable Code = "unavailable"
	Timeout     Code = "timeout"
	Failed      Code = "failed"
)

// Error is a failure of a host function or a tool. Its message is meant for
// the model: it names the cause and what to try instead.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return string(e.Code) + ": " + e.Message }

// Errorf returns an *Error.
func Errorf(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// AsError gives any non-nil error a code, keeping the text that wraps it.
func AsError(err error) *Error {
	var e *Error
	if !errors.As(err, &e) {
		return &Error{Code: Failed, Message: err.Error()}
	}
	message := bytes.Replace([]byte(err.Error()), []byte(e.Error()), []byte(e.Message), 1)
	return &Error{Code: e.Code, Message: string(message)}
}

// CodeOf returns the kind of err, or "" if it is nil.
func CodeOf(err error) Code {
	if err == nil {
		return ""
	}
	return AsError(err).Code
}

// CorrectedCall is what an error calls the next call to make. The prompt has the same words: with
// any others, a small model passes the error on to the user.
const CorrectedCall = "the corrected function call"
