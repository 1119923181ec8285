package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/workspace"
	"cordon/runtime/gate"
)

func init() { commands = append(commands, workspaceCommand) }

var errNoWorkspace = errors.New("which workspace?\nhint: pass --workspace DIR, or set VXI_WORKSPACE")

func workspaceCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "workspace", Short: "See what source-free mode reveals, and record checks for it"}
	s := policyFlags(cmd)
	cmd.PersistentFlags().StringVar(&s.Workspace, "workspace", "", "the project's `DIR` (default: VXI_WORKSPACE)")
	cmd.AddCommand(workspaceStatusCommand(s), workspaceRecordCommand(s), &cobra.Command{
		Use: "contract", Short: "Print what source-free mode exposes and forbids", Args: noWorkspaceArgs,
		RunE: func(*cobra.Command, []string) error {
			return json.NewEncoder(os.Stdout).Encode(abi.NewSecurityContract())
		},
	})
	return cmd
}

// noWorkspaceArgs does not repeat the argument, which is probably the project's path.
func noWorkspaceArgs(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("%s takes no arguments\nhint: name the project with --workspace DIR", cmd.CommandPath())
	}
	return nil
}

func workspaceStatusCommand(s *settings) *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "Print exactly what vxi_project_status returns", Args: noWorkspaceArgs}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		p, _ := s.load() // the call reports a fault, as a fixed code
		if !p.SourceFree() {
			return errNoWorkspace
		}
		g := gate.NewConfined(p)
		defer g.Close()
		result := g.Call(cmd.Context(), gate.Request{Tool: abi.ProjectStatusTool})
		if result.IsError {
			return fmt.Errorf("%s\nhint: cordon doctor --workspace DIR gives the cause", result.Text)
		}
		_, err := fmt.Println(result.Text)
		return err
	}
	return cmd
}

func workspaceRecordCommand(s *settings) *cobra.Command {
	cmd := &cobra.Command{
		Use: "record", Short: "Record your own assertion that a check passed or failed", Args: noWorkspaceArgs,
		Example: "  cordon workspace record --workspace ~/shop --kind test --status PASS",
	}
	kind := cmd.Flags().String("kind", "", "`CHECK`: test, lint or build")
	status := cmd.Flags().String("status", "", "`OUTCOME`: PASS, FAIL or UNKNOWN")
	cmd.RunE = func(*cobra.Command, []string) error {
		p, err := s.load()
		if err != nil || !p.SourceFree() {
			return cmp.Or(err, errNoWorkspace)
		}
		store, err := workspace.StoreOf(&p.Settings)
		if err != nil {
			return err
		}
		kind, status := strings.ToLower(*kind), abi.CheckStatus(strings.ToUpper(*status))
		if err := store.Record(kind, status); err != nil {
			return err
		}
		_, err = fmt.Printf("Recorded %s as %s. This is your assertion: Cordon ran nothing.\n", kind, status)
		return err
	}
	return cmd
}
