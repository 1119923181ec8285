// Package sdk is all that a tool author imports. It runs inside the sandbox,
// and nothing in the host trusts it.
//
//	type args struct {
//		Path string `json:"path" help:"File to hash"`
//	}
//
//	func init() { sdk.Tool("digest", "Calculate a file's digest.", digest) }
//
//	func digest(a args) (sdk.Digests, error) { return sdk.Hash(a.Path, "sha256") }
//
//	func main() {}
//
// A tool's schema comes from its argument struct, and a module's capabilities
// from the SDK functions that it calls. Package sdktest runs tools under plain
// go test, and `cordon module run . TOOL` runs one in the sandbox, with its prints shown.
//
// # Where to look
//
//   - Files: [Walk], [Stat], [Open], [OpenText], [ReadText] and [Hash]. [Data] has the like for a data set.
//   - Results: [NewResult] pages rows, and says what was not checked. [Errorf] fails a call.
//   - Long work: [TimeIsShort] says when to stop, and [NewJob] uses every core.
//   - The machine: [SystemInfo], [Processes], [Services], [Listeners], [Autoruns], [Defender] and [Events].
//   - The calling agent's own: [Cases], [ReadCase], [AddToCase], [Store], [Retrieve] and [RecentCalls].
//
// Import it as "cordon/modules/sdk". These packages lie under that path:
//
//   - finding ranks, totals and lists the problems that a review has found.
//   - record filters, groups and pages the records of a log.
//   - scan finds the lines that match patterns, at the host's speed.
//   - sweep reads a folder until time is short, and lets a later call resume.
//   - wire carries values from one instance of a module to another.
//   - sdktest is a fake host.
//
// go doc shows no examples. They are in each package's example_test.go.
package sdk

import (
	"reflect"
	"runtime"
	"time"

	"cordon/hostfuncs/abi"
	"cordon/modules/sdk/internal/codec"
	"cordon/modules/sdk/internal/link"
	"cordon/modules/sdk/internal/walk"
	"cordon/modules/sdk/wire"
)

// Text is a result that is returned as it is. Any other result becomes JSON.
type Text []byte

var (
	manifest = abi.Manifest{Format: abi.ManifestFormat}
	tools    = map[string]func(arguments []byte) ([]byte, error){}
	limits   CallLimits
	current  callState
)

// callState is what an instance knows of its call.
type callState struct {
	abi.Call
	started, wrapUp time.Time
	hasJob          bool
	// once has what Once computed, and inherited what a part is given of that.
	once      wire.Writer
	inherited wire.Reader
	piece     []byte
	// unread is what reads of text have shown to be unchecked. Gaps takes it in.
	unread Coverage
}

// Tool registers a tool. Call it from init.
//
// Args is a struct of strings, integers, floats and booleans, with these tags:
//
//	json:"name"            the argument's name; add ",omitempty" if it is optional
//	help:"..."             its description
//	enum:"a,b"             its allowed values
//	default:"a"            its default, which makes it optional
//	secret:"true"          masks it wherever an operator sees the arguments
//	paging:"true"          says that it only chooses a page, as an offset or a page size does
//
// Small models fill in arguments that they should leave out. So "none" and "null" arrive empty in those that the
// built-in tools share, such as since, encoding and resume. A path with default:"." arrives empty for every root.
// An Invalid or NotFound error that opens with the name of one of those, or quotes its value, gets the call without it.
func Tool[Args, Result any](name, description string, run func(Args) (Result, error)) {
	params, defaults, blanks := describe[Args]()
	tool := abi.Tool{Name: name, Description: description, Params: params}
	manifest.Tools = append(manifest.Tools, tool)
	Warm[Args]()
	Warm[Result]()
	tools[name] = func(arguments []byte) ([]byte, error) {
		args := defaults
		if err := codec.Decode(arguments, &args); err != nil {
			return nil, &Error{Code: Invalid, Message: "bad arguments: " + err.Error()}
		}
		clearBlanks(reflect.ValueOf(&args).Elem(), blanks)
		result, err := run(args)
		if err != nil {
			return nil, adviseRetry(err, tool, reflect.ValueOf(&args).Elem(), blanks)
		}
		if text, ok := any(result).(Text); ok {
			return text, nil
		}
		return JSON(result)
	}
}

func init() {
	link.Run = run
	link.Prepares = func() []string { return manifest.Prepares }
}

func run(call abi.Call) (result []byte, err error) {
	tool := tools[call.Tool]
	if call.Prepare != "" {
		tool = func([]byte) ([]byte, error) { return nil, preparers[call.Prepare]() }
	}
	if tool == nil {
		return nil, &Error{Code: NotFound, Message: "this module has no tool " + call.Tool}
	}
	outer, now := current, time.Now()
	limits, walk.Encoding = call.Limits, ""
	current = callState{Call: call, started: now, wrapUp: now.Add(time.Duration(call.Milliseconds) * time.Millisecond)}
	if call.Part {
		current.becomePart()
		defer func() {
			current = outer // a fake host runs a part inside its call
			if done, ok := recoverPart(recover()); ok {
				result, err = done.outcome, done.err
			} else if err == nil {
				err = &Error{Code: Failed, Message: "a part never reached its work; the files may have changed"}
			}
		}()
	}
	return tool(current.Body)
}

// recoverPart lets any other panic go on.
func recoverPart(cause any) (partDone, bool) {
	done, ok := cause.(partDone)
	if !ok && cause != nil {
		panic(cause)
	}
	return done, ok
}

// Warm builds T's JSON codec now. Called from init, that work is done once and
// kept in the snapshot instead of being repeated by every call.
func Warm[T any]() { codec.Learn(reflect.TypeFor[T]()) }

// JSON encodes a value the way results are encoded: compact, and with <, > and
// & left as they are.
func JSON[T any](value T) ([]byte, error) { return codec.Append(nil, &value) }

// Limits returns the sizes that policy sets for this call.
func Limits() CallLimits { return limits }

// TimeIsShort reports that the deadline is near: return what you have, and say
// that it is partial. Timers do not fire in a busy guest, so poll this.
func TimeIsShort() bool {
	// Nothing preempts a guest, so this is also the collector's chance to finish.
	runtime.Gosched()
	return !time.Now().Before(current.wrapUp)
}

// Policy returns the fixed view of policy. It needs policy.read.
func Policy() (PolicyView, error) { return link.Call[PolicyView](link.PolicyView, abi.Empty{}) }

// Size returns the size of a value's JSON.
func Size[T any](value T) int {
	data, _ := JSON(value) // a value that cannot be encoded fails with the result
	return len(data)
}

// Alias gives the tool that was registered last a second name. It answers to both,
// and outside Windows it is listed under this one.
func Alias(name string) { manifest.Tools[len(manifest.Tools)-1].Alias = name }
