package lmstudio

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"cordon/runtime/policy"
)

// Entry is how LM Studio starts a server.
type Entry struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env"`
	// Timeout is in milliseconds, for one call.
	Timeout int `json:"timeout"`
}

// FlagParser reads the flags that follow `cordon serve`.
type FlagParser func(args []string) (policy.Flags, error)

// DefaultName is the name of Cordon's entry.
const DefaultName = "cordon"

// IsOurs reports whether the entry under a name starts program, or another copy of Cordon.
func (e Entry) IsOurs(name, program string) bool {
	return name == DefaultName && e.Command != "" || e.Command == program || strings.TrimSuffix(strings.ToLower(filepath.Base(e.Command)), ".exe") == "cordon"
}

func (e Entry) flags(parse FlagParser) (policy.Flags, error) {
	if len(e.Args) == 0 || e.Args[0] != "serve" {
		return policy.Flags{}, errors.New(`its args do not start with "serve"`)
	}
	return parse(e.Args[1:])
}

// Policy returns the policy that the entry's server gets. LM Studio is not
// started from a shell, so only the entry's own variables count.
func (e Entry) Policy(parse FlagParser) (*policy.Policy, error) {
	flags, err := e.flags(parse)
	if err != nil {
		return nil, err
	}
	flags.Set = slices.Collect(maps.Keys(e.Env))
	return policy.Load(flags, func(name string) string { return e.Env[name] })
}

// Choices are what `cordon install lmstudio` was told.
type Choices struct {
	policy.Flags
	// Program is the cordon binary.
	Program string
	// Semgrep is where the shell finds that program, if it does.
	Semgrep string
	// ContextTokens is zero to leave the size of pages as it is.
	ContextTokens int
}

// Update returns the entry with the choices made, and its policy. A setting that
// was not chosen keeps its value, so repeating an install loses nothing.
func (e Entry) Update(c Choices, parse FlagParser) (Entry, *policy.Policy, error) {
	var flags policy.Flags
	if len(e.Args) > 0 && e.Args[0] == "serve" {
		var err error
		if flags, err = e.flags(parse); err != nil {
			return e, nil, fmt.Errorf("the entry's present args cannot be kept: %w", err)
		}
	}
	if c.Workspace != "" {
		flags.Roots, flags.Toolsets = nil, nil
	}
	if flags.Workspace != "" && c.Workspace == "" && (c.Roots != nil || c.Toolsets != nil) {
		return e, nil, errors.New("the present entry is in source-free mode, which takes neither --root nor --toolsets\n" +
			"hint: to leave that mode, remove the entry from mcp.json first; to have both, choose another --name")
	}
	if c.Roots != nil {
		flags.Roots = nil
		for _, root := range c.Roots {
			flags.Roots = append(flags.Roots, absolute(root))
		}
	}
	if c.Toolsets != nil {
		flags.Toolsets = c.Toolsets
	}
	e.Command, e.Args = c.Program, []string{"serve"}
	for _, root := range flags.Roots {
		e.Args = append(e.Args, "--root", root)
	}
	if flags.Toolsets != nil {
		e.Args = append(e.Args, "--toolsets", strings.Join(flags.Toolsets, ","))
	}
	for _, flag := range []struct{ name, chosen, kept string }{
		{"--workspace", c.Workspace, flags.Workspace}, {"--policy", c.File, flags.File}, {"--env-file", c.EnvFile, flags.EnvFile},
	} {
		if flag.chosen != "" {
			e.Args = append(e.Args, flag.name, absolute(flag.chosen))
		} else if flag.kept != "" {
			e.Args = append(e.Args, flag.name, flag.kept)
		}
	}

	env := map[string]string{}
	maps.Copy(env, e.Env)
	e.Env = env
	// These say where things are, and no other variable is copied: some are secrets.
	for _, name := range []string{"CORDON_HOME", "CORDON_POLICY", "CORDON_WORKSPACE", "VXI_WORKSPACE"} {
		if path := os.Getenv(name); path != "" {
			env[name] = absolute(path)
		}
	}
	if c.ContextTokens > 0 {
		// A page may fill a quarter of the context, at two bytes a token, as in logs.
		env["CORDON_RESULT_BYTES"] = strconv.Itoa(min(c.ContextTokens/2, 64<<10))
	}
	delete(env, "CORDON_SEMGREP")
	p, err := e.Policy(parse)
	if err != nil {
		return e, nil, err
	}
	// Semgrep is usually installed where only a shell's PATH leads.
	if c.Semgrep != "" && p.Semgrep.Program == "" && slices.Contains(p.Toolsets, "code") {
		env["CORDON_SEMGREP"] = absolute(c.Semgrep)
	}
	e.Timeout = max(e.Timeout, 1000*(LongestCall(p)+timeoutMargin))
	return e, p, nil
}

// timeoutMargin, in seconds, lets a call compile its module and still report its own timeout.
const timeoutMargin = 15

// LongestCall is how many seconds policy lets a call take.
func LongestCall(p *policy.Policy) int {
	return max(p.Limits.CallSeconds, p.Semgrep.Seconds) + p.Approvals.WaitSeconds
}

// absolute leaves "~/" for the server to expand, and an empty path for it to refuse.
func absolute(path string) string {
	full, err := filepath.Abs(path)
	if err != nil || path == "" || path[0] == '~' && (len(path) == 1 || os.IsPathSeparator(path[1])) {
		return path
	}
	return full
}

// ParseContext reads the size of a context window, such as 8192, 32,768 or 32k.
func ParseContext(text string) (int, error) {
	digits, short := strings.CutSuffix(strings.ToLower(strings.ReplaceAll(text, ",", "")), "k")
	tokens, err := strconv.ParseInt(digits, 10, 32)
	if short {
		tokens *= 1024
	}
	if err != nil || tokens < 1024 || tokens > 1<<30 {
		return 0, errors.New("--context is the model's context length in tokens, at least 1024, such as 8192 or 32k")
	}
	return int(tokens), nil
}
