package gate

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
	"cordon/hostfuncs/vault"
	"cordon/runtime/catalog"
	"cordon/runtime/confine"
	"cordon/runtime/policy"
)

// keyringRequest is the one request that is not a host function. The others are "MODULE/FUNCTION".
const keyringRequest = "keyring"

// helperSettings is all that the helper knows. It gets them before any module has run.
type helperSettings struct {
	// Policy travels without its secrets.
	Policy *policy.Policy
	// Functions holds, for each module, those that it is granted and the server cannot run.
	Functions map[string][]string
	// Keyring allows the vault's password to be fetched.
	Keyring bool
}

// outcome is the helper's answer to a host function. Even a failure has details for the audit record.
type outcome struct {
	Details trail.Details
	Error   *abi.Error
	// Reason is the error's code for the audit log, if it has one.
	Reason string
	abi.Payload
}

func (g *Gate) helperSettings() helperSettings {
	s := helperSettings{Policy: g.policy, Functions: map[string][]string{}}
	for _, m := range g.modules {
		if m.Fault != nil || g.policy.Fault != "" || g.policy.SourceFree() {
			continue
		}
		for _, name := range m.Imports {
			if f := hostfuncs.Lookup(name); f != nil && f.Outside && m.Granted(name) == nil {
				s.Functions[m.Name] = append(s.Functions[m.Name], name)
			}
		}
		usesVault := slices.Contains(m.capabilities, abi.VaultRead) || slices.Contains(m.capabilities, abi.VaultWrite)
		s.Keyring = s.Keyring || usesVault && g.policy.Secrets.MasterPassword == ""
	}
	return s
}

// startHelper starts the helper, if there is anything for it to do.
func (g *Gate) startHelper() error {
	s := g.helperSettings()
	if len(s.Functions) == 0 && !s.Keyring {
		return nil
	}
	settings, err := json.Marshal(s)
	if err == nil {
		g.helper, err = confine.StartHelper(settings)
	}
	return err
}

func (g *Gate) invokeOutside(m *module, f *hostfuncs.Func, c *hostfuncs.Call, request []byte) ([]byte, error) {
	answer, err := g.helper.Call(c.Ctx, m.Name+"/"+f.Name, request)
	var o outcome
	if err == nil {
		err = abi.Decode(answer, &o)
	}
	if err != nil {
		return nil, err
	}
	c.Trail.Merge(o.Details)
	switch {
	case o.Reason != "":
		return nil, &trail.Fault{Reason: o.Reason, Err: o.Error}
	case o.Error != nil:
		return nil, o.Error
	}
	return o.Body, nil
}

// keyring returns the vault's password from the OS keyring, or "" if none is kept there.
func (g *Gate) keyring() (string, error) {
	if g.helper == nil {
		return vault.FromKeyring(g.policy.VaultFile())
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Duration(g.policy.Limits.CallSeconds)*time.Second)
	defer cancel()
	password, err := g.helper.Call(ctx, keyringRequest, nil)
	return string(password), err
}

// Helper is the helper process's side, for confine.Main. It runs the same handlers as the server
// would, under its own copy of policy.
func Helper(settings []byte) (confine.Handler, error) {
	var s helperSettings
	if err := json.Unmarshal(settings, &s); err != nil {
		return nil, err
	}
	g := New(s.Policy, nil)
	g.wrapSemgrep = confine.Command
	return func(ctx context.Context, name string, request []byte) ([]byte, error) {
		if name == keyringRequest && s.Keyring {
			password, err := g.keyring()
			return []byte(password), err
		}
		module, function, _ := strings.Cut(name, "/")
		if !slices.Contains(s.Functions[module], function) {
			return nil, abi.Errorf(abi.Denied, "policy does not let the helper run %.140q", name)
		}
		return g.runOutside(ctx, module, hostfuncs.Lookup(function), request)
	}, nil
}

func (g *Gate) runOutside(ctx context.Context, module string, f *hostfuncs.Func, request []byte) ([]byte, error) {
	a := &attempt{tool: &Tool{module: g.newModule(&catalog.Module{Name: module})}, agent: Anonymous}
	// The server's deadline can only shorten the one that policy sets.
	ctx, cancel := context.WithTimeout(ctx, a.tool.module.scope.Time)
	defer cancel()
	deadline, _ := ctx.Deadline()
	c := g.newCall(ctx, a, deadline)
	defer c.Handles.CloseAll()

	var o outcome
	var err error
	if o.Body, err = f.Run(c, request); err != nil {
		o.Error = abi.AsError(err)
	}
	if fault, ok := errors.AsType[*trail.Fault](err); ok {
		o.Reason = fault.Reason
	}
	o.Details = a.trail.Details()
	return abi.Encode(&o)
}
