package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"cordon/cmd/cordon/internal/installer"
	"cordon/cmd/cordon/internal/inventory"
	"cordon/cmd/cordon/internal/oci"
	"cordon/cmd/cordon/internal/scaffold"
	"cordon/hostfuncs/abi"
	"cordon/runtime/policy"
	"cordon/runtime/registry"
	"cordon/scripts/build"
)

func init() { commands = append(commands, moduleCommand) }

func moduleCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "module", Short: "Write, inspect and install modules and Extism plug-ins"}
	s := policyFlags(cmd)
	cmd.AddCommand(moduleNew(), moduleBuild(), moduleInspect(), moduleAdd(s), moduleList(s), moduleRemove(s))
	cmd.AddCommand(moduleRun(s), modulePush())
	return cmd
}

func oneOperand(cmd *cobra.Command, args []string) error {
	if len(args) != 1 || args[0] == "" {
		return fmt.Errorf("usage: %s", cmd.UseLine())
	}
	return nil
}

func moduleNew() *cobra.Command {
	return &cobra.Command{
		Use: "new DIR", Short: "Write a working Go module, with a test and its own copy of the SDK", Args: oneOperand,
		RunE: func(_ *cobra.Command, args []string) error {
			name := installer.NameAfter(args[0])
			if err := (&registry.Module{Name: name}).Clash(nil); err != nil {
				return fmt.Errorf("%w\nhint: a module is named after its folder; choose another", err)
			}
			if err := scaffold.New(args[0], name); err != nil {
				return err
			}
			_, err := fmt.Printf("Wrote the module %[2]s. Next, in %[1]s:\n\n  go test\n  cordon module build .\n"+
				"  cordon module add %[2]s.wasm --name %[2]s --grant files.read\n  cordon call %[3]s "+
				"path=auth.log group_by=source --root .\n", args[0], name, scaffold.ToolName(name))
			return err
		},
	}
}

func moduleBuild() *cobra.Command {
	cmd := &cobra.Command{
		Use: "build DIR", Short: "Build a Go module, and print the path of its .wasm", Args: oneOperand,
		Long: "Build the Go module in DIR, and print the path of its .wasm.\n\nGiven a .wasm from another compiler in place of DIR, add the manifest to it.",
	}
	output := cmd.Flags().StringP("output", "o", "", "write to `FILE` (default: NAME.wasm in DIR)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		source, out := args[0], args[0]
		if info, err := os.Stat(source); err == nil && info.IsDir() {
			out = filepath.Join(source, installer.NameAfter(source)+registry.WasmSuffix)
		}
		out, err := filepath.Abs(cmp.Or(*output, out))
		if err == nil {
			err = build.File(cmd.Context(), source, out)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", source, err)
		}
		_, err = fmt.Println(out)
		return err
	}
	return cmd
}

func moduleInspect() *cobra.Command {
	cmd := &cobra.Command{Use: "inspect FILE", Short: "Say what a .wasm could do, without running it", Args: oneOperand}
	show := reportFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		binary, err := registry.ReadFile(args[0])
		if err != nil {
			return err
		}
		inspection, err := inventory.Inspect(binary)
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		return show(inspection)
	}
	return cmd
}

func modulePush() *cobra.Command {
	return &cobra.Command{
		Use: "push FILE oci://REF", Short: "Upload a module to an OCI registry, and print its reference by digest",
		Example: "  cordon module push lines.wasm oci://registry.example/team/lines:1.0",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 2 {
				return fmt.Errorf("usage: %s", cmd.UseLine())
			}
			pinned, err := installer.Push(cmd.Context(), args[0], args[1])
			if err != nil {
				return err
			}
			fmt.Fprintf(os.Stderr, "Pushed. To sign it: cosign sign --key cosign.key %s\n", pinned)
			_, err = fmt.Println(oci.Scheme + pinned)
			return err
		},
	}
}

