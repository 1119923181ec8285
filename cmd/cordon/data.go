package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"cordon/cmd/cordon/internal/datasets"
	"cordon/hostfuncs/data"
	"cordon/runtime/registry"
)

func init() { commands = append(commands, dataCommand) }

func dataCommand() *cobra.Command {
	short := "Install the community's rules, advisories and threat feeds"
	cmd := &cobra.Command{
		Use: "data", Short: short, Long: short + ".\n\nSET is one of " + strings.Join(datasets.Names(), ", ") + ".",
		Example: "  cordon data update\n  cordon data update sigma yara\n  cordon data add osv /media/usb/npm/all.zip",
	}
	s := policyFlags(cmd)
	cmd.AddCommand(
		&cobra.Command{
			Use: "list", Short: "Show each set's sources, size and age", Args: cobra.NoArgs,
			RunE: func(*cobra.Command, []string) error { return listData(s) },
		},
		&cobra.Command{
			Use: "update [SET]...", Short: "Download sets from their publishers, or from data.mirror",
			ValidArgs: datasets.Names(),
			RunE: s.operate(func(cmd *cobra.Command, args []string, o operator) error {
				return datasets.NewInstaller(o.policy, o.log, os.Stdout).Update(cmd.Context(), args)
			}),
		},
		&cobra.Command{
			Use: "add SET PATH", Short: "Add a folder, file or archive to a set, with no network",
			Args: cobra.ExactArgs(2),
			RunE: s.operate(func(cmd *cobra.Command, args []string, o operator) error {
				return datasets.NewInstaller(o.policy, o.log, os.Stdout).Add(cmd.Context(), args[0], args[1])
			}),
		},
	)
	return cmd
}

func listData(s *settings) (failures error) {
	p, err := s.load()
	if err != nil {
		return err
	}
	table := newTable()
	row := func(cells ...string) { fmt.Fprintln(table, registry.Visible(strings.Join(cells, "\t"))) }
	row("SET", "NAME", "FILES", "SIZE", "DATE", "AGE", "SOURCE", "PATH")
	for _, set := range datasets.Sets {
		folder := data.Folders(&p.Settings)[set.Name]
		holdings, err := set.List(folder)
		if err != nil {
			row(set.Name, "-", "-", "-", "-", "-", "cannot be read", folder)
			failures = errors.Join(failures, fmt.Errorf("%s: %w", set.Name, err))
		} else if len(holdings) == 0 {
			row(set.Name, "-", "0", "-", "-", "-", "none: "+set.Command(), folder)
		}
		for _, h := range holdings {
			date, age := h.Newest.UTC().Format(time.DateOnly), datasets.Count(h.Days(), "day")
			row(set.Name, h.Name, fmt.Sprint(h.Files), datasets.Size(h.Bytes), date, age, h.Origin(), h.Path)
		}
	}
	return errors.Join(failures, table.Flush())
}
