package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"time"

	"cordon/cmd/cordon/internal/setup"
	"cordon/hostfuncs/semgrep"
)

func (d *Doctor) semgrep(ctx context.Context) {
	settings := d.Policy.Semgrep
	if !settings.Enabled || !slices.Contains(d.Policy.Toolsets, "code") {
		d.note("semgrep", "switched off", "")
		return
	}
	for _, folder := range settings.Rules {
		if _, err := os.Stat(folder); err != nil {
			d.fault("semgrep", err.Error(), "correct semgrep.rules")
		}
	}
	program, err := semgrep.Find(settings.Program)
	if err != nil && settings.Program != "" {
		d.fault("semgrep", err.Error(), "correct semgrep.program, or remove it to search PATH")
		return
	} else if err != nil {
		d.note("semgrep", "not installed, so run_semgrep is not listed", "pipx install semgrep")
		return
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "--version")
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "ZTMCP_") || strings.HasPrefix(entry, "CORDON_")
	})
	cmd.Env, cmd.WaitDelay = append(cmd.Env, "SEMGREP_ENABLE_VERSION_CHECK=0", "SEMGREP_SEND_METRICS=off"), time.Second
	done := setup.Progress("Starting Semgrep")
	version, err := cmd.Output()
	if done(); err != nil {
		d.fault("semgrep", fmt.Sprintf("%s does not run: %v", program, err), "pipx reinstall semgrep")
		return
	}
	d.ok("semgrep", fmt.Sprintf("%.40s at %s", strings.TrimSpace(string(version)), program))
}

// advisories goes by the files' own times. Their content is for the sandbox to
// parse, and audit_dependencies gives the age of the advisories themselves.
func (d *Doctor) advisories() {
	const staleDays = 30
	folder := d.Policy.OSV.Path
	download := "save https://osv-vulnerabilities.storage.googleapis.com/ECOSYSTEM/all.zip as " + folder +
		"/ECOSYSTEM/all.zip, for each of Go, npm, PyPI, crates.io and NuGet that you use"
	saved := map[string]time.Time{}
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !slices.Contains([]string{".zip", ".json", ".yaml", ".yml"}, strings.ToLower(path.Ext(name))) {
			return err
		}
		set, _, nested := strings.Cut(name, "/")
		if !nested && !strings.EqualFold(path.Ext(name), ".zip") {
			set = "loose files"
		}
		info, err := entry.Info()
		if err == nil && info.ModTime().After(saved[set]) {
			saved[set] = info.ModTime()
		}
		return err
	})
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		d.fault("advisories", folder+": "+err.Error(), "make it a folder that you can read, or change osv.path")
	case len(saved) == 0:
		d.note("advisories", "none in "+folder+", so audit_dependencies (toolset review) can check nothing", download)
	}
	for _, set := range slices.Sorted(maps.Keys(saved)) {
		days := max(0, int(time.Since(saved[set]).Hours()/24))
		if finding := fmt.Sprintf("%s in %s, saved %d days ago", set, folder, days); days > staleDays {
			d.note("advisories", finding+": newer vulnerabilities will be missed", download)
		} else {
			d.ok("advisories", finding)
		}
	}
}
