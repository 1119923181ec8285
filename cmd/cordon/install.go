package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"

	"cordon/cmd/cordon/internal/lmstudio"
	"cordon/cmd/cordon/internal/setup"
	"cordon/hostfuncs/abi"
	"cordon/runtime/gate"
	"cordon/runtime/policy"
)

func init() { commands = append(commands, installCommand) }

func installCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "lmstudio", Short: "Add Cordon to LM Studio's mcp.json, or update its entry", Args: cobra.NoArgs,
		Example: "  cordon install lmstudio --root ~/cases --context 16k",
	}
	s := serverFlags(cmd)
	name := cmd.Flags().String("name", lmstudio.DefaultName, "the entry's `NAME`")
	window := cmd.Flags().String("context", "", "size pages of results for a context window of `TOKENS`")
	printOnly := cmd.Flags().Bool("print", false, "change nothing; print the entry, which suits other MCP hosts too, and an install link")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		choices := lmstudio.Choices{Flags: s.Flags}
		if strings.TrimSpace(*name) == "" {
			return errors.New("--name is empty")
		}
		if cmd.Flags().Changed("context") {
			if choices.ContextTokens, err = lmstudio.ParseContext(*window); err != nil {
				return err
			}
		}
		if choices.Program, err = os.Executable(); err != nil {
			return err
		}
		choices.Semgrep, _ = exec.LookPath("semgrep") // it is optional
		if *printOnly {
			return lmstudio.Print(cmd.Context(), os.Stdout, os.Stderr, *name, choices, parseServerFlags)
		}
		p, err := lmstudio.Install(cmd.Context(), os.Stdout, *name, choices, parseServerFlags)
		if err != nil {
			return err
		}
		if err := warmUp(cmd.Context(), p, *name); err != nil {
			return err
		}
		lmstudio.WarnIfCrowded(os.Stderr, p, choices.ContextTokens)
		if choices.Toolsets != nil || p.SourceFree() {
			return nil
		}
		return lmstudio.OfferJobs(os.Stdout, p)
	}
	install := &cobra.Command{Use: "install", Short: "Add Cordon to an MCP host"}
	install.AddCommand(cmd)
	return install
}

func warmUp(ctx context.Context, p *policy.Policy, name string) error {
	g := gate.NewConfined(p)
	defer g.Close()
	if err := g.Registry().Fault(); err != nil {
		return fmt.Errorf("the entry is in place, but %s", abi.AsError(err).Message)
	}
	loaded, failures := setup.Warm(ctx, g)
	if err := ctx.Err(); err != nil {
		return errors.New("interrupted; the entry is in place, and each module will be compiled on its first use")
	}
	if len(failures) > 0 {
		return fmt.Errorf("the entry is in place, but:\n%w\nhint: cordon doctor says what to do", errors.Join(failures...))
	}
	fmt.Printf("Compiled the modules (%d), for %d tools, with pages of %d bytes.\n",
		loaded, len(g.Registry().Listed), p.Limits.ResultBytes)
	switch {
	case p.SourceFree():
		fmt.Println("This is source-free mode: the model learns counts of files, and no name or content.")
	case len(p.Files.Roots) == 0:
		fmt.Println("No folder is open to the tools yet: run this again with --root DIR.")
	default:
		fmt.Println("The tools can read:", strings.Join(p.Files.Roots, ", "))
	}
	if fmt.Printf("In LM Studio, switch on mcp/%s in a chat.\n", name); !p.SourceFree() {
		fmt.Println("For a system prompt, run: cordon prompt --toolsets", strings.Join(p.Toolsets, ","))
	}
	return nil
}

func parseServerFlags(args []string) (policy.Flags, error) {
	cmd := new(cobra.Command)
	s := serverFlags(cmd)
	err := cmd.ParseFlags(args)
	if err == nil && cmd.Flags().NArg() > 0 {
		err = errors.New("an argument belongs to no flag; each folder needs its own --root")
	}
	return s.Flags, err
}
