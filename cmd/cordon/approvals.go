package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"cordon/runtime/approvals"
	"cordon/runtime/registry"
)

func init() { commands = append(commands, approvalsCommand) }

func approvalsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "approvals", Short: "Answer the calls that wait for a person", Args: cobra.NoArgs}
	s := policyFlags(cmd)
	cmd.RunE = s.operate(listApprovals)
	cmd.AddCommand(
		&cobra.Command{Use: "list", Short: "Show the calls that are waiting", Args: cobra.NoArgs, RunE: s.operate(listApprovals)},
		&cobra.Command{Use: "allow ID", Short: "Let that one call run, once", Args: cobra.ExactArgs(1), RunE: s.operate(decide(true, "Allowed once"))},
		&cobra.Command{Use: "deny ID", Short: "Refuse that call", Args: cobra.ExactArgs(1), RunE: s.operate(decide(false, "Denied"))},
	)
	return cmd
}

func listApprovals(cmd *cobra.Command, _ []string, o operator) error {
	store, err := approvals.Open(cmd.Context(), o.policy.Home, o.log)
	if err != nil {
		return err
	}
	waiting, err := store.Pending()
	if err != nil {
		return err
	}
	for _, request := range waiting {
		fmt.Print(request.ID, "  ", describeRequest(request))
	}
	if len(waiting) == 0 {
		cmd.PrintErrln("No call is waiting.")
	} else {
		cmd.PrintErrln("Answer with `cordon approvals allow ID` or `cordon approvals deny ID`.")
	}
	return nil
}

func decide(allow bool, done string) func(*cobra.Command, []string, operator) error {
	return func(cmd *cobra.Command, args []string, o operator) error {
		store, err := approvals.Open(cmd.Context(), o.policy.Home, o.log)
		if err != nil {
			return err
		}
		request, err := store.Decide(cmd.Context(), args[0], allow)
		if err != nil {
			return err
		}
		_, err = fmt.Print(done, ": ", describeRequest(request))
		return err
	}
}

func describeRequest(r approvals.Request) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s calls %s (module %s %.12s; asked %s)\n", oneLine(r.Agent), oneLine(r.Tool), oneLine(r.Module), oneLine(r.ModuleDigest), timeOrDash(r.Created))
	for _, argument := range r.Arguments {
		fmt.Fprintf(&text, "    %s = %s\n", oneLine(argument.Name), oneLine(argument.Value))
	}
	return text.String()
}

// oneLine keeps a model's text from passing for another row or column.
func oneLine(text string) string {
	return strings.NewReplacer("\n", `\u000a`, "\t", `\u0009`).Replace(registry.Visible(text))
}
