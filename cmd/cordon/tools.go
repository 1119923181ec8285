package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"cordon/runtime/registry"
	"cordon/runtime/server"
)

func init() { commands = append(commands, toolsCommand) }

func toolsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "tools", Short: "List the tools that the server would offer", Args: cobra.NoArgs}
	s := serverFlags(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print the definitions that a client gets")
	cmd.RunE = func(*cobra.Command, []string) error {
		p, err := s.load()
		if err != nil {
			return err
		}
		r := newRegistry(p)
		if *asJSON {
			return json.NewEncoder(os.Stdout).Encode(server.Definitions(r))
		}
		for _, t := range r.Listed {
			line := []string{t.ListedName}
			for _, param := range r.Params(t) {
				word := param.Name + "=" + strings.Join(param.Enum, "|")
				if !param.Required {
					word = "[" + word + "]"
				}
				line = append(line, word)
			}
			fmt.Println(registry.Visible(strings.Join(line, " ") + "\n    " + t.Description))
		}
		return nil
	}
	return cmd
}
