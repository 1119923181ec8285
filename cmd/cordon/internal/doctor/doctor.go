// Package doctor checks an installation, and says how to fix what is wrong. It
// repairs nothing. It trusts the operator, to whom alone it reports.
package doctor

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"cordon/cmd/cordon/internal/datasets"
	"cordon/cmd/cordon/internal/inventory"
	"cordon/cmd/cordon/internal/lmstudio"
	"cordon/cmd/cordon/internal/setup"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/files"
	"cordon/hostfuncs/workspace"
	"cordon/runtime/gate"
	"cordon/runtime/policy"
	"cordon/runtime/registry"
)

// Doctor examines one policy.
type Doctor struct {
	Out    io.Writer
	Policy *policy.Policy
	// Program is the running binary.
	Program    string
	ParseFlags lmstudio.FlagParser

	faults int
}

// Examine prints each finding as it is made, and reports whether all is well.
func (d *Doctor) Examine(ctx context.Context) (healthy bool) {
	d.policy()
	if d.Policy.Home != "" {
		d.permissions()
	}
	d.lmStudio(ctx)
	if d.Policy.Fault != "" {
		d.note("the rest", "not checked until the policy loads", "")
	} else {
		d.audit()
		if !d.Policy.SourceFree() {
			d.agents()
			d.vault(ctx, "vault", d.Policy)
			d.semgrep(ctx)
			for _, set := range datasets.Sets {
				d.dataSet(set)
			}
		}
		// This comes last, since the second wall would hide what the others look at.
		d.server(ctx)
	}
	if d.faults > 0 {
		fmt.Fprintf(d.Out, "\nFaults to fix: %d.\n", d.faults)
		return false
	}
	fmt.Fprintln(d.Out, "\nNo faults.")
	return true
}

func (d *Doctor) print(level, subject, finding, label, advice string) {
	const indent = "\n                  "
	text := fmt.Sprintf("%-6s%-12s%s", level, subject, strings.ReplaceAll(finding, "\n", indent))
	if advice != "" {
		text += indent + label + advice
	}
	fmt.Fprintln(d.Out, registry.Visible(text))
}

func (d *Doctor) ok(subject, finding string) { d.print("ok", subject, finding, "", "") }

// note is for what is optional and absent, or could not be checked.
func (d *Doctor) note(subject, finding, hint string) {
	d.print("note", subject, finding, "hint: ", hint)
}

func (d *Doctor) fault(subject, finding, fix string) {
	d.faults++
	d.print("FAULT", subject, finding, "fix: ", fix)
}

func (d *Doctor) policy() {
	p := d.Policy
	toolsets := "; toolsets: " + strings.Join(p.Toolsets, ", ")
	switch _, err := os.Stat(p.File); {
	case p.Fault != "":
		d.fault("policy", p.Fault, "correct that setting; `cordon init --policy NEW-FILE` writes an example with every key")
	case err != nil:
		d.ok("policy", "the defaults, as there is no "+p.File+" (`cordon init` writes one)"+toolsets)
	default:
		d.ok("policy", p.File+toolsets)
	}
	for _, name := range inventory.Capabilities(p, registry.New(p, registry.Load(p))).Strays {
		d.fault("policy", "modules."+name+" narrows nothing, as no module has that name", "correct the name or remove the table; `cordon capabilities` gives the names")
	}
}

// server starts what a server would start, and looks at it from inside.
func (d *Doctor) server(ctx context.Context) {
	g := gate.NewConfined(d.Policy)
	defer g.Close()
	view := g.Registry().View()
	switch walls := "wasm; " + g.Wall.String(); {
	case view.Fault != "":
		d.fault("walls", view.Fault, "use Linux with Landlock on, or set required = false and enabled = false under [confinement] to run with the sandbox alone")
		return
	case g.Wall.Up():
		d.ok("walls", walls)
	default:
		d.note("walls", walls, "")
	}
	if err := g.Registry().Fault(); err != nil {
		d.fault("names", err.Error(), "correct the name in "+d.Policy.File+"; `cordon capabilities` lists the names")
	}
	d.roots(ctx)
	loaded, failures := setup.Warm(ctx, g)
	if ctx.Err() != nil {
		d.fault("modules", "interrupted before all were checked", "run cordon doctor again")
		return
	}
	for _, err := range failures {
		d.fault("modules", err.Error(), "if it is built in, undo any change under [modules] in the policy, or install Cordon again; "+
			"if you added it, `cordon module remove NAME` and add it again")
	}
	d.ok("modules", fmt.Sprintf("%d load, with %d tools", loaded, len(g.Registry().Listed)))
	d.trialCall(ctx, g)
}

func (d *Doctor) roots(ctx context.Context) {
	if d.Policy.SourceFree() {
		if err := workspace.Diagnose(ctx, &d.Policy.Settings); err != nil {
			d.fault("workspace", err.Error(), "give --workspace one project's folder, which you can list; `cordon workspace record` sets a check again")
		} else {
			d.ok("workspace", "source-free mode can count its files")
		}
		return
	}
	if len(d.Policy.Files.Roots) == 0 {
		d.note("roots", "none here; an LM Studio entry may have its own", "add --root DIR, or roots under [files] in "+d.Policy.File)
	}
	for _, root := range files.Roots(ctx, &d.Policy.Settings) {
		if root.Fault != "" {
			d.fault("roots", root.Path+" "+root.Fault,
				"make or mount the folder, or correct --root, CORDON_FILES_ROOTS or files.roots")
		} else {
			d.ok("roots", root.Path)
		}
	}
}

// trialCall goes the whole way, which shows that the audit log can be written.
func (d *Doctor) trialCall(ctx context.Context, g *gate.Gate) {
	for _, t := range g.Registry().Listed {
		if t.Name != "get_security_policy" && t.Name != abi.SecurityContractTool || slices.Contains(d.Policy.Approvals.Require, t.Name) {
			continue
		}
		if result := g.Call(ctx, gate.Request{Tool: t.Name, Token: d.Policy.Secrets.AgentToken}); result.IsError {
			d.fault("a call", t.Name+": "+result.Text, "fix the faults above; check that the disk has room, and that you can write to "+d.Policy.Audit.File)
		} else {
			d.ok("a call", t.Name+" ran in the sandbox and was audited")
		}
	}
}
