// Package hostfuncs says what a capability is. Each folder beneath it holds one
// family of them, and package all lists the families: that is everything that a
// module can do. The linker, the gate, the kernel's rules, the broker, the
// reports, the guest's stubs and the fuzzers all follow from those descriptors.
//
// A function trusts its Call, which the gate fills in from policy, and nothing in
// its request.
package hostfuncs

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
)

// Effects are what holding a capability lets a module do. MCP annotations, default
// approvals and the warnings of the reports follow from them.
type Effects uint16

// The effects.
const (
	// OwnCall reaches nothing but what the call already holds.
	OwnCall Effects = 1 << iota
	// SeesPolicy reveals policy. A module with no more than that still runs when policy is broken, to say why.
	SeesPolicy
	// SeesMetadata reveals names, sizes, digests or facts about the machine.
	SeesMetadata
	// SeesContent brings the user's own text into the module.
	SeesContent
	// SeesSecrets reveals what an agent has stored.
	SeesSecrets
	// OpensFiles reads under the roots, so lifting the withholding of credential files widens it.
	OpensFiles
	// QuotesNames has the audit log quote a path or a name that the module chose.
	QuotesNames
	// Writes changes stored state.
	Writes
	// ReachesNetwork makes something leave the machine.
	ReachesNetwork
	// LooksUpNames lets the module choose when, and which, of some fixed names are sent out.
	LooksUpNames
	// SendsData lets the module's own bytes leave the machine. Its functions run in a broker of their own, which
	// can reach policy's connectors and no file of the user's.
	SendsData
	// RunsProgram hands the user's files to a program outside the sandbox.
	RunsProgram
	// NeedsAgent works only for a caller with a valid token.
	NeedsAgent
)

// Sees has every effect by which a module learns something from the machine.
const Sees = SeesMetadata | SeesContent | SeesSecrets | SeesPolicy

// Any reports whether e has any of some effects.
func (e Effects) Any(some Effects) bool { return e&some != 0 }

// A Capability is a set of functions that policy grants as one.
type Capability struct {
	// Name is empty for functions that need no grant.
	Name    abi.Capability
	effects Effects
	Descriptor
}

// A Descriptor is the rest of what the runtime knows of a capability. All but Funcs and Reach may be left out.
type Descriptor struct {
	Funcs []Func
	// Reach says in words what a module reaches through it, or why that is nothing.
	Reach func(*Settings, Scope) Reach
	// Outside marks a capability that a confined server cannot use itself. Its functions run in the broker.
	Outside bool
	// Prepare reads what its functions will need, before their broker is confined.
	Prepare func(*Env)
	// Errands are what its host side must have the broker do, by way of Env.Errand. No module can call one.
	Errands func(*Settings) []Func
	// Rules are the most that it needs of the file system in the server's own process.
	Rules func(*Settings) Rules
	// Time, in place of limits.call_seconds, is how long a module that holds it may run.
	Time func(*Settings) time.Duration
	// Before does, ahead of a call and not in its time, work that later calls share. Ctx has no deadline yet.
	Before func(*Call)
	// WhilePreparing keeps it live in a run that prepares a data set.
	WhilePreparing bool
	// Unusable says that it could only fail. Built-in tools that need it are then not listed.
	Unusable func(*Settings) bool
	// Tidy clears away what a killed process left behind. It runs as a gate opens.
	Tidy func(*Settings)
}

// Define returns a capability. One that states no effects stops every program that links it, and so the build.
func Define(name abi.Capability, effects Effects, d Descriptor) *Capability {
	if effects == 0 || len(d.Funcs) == 0 || d.Reach == nil {
		panic("hostfuncs: the capability " + string(name) + " must state its effects, its functions and its reach")
	}
	return &Capability{name, effects, d}
}

// Effects returns what the capability lets a module do.
func (c *Capability) Effects() Effects { return c.effects }

// Reach is what a capability reaches under a policy.
type Reach struct {
	Scope []string
	// Off is why it reaches nothing.
	Off string
}

// ReachOf returns the reach of some items, or if there are none, the reason for that.
func ReachOf(items []string, ifNone string) Reach {
	if len(items) == 0 {
		return Reach{Off: ifNone}
	}
	return Reach{Scope: items}
}

// Always describes a reach that policy does not change.
func Always(scope string) func(*Settings, Scope) Reach {
	return func(*Settings, Scope) Reach { return Reach{Scope: []string{scope}} }
}

// Rules say what a confined process may still do with files. Each path covers all beneath it.
// A path that does not exist when the wall goes up stays out of reach.
type Rules struct {
	// List allows the names in a folder, and no file's content.
	List []string
	// Read allows names and content.
	Read []string
	// Write also allows files and folders to be made, changed and removed.
	Write []string
}

// Func is one host function: bytes in, bytes out.
type Func struct {
	Name, Doc         string
	Run               func(c *Call, request []byte) ([]byte, error)
	Request, Response reflect.Type
	// Change, if set, names an audit record that the gate writes before each use. Intent gives its details.
	Change string
	Intent func(request []byte) trail.Details
}

// Announced returns the function with its Change and its Intent.
func (f Func) Announced(change string, intent func(request []byte) trail.Details) Func {
	f.Change, f.Intent = change, intent
	return f
}

// Handle makes a host function of one that takes and gives messages.
func Handle[Request, Response any](name, doc string, run func(*Call, Request) (Response, error)) Func {
	return Func{
		Name: name, Doc: doc, Request: reflect.TypeFor[Request](), Response: reflect.TypeFor[Response](),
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

// A Table is some capabilities: a family, or all that a gate serves.
type Table []*Capability

// Lookup returns the function with a name and its capability, or nils.
func (t Table) Lookup(function string) (*Func, *Capability) {
	for _, c := range t {
		if i := slices.IndexFunc(c.Funcs, func(f Func) bool { return f.Name == function }); i >= 0 {
			return &c.Funcs[i], c
		}
	}
	return nil, nil
}

// Needs returns the capabilities that some functions need a grant of, by name.
func (t Table) Needs(functions []string) (needed Table) {
	for _, function := range functions {
		if _, c := t.Lookup(function); c != nil && c.Name != "" && !slices.Contains(needed, c) {
			needed = append(needed, c)
		}
	}
	slices.SortFunc(needed, func(a, b *Capability) int { return cmp.Compare(a.Name, b.Name) })
	return needed
}

// Names returns the capabilities' names.
func (t Table) Names() []abi.Capability {
	names := []abi.Capability{}
	for _, c := range t {
		if c.Name != "" {
			names = append(names, c.Name)
		}
	}
	return names
}

// Effects returns all that the capabilities let a module do.
func (t Table) Effects() (all Effects) {
	for _, c := range t {
		all |= c.effects
	}
	return all
}

// A Profile is a way of serving, which policy chooses once.
type Profile struct {
	Table Table
	// Fixed, if set, are the only tools, whatever a module claims. No installed module or prompt is served.
	Fixed []abi.Tool
	// Begin runs before the module does.
	Begin func(*Call)
	// Release judges an outcome before it is recorded. The call is nil if no module ran.
	Release func(c *Call, output []byte, failure error) ([]byte, error)
	// Explain returns what the caller is told of an error.
	Explain func(error) string
}
