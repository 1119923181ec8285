package main

import (
	"os"

	"github.com/spf13/cobra"

	"cordon/cmd/cordon/internal/doctor"
)

func init() { commands = append(commands, doctorCommand) }

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "doctor", Short: "Check the whole set-up, and say how to fix each fault", Args: cobra.NoArgs}
	s := serverFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		program, err := os.Executable()
		if err != nil {
			return err
		}
		p, _ := s.load() // a fault is the first finding
		d := doctor.Doctor{Out: os.Stdout, Policy: p, Program: program, ParseFlags: parseServerFlags}
		if !d.Examine(cmd.Context()) {
			return errReported
		}
		return nil
	}
	return cmd
}
