package policy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"cordon/hostfuncs"
	"cordon/hostfuncs/all"
	"cordon/hostfuncs/connect"
	"cordon/hostfuncs/statefile"
	"cordon/hostfuncs/workspace"
)

// Flags are the settings given on the command line.
type Flags struct {
	Roots, Toolsets          []string
	File, EnvFile, Workspace string
	// Set names the variables that the environment has.
	Set []string
}

// Variables are the settings that are never in the file, each with its older name, if it has one.
var Variables = map[string]string{
	"CORDON_HOME": "", "CORDON_POLICY": "", "CORDON_WORKSPACE": "VXI_WORKSPACE", "CORDON_AGENT_TOKEN": "",
	"CORDON_MASTER_PASSWORD": legacyPassword, "CORDON_ACCESS_TOKEN": "ZTMCP_ACCESS_TOKEN",
}

// Load returns the effective policy. After an error it still returns one, with
// its Fault set and nothing granted, so that a server can stay up and say why.
func Load(flags Flags, environment func(string) string) (*Policy, error) {
	file, err := readEnvFile(flags.EnvFile)
	env := sources{environment, func(name string) string { return file.values[name] }}
	flags.Set = slices.AppendSeq(slices.Clip(flags.Set), maps.Keys(file.values))
	p := start(flags, env)
	if userHome, _ := os.UserHomeDir(); userHome == "" && env.get("CORDON_HOME") == "" {
		err = errNoHome
	}
	if err == nil {
		err = p.apply(flags, env)
	}
	if err == nil && env[:1].get("CORDON_MASTER_PASSWORD") == "" {
		err = file.keepVaultOpening(p)
	}
	if err != nil {
		p = start(flags, env)
		p.Fault, p.Toolsets, p.Network.AllowedTargets = err.Error(), []string{"files"}, nil
		_, auditFile := env.first("CORDON_AUDIT_FILE", "VCMCP_LOG_FILE")
		p.Audit.File = cmp.Or(auditFile, p.Audit.File)
	}
	if errors.Is(err, errNoHome) {
		p.Home = ""
	}
	p.Profile = all.Usual
	if p.SourceFree() {
		p.Profile, p.Toolsets, p.Files.Roots, p.Modules = workspace.Profile, []string{SourceFreeToolset}, nil, nil
		p.Connectors = nil
	}
	p.Audit.File = absolute(p.Audit.File, p.DataDir())
	p.AuditFile = p.Audit.File
	// Another server may be using the default state folder.
	p.Protected = append(LMStudioHomes(), p.Home, absolute("~/.cordon", ""), p.File, p.VaultFile())
	if p.EnvFile != "" {
		p.Protected = append(p.Protected, p.EnvFile)
	}
	return p, err
}

var errNoHome = errors.New("there is no home folder; set CORDON_HOME to a private folder for Cordon's state")

// sources are the environment, and then the environment file.
type sources []func(string) string

// first returns the first of some variables that is set, in the first source that has any.
func (s sources) first(names ...string) (name, value string) {
	for _, source := range s {
		for _, name := range names {
			if name != "" && strings.TrimSpace(source(name)) != "" {
				return name, source(name)
			}
		}
	}
	return "", ""
}

// get returns one of Variables.
func (s sources) get(name string) string {
	_, value := s.first(name, Variables[name])
	return value
}

// start returns the defaults, with the places that flags and variables choose.
func start(flags Flags, env sources) *Policy {
	p := Defaults(absolute(cmp.Or(env.get("CORDON_HOME"), "~/.cordon"), ""))
	p.File = absolute(cmp.Or(flags.File, env.get("CORDON_POLICY"), filepath.Join(p.Home, "policy.toml")), "")
	p.EnvFile = absolute(flags.EnvFile, "")
	p.Workspace = absolute(cmp.Or(flags.Workspace, env.get("CORDON_WORKSPACE")), "")
	return p
}

