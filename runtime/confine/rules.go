package confine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cordon/hostfuncs"
	"cordon/hostfuncs/files"
	"cordon/runtime/approvals"
	"cordon/runtime/audit"
	"cordon/runtime/policy"
)

// RulesFor returns the most that a policy would let any module need, so that one added later needs no
// restart. It makes the server's own folders, because a rule cannot name one that does not exist yet.
func RulesFor(p *policy.Policy) (r Rules) {
	if p.Home == "" {
		return r
	}
	for _, c := range p.Profile.Table {
		if c.Rules != nil {
			needs := c.Rules(&p.Settings)
			r.List, r.Read = append(r.List, needs.List...), append(r.Read, needs.Read...)
		}
	}
	// Only the operator's commands write these.
	for _, folder := range []string{p.ModulesDir(), p.AgentsDir(), filepath.Join(p.Home, approvals.DecisionsFolder)} {
		r.Read = append(r.Read, made(folder))
	}
	r.Write = []string{made(p.DataDir()), made(p.CacheDir())}
	allowAudit(p, &r)
	return r
}

// made makes a private folder. If that fails, so will its first use, which says why.
func made(dir string) string {
	_ = os.MkdirAll(dir, 0o700)
	return dir
}

// allowAudit opens the audit file's folder, as rotation needs. If that would also open the policy,
// a root or a home folder, it opens only the log's own files, and the log is not rotated.
func allowAudit(p *policy.Policy, r *Rules) {
	folder := realPath(made(filepath.Dir(p.Audit.File)))
	if hostfuncs.Within(folder, realPath(p.DataDir())) {
		return
	}
	userHome, _ := os.UserHomeDir()
	holds := func(path string) bool { return path != "" && hostfuncs.Within(realPath(path), folder) }
	touches := func(path string) bool { return holds(path) || path != "" && hostfuncs.Within(folder, realPath(path)) }
	if !holds(userHome) && !slices.ContainsFunc(slices.Concat(r.List, r.Read, p.Protected, p.Semgrep.Rules), touches) {
		r.Write = append(r.Write, folder)
		return
	}
	p.Audit.MaxBytes = 0
	_ = audit.Prepare(p.Audit.File) // each call reports a failure
	r.List = append(r.List, folder)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		switch suffix, ours := strings.CutPrefix(entry.Name(), filepath.Base(p.Audit.File)); {
		case !ours || !entry.Type().IsRegular():
		case suffix == "" || suffix == ".lock":
			r.Write = append(r.Write, filepath.Join(folder, entry.Name()))
		default: // rotated earlier
			r.Read = append(r.Read, filepath.Join(folder, entry.Name()))
		}
	}
}

// realPath follows the links in as much of a path as exists.
func realPath(path string) string {
	if real, err := files.RealPath(path); err == nil {
		return real
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}
