package main

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"cordon/cmd/cordon/internal/setup"
)

func init() { commands = append(commands, initCommand) }

func initCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "init", Short: "Write a commented policy file, unless there is one", Args: cobra.NoArgs}
	s := policyFlags(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		p, err := s.load() // the file need not exist yet
		if p.Home == "" {
			return err
		}
		if err := setup.WritePolicy(p.File); errors.Is(err, fs.ErrExist) {
			fmt.Printf("%s already exists, and was left as it is.\n", p.File)
			return nil
		} else if err != nil {
			return err
		}
		fmt.Printf("Wrote %s.\nIt changes nothing until you edit it. Start with roots, under [files]; then run cordon doctor.\n", p.File)
		return nil
	}
	return cmd
}
