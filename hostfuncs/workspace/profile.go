package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/files"
	"cordon/hostfuncs/trail"
)

// Family is workspace.checks. Outside the Profile it answers nothing.
var Family = hostfuncs.Table{
	hostfuncs.Define(abi.WorkspaceChecks, hostfuncs.SeesMetadata, hostfuncs.Descriptor{
		Reach: func(s *hostfuncs.Settings, _ hostfuncs.Scope) hostfuncs.Reach {
			if s.Workspace == "" {
				return hostfuncs.Reach{Off: "there is no workspace"}
			}
			return hostfuncs.Reach{Scope: []string{"the workspace's recorded checks"}}
		},
		Funcs: []hostfuncs.Func{hostfuncs.Handle("workspace_checks",
			"Read the PASS, FAIL or UNKNOWN that a person recorded for lint, test and build.",
			func(c *hostfuncs.Call, _ abi.Empty) (abi.Checks, error) { return visitOf(c).Checks() })},
	}),
}

// Profile is source-free mode. All that a caller is told comes from Visit.Release, or
// is a Code: no module's text, and no error's.
var Profile = &hostfuncs.Profile{
	Table: hostfuncs.Table{fixedList, Family[0], files.Housekeeping},
	Fixed: []abi.Tool{
		{Name: abi.ProjectStatusTool, Description: abi.ProjectStatusHelp},
		{Name: abi.SecurityContractTool, Description: abi.SecurityContractHelp},
	},
	Begin:   func(c *hostfuncs.Call) { visitOf(c) },
	Release: release,
	Explain: func(err error) string {
		code := BadConfiguration
		errors.As(err, &code)
		return fmt.Sprintf(`{"error":%q}`, code)
	},
}

// fixedList stands in for files.list. The kernel lets it see names, and open no file.
var fixedList = hostfuncs.Define(abi.FilesList, hostfuncs.SeesMetadata, hostfuncs.Descriptor{
	Reach: func(s *hostfuncs.Settings, _ hostfuncs.Scope) hostfuncs.Reach {
		return hostfuncs.Reach{Scope: []string{filepath.ToSlash(s.Workspace)}}
	},
	Rules: func(s *hostfuncs.Settings) hostfuncs.Rules { return hostfuncs.Rules{List: []string{s.Workspace}} },
	Funcs: []hostfuncs.Func{hostfuncs.Handle("files_list", "List the workspace's files.",
		func(c *hostfuncs.Call, r abi.ListRequest) (abi.Batch, error) { return visitOf(c).List(r) })},
})

// StoreOf finds the records of policy's workspace.
func StoreOf(s *hostfuncs.Settings) (Store, error) {
	return OpenStore(filepath.Join(s.DataDir(), "workspaces"), s.Workspace)
}

var (
	// workspaceOf gives nil if there is none, or it cannot be opened.
	workspaceOf = hostfuncs.OpenOnce(func(e *hostfuncs.Env) *Workspace {
		store, err := StoreOf(e.Settings)
		if err != nil {
			return nil
		}
		return New(store)
	})
	visitOf = hostfuncs.BindOnce(func(c *hostfuncs.Call) *Visit {
		if w := workspaceOf(c.Env); w != nil {
			return w.Visit(c.Ctx, c.Tool)
		}
		return &Visit{fault: BadConfiguration}
	})
)

func release(c *hostfuncs.Call, output []byte, failure error) ([]byte, error) {
	var code error = BadConfiguration
	if c != nil {
		if output, code = visitOf(c).Release(c.Tool, output, failure); code == nil {
			return output, nil
		}
	} else if fault, ok := errors.AsType[*trail.Fault](failure); ok && slices.Contains(callersFaults, fault.Reason) {
		code = BadRequest
	}
	// The failure still decides the audit record's status. Only the code is shown, and recorded.
	return nil, errors.Join(code, &trail.Fault{Reason: code.Error(), Err: abi.AsError(cmp.Or(failure, code))})
}

var callersFaults = []string{"unknown_tool", "toolset_off", "bad_arguments"}

// Diagnose returns the cause behind the fixed codes, or nil if the workspace can be
// served. It may name paths, so it is for the operator's terminal alone.
func Diagnose(ctx context.Context, s *hostfuncs.Settings) error {
	store, err := StoreOf(s)
	if err != nil {
		return err
	}
	return New(store).Visit(ctx, abi.ProjectStatusTool).cause
}