// trustFlags adds the flags that say who must have signed a module from a registry.
func trustFlags(cmd *cobra.Command) *oci.Trust {
	trust := new(oci.Trust)
	cmd.Flags().StringVar(&trust.KeyFile, "key", "", "oci://REF must be signed by the public key in `FILE`")
	cmd.Flags().StringVar(&trust.Identity, "identity", "", "oci://REF must be signed by exactly `ID`; needs --issuer")
	cmd.Flags().StringVar(&trust.Issuer, "issuer", "", "the OIDC issuer `URL` that vouches for --identity")
	cmd.Flags().BoolVar(&trust.Unsigned, "unsigned", false, "check no signature of oci://REF")
	return trust
}

func moduleAdd(s *settings) *cobra.Command {
	cmd := &cobra.Command{
		Use: "add FILE|oci://REF", Short: "Review a module or an Extism plug-in, and install it", Args: oneOperand,
		Example: "  cordon module add lines.wasm --name lines --grant files.read\n" +
			"  cordon module add oci://registry.example/team/lines:1.0 --key cosign.pub",
	}
	trust := trustFlags(cmd)
	name := cmd.Flags().String("name", "", "install it as `NAME` (default: the file's or repository's name)")
	grants := cmd.Flags().StringSlice("grant", nil, "refuse it if it needs more than `CAPABILITY`; may be repeated")
	connectors := cmd.Flags().StringSlice("connector", nil, "let it reach policy's connector `NAME`; may be repeated")
	yes := cmd.Flags().Bool("yes", false, "do not ask; it then gets nothing that --grant does not name")
	replace := cmd.Flags().Bool("replace", false, "replace the installed module of this name")
	cmd.RunE = s.operate(func(cmd *cobra.Command, args []string, o operator) error {
		source, err := installer.Fetch(cmd.Context(), args[0], *trust)
		if err != nil {
			return err
		}
		c, err := installer.Read(cmd.Context(), o.policy, cmp.Or(*name, source.Name), source.Binary, *replace)
		if err == nil {
			c.Origin = source.Origin
			err = c.Connect(*connectors)
		}
		if err == nil {
			fmt.Print(c.Consent())
		}
		if err == nil && (*yes || cmd.Flags().Changed("grant")) {
			err = c.Within(*grants)
		}
		if err == nil && !*yes {
			err = askConsent(cmd.Context(), c.Name)
		}
		if err == nil {
			err = c.Add(cmd.Context(), o.log)
		}
		if err != nil {
			return fmt.Errorf("%s is not added: %w", args[0], err)
		}
		fmt.Printf("\nAdded %s. A running server lists it within a second or two.\n", c.Name)
		for _, m := range inventory.Installed(o.policy).Modules {
			if m.Name == c.Name && m.Fault != "" {
				fmt.Printf("Under this policy it is not loaded: %s.\n", m.Fault)
			}
		}
		warnOfPolicy(o.policy)
		return nil
	})
	return cmd
}

// warnOfPolicy says so if a change of modules has left the policy naming a tool that is gone.
func warnOfPolicy(p *policy.Policy) {
	if err := registry.New(p, registry.Load(p)).Fault(); err != nil {
		fmt.Printf("Servers now refuse every call: %s.\n", abi.AsError(err).Message)
	}
}

func askConsent(ctx context.Context, name string) error {
	fmt.Printf("\nAdd %s, and grant all that it asks for? [y/N] ", name)
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no answer is no
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
	case <-ctx.Done():
	}
	return errors.New("there was no consent\nhint: answer y, or in a script use --yes, with --grant for each capability")
}

func moduleList(s *settings) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the installed modules", Args: cobra.NoArgs}
	show := reportFlags(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		p, err := s.load()
		if err != nil {
			return err
		}
		return show(inventory.Installed(p))
	}
	return cmd
}

func moduleRemove(s *settings) *cobra.Command {
	return &cobra.Command{
		Use: "remove NAME", Short: "Remove an installed module", Args: oneOperand,
		RunE: s.operate(func(cmd *cobra.Command, args []string, o operator) error {
			if err := installer.Remove(cmd.Context(), o.policy, o.log, args[0]); err != nil {
				return err
			}
			_, err := fmt.Printf("Removed %s. A running server drops it within a second or two.\n", args[0])
			warnOfPolicy(o.policy)
			return err
		}),
	}
}
