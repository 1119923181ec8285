package main

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"cordon/cmd/cordon/internal/inventory"
	"cordon/runtime/registry"
)

func init() { commands = append(commands, capabilitiesCommand) }

func capabilitiesCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "capabilities", Short: "Show what each module can reach under the effective policy", Args: cobra.NoArgs}
	s, show := serverFlags(cmd), reportFlags(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		p, err := s.load()
		if err != nil {
			return err
		}
		r := newRegistry(p)
		return errors.Join(show(inventory.Capabilities(p, r)), r.Fault())
	}
	return cmd
}

// reportFlags adds --json, and returns what prints a report in the chosen form.
func reportFlags(cmd *cobra.Command) (show func(fmt.Stringer) error) {
	asJSON := cmd.Flags().Bool("json", false, "print JSON, in a stable order")
	return func(report fmt.Stringer) error {
		if !*asJSON {
			_, err := fmt.Print(report)
			return err
		}
		text, err := json.MarshalIndent(report, "", "  ")
		if err == nil {
			_, err = fmt.Println(registry.Visible(string(text)))
		}
		return err
	}
}
