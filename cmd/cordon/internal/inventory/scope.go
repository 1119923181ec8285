package inventory

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cordon/hostfuncs/abi"
	"cordon/runtime/policy"
)

// scopeOf says what a capability reaches under a policy, or why it reaches nothing.
func scopeOf(p *policy.Policy, s policy.Scope, c abi.Capability) (scope []string, off string) {
	listed := func(items []string, none string) ([]string, string) {
		if len(items) == 0 {
			return nil, none
		}
		return items, ""
	}
	if off = p.Off(c); off != "" {
		return nil, off
	}
	switch c {
	case abi.FilesList, abi.FilesRead, abi.FilesHash, abi.SemgrepScan:
		if p.SourceFree() {
			return []string{filepath.ToSlash(p.Workspace)}, ""
		}
		for _, root := range s.Roots {
			scope = append(scope, filepath.ToSlash(root))
		}
		return listed(scope, "no root is set here; a server's --root or environment may set some")
	case abi.DataRead:
		return []string{filepath.ToSlash(p.OSV.Path)}, ""
	case abi.SystemInfo:
		return []string{"this machine"}, ""
	case abi.SystemProcesses, abi.SystemServices, abi.SystemListeners, abi.SystemDefender, abi.SystemAutoruns, abi.SystemEvents:
		switch {
		case c == abi.SystemEvents:
			return listed(p.Host.EventChannels, "host.event_channels is empty")
		case c == abi.SystemProcesses && p.Host.CommandLines:
			return []string{"this machine, with command lines"}, ""
		}
		return []string{"this machine"}, ""
	case abi.NetResolve:
		return listed(p.Network.AllowedTargets, "network.allowed_targets is empty")
	case abi.WorkspaceChecks:
		if !p.SourceFree() {
			return nil, "there is no workspace"
		}
		return []string{"the workspace's recorded checks"}, ""
	case abi.VaultRead, abi.VaultWrite:
		return []string{"the calling agent's secrets"}, ""
	case abi.AuditRead:
		return []string{"the calling agent's records"}, ""
	case abi.PolicyRead:
		return []string{"roots, limits, toolsets, grants and walls"}, ""
	}
	return nil, ""
}

var (
	// seesContent are the capabilities that bring the user's text into a module.
	seesContent = []abi.Capability{abi.FilesRead, abi.SemgrepScan, abi.SystemEvents}
	// namesPaths are those whose requests the audit log quotes.
	namesPaths = []abi.Capability{abi.FilesList, abi.FilesRead, abi.FilesHash, abi.DataRead, abi.SemgrepScan, abi.NetResolve}
)

// held names those of some capabilities that a module has.
func held(has []abi.Capability, among ...abi.Capability) string {
	var names []string
	for _, c := range has {
		if slices.Contains(among, c) {
			names = append(names, string(c))
		}
	}
	return strings.Join(names, ", ")
}

// combinations points out capabilities that do more together than apart.
func combinations(has []abi.Capability, foreign bool) (notes []string) {
	for _, pair := range []struct{ source, sink, risk string }{
		{held(has, seesContent...), held(has, abi.VaultWrite), "it can copy what it reads into the vault, where that outlasts the call"},
		{held(has, append(slices.Clone(seesContent), abi.VaultRead)...), held(has, abi.NetResolve), "it can signal what it reads by which allowed names it looks up, and when"},
		{held(has, abi.VaultRead), held(has, namesPaths...), "it can write a secret into the audit log, by asking for it as a path"},
	} {
		if pair.source != "" && pair.sink != "" {
			notes = append(notes, pair.source+" with "+pair.sink+": "+pair.risk)
		}
	}
	if foreign && slices.Contains(has, abi.VaultRead) {
		notes = append(notes, "vault.read: it can put any secret of the calling agent's in its result")
	}
	if foreign && slices.Contains(has, abi.VaultWrite) {
		notes = append(notes, "vault.write: it can overwrite any secret of the calling agent's")
	}
	return notes
}

// wideScope points out file access that is wider than the usual.
func wideScope(s policy.Scope, has []abi.Capability) (notes []string) {
	reads := held(has, abi.FilesRead, abi.FilesHash, abi.SemgrepScan)
	if reads == "" {
		return nil
	}
	if len(s.AllowCredentials) > 0 {
		notes = append(notes, reads+": credential files are not withheld if they match "+strings.Join(s.AllowCredentials, ", "))
	}
	home, _ := os.UserHomeDir()
	if home != "" && slices.ContainsFunc(s.Roots, func(root string) bool { return policy.Within(home, root) }) {
		notes = append(notes, reads+": a root holds the whole home folder")
	}
	return notes
}
