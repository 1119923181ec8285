package main

import (
	"os"

	"github.com/spf13/cobra"

	"cordon/cmd/cordon/internal/demo"
)

func init() { commands = append(commands, demoCommand) }

func demoCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "demo", Short: "Watch an MCP client investigate a small lab; your own settings and state are not touched", Args: cobra.NoArgs}
	short := cmd.Flags().Bool("short", false, "show only the file tools and the audit log")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		program, err := os.Executable()
		if err != nil {
			return err
		}
		return demo.Run(cmd.Context(), program, os.Stdout, *short)
	}
	return cmd
}