func (p *Policy) apply(flags Flags, env sources) error {
	p.Secrets.MasterPassword = env.get("CORDON_MASTER_PASSWORD")
	p.Secrets.AccessToken, p.Secrets.AgentToken = env.get("CORDON_ACCESS_TOKEN"), env.get("CORDON_AGENT_TOKEN")
	if _, err := os.Stat(p.VaultFile()); err == nil || p.Secrets.MasterPassword != "" {
		p.Toolsets = append(p.Toolsets, "vault")
	}
	usual := slices.Clone(p.Toolsets)
	text, err := readText(p.File)
	if isOptional := flags.File == "" && env.get("CORDON_POLICY") == ""; isOptional && errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	if err != nil {
		return fmt.Errorf("the policy file cannot be read: %w", err)
	}
	if err := p.decode(text); err != nil {
		return fmt.Errorf("%s: %w", p.File, err)
	}
	if err := p.applyEnvironment(env, flags.Set); err != nil {
		return err
	}
	if err := p.settleConnectors(env); err != nil {
		return err
	}
	if slices.Equal(p.Toolsets, usual) && len(p.ConnectorsFor("siem")) > 0 {
		p.Toolsets = append(p.Toolsets, "siem")
	}
	if err := p.applyFlags(flags); err != nil {
		return err
	}
	return p.check()
}

var connectorName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// settleConnectors checks them, and reads the secrets that are in variables.
func (p *Policy) settleConnectors(env sources) error {
	if len(p.Connectors) == 0 {
		return nil
	}
	p.Secrets.Connectors = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(p.Connectors)) {
		c := p.Connectors[name]
		if !connectorName.MatchString(name) {
			return errors.New("a connector's name has up to 64 letters, digits, _ and -")
		}
		if err := connect.Check(c); err != nil {
			return fmt.Errorf("connectors.%s: %w", name, err)
		}
		_, p.Secrets.Connectors[name] = env.first(c.SecretEnv)
	}
	return nil
}

func (p *Policy) applyFlags(flags Flags) error {
	choosesToolsets := flags.Toolsets != nil && !slices.Equal(flags.Toolsets, []string{SourceFreeToolset})
	if p.SourceFree() && (flags.Roots != nil || choosesToolsets) {
		return errors.New("a workspace selects source-free mode, which takes neither --root nor --toolsets")
	}
	if slices.Contains(flags.Roots, "") {
		return errors.New("--root is empty")
	}
	if flags.Roots != nil {
		p.Files.Roots = nil
	}
	for _, root := range flags.Roots {
		p.Files.Roots = append(p.Files.Roots, absolute(root, ""))
	}
	if flags.Toolsets != nil && !p.SourceFree() {
		p.Toolsets = splitList(strings.Join(flags.Toolsets, ","))
	}
	return nil
}

func (p *Policy) check() error {
	for _, toolset := range p.Toolsets {
		if known := Toolsets(); !slices.Contains(known, toolset) {
			return fmt.Errorf("toolsets has an unknown name, nearest to %q; the toolsets are %s, "+
				"and --workspace selects source-free mode", Nearest(toolset, known), strings.Join(known, ", "))
		}
	}
	if p.Audit.File == "" {
		return errors.New("audit.file is empty; the audit log cannot be turned off")
	}
	for name, module := range p.Modules {
		for _, root := range module.Roots {
			narrows := slices.ContainsFunc(p.Files.Roots,
				func(outer string) bool { return hostfuncs.Within(root, outer) })
			if !narrows && len(p.Files.Roots) > 0 && !p.SourceFree() {
				return fmt.Errorf("modules.%s.roots can only narrow files.roots, and one of them is outside", name)
			}
		}
	}
	return nil
}

// LMStudioHomes returns the folders that LM Studio may keep its settings and
// chats in. The first is the one in use.
func LMStudioHomes() []string {
	homes := []string{absolute("~/.lmstudio", ""), absolute("~/.cache/lm-studio", "")}
	if _, err := os.Stat(homes[1]); err == nil {
		homes[0], homes[1] = homes[1], homes[0]
	}
	pointer, _ := readText(absolute("~/.lmstudio-home-pointer", "")) // most installations have none
	if home := strings.TrimSpace(string(pointer)); filepath.IsAbs(home) {
		homes = append([]string{filepath.Clean(home)}, homes...)
	}
	return homes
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
	return io.ReadAll(statefile.Text(bytes.NewReader(data)))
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
