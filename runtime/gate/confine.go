package gate

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/files"
	"cordon/runtime/catalog"
	"cordon/runtime/confine"
	"cordon/runtime/policy"
)

// readOnlyState are the folders in the state folder that only the operator's commands write.
var readOnlyState = []string{"modules", "agents", "decisions"}

// SecondWall says what NewConfined would have the kernel enforce under a policy.
func SecondWall(p *policy.Policy) confine.Status {
	if !p.Confinement.Enabled {
		return confine.Status{Reason: "confinement.enabled is false"}
	}
	return confine.Available()
}

// NewConfined is New, and then confines this whole process, for good, to what the modules are
// granted. Open any socket or other file first. If a wall that should go up does not, the gate
// grants nothing, and its tools give the cause.
func NewConfined(p *policy.Policy, modules []*catalog.Module) *Gate {
	own := *p
	g := New(&own, modules)
	if err := g.confine(); err != nil && own.Fault == "" {
		own.Fault = err.Error()
	}
	return g
}

func (g *Gate) confine() (err error) {
	if g.wall = SecondWall(g.policy); !g.wall.Up() {
		if g.policy.Confinement.Required {
			return errors.New("confinement.required is set, and there is " + g.wall.String())
		}
		return nil
	}
	helperErr := g.startHelper()
	g.protected() // reads where LM Studio lives, which the wall would hide
	g.wall, err = confine.Raise(g.rules())
	return errors.Join(helperErr, err)
}

// rules derives what the kernel allows from what the modules really import. It also makes the
// server's own folders, because a rule cannot name one that does not exist yet.
func (g *Gate) rules() (r confine.Rules) {
	p := g.policy
	if p.Home == "" {
		return r
	}
	for _, m := range g.modules {
		if m.Fault != nil {
			continue
		}
		if p.SourceFree() {
			r.List = append(r.List, p.Workspace)
		}
		// The kernel would follow a link that takes a module's own root outside.
		roots := slices.DeleteFunc(slices.Clone(m.scope.Roots), func(root string) bool {
			return !slices.Contains(p.Files.Roots, root) &&
				!slices.ContainsFunc(p.Files.Roots, func(outer string) bool { return policy.Within(realPath(root), realPath(outer)) })
		})
		for _, capability := range m.capabilities {
			switch capability {
			case abi.FilesList:
				r.List = append(r.List, roots...)
			case abi.FilesRead, abi.FilesHash:
				r.Read = append(r.Read, roots...)
			case abi.DataRead:
				r.Read = append(r.Read, p.OSV.Path)
			case abi.PolicyRead: // opens each root, to say which are missing
				r.List = append(r.List, p.Files.Roots...)
			}
		}
	}
	for _, name := range readOnlyState {
		r.Read = append(r.Read, made(filepath.Join(p.Home, name)))
	}
	r.Write = []string{made(p.DataDir()), made(p.CacheDir())}
	g.allowAudit(&r)
	return r
}

// made makes a private folder. If that fails, so will its first use, which says why.
func made(dir string) string {
	_ = os.MkdirAll(dir, 0o700)
	return dir
}

// allowAudit opens the audit file's folder, as rotation needs. If that would also open the policy,
// a root or a home folder, it opens only the log's own files, and the log is not rotated.
func (g *Gate) allowAudit(r *confine.Rules) {
	p := g.policy
	folder := realPath(made(filepath.Dir(p.Audit.File)))
	if policy.Within(folder, realPath(p.DataDir())) {
		return
	}
	userHome, _ := os.UserHomeDir()
	holds := func(path string) bool { return path != "" && policy.Within(realPath(path), folder) }
	touches := func(path string) bool { return holds(path) || path != "" && policy.Within(folder, realPath(path)) }
	if !holds(userHome) && !slices.ContainsFunc(slices.Concat(p.Files.Roots, g.protected(), []string{p.Workspace, p.OSV.Path}, p.Semgrep.Rules), touches) {
		r.Write = append(r.Write, folder)
		return
	}
	p.Audit.MaxBytes = 0
	if log, err := g.auditLog(); err == nil {
		_ = log.Prepare() // each call reports a failure
	}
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
