package doctor

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"cordon/cmd/cordon/internal/lmstudio"
	"cordon/runtime/agents"
)

func (d *Doctor) lmStudio(ctx context.Context) {
	config, err := lmstudio.Read(lmstudio.ConfigFile())
	if err != nil {
		d.fault("LM Studio", err.Error(), "correct the file; LM Studio cannot read it either")
		return
	}
	found := false
	// Someone who moved from another server has kept that entry's name.
	for _, name := range config.Names() {
		entry, err := config.Entry(name)
		if !entry.IsOurs(name, d.Program) {
			continue
		}
		if found = true; err != nil {
			d.fault("LM Studio", err.Error(), "correct it in "+config.Path)
		} else {
			d.entry(ctx, name, entry)
		}
	}
	if !found {
		d.note("LM Studio", "no entry in "+config.Path+" starts Cordon", "cordon install lmstudio --root DIR")
	}
}

func (d *Doctor) entry(ctx context.Context, name string, entry lmstudio.Entry) {
	about, reinstall := fmt.Sprintf("the entry %q", name), "cordon install lmstudio"
	if name != lmstudio.DefaultName {
		reinstall += fmt.Sprintf(" --name %q", name)
	}
	program, err := exec.LookPath(entry.Command)
	if err != nil {
		d.fault("LM Studio", about+" starts "+entry.Command+", which cannot be run", reinstall)
		return
	}
	p, err := entry.Policy(d.ParseFlags)
	if err != nil {
		d.fault("LM Studio", about+": "+err.Error(), "correct that setting, or the entry in "+lmstudio.ConfigFile())
		return
	}
	if err := lmstudio.CheckFolders(ctx, p); err != nil {
		d.fault("LM Studio", about+": "+err.Error(), "make or mount the folder, or name another: "+reinstall+" --root DIR")
		return
	}
	if token := p.Secrets.AgentToken; token != "" {
		if _, err := agents.New(p.AgentsDir(), p.Secrets.AccessToken).Identify(ctx, token); err != nil {
			d.fault("LM Studio", about+": CORDON_AGENT_TOKEN: "+err.Error(), "put a token from `cordon agent add NAME` in the entry's env")
			return
		}
	}
	switch {
	case !filepath.IsAbs(entry.Command):
		d.note("LM Studio", about+" relies on PATH, which a desktop app may not share with your shell", reinstall)
	case !sameFile(program, d.Program):
		d.note("LM Studio", about+" starts another copy of Cordon, "+program, "to use this one: "+reinstall)
	case entry.Timeout > 0 && entry.Timeout < 1000*lmstudio.LongestCall(p) || entry.Timeout == 0 && lmstudio.LongestCall(p) > 60:
		d.note("LM Studio", about+" gives up on a call before Cordon does", reinstall)
	case p.SourceFree():
		d.ok("LM Studio", about+" is in source-free mode")
	case len(p.Files.Roots) == 0:
		d.note("LM Studio", about+" has no root", reinstall+" --root DIR")
	default:
		d.ok("LM Studio", about+" can read "+strings.Join(p.Files.Roots, ", "))
	}
	if p.Secrets.MasterPassword != "" && !p.SourceFree() {
		d.vault(ctx, "its vault", p)
	}
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(first, second)
}
