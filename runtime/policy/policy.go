// Package policy merges policy.toml, the environment and flags into one
// effective policy. It trusts the operator, and reads nothing from the working
// directory unless a flag or a variable names it.
//
// The struct tags are the whole schema: toml names a key, env the variable that
// overrides it, range its bounds, and path:"true" expands "~/" and makes it
// absolute.
package policy

import (
	"cmp"
	"path/filepath"
	"time"

	"cordon/hostfuncs/abi"
)

// Format is the version of policy.toml that this program reads.
const Format = 1

// Policy is the effective policy. Nothing changes it after Load.
type Policy struct {
	Format   int      `toml:"format"`
	Name     string   `toml:"name" env:"VCMCP_NAME"`
	Toolsets []string `toml:"toolsets"`

	Files       Files             `toml:"files"`
	Network     Network           `toml:"network"`
	Limits      Limits            `toml:"limits"`
	Host        Host              `toml:"host"`
	Semgrep     Semgrep           `toml:"semgrep"`
	OSV         OSV               `toml:"osv"`
	Audit       Audit             `toml:"audit"`
	Vault       Vault             `toml:"vault"`
	Approvals   Approvals         `toml:"approvals"`
	Confinement Confinement       `toml:"confinement"`
	Modules     map[string]Module `toml:"modules"`

	// Home is the state folder, and File the policy file, which need not exist.
	Home, File string
	EnvFile    string
	// Workspace, if set, selects source-free mode.
	Workspace string
	// Fault is why the policy could not be loaded. Nothing is then granted.
	Fault   string
	Secrets Secrets `json:"-"`
}

// Secrets come only from the environment.
type Secrets struct {
	MasterPassword, AccessToken, AgentToken string
	// LegacyPassword is what Cordon 0.1 made of MasterPassword in the environment
	// file, if that differs. It may open a vault, and never makes one.
	LegacyPassword string
	// PasswordFault says why MasterPassword, as the environment file has it, must
	// not become a vault's new password.
	PasswordFault error
}

// Files scopes the files capabilities.
type Files struct {
	Roots            []string `toml:"roots" env:"VCMCP_ALLOWED_ROOTS" path:"true"`
	MaxReadBytes     int      `toml:"max_read_bytes" env:"VCMCP_MAX_READ_BYTES" range:"1,4194304"`
	MaxSearchMatches int      `toml:"max_search_matches" env:"VCMCP_MAX_SEARCH_MATCHES" range:"1,1000000"`
	AllowCredentials []string `toml:"allow_credentials" path:"or glob"`
}

// Network scopes net.resolve.
type Network struct {
	AllowedTargets []string `toml:"allowed_targets" env:"VCMCP_ALLOWED_LOCAL_TARGETS"`
}

// Limits bound each call.
type Limits struct {
	CallSeconds     int `toml:"call_seconds" env:"VCMCP_MAX_COMMAND_SECONDS" range:"1,3600"`
	MemoryMiB       int `toml:"memory_mib" range:"16,2047"`
	ResultBytes     int `toml:"result_bytes" env:"CORDON_RESULT_BYTES" range:"512,4194304"`
	ConcurrentCalls int `toml:"concurrent_calls" range:"1,256"`
}

// OSV names the advisory data.
type OSV struct {
	Path string `toml:"path" path:"true"`
}

// Audit places the audit log. A relative File is under the data folder.
type Audit struct {
	File     string `toml:"file" env:"VCMCP_LOG_FILE"`
	MaxBytes int    `toml:"max_bytes" range:"4096,1099511627776"`
}

// Module is one module's own policy. Its roots, limits and grants can only
// narrow the general ones.
type Module struct {
	Disabled bool `toml:"disabled"`
	// Roots and Grants are nil if not set, and empty to allow none.
	Roots       []string `toml:"roots" path:"true"`
	Grants      []string `toml:"grants"`
	CallSeconds int      `toml:"call_seconds" range:"1,3600"`
	MemoryMiB   int      `toml:"memory_mib" range:"16,2047"`
	// AllowCredentials lifts withholding for this module alone.
	AllowCredentials []string `toml:"allow_credentials" path:"or glob"`
	// Settings go to an Extism plug-in, and nowhere else.
	Settings map[string]string `toml:"settings"`
}

func defaults(home string) *Policy {
	return &Policy{
		Format: Format, Name: "Cordon", Home: home,
		Files:   Files{MaxReadBytes: 262144, MaxSearchMatches: 100},
		Network: Network{AllowedTargets: []string{"127.0.0.1", "localhost", "::1"}},
		Limits:  Limits{CallSeconds: 20, MemoryMiB: 256, ResultBytes: 4096, ConcurrentCalls: 8},
		OSV:     OSV{Path: filepath.Join(home, "osv")},
		Audit:   Audit{File: "audit.jsonl", MaxBytes: 64 << 20},
		Host:    defaultHost, Semgrep: defaultSemgrep, Vault: defaultVault, Approvals: defaultApprovals, Confinement: defaultConfinement,
	}
}

// DataDir holds what the server writes.
func (p *Policy) DataDir() string { return filepath.Join(p.Home, "data") }

// CacheDir holds compiled modules.
func (p *Policy) CacheDir() string { return filepath.Join(p.Home, "cache") }

// ModulesDir holds installed modules.
func (p *Policy) ModulesDir() string { return filepath.Join(p.Home, "modules") }

// VaultFile is the vault's database.
func (p *Policy) VaultFile() string { return filepath.Join(p.DataDir(), "vault.db") }

// SourceFree reports whether only the workspace tools are served.
func (p *Policy) SourceFree() bool { return p.Workspace != "" }

// CallLimits are the sizes that a module is told.
func (p *Policy) CallLimits() abi.Limits {
	return abi.Limits{ResultBytes: p.Limits.ResultBytes, MaxReadBytes: p.Files.MaxReadBytes, MaxSearchMatches: p.Files.MaxSearchMatches}
}

// Scope is what policy gives one module.
type Scope struct {
	Roots            []string
	AllowCredentials []string
	Time             time.Duration
	MemoryMiB        int
	// ResultBytes is the hard cap, which leaves room for JSON's escapes.
	ResultBytes int
}

// Scope returns a module's scope.
func (p *Policy) Scope(module string) Scope {
	own, seconds := p.Modules[module], p.Limits.CallSeconds
	if module == "semgrep" {
		seconds = p.Semgrep.Seconds
	}
	s := Scope{
		Roots:            p.Files.Roots,
		AllowCredentials: append(own.AllowCredentials[:len(own.AllowCredentials):len(own.AllowCredentials)], p.Files.AllowCredentials...),
		Time:             time.Duration(min(cmp.Or(own.CallSeconds, seconds), seconds)) * time.Second,
		MemoryMiB:        min(cmp.Or(own.MemoryMiB, p.Limits.MemoryMiB), p.Limits.MemoryMiB),
		ResultBytes:      3*max(p.Files.MaxReadBytes, p.Limits.ResultBytes, 128<<10) + 16<<10,
	}
	if own.Roots != nil && len(s.Roots) > 0 {
		s.Roots = own.Roots
	}
	return s
}
