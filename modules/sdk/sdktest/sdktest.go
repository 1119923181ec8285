// Package sdktest is a fake host, so that a module's tools run under plain go
// test. It serves files from memory and enforces no policy.
//
//	host := sdktest.New()
//	host.Files["notes.txt"] = "hello\n"
//	out, err := host.Call("count_lines", `{"path":"notes.txt"}`)
//
// There is one host at a time, so such tests cannot run in parallel.
package sdktest

import (
	"time"

	"cordon/hostfuncs/abi"
	"cordon/modules/sdk"
	"cordon/modules/sdk/internal/link"
)

// Host is the fake host.
type Host struct {
	// Files and Data hold the files under the root, and in every data set, by
	// relative path. Text is served as it is: gzip and UTF-16 are not decoded.
	Files, Data map[string]string
	// Withheld names files that can be listed and not read.
	Withheld map[string]bool
	// Limits are what sdk.Limits returns. Lower ResultBytes to test paging.
	Limits sdk.CallLimits
	// Time is how long a call runs before sdk.TimeIsShort.
	Time time.Duration
	// Parts counts those that have run. The fake host runs each as it is started.
	Parts int

	call      abi.Call
	outcomes  []outcome
	draft     []byte
	indexes   map[string]outcome
	functions map[string]func(request []byte) ([]byte, error)
	handles   []abi.ReadRequest
}

// New installs a fake host with the default limits.
func New() *Host {
	h := &Host{
		Files: map[string]string{}, Data: map[string]string{}, Withheld: map[string]bool{},
		Limits: abi.Limits{ResultBytes: 4096, MaxReadBytes: 262144, MaxSearchMatches: 100}, Time: time.Minute,
		functions: map[string]func([]byte) ([]byte, error){},
	}
	for _, family := range []string{"files", "data"} {
		Handle(h, family+"_list", h.list)
		Handle(h, family+"_read", h.read)
		Handle(h, family+"_scan", h.scan)
	}
	Handle(h, "files_hash", h.hash)
	Handle(h, "handle_close", func(abi.CloseRequest) (abi.Empty, error) { return abi.Empty{}, nil })
	Handle(h, "page_continue", func(abi.ContinueRequest) (abi.FirstPage, error) {
		return abi.FirstPage{Time: time.Now().UnixNano()}, nil
	})
	Handle(h, "page_finish", func(abi.FinishRequest) (abi.Changes, error) { return abi.Changes{}, nil })
	Handle(h, "call_part", h.part)
	Handle(h, "data_put", h.put)
	Handle(h, "data_index", h.readIndex)
	link.Fake = h.invoke
	return h
}

// Handle answers one host function, such as "system_info". Request and Response are the
// types that the SDK's function sends and returns; for one that sends nothing, Request is struct{}.
func Handle[Request, Response any](h *Host, name string, answer func(Request) (Response, error)) {
	h.functions[name] = func(data []byte) ([]byte, error) {
		var request Request
		if err := abi.Decode(data, &request); err != nil {
			return nil, err
		}
		response, err := answer(request)
		if err != nil {
			return nil, err
		}
		return abi.Encode(&response)
	}
}

// Call runs a tool with a JSON object of arguments.
func (h *Host) Call(tool, arguments string) (string, error) {
	h.handles, h.outcomes, h.indexes = nil, nil, map[string]outcome{}
	h.call = abi.Call{Limits: h.Limits, Milliseconds: h.Time.Milliseconds(), Cores: 2}
	for _, set := range link.Prepares() {
		h.prepare(set)
	}
	h.call.Tool, h.call.Body = tool, []byte(arguments)
	result, err := link.Run(h.call)
	return string(result), err
}

func (h *Host) invoke(name string, request []byte) (reply []byte, failed bool) {
	err := abi.Errorf(abi.Denied, "the fake host has no %s; add it with sdktest.Handle", name)
	if function, ok := h.functions[name]; ok {
		reply, err = function(request)
	}
	if err != nil {
		reply, _ = abi.Encode(abi.AsError(err)) // two strings always encode
	}
	return reply, err != nil
}
