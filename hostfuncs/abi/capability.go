package abi

// Capability names a set of host functions that policy grants as one.
type Capability string

// The capabilities.
const (
	FilesList       Capability = "files.list"
	FilesRead       Capability = "files.read"
	FilesHash       Capability = "files.hash"
	DataRead        Capability = "data.read"
	SystemInfo      Capability = "system.info"
	SystemProcesses Capability = "system.processes"
	SystemServices  Capability = "system.services"
	SystemListeners Capability = "system.listeners"
	SystemDefender  Capability = "system.defender"
	SystemAutoruns  Capability = "system.autoruns"
	SystemPackages  Capability = "system.packages"
	SystemAccounts  Capability = "system.accounts"
	SystemEvents    Capability = "system.events"
	NetResolve      Capability = "net.resolve"
	NetHTTP         Capability = "net.http"
	SemgrepScan     Capability = "semgrep.scan"
	WorkspaceChecks Capability = "workspace.checks"
	VaultRead       Capability = "vault.read"
	VaultWrite      Capability = "vault.write"
	CasesRead       Capability = "cases.read"
	CasesWrite      Capability = "cases.write"
	AuditRead       Capability = "audit.read"
	PolicyRead      Capability = "policy.read"
)
