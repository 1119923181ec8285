package plugin

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	extism "github.com/extism/go-sdk"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
	"cordon/runtime/wasm"
)

// SendFunction is the host function that Extism's http_request stands for, in a plug-in that has a connector.
const SendFunction = "http_send"

// An exchange is what an instance's last HTTP request came to.
type exchange struct {
	status  int
	headers map[string]string
	// failure has ended the call, since Extism gives a plug-in no way to learn of one.
	failure error
}

type exchangeKey struct{}

func exchangeOf(ctx context.Context) *exchange { return ctx.Value(exchangeKey{}).(*exchange) }

// linkHTTP returns what takes the place of the SDK's HTTP functions.
func linkHTTP(connected bool) []extism.HostFunction {
	request := httpRequest
	if !connected {
		request = refuseRequest
	}
	i32, i64 := extism.ValueTypeI32, extism.ValueTypeI64
	type types = []extism.ValueType
	functions := []extism.HostFunction{
		extism.NewHostFunctionWithStack("http_request", request, types{i64, i64}, types{i64}),
		extism.NewHostFunctionWithStack("http_status_code", httpStatus, nil, types{i32}),
		extism.NewHostFunctionWithStack("http_headers", httpHeaders, nil, types{i64}),
	}
	for i := range functions {
		functions[i].SetNamespace(wasm.HTTPModule)
	}
	return functions
}

func refuseRequest(context.Context, *extism.CurrentPlugin, []uint64) {
	panic(trail.Faultf("http_refused", abi.Denied, "the tool tried an HTTP request, and has no connector. "+
		"The operator gives it one with `cordon module add --connector`"))
}

// httpRequest takes the blocks of a description and a body, frees them, and returns that of the reply's body.
func httpRequest(ctx context.Context, kernel *extism.CurrentPlugin, stack []uint64) {
	request := encodeRequest(readBlock(ctx, kernel, stack[0]), readBlock(ctx, kernel, stack[1]))
	for _, block := range stack[:2] {
		if err := kernel.FreeWithContext(ctx, block); err != nil {
			panic(err)
		}
	}
	last := exchangeOf(ctx)
	reply, failed := guestOf(ctx).Invoke(SendFunction, request)
	if failed {
		failure := new(abi.Error)
		last.failure = cmp.Or(abi.Decode(reply, failure), error(failure))
		panic(last.failure)
	}
	var response abi.HTTPResponse
	if err := abi.Decode(reply, &response); err != nil {
		panic(err)
	}
	last.status, last.headers = response.Status, map[string]string{}
	for _, h := range response.Headers {
		last.headers[h.Name] = h.Value
	}
	stack[0] = writeBlock(ctx, kernel, response.Body)
}

func encodeRequest(description, body []byte) []byte {
	const maxDescriptionBytes = 32 << 10
	if len(description) > maxDescriptionBytes || len(body) > abi.MaxHTTPBodyBytes {
		panic(trail.Faultf("http_too_large", abi.TooLarge, "an HTTP request may have %d bytes of address and "+
			"headers, and a body of %d", maxDescriptionBytes, abi.MaxHTTPBodyBytes))
	}
	var described extism.HttpRequest
	if json.Unmarshal(description, &described) != nil {
		panic(trail.Faultf("http_refused", abi.Invalid, "the tool made a malformed HTTP request"))
	}
	r := abi.HTTPRequest{Method: strings.ToUpper(cmp.Or(described.Method, "GET")), Target: described.Url}
	r.Body = body
	for name, value := range described.Headers {
		r.Headers = append(r.Headers, abi.Header{Name: name, Value: value})
	}
	request, _ := abi.Encode(&r) // strings always encode
	return request
}

func httpStatus(ctx context.Context, _ *extism.CurrentPlugin, stack []uint64) {
	stack[0] = uint64(exchangeOf(ctx).status)
}

func httpHeaders(ctx context.Context, kernel *extism.CurrentPlugin, stack []uint64) {
	guestOf(ctx).Refuel()
	text, _ := json.Marshal(exchangeOf(ctx).headers) // strings always encode
	stack[0] = writeBlock(ctx, kernel, text)
}
