// Package hostfuncs is everything that a module can do. Table lists it all; the
// linker, the capability report, the reference page and the fuzzers are derived
// from that one list.
//
// A handler trusts its Call, which the gate fills in from policy, and nothing
// in its request.
package hostfuncs

import (
	"context"
	"reflect"
	"slices"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/files"
	"cordon/hostfuncs/trail"
)

// Func is one host function: bytes in, bytes out.
type Func struct {
	Name string
	// Capability is what a module must be granted to import the function.
	Capability abi.Capability
	Doc        string
	Handler
	// Outside marks a function that the confined server cannot run itself.
	Outside bool
}

// Handler runs a function, and says which messages it takes and gives.
type Handler struct {
	Run               func(c *Call, request []byte) ([]byte, error)
	Request, Response reflect.Type
}

func handle[Request, Response any](run func(*Call, Request) (Response, error)) Handler {
	return Handler{
		Request: reflect.TypeFor[Request](), Response: reflect.TypeFor[Response](),
		Run: func(c *Call, data []byte) ([]byte, error) {
			var request Request
			if err := abi.Decode(data, &request); err != nil {
				return nil, err
			}
			response, err := run(c, request)
			if err != nil {
				return nil, err
			}
			return abi.Encode(&response)
		},
	}
}

// Lookup returns the function with a name, or nil.
func Lookup(name string) *Func {
	if i := slices.IndexFunc(Table, func(f Func) bool { return f.Name == name }); i >= 0 {
		return &Table[i]
	}
	return nil
}

// Capabilities returns the capabilities that some functions need, sorted.
func Capabilities(names []string) []abi.Capability {
	capabilities := []abi.Capability{}
	for _, name := range names {
		if f := Lookup(name); f != nil && f.Capability != "" {
			capabilities = append(capabilities, f.Capability)
		}
	}
	slices.Sort(capabilities)
	return slices.Compact(capabilities)
}

// Call is what one tool call may reach.
type Call struct {
	// Ctx ends at the call's deadline, or when it is cancelled.
	Ctx   context.Context
	Trail *trail.Trail

	Handles *files.Handles
	Files   *files.Session
	// View keeps Files steady, and Bookmark says where it is kept between pages.
	View     *files.View
	Bookmark func() string
	// FixedList, if set, answers files_list in place of Files.
	FixedList func(abi.ListRequest) (abi.Batch, error)
	// Data holds the data sets, by name.
	Data   map[string]*files.Session
	Policy func() abi.PolicyView

	HostAccess
	CodeAccess
	VaultAccess
}
