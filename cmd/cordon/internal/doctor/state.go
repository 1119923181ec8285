package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"cordon/cmd/cordon/internal/setup"
	"cordon/hostfuncs/vault"
	"cordon/runtime/agents"
	"cordon/runtime/audit"
	"cordon/runtime/policy"
)

func (d *Doctor) audit() {
	path := d.Policy.Audit.File
	done := setup.Progress("Verifying the audit chain")
	report, err := audit.Verify(path)
	done()
	switch _, broken := errors.AsType[*audit.BadRecord](err); {
	case broken:
		d.fault("audit", "the chain is broken: "+err.Error(),
			"find out who changed the log. To start a new chain, stop the servers and move "+path+"* to another folder, as evidence")
	case errors.Is(err, fs.ErrNotExist):
		d.ok("audit", "no records yet in "+path)
	case err != nil:
		d.fault("audit", err.Error(), "make "+path+" a file that you can read and write, or change audit.file")
	default:
		d.ok("audit", strings.Join(report.Lines(), "\n"))
	}
}

func (d *Doctor) agents() {
	p := d.Policy
	registry := agents.New(p.AgentsDir(), p.Secrets.AccessToken)
	if _, err := registry.List(); err != nil {
		d.fault("agents", err.Error(), "restore "+p.AgentsDir()+" from a backup, or move it away and run `cordon agent add NAME` for each agent")
	} else if p.Secrets.AgentToken != "" {
		if name, err := registry.Identify(context.Background(), p.Secrets.AgentToken); err != nil {
			d.fault("agents", "CORDON_AGENT_TOKEN: "+err.Error(), "unset it, or set it to a token from `cordon agent add NAME`")
		} else {
			d.ok("agents", "CORDON_AGENT_TOKEN is the token of "+name)
		}
	}
}

func (d *Doctor) vault(ctx context.Context, subject string, p *policy.Policy) {
	// Opening a vault that is not there would create it.
	if info, err := os.Stat(p.VaultFile()); errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		switch {
		case p.Secrets.MasterPassword != "":
			d.ok(subject, "none yet; its first use creates it")
		case slices.Contains(p.Toolsets, "vault"):
			d.fault(subject, "its toolset is on, and there is no vault", "run `cordon vault init`")
		default:
			d.note(subject, "there is none", "to let agents keep secrets, run `cordon vault init`")
		}
		return
	}
	password, keyringErr := p.Secrets.MasterPassword, error(nil)
	if password == "" {
		password, keyringErr = vault.FromKeyring(p.VaultFile())
	}
	if password == "" {
		d.note(subject, fmt.Sprintf("not checked: ZTMCP_MASTER_PASSWORD is not set here, and the OS keyring gave no password (%v)", cmp.Or(keyringErr, errors.New("it has no entry"))),
			"the server needs one of the two; `cordon vault keyring` stores it")
		return
	}
	v := vault.New(vault.Config{LegacyPassword: p.Secrets.LegacyPassword, Path: p.VaultFile(),
		Password: password, Announce: func(vault.Change) error { return errors.ErrUnsupported }})
	defer v.Close()
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	entries, err := v.List(ctx)
	damaged := 0
	for _, entry := range entries {
		if entry.Damaged {
			damaged++
		}
	}
	switch {
	case errors.Is(err, vault.ErrWrongPassword):
		d.fault(subject, "the master password is wrong", "correct ZTMCP_MASTER_PASSWORD, or store the right one with `cordon vault keyring`")
	case err != nil:
		d.fault(subject, err.Error(), "restore "+p.VaultFile()+" from a backup")
	case damaged > 0:
		d.fault(subject, fmt.Sprintf("%d of %d stored values were edited or damaged", damaged, len(entries)),
			"restore "+p.VaultFile()+" from a backup, or find them with `cordon vault list` and erase each with `cordon vault delete --id ID`")
	default:
		d.ok(subject, fmt.Sprintf("it unlocks; stored values: %d", len(entries)))
	}
}
