// Package policy merges policy.toml, the environment and flags into one
// effective policy. It trusts the operator, and reads nothing from the working
// directory unless a flag or a variable names it.
//
// The struct tags are the whole schema, here and in hostfuncs.Settings: toml names
// a key, range gives its bounds, and path:"true" expands "~/" and makes it absolute.
// Every key has a CORDON_ variable that is named after it, and env gives it a second.
package policy

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/runtime/agents"
)

// Format is the version of policy.toml that this program reads.
const Format = 1

// Policy is the effective policy. Nothing changes it after Load.
type Policy struct {
	// The version of this file's format.
	Format int `toml:"format"`
	// The name that MCP hosts are told.
	Name string `toml:"name" env:"VCMCP_NAME"`
	// Which tools are served. Each toolset costs the model context. While this is
	// unset, vault is added once there is a vault or its password is set, and siem once there is a Wazuh connector.
	Toolsets []string `toml:"toolsets"`

	hostfuncs.Settings
	Data        Data              `toml:"data"`
	Limits      Limits            `toml:"limits"`
	Audit       Audit             `toml:"audit"`
	Approvals   Approvals         `toml:"approvals"`
	Confinement Confinement       `toml:"confinement"`
	Modules     map[string]Module `toml:"modules"`

	// File is the policy file, which need not exist.
	File string `toml:"-"`
	// EnvFile is the environment file, if one was named.
	EnvFile string `toml:"-"`
	// Profile is the usual one, or source-free mode's.
	Profile *hostfuncs.Profile `toml:"-" json:"-"`
	// BearerTokens says that each request presents its own token, so no tool asks the model for one.
	BearerTokens bool `toml:"-"`
	// Fault is why the policy could not be loaded. Nothing is then granted.
	Fault string `toml:"-"`
}

// Data is for `cordon data update`. No server reads it.
type Data struct {
	// The address of a mirror to download from, in place of the publishers.
	Mirror string `toml:"mirror" example:"https://mirror.example/cordon"`
}

// Limits bound each call.
type Limits struct {
	// The time for one call.
	CallSeconds int `toml:"call_seconds" env:"VCMCP_MAX_COMMAND_SECONDS" range:"1,3600"`
	// The memory for one call: the module's own, and what the host holds for it.
	MemoryMiB int `toml:"memory_mib" range:"16,2047"`
	// A page of results. 4096 bytes of log lines are about 2,000 tokens.
	ResultBytes int `toml:"result_bytes" env:"CORDON_RESULT_BYTES" range:"512,4194304"`
	// How many calls run at once. More wait their turn.
	ConcurrentCalls int `toml:"concurrent_calls" range:"1,256"`
}

// Audit places the audit log.
type Audit struct {
	// The log, which cannot be turned off. A relative path is under data in the state folder.
	File string `toml:"file" env:"VCMCP_LOG_FILE"`
	// The size at which a new file is started. Old ones are kept.
	MaxBytes int `toml:"max_bytes" range:"4096,1099511627776"`
}

// Approvals says which tools need a person's approval.
type Approvals struct {
	// The tools that a person must approve at each call, such as ["secure_retrieve"].
	Require []string `toml:"require"`
	// An added module's tools that can write, or send out what they read, need approval, unless they are
	// named here and not in require.
	Waive []string `toml:"waive"`
	// How long a call waits for the answer, before it tells the model to try again. MCP hosts give up after a minute.
	WaitSeconds int `toml:"wait_seconds" range:"0,50"`
	// How long a request for approval stays open.
	ExpireSeconds int `toml:"expire_seconds" range:"1,86400"`
}

// Confinement sets up the second wall.
type Confinement struct {
	// On Linux, have the kernel hold the server to this policy, as a second wall.
	Enabled bool `toml:"enabled"`
	// Grant nothing where that wall cannot be raised, as on Windows and macOS.
	Required bool `toml:"required"`
}

// Module is one module's own policy.
type Module struct {
	// Leave the module and its tools out.
	Disabled bool `toml:"disabled" example:"false"`
	// Its own roots, each inside files.roots. [] gives it none.
	Roots []string `toml:"roots" path:"true" example:"[\"~/cases/42\"]"`
	// The capabilities that it keeps. A module that imports any other does not load.
	Grants []string `toml:"grants" example:"[\"files.list\", \"files.read\"]"`
	// Its own time for one call, in place of the general one.
	CallSeconds int `toml:"call_seconds" range:"1,3600" example:"10"`
	// Less memory than the general limit.
	MemoryMiB int `toml:"memory_mib" range:"16,2047" example:"128"`
	// Credential files that this module may read, beside files.allow_credentials.
	AllowCredentials []string `toml:"allow_credentials" path:"or glob" example:"[\".env\"]"`
	// Names and strings for an Extism plug-in, which no other module sees.
	Settings map[string]string `toml:"settings" json:"-" example:"{ region = \"eu\" }"`
}

// Defaults returns the policy of a state folder with no file, variable or flag, before its paths are settled.
func Defaults(home string) *Policy {
	return &Policy{
		Format: Format, Name: "Cordon", Toolsets: []string{"files", "host", "code"},
		Settings:    hostfuncs.DefaultSettings(home),
		Limits:      Limits{CallSeconds: 20, MemoryMiB: 256, ResultBytes: 4096, ConcurrentCalls: 8},
		Audit:       Audit{File: "audit.jsonl", MaxBytes: 64 << 20},
		Approvals:   Approvals{WaitSeconds: 5, ExpireSeconds: 600},
		Confinement: Confinement{Enabled: true},
		Modules:     map[string]Module{},
	}
}

// ModulesDir holds installed modules.
func (p *Policy) ModulesDir() string { return filepath.Join(p.Home, "modules") }

// AgentsDir holds the agents' verifiers.
func (p *Policy) AgentsDir() string { return filepath.Join(p.Home, agents.Folder) }

// SourceFree reports whether only the workspace tools are served.
func (p *Policy) SourceFree() bool { return p.Workspace != "" }

// CallLimits are the sizes that a module is told.
func (p *Policy) CallLimits() abi.Limits {
	return abi.Limits{
		ResultBytes: p.Limits.ResultBytes, MaxReadBytes: p.Files.MaxReadBytes,
		MaxSearchMatches: p.Files.MaxSearchMatches,
	}
}

// Scope returns what a module with some capabilities is given.
func (p *Policy) Scope(module string, holds hostfuncs.Table) hostfuncs.Scope {
	own := p.Modules[module]
	general := time.Duration(p.Limits.CallSeconds) * time.Second
	for _, c := range holds {
		if c.Time != nil {
			general = c.Time(&p.Settings)
		}
	}
	s := hostfuncs.Scope{
		Module: module, Roots: p.Files.Roots,
		AllowCredentials: slices.Concat(own.AllowCredentials, p.Files.AllowCredentials),
		Time:             cmp.Or(time.Duration(own.CallSeconds)*time.Second, general),
		MemoryMiB:        min(cmp.Or(own.MemoryMiB, p.Limits.MemoryMiB), p.Limits.MemoryMiB),
	}
	if own.Roots != nil && len(s.Roots) > 0 {
		s.Roots = own.Roots
	}
	return s
}
