package policy

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Flags are the settings given on the command line.
type Flags struct {
	Roots, Toolsets          []string
	File, EnvFile, Workspace string
}

// Load returns the effective policy. After an error it still returns one, with
// its Fault set and nothing granted, so that a server can stay up and say why.
func Load(flags Flags, environment func(string) string) (*Policy, error) {
	file, envErr := readEnvFile(flags.EnvFile)
	getenv := func(name string) string { return cmp.Or(environment(name), file.values[name]) }
	home := absolute(cmp.Or(getenv("CORDON_HOME"), "~/.cordon"), "")
	base := func() *Policy {
		p := defaults(home)
		p.File = absolute(cmp.Or(flags.File, getenv("CORDON_POLICY"), filepath.Join(home, "policy.toml")), "")
		p.EnvFile, p.Workspace = absolute(flags.EnvFile, ""), absolute(cmp.Or(flags.Workspace, getenv("VXI_WORKSPACE")), "")
		return p
	}
	p := base()
	if userHome, _ := os.UserHomeDir(); userHome == "" && getenv("CORDON_HOME") == "" {
		p.Home, envErr = "", errors.New("there is no home folder; set CORDON_HOME to a private folder for Cordon's state")
	}
	err := envErr
	if err == nil {
		err = p.apply(flags, getenv)
	}
	if err == nil && environment(masterPassword) == "" {
		err = file.keepVaultOpening(p)
	}
	if err != nil {
		home = p.Home
		p = base()
		p.Fault, p.Toolsets, p.Network.AllowedTargets = err.Error(), []string{"files"}, nil
		p.Audit.File = cmp.Or(getenv("VCMCP_LOG_FILE"), p.Audit.File)
	}
	if p.SourceFree() {
		p.Toolsets, p.Files.Roots, p.Modules = []string{SourceFreeToolset}, nil, nil
	}
	p.Audit.File = absolute(p.Audit.File, p.DataDir())
	return p, err
}

func (p *Policy) apply(flags Flags, getenv func(string) string) error {
	text, err := readText(p.File)
	if err != nil && (!errors.Is(err, fs.ErrNotExist) || flags.File != "" || getenv("CORDON_POLICY") != "") {
		return fmt.Errorf("the policy file cannot be read: %w", err)
	}
	if err := p.decode(string(text)); err != nil {
		return fmt.Errorf("%s: %w", p.File, err)
	}
	if err := fromEnvironment(reflect.ValueOf(p).Elem(), getenv); err != nil {
		return err
	}
	p.Secrets = Secrets{
		MasterPassword: getenv(masterPassword),
		AccessToken:    getenv("ZTMCP_ACCESS_TOKEN"),
		AgentToken:     getenv("CORDON_AGENT_TOKEN"),
	}
	if p.SourceFree() && (flags.Roots != nil || flags.Toolsets != nil && !slices.Equal(flags.Toolsets, []string{SourceFreeToolset})) {
		return errors.New("a workspace selects source-free mode, which takes neither --root nor --toolsets")
	}
	if flags.Roots != nil {
		p.Files.Roots = nil
		for _, root := range flags.Roots {
			if root == "" {
				return errors.New("--root is empty")
			}
			p.Files.Roots = append(p.Files.Roots, absolute(root, ""))
		}
	}
	if flags.Toolsets != nil && !p.SourceFree() {
		p.Toolsets = splitList(strings.Join(flags.Toolsets, ","))
	}
	if p.Toolsets == nil {
		p.Toolsets = []string{"files", "host", "code"}
		if _, err := os.Stat(p.VaultFile()); err == nil || p.Secrets.MasterPassword != "" {
			p.Toolsets = append(p.Toolsets, "vault")
		}
	}
	return p.check()
}

func (p *Policy) check() error {
	for _, toolset := range p.Toolsets {
		if !slices.Contains(Toolsets, toolset) {
			return fmt.Errorf("toolsets has an unknown name, nearest to %q; the toolsets are %s, and --workspace selects source-free mode",
				Nearest(toolset, Toolsets), strings.Join(Toolsets, ", "))
		}
	}
	if p.Audit.File == "" {
		return errors.New("audit.file is empty; the audit log cannot be turned off")
	}
	for name, module := range p.Modules {
		for _, root := range module.Roots {
			if !p.SourceFree() && len(p.Files.Roots) > 0 && !slices.ContainsFunc(p.Files.Roots, func(outer string) bool { return Within(root, outer) }) {
				return fmt.Errorf("modules.%s.roots can only narrow files.roots, and one of them is outside", name)
			}
		}
	}
	return nil
}

// Within reports whether path is outer or lies under it, by their spelling alone.
func Within(path, outer string) bool {
	relative, err := filepath.Rel(outer, path)
	return err == nil && filepath.IsLocal(relative)
}

func readText(path string) ([]byte, error) {
	const maxBytes = 1 << 20
	if info, err := os.Stat(path); err == nil && (info.Size() > maxBytes || info.IsDir()) {
		return nil, fmt.Errorf("%s is a folder, or is larger than 1 MiB", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return data, err
}

// absolute expands a leading "~/", and resolves a relative path against base,
// or the working directory if base is empty.
func absolute(path, base string) string {
	if path == "" {
		return ""
	}
	if path == "~" || len(path) > 1 && path[0] == '~' && os.IsPathSeparator(path[1]) {
		home, _ := os.UserHomeDir() // Load reports a missing home folder
		path = home + string(filepath.Separator) + path[1:]
	}
	if base != "" && !filepath.IsAbs(path) && !os.IsPathSeparator(path[0]) {
		path = filepath.Join(base, path)
	}
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}
