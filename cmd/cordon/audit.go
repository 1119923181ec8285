package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cordon/runtime/agents"
	"cordon/runtime/audit"
	"cordon/runtime/policy"
	"cordon/runtime/registry"
)

func init() { commands = append(commands, auditCommand) }

func auditCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "audit", Short: "Read and check the audit log"}
	s := policyFlags(cmd)
	cmd.AddCommand(auditTail(s), auditVerify(s))
	return cmd
}

func auditTail(s *settings) *cobra.Command {
	cmd := &cobra.Command{Use: "tail", Short: "Show the newest records", Args: cobra.NoArgs, Example: "  cordon audit tail -f --status denied"}
	var query audit.Query
	cmd.Flags().IntVarP(&query.Limit, "lines", "n", 20, "show the last `N` records")
	cmd.Flags().StringVar(&query.Agent, "agent", "", "only records of the agent `NAME`")
	cmd.Flags().StringVar(&query.Tool, "tool", "", "only records of the tool `NAME`")
	cmd.Flags().StringVar((*string)(&query.Status), "status", "", "only records whose `STATUS` is ok, denied, error, timeout or cancelled")
	follow := cmd.Flags().BoolP("follow", "f", false, "go on to show records as they are written")
	asJSON := cmd.Flags().Bool("json", false, "print each whole record as a line of JSON")
	show := func(record audit.Record) error {
		line := record.String()
		if *asJSON {
			encoded, err := json.Marshal(record)
			if err != nil {
				return err
			}
			line = string(encoded)
		}
		_, err := fmt.Println(registry.Visible(line))
		return err
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if !slices.Contains([]audit.Status{"", audit.OK, audit.Denied, audit.Error, audit.Timeout, audit.Cancelled}, query.Status) {
			return errors.New("--status must be ok, denied, error, timeout or cancelled")
		}
		if query.Limit < 1 {
			return errors.New("--lines must be at least 1")
		}
		p, err := s.load()
		if err != nil {
			return err
		}
		page, err := audit.Search(p.Audit.File, query)
		if err != nil {
			return err
		}
		if page.Newest == 0 {
			cmd.PrintErrln("There are no audit records in", p.Audit.File)
		}
		for _, record := range slices.Backward(page.Records) {
			if err := show(record); err != nil {
				return err
			}
		}
		if query.After = page.Newest; *follow {
			return audit.Follow(cmd.Context(), p.Audit.File, query, show)
		}
		return nil
	}
	return cmd
}

func auditVerify(s *settings) *cobra.Command {
	return &cobra.Command{
		Use: "verify [FILE]", Short: "Check the chain of hashes, and name the first bad record", Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				p, err := s.load()
				if err != nil {
					return err
				}
				args = []string{p.Audit.File}
			}
			report, err := audit.Verify(args[0])
			if _, broken := errors.AsType[*audit.BadRecord](err); broken {
				return fmt.Errorf("the audit chain is broken: %w", err)
			} else if err != nil {
				return err
			}
			_, err = fmt.Println(registry.Visible(strings.Join(report.Lines(), "\n")))
			return err
		},
	}
}

// operate runs one of the operator's commands, which audit what they change.
func (s *settings) operate(run func(*cobra.Command, []string, operator) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		p, err := s.load()
		if err != nil {
			return err
		}
		log, err := audit.Open(p.Audit.File, int64(p.Audit.MaxBytes))
		if err != nil {
			return err
		}
		defer log.Close()
		return run(cmd, args, operator{p, log})
	}
}

type operator struct {
	policy *policy.Policy
	log    *audit.Log
}

// announce records a change to something of an agent's, before it is made.
func (o operator) announce(change, agent, secret string) error {
	record := audit.Record{Agent: agents.Operator, Tool: change}
	record.Details.Subject, record.Details.Secret = agent, secret
	return o.log.Announce(record)
}
