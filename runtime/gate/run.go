package gate

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/budget"
	"cordon/hostfuncs/files"
	"cordon/hostfuncs/trail"
	"cordon/runtime/policy"
	"cordon/runtime/sandbox"
)

func (g *Gate) run(ctx context.Context, a *attempt) ([]byte, error) {
	m := a.tool.module
	defer m.hold()()
	runner, err := g.load(ctx, m)
	if err != nil {
		return nil, err
	}
	arguments, err := json.Marshal(a.arguments)
	if err != nil {
		return nil, err
	}
	return runner.Call(ctx, func(ctx context.Context, memory *budget.Memory) ([]byte, sandbox.Host) {
		a.memory = memory
		// A module is told to wrap up early enough to return what it has.
		working := m.scope.Time - min(m.scope.Time/5, 2*time.Second)
		call := abi.Call{Tool: a.tool.own, Limits: g.policy.CallLimits(), Milliseconds: working.Milliseconds(), Payload: abi.Payload{Body: arguments}}
		input, _ := abi.Encode(&call) // strings and integers always encode
		return input, &host{gate: g, module: m, failure: &a.hostFailure, call: g.newCall(ctx, a, time.Now().Add(working))}
	})
}

// newCall gives a call the means for the capabilities that it holds.
func (g *Gate) newCall(ctx context.Context, a *attempt, wrapUp time.Time) *hostfuncs.Call {
	m := a.tool.module
	c := &hostfuncs.Call{Ctx: ctx, Trail: &a.trail, Handles: new(files.Handles)}
	options := files.Options{WrapUp: wrapUp, Trail: c.Trail, Handles: c.Handles, Progress: &a.bytesRead, Memory: a.memory}
	if slices.Contains(m.capabilities, abi.DataRead) {
		c.Data = map[string]*files.Session{"osv": m.osv().Session(ctx, options)}
	}
	options.AllowCredentials = m.scope.AllowCredentials
	c.View, c.Bookmark = files.NewView(), func() string { return g.bookmark(a) }
	options.View = c.View
	c.Files = m.files().Session(ctx, options)
	c.Policy = func() abi.PolicyView { return g.View(ctx) }
	g.equipHost(c, a)
	g.equipCode(c, a)
	g.equipVault(c, a)
	return c
}

// bookmark returns the file in which the pages of one result find what the first of them saw.
func (g *Gate) bookmark(a *attempt) string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q %q %q", a.agent, a.tool.own, a.tool.module.scope.Roots)
	for _, p := range a.tool.Params {
		if !p.Paging {
			fmt.Fprintf(sum, " %q", a.arguments[p.Name])
		}
	}
	return filepath.Join(g.policy.CacheDir(), "pages", hex.EncodeToString(sum.Sum(nil)))
}

// Tree returns the confined view of some roots.
func (g *Gate) Tree(roots []string) *files.Tree {
	return files.NewTree(files.Config{
		Roots: roots, Outer: g.policy.Files.Roots, Protected: g.protected(), ProtectedPrefixes: []string{g.policy.Audit.File},
		NoRoots: "no folder is open to this tool. The operator adds one with --root DIR, VCMCP_ALLOWED_ROOTS, or files.roots in policy.toml, and restarts Cordon",
	})
}

// osvTree is a root that may lie inside the state folder. If it is not inside,
// it may hold the state folder, which then stays protected.
func (g *Gate) osvTree() *files.Tree {
	p := g.policy
	protected := append(slices.Clone(g.protected()), p.DataDir())
	if p.OSV.Path != p.Home && policy.Within(p.OSV.Path, p.Home) {
		protected = []string{p.DataDir(), p.File}
	}
	return files.NewTree(files.Config{Roots: []string{p.OSV.Path}, Protected: protected, ProtectedPrefixes: []string{p.Audit.File}})
}

// A host answers one call's host functions from the table.
type host struct {
	gate    *Gate
	module  *module
	call    *hostfuncs.Call
	failure *atomic.Pointer[trail.Fault]
}

func (h *host) Invoke(name string, request []byte) ([]byte, error) {
	// The linker has already refused anything else; this is the second check.
	if err := h.module.Granted(name); err != nil {
		return nil, abi.Errorf(abi.Denied, "%v", err)
	}
	reply, err := h.gate.invoke(h.module, hostfuncs.Lookup(name), h.call, request)
	if err != nil {
		failure := trail.Fault{Reason: name + ":" + strings.ReplaceAll(string(abi.CodeOf(err)), " ", "_"), Err: abi.AsError(err)}
		if named, ok := errors.AsType[*trail.Fault](err); ok {
			failure.Reason = named.Reason
		}
		h.failure.Store(&failure)
	}
	return reply, err
}

func (h *host) Close() { h.call.Handles.CloseAll() }

// View returns the part of policy that modules may see.
func (g *Gate) View(ctx context.Context) abi.PolicyView {
	p := g.policy
	v := abi.PolicyView{
		Name: p.Name, Fault: p.Fault, Roots: g.Tree(p.Files.Roots).Session(ctx, files.Options{}).Roots(),
		Limits: p.CallLimits(), CallSeconds: p.Limits.CallSeconds, MemoryMiB: p.Limits.MemoryMiB,
		Toolsets: p.Toolsets, Targets: p.Network.AllowedTargets, Readable: p.Files.AllowCredentials, Walls: g.walls(),
		ToolsetsOff: slices.DeleteFunc(slices.Clone(policy.Toolsets), func(t string) bool { return slices.Contains(p.Toolsets, t) }),
	}
	for _, m := range g.modules {
		view := abi.ModuleView{Module: m.Name, Capabilities: m.capabilities}
		if m.Fault != nil {
			view.Fault = m.Fault.Error()
		}
		if view.Fault != "" || p.Fault != "" {
			view.Capabilities = nil
		}
		v.Grants = append(v.Grants, view)
	}
	return v
}
