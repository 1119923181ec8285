package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"cordon/cmd/cordon/internal/lab"
)

func init() {
	commands = append(commands, func() *cobra.Command {
		return &cobra.Command{
			Use: "lab DIR", Short: "Write the demo's made-up case into a new folder, to try the tools on", Args: cobra.ExactArgs(1),
			RunE: func(_ *cobra.Command, args []string) error {
				// Its files have everyday names, such as logs/auth.log.
				if entries, _ := os.ReadDir(args[0]); len(entries) > 0 {
					return fmt.Errorf("%s is not empty, so nothing was written\nhint: name a new folder", args[0])
				}
				if err := lab.Write(args[0]); err != nil {
					return err
				}
				_, err := fmt.Printf("The lab is in %s. Try: cordon call list_files depth=3 --root %[1]q\n", args[0])
				return err
			},
		}
	})
}
