package lmstudio

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"cordon/hostfuncs/files"
	"cordon/hostfuncs/statefile"
	"cordon/runtime/policy"
)

// Print writes a new entry and its install link to out, and any warning to notes. It reads no mcp.json, so it
// cannot show a secret.
func Print(ctx context.Context, out, notes io.Writer, name string, choices Choices, parse FlagParser) error {
	c := newConfig("")
	p, err := c.choose(ctx, name, choices, parse)
	if err != nil {
		return err
	}
	WarnIfCrowded(notes, p, choices.ContextTokens)
	_, err = fmt.Fprintf(out, "%s\n%s\n", c, c.Link(name))
	return err
}

// Install adds or updates an entry in LM Studio's mcp.json, says what it did,
// and returns the entry's policy.
func Install(ctx context.Context, out io.Writer, name string, choices Choices, parse FlagParser) (*policy.Policy, error) {
	c, err := Read(ConfigFile())
	if err != nil {
		return nil, fmt.Errorf("%w\nhint: the file was left untouched. Correct it and try again, or paste in the entry that --print gives", err)
	}
	p, err := c.choose(ctx, name, choices, parse)
	if err != nil {
		return nil, err
	}
	if !c.Changed() {
		fmt.Fprintf(out, "The entry %q in %s is up to date.\n", name, c.Path)
		return p, nil
	}
	if _, err := os.Stat(filepath.Dir(c.Path)); err != nil {
		fmt.Fprintf(out, "LM Studio has no folder at %s yet. If it runs as another user or outside this system, use --print.\n", filepath.Dir(c.Path))
	}
	// With the lock, one of two installs at once finds the file changed, and says so.
	var backup string
	if err := statefile.Locked(ctx, p.Home, func() (err error) {
		backup, err = c.Save()
		return err
	}); err != nil {
		return nil, err
	}
	fmt.Fprintf(out, "Wrote the entry %q to %s.\n", name, c.Path)
	if backup != "" {
		fmt.Fprintf(out, "The file as it was is %s.\n", backup)
	}
	return p, nil
}

func (c *Config) choose(ctx context.Context, name string, choices Choices, parse FlagParser) (*policy.Policy, error) {
	e, err := c.Entry(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Path, err)
	}
	if c.servers.get(name) != nil && !e.IsOurs(name, choices.Program) {
		return nil, fmt.Errorf("the entry %q in %s does not start Cordon, so it was left alone\nhint: remove it, or choose another name with --name", name, c.Path)
	}
	e, p, err := e.Update(choices, parse)
	if err != nil {
		return nil, err
	}
	// A root that was there before may only be unplugged; one just typed is mistyped.
	if choices.Roots != nil || choices.Workspace != "" {
		if err := CheckFolders(ctx, p); err != nil {
			return nil, err
		}
	}
	return p, c.Put(name, e)
}

// CheckFolders returns why a policy's workspace, or one of its roots, cannot be served.
func CheckFolders(ctx context.Context, p *policy.Policy) error {
	if info, err := os.Stat(p.Workspace); p.SourceFree() && (err != nil || !info.IsDir()) {
		return fmt.Errorf("the workspace %s is not a folder", p.Workspace)
	}
	for _, root := range files.Roots(ctx, &p.Settings) {
		if root.Fault != "" {
			return fmt.Errorf("the root %s %s", root.Path, root.Fault)
		}
	}
	return nil
}
