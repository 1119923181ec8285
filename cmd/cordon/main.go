// Command cordon is an MCP server that gives a model defensive security tools
// and no shell. Each file here wires up one command, and holds no other logic.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"cordon/runtime/policy"
	"cordon/runtime/registry"
)

// commands is filled by each command's file.
var commands []func() *cobra.Command

// errReported ends the program with status 1, the cause having been printed.
var errReported = errors.New("reported")

func main() {
	root := &cobra.Command{
		Use:           "cordon",
		Short:         "Defensive security tools for a local model, each in a WebAssembly sandbox",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nhint: see %s --help", err, cmd.CommandPath())
	})
	for _, command := range commands {
		root.AddCommand(command())
	}
	refuseUnknownVerbs(root)
	// A second signal finds the default handler, and ends the program at once.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	if err := root.ExecuteContext(ctx); err != nil {
		if !errors.Is(err, errReported) {
			fmt.Fprintln(os.Stderr, "cordon:", registry.Visible(err.Error()))
		}
		os.Exit(1)
	}
}

// refuseUnknownVerbs makes "cordon audit verfy" fail. Left alone, cobra prints
// the help and exits 0, which a script would take for success.
func refuseUnknownVerbs(parent *cobra.Command) {
	for _, cmd := range parent.Commands() {
		if refuseUnknownVerbs(cmd); cmd.HasSubCommands() && !cmd.Runnable() {
			cmd.Args, cmd.RunE = cobra.NoArgs, func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
	}
}

// settings are the flags that choose a policy.
type settings struct{ policy.Flags }

// policyFlags adds the flags that find the policy and the state folder.
func policyFlags(cmd *cobra.Command) *settings {
	s := new(settings)
	cmd.PersistentFlags().StringVar(&s.File, "policy", "", "policy `FILE` (default: policy.toml in the state folder)")
	cmd.PersistentFlags().StringVar(&s.EnvFile, "env-file", "", "read unset environment variables from `FILE`")
	return s
}

// serverFlags adds those, and the flags that choose what is served.
func serverFlags(cmd *cobra.Command) *settings {
	s := policyFlags(cmd)
	cmd.Flags().StringArrayVar(&s.Roots, "root", nil, "let tools read under `DIR`; may be repeated")
	cmd.Flags().StringSliceVar(&s.Toolsets, "toolsets", nil, "`LIST` of "+strings.Join(policy.Toolsets(), ", "))
	cmd.Flags().StringVar(&s.Workspace, "workspace", "", "serve only the source-free tools, about `DIR`")
	return s
}

func (s *settings) load() (*policy.Policy, error) {
	flags := s.Flags
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		flags.Set = append(flags.Set, name)
	}
	return policy.Load(flags, os.Getenv)
}

func newRegistry(p *policy.Policy) *registry.Registry { return registry.New(p, registry.Load(p)) }
