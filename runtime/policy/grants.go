package policy

import (
	"maps"
	"slices"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
)

// SourceFreeToolset is served alone, and only when a workspace is set.
const SourceFreeToolset = "source-free"

// OperatorToolset is never served. The operator's own commands call it.
const OperatorToolset = "operator"

// Toolsets returns those that an operator can choose among.
func Toolsets() (names []string) {
	for _, b := range Builtins {
		if b.Toolset != SourceFreeToolset && b.Toolset != OperatorToolset && !slices.Contains(names, b.Toolset) {
			names = append(names, b.Toolset)
		}
	}
	return names
}

// ToolsetsOff returns those that the policy leaves out.
func (p *Policy) ToolsetsOff() []string {
	return slices.DeleteFunc(Toolsets(), func(toolset string) bool { return slices.Contains(p.Toolsets, toolset) })
}

// Builtin is a module that ships in the binary, with all that it may import.
type Builtin struct {
	Name, Toolset string
	Grant         []abi.Capability
}

type grant = []abi.Capability

// Builtins lists the built-in modules in the order that their tools are listed.
var Builtins = []Builtin{
	{"list", "files", grant{abi.FilesList, abi.PolicyRead}},
	{"read", "files", grant{abi.FilesRead}},
	{"hash", "files", grant{abi.FilesHash}},
	{"search", "files", grant{abi.FilesRead}},
	{"policy", "files", grant{abi.PolicyRead}},
	{"host", "host", grant{
		abi.SystemInfo, abi.SystemProcesses, abi.SystemServices, abi.SystemListeners, abi.SystemDefender,
		abi.SystemAutoruns, abi.SystemPackages, abi.SystemAccounts,
	}},
	{"resolve", "host", grant{abi.NetResolve}},
	{"semgrep", "code", grant{abi.SemgrepScan}},
	{"workspace", SourceFreeToolset, grant{abi.FilesList, abi.WorkspaceChecks}},
	{"vault", "vault", grant{abi.VaultRead, abi.VaultWrite, abi.AuditRead}},
	{"inspect", "triage", grant{abi.FilesRead, abi.FilesHash}},
	{"indicators", "triage", grant{abi.FilesList, abi.FilesRead}},
	{"intel", "triage", grant{abi.FilesList, abi.FilesRead, abi.FilesHash, abi.DataRead}},
	{"yara", "triage", grant{abi.FilesList, abi.FilesRead, abi.DataRead}},
	{"eventlog", "triage", grant{abi.FilesList, abi.FilesRead, abi.SystemEvents}},
	{"detect", "triage", grant{abi.FilesList, abi.FilesRead, abi.SystemEvents, abi.DataRead}},
	{"wazuh", "triage", grant{abi.FilesList, abi.FilesRead}},
	{"caseadd", "cases", grant{abi.FilesList, abi.FilesRead, abi.FilesHash, abi.DataRead, abi.CasesWrite}},
	{"caseshow", "cases", grant{abi.CasesRead}},
	{"casebook", OperatorToolset, grant{abi.FilesList, abi.FilesRead, abi.FilesHash, abi.CasesRead}},
	{"siem", "siem", grant{abi.NetHTTP}},
	{"secrets", "review", grant{abi.FilesList, abi.FilesRead}},
	{"dependencies", "review", grant{abi.FilesList, abi.FilesRead, abi.DataRead, abi.SystemPackages}},
	{"containers", "review", grant{abi.FilesList, abi.FilesRead}},
}

// Dispensable has the capabilities that some built-in modules use if they may. If policy takes one away, the
// module still loads, and that capability's functions are refused.
var Dispensable = map[string][]abi.Capability{
	"list":         {abi.PolicyRead},
	"host":         {abi.SystemPackages, abi.SystemAccounts},
	"intel":        {abi.DataRead},
	"dependencies": {abi.SystemPackages},
}

// ConnectorsFor returns the connectors of a built-in module. Only siem has any.
func (p *Policy) ConnectorsFor(builtin string) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(p.Connectors)) {
		kind := p.Connectors[name].Kind
		if builtin == "siem" && (kind == hostfuncs.WazuhManager || kind == hostfuncs.WazuhIndexer) {
			names = append(names, name)
		}
	}
	return names
}

// Narrow returns the part of a grant that the module's own policy keeps.
func (p *Policy) Narrow(module string, granted []abi.Capability) []abi.Capability {
	kept := p.Modules[module].Grants
	return slices.DeleteFunc(slices.Clone(granted), func(c abi.Capability) bool {
		return kept != nil && !slices.Contains(kept, string(c))
	})
}
