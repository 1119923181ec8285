package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"cordon/cmd/cordon/internal/casebook"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/cases"
	"cordon/runtime/agents"
	"cordon/runtime/audit"
	"cordon/runtime/policy"
	"cordon/runtime/registry"
)

func init() { commands = append(commands, caseCommand) }

func caseCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "case", Short: "Read, check, export and delete the agents' cases"}
	s := policyFlags(cmd)
	cmd.AddCommand(caseList(s), caseShow(s), caseVerify(s), caseExport(s), caseDelete(s))
	return cmd
}

// aboutCase makes a command that takes a case's name.
func aboutCase(s *settings, cmd *cobra.Command, run func(*cobra.Command, *policy.Policy, abi.CaseHeader) error) {
	agent := cmd.Flags().String("agent", "", "the case of the agent `NAME`, if several have one of that name")
	cmd.Args = cobra.ExactArgs(1)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p, err := s.load()
		if err != nil {
			return err
		}
		c, err := casebook.Find(p, args[0], *agent)
		if err != nil {
			return err
		}
		return run(cmd, p, c)
	}
}

// askBook asks a book one thing, and closes it.
func askBook(cmd *cobra.Command, book *casebook.Book, tool string, a casebook.Args) (string, error) {
	defer book.Close()
	return book.Ask(cmd.Context(), tool, a)
}

func caseList(s *settings) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the cases", Args: cobra.NoArgs}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		p, err := s.load()
		if err != nil {
			return err
		}
		text, err := askBook(cmd, casebook.Open(p), "case_list", casebook.Args{})
		if err != nil {
			return err
		}
		var list struct {
			Cases []struct {
				Name, Owner, Status, Changed string
				Evidence                     int `json:"evidence_count"`
				Risk                         struct {
					Score int
					Level string
				}
				NotChecked []string `json:"not_checked"`
			}
			NotChecked []string `json:"not_checked"`
		}
		if err := json.Unmarshal([]byte(text), &list); err != nil {
			return err
		}
		for _, problem := range list.NotChecked {
			cmd.PrintErrln(problem)
		}
		for _, c := range list.Cases {
			for _, problem := range c.NotChecked {
				cmd.PrintErrln(c.Name + ": " + problem)
			}
		}
		if len(list.Cases) == 0 {
			cmd.PrintErrln("There are no cases. A model opens one with case_add, once the cases toolset is on.")
			return nil
		}
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "CASE\tAGENT\tSTATUS\tRISK\tEVIDENCE\tCHANGED")
		for _, c := range list.Cases {
			fmt.Fprintf(table, "%s\t%s\t%s\t%d %s\t%d\t%s\n",
				c.Name, casebook.OwnerOf(c.Owner), c.Status, c.Risk.Score, c.Risk.Level, c.Evidence, c.Changed)
		}
		return table.Flush()
	}
	return cmd
}

func printCase(cmd *cobra.Command, p *policy.Policy, c abi.CaseHeader, format string) error {
	text, err := askBook(cmd, casebook.Open(p), "case_export",
		casebook.Args{Case: c.Name, Owner: c.Owner, Format: format})
	if err != nil {
		return err
	}
	_, err = fmt.Print(text)
	return err
}

func caseShow(s *settings) *cobra.Command {
	cmd := &cobra.Command{Use: "show NAME", Short: "Show a case's risk, timeline and notes"}
	aboutCase(s, cmd, func(cmd *cobra.Command, p *policy.Policy, c abi.CaseHeader) error {
		return printCase(cmd, p, c, "text")
	})
	return cmd
}

func caseExport(s *settings) *cobra.Command {
	cmd := &cobra.Command{
		Use: "export NAME", Short: "Write a case to standard output",
		Example: "  cordon case export break-in --format html > report.html",
	}
	format := cmd.Flags().String("format", "html", "the `FORMAT`: html, md, csv, jsonl or stix")
	aboutCase(s, cmd, func(cmd *cobra.Command, p *policy.Policy, c abi.CaseHeader) error {
		return printCase(cmd, p, c, *format)
	})
	return cmd
}

func caseVerify(s *settings) *cobra.Command {
	cmd := &cobra.Command{Use: "verify NAME", Short: "Check each piece of a case's evidence against its file"}
	aboutCase(s, cmd, func(cmd *cobra.Command, p *policy.Policy, c abi.CaseHeader) error {
		book, err := casebook.OpenToVerify(p, c)
		if err != nil {
			return err
		}
		text, err := askBook(cmd, book, "case_verify", casebook.Args{Case: c.Name, Owner: c.Owner})
		if err != nil {
			return err
		}
		var found struct {
			Pieces, Files int
			Grown, Faults []string
		}
		if err := json.Unmarshal([]byte(text), &found); err != nil {
			return err
		}
		for _, file := range found.Grown {
			fmt.Println(registry.Visible(file), "has grown, and still opens with what it had")
		}
		for _, fault := range found.Faults {
			fmt.Println(registry.Visible(fault))
		}
		if len(found.Faults) > 0 {
			return fmt.Errorf("the case %s does not agree with its files", c.Name)
		}
		fmt.Printf("Intact. Pieces of evidence: %d. Files: %d.\n", found.Pieces, found.Files)
		return nil
	})
	return cmd
}

func caseDelete(s *settings) *cobra.Command {
	cmd := &cobra.Command{Use: "delete NAME", Short: "Delete a case for good. Its evidence files stay"}
	aboutCase(s, cmd, func(cmd *cobra.Command, p *policy.Policy, c abi.CaseHeader) error {
		log, err := audit.Open(p.Audit.File, int64(p.Audit.MaxBytes))
		if err != nil {
			return err
		}
		record := audit.Record{Agent: agents.Operator, Tool: "case.delete"}
		record.Details.Subject, record.Details.Case = casebook.OwnerOf(c.Owner), cases.ID(c.Owner, c.Name)
		announce := func() error { return log.Announce(record) }
		err = cases.StoreIn(p.DataDir()).Delete(cmd.Context(), c.Owner, c.Name, announce)
		if err == nil {
			fmt.Println("Deleted", c.Name)
		}
		return errors.Join(err, log.Close())
	})
	return cmd
}
