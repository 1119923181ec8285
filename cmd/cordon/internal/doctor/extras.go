package doctor

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"cordon/cmd/cordon/internal/datasets"
	"cordon/cmd/cordon/internal/setup"
	"cordon/hostfuncs/data"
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
		for _, c := range d.Policy.Connectors {
			if name, _, _ := strings.Cut(entry, "="); strings.EqualFold(name, c.SecretEnv) {
				return true
			}
		}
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

// dataSet goes by the files' own times. Their content is for the sandbox to parse.
func (d *Doctor) dataSet(set *datasets.Set) {
	const staleDays = 30
	folder := data.Folders(&d.Policy.Settings)[set.Name]
	holdings, err := set.List(folder)
	if err != nil {
		fix := "make it a folder that you can read, or change " + set.Name + ".path"
		d.fault(set.Subject, folder+": "+err.Error(), fix)
	} else if len(holdings) == 0 {
		d.note(set.Subject, "none in "+folder+", so "+set.Without, set.Command())
	}
	for _, h := range holdings {
		finding := fmt.Sprintf("%s in %s (%s, %s), saved %s ago",
			h.Name, folder, h.Origin(), datasets.Size(h.Bytes), datasets.Count(h.Days(), "day"))
		hint := set.Command()
		if h.From == "" || h.Added {
			hint = "replace it with a newer copy, or delete it if `" + hint + "` has taken its place"
		}
		if h.Days() > staleDays {
			d.note(set.Subject, finding+": what is newer will be missed", hint)
		} else {
			d.ok(set.Subject, finding)
		}
	}
}
