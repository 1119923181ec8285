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
	}
	report := cmd.Flags().Bool("report", false, "add the format of a full report; a small model is better without")
	cmd.Run = func(*cobra.Command, []string) {
		fmt.Print(server.Prompt)
		if *report {
			fmt.Print(server.ReportFormat)
		}
	}
	return cmd
}
