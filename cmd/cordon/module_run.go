package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"cordon/cmd/cordon/internal/trial"
	"cordon/runtime/gate"
)

func moduleRun(s *settings) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run DIR|FILE TOOL [name=value]...",
		Short: "Build a module and call one of its tools, without installing it",
		Long: "Build a module and call one of its tools through the gate and the audit log, without installing it.\n" +
			"What it prints, and a panic's stack trace, go to standard error.\n\n" +
			"A folder is interpreted, which starts soon and runs slowly: for a large input, add --compile.\n" +
			"A module that does more than read the roots and data sets needs --grant for each capability.",
		Example: "  cordon module run . lines_count path=auth.log group_by=source --root .",
	}
	t := trial.Trial{Stderr: os.Stderr}
	cmd.Flags().StringArrayVar(&s.Roots, "root", nil, "let it read under `DIR`; may be repeated")
	cmd.Flags().StringSliceVar(&t.Grants, "grant", nil, "refuse it if it needs more than `CAPABILITY`; may be repeated")
	cmd.Flags().StringVar(&t.Name, "name", "", "give it all that policy gives the module `NAME`, such as its settings")
	cmd.Flags().BoolVar(&t.Compile, "compile", false, "build a folder as for installing, to run at full speed")
	cmd.RunE = s.operate(func(cmd *cobra.Command, args []string, o operator) error {
		if len(args) < 2 || args[0] == "" {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		arguments, err := encodeArguments(args[2:])
		if err != nil {
			return err
		}
		t.Source = args[0]
		request := gate.Request{Tool: args[1], Arguments: arguments, Token: o.policy.Secrets.AgentToken}
		result, err := t.Run(cmd.Context(), o.policy, o.log, request)
		if err != nil {
			return fmt.Errorf("%s is not run: %w", t.Source, err)
		}
		return printResult(result)
	})
	return cmd
}
