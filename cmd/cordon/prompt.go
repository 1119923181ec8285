package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"cordon/runtime/server"
)

func init() { commands = append(commands, promptCommand) }

func promptCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "prompt", Short: "Print the system prompt, to paste into LM Studio", Args: cobra.NoArgs,
		Example: "  cordon prompt --toolsets files,triage",
	}
	s := serverFlags(cmd)
	report := cmd.Flags().Bool("report", false, "add the format of a full report; a small model is better without")
	cmd.RunE = func(*cobra.Command, []string) error {
		p, err := s.load()
		if err != nil {
			return err
		}
		fmt.Print(server.Prompt(p.Toolsets))
		if *report {
			fmt.Print(server.ReportFormat)
		}
		return nil
	}
	return cmd
}
