package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"cordon/hostfuncs/vault"
	"cordon/runtime/registry"
)

func init() { commands = append(commands, vaultCommand) }

func vaultCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "vault", Short: "Look after the agents' encrypted secrets",
		Long: "Look after the agents' encrypted secrets.\n\nThe master password comes from ZTMCP_MASTER_PASSWORD, else the OS keyring, else the terminal\nor a line of standard input.",
	}
	s := policyFlags(cmd)
	var pick vault.Selection
	verb := func(use, short string, args cobra.PositionalArgs, run func(*keeper) error) *cobra.Command {
		sub := &cobra.Command{Use: use, Short: short, Args: args}
		sub.RunE = s.operate(func(sub *cobra.Command, args []string, o operator) error {
			if len(args) > 0 {
				pick.Key = args[0]
			}
			k := &keeper{operator: o, cmd: sub, ask: newAsker(sub.Context()), pick: pick, path: o.policy.VaultFile()}
			defer k.close()
			if sub.Name() != "init" {
				if err := k.unlock(); err != nil {
					return err
				}
			}
			return run(k)
		})
		cmd.AddCommand(sub)
		return sub
	}
	verb("init", "Create the vault, and offer to keep its password in the OS keyring", cobra.NoArgs, (*keeper).create)
	verb("keyring", "Keep the master password in the OS keyring", cobra.NoArgs, (*keeper).remember)
	verb("rotate", "Re-encrypt everything under a new password", cobra.NoArgs, (*keeper).rotate)
	verb("list", "List every version of every secret, without the values", cobra.NoArgs, (*keeper).list)
	show := verb("show KEY", "Print a secret's value", cobra.ExactArgs(1), (*keeper).show)
	restore := verb("restore KEY", "Bring back the value that a key had before", cobra.ExactArgs(1), (*keeper).restore)
	erase := verb("delete KEY", "Erase a secret, with its earlier values", cobra.MaximumNArgs(1), (*keeper).erase)
	for _, sub := range []*cobra.Command{show, restore, erase} {
		sub.Flags().StringVar(&pick.Agent, "agent", "", "the agent `NAME`, if several have this key")
		sub.Flags().Int64Var(&pick.Version, "version", 0, "only the version `N`")
	}
	erase.Flags().StringVar(&pick.ID, "id", "", "erase the row `ID` in place of a key, even if it is damaged")
	return cmd
}

// A keeper runs one vault command.
type keeper struct {
	operator
	cmd            *cobra.Command
	ask            asker
	pick           vault.Selection
	path, password string
	vault          *vault.Vault
}

func (k *keeper) open() {
	k.vault = vault.New(vault.Config{Path: k.path, Password: k.password, Announce: func(c vault.Change) error { return k.announce(c.Name, c.Agent, c.Secret) }})
}

func (k *keeper) close() {
	if k.vault != nil {
		k.vault.Close()
	}
}

func (k *keeper) exists() bool {
	info, err := os.Stat(k.path)
	return err == nil && info.Size() > 0
}

func (k *keeper) unlock() error {
	if !k.exists() {
		return fmt.Errorf("there is no vault at %s\nhint: `cordon vault init` creates it", k.path)
	}
	try := func(password string) error {
		k.close()
		k.password = password
		k.open()
		return k.vault.Unlock(k.cmd.Context())
	}
	if secrets := k.policy.Secrets; secrets.MasterPassword != "" {
		err := try(secrets.MasterPassword)
		if errors.Is(err, vault.ErrWrongPassword) && secrets.LegacyPassword != "" {
			return try(secrets.LegacyPassword)
		}
		return err
	}
	// Without a keyring, or with an old password in it, the person is asked.
	if password, _ := vault.FromKeyring(k.path); password != "" {
		if err := try(password); !errors.Is(err, vault.ErrWrongPassword) {
			return err
		}
		k.cmd.PrintErrln("The password in the OS keyring is not this vault's. `cordon vault keyring` replaces it.")
	}
	password, err := k.ask.password("the master password")
	if err != nil {
		return err
	}
	return try(password)
}

func (k *keeper) create() (err error) {
	if k.exists() {
		return fmt.Errorf("%w at %s\nhint: `cordon vault rotate` changes its password", vault.ErrExists, k.path)
	}
	if fault := k.policy.Secrets.PasswordFault; fault != nil {
		return fault
	}
	if k.password = k.policy.Secrets.MasterPassword; k.password == "" {
		if k.password, err = k.ask.newPassword(); err != nil {
			return err
		}
	}
	k.open()
	if err := k.vault.Create(k.cmd.Context()); err != nil {
		return err
	}
	fmt.Printf("Created %s. Nothing can recover its secrets without the password.\n", k.path)
	if k.ask.agrees("Keep the password in the OS keyring, where the server will find it?") {
		if err := k.remember(); err != nil {
			k.cmd.PrintErrln(err)
		}
	} else {
		fmt.Println("Give the server the password as ZTMCP_MASTER_PASSWORD, or run `cordon vault keyring`.")
	}
	_, err = fmt.Println("Next, give each agent a token with `cordon agent add NAME`.")
	return err
}

func (k *keeper) remember() error {
	if err := vault.ToKeyring(k.path, k.password); err != nil {
		return fmt.Errorf("the OS keyring did not take the password: %w\nhint: give it to the server as ZTMCP_MASTER_PASSWORD", err)
	}
	_, err := fmt.Println("The OS keyring has the password.")
	return err
}

// nextPassword returns what to rotate to, and what the operator must do afterwards.
// A vault that opened under the legacy password moves to the one that is written.
func (k *keeper) nextPassword() (password, advice string, err error) {
	secrets := k.policy.Secrets
	if secrets.PasswordFault != nil {
		k.cmd.PrintErrf("After this rotation, correct %v.\n", secrets.PasswordFault)
	} else if k.password == secrets.LegacyPassword {
		advice = "It is ZTMCP_MASTER_PASSWORD exactly as written in " + k.policy.EnvFile +
			", which Cordon 0.1 had altered. To choose another, rotate again."
		return secrets.MasterPassword, advice, nil
	}
	password, err = k.ask.newPassword()
	return password, "Change ZTMCP_MASTER_PASSWORD wherever it is set, and restart those servers.", err
}

func (k *keeper) rotate() (err error) {
	old := k.password
	var advice string
	if k.password, advice, err = k.nextPassword(); err != nil {
		return err
	}
	if k.password == old {
		return errors.New("the new password is the same as the old one; nothing was changed\n" +
			"hint: if the old one is in the environment or the keyring, give only the new one")
	}
	count, err := k.vault.Rotate(k.cmd.Context(), k.password)
	if errors.Is(err, vault.ErrDamaged) {
		return fmt.Errorf("%w; nothing was changed\nhint: restore vault.db from a backup, or give the row up with `cordon vault delete --id ID`", err)
	} else if err != nil {
		return err
	}
	fmt.Printf("Re-encrypted every value (%d) under the new password. %s\n", count, advice)
	if kept, _ := vault.FromKeyring(k.path); kept != "" {
		return k.remember()
	}
	return nil
}

func (k *keeper) list() error {
	entries, err := k.vault.List(k.cmd.Context())
	if err != nil {
		return err
	}
	if len(entries) == 0 {
		k.cmd.PrintErrln("The vault is empty.")
		return nil
	}
	table := newTable()
	fmt.Fprintln(table, "AGENT\tKEY\tVERSION\tSTATE\tSTORED\tEXPIRES\tID")
	for _, e := range entries {
		state := "earlier"
		if e.Current {
			state = "current"
		} else if e.Damaged {
			state = "DAMAGED"
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%s\t%s\t%s\n", e.Agent, oneLine(e.Key), e.Version, state, timeOrDash(e.Stored), timeOrDash(e.Expires), oneLine(e.ID))
	}
	if err := table.Flush(); err != nil || !entries[0].Damaged {
		return err
	}
	return vault.ErrDamaged
}

// picked returns the versions that the command line names, newest first.
func (k *keeper) picked() ([]vault.Entry, error) {
	entries, err := k.vault.List(k.cmd.Context())
	if err != nil {
		return nil, err
	}
	return k.pick.From(entries)
}

func (k *keeper) show() error {
	entries, err := k.picked()
	if err != nil {
		return err
	}
	entry, value, err := k.vault.Version(k.cmd.Context(), entries[0].Agent, entries[0].Key, k.pick.Version)
	if err != nil {
		return err
	}
	if err := k.announce("vault.show", entry.Agent, entry.ID); err != nil {
		return err
	}
	// A pipe gets the exact bytes; a terminal must not be acted on by them.
	if term.IsTerminal(int(os.Stdout.Fd())) {
		value = []byte(registry.Visible(string(value)) + "\n")
	}
	_, err = os.Stdout.Write(value)
	return err
}

func (k *keeper) restore() error {
	entries, err := k.picked()
	if err != nil {
		return err
	}
	var current []byte
	for _, e := range entries {
		earlier, value, err := k.vault.Version(k.cmd.Context(), e.Agent, e.Key, e.Version)
		if err != nil {
			return err
		}
		// A model that retries stores the same slip twice.
		if e.Current || current != nil && bytes.Equal(value, current) {
			current = value
			continue
		}
		restored, err := k.vault.Store(k.cmd.Context(), earlier.Agent, earlier.Key, value, earlier.Expires)
		if err == nil {
			_, err = fmt.Printf("Restored version %d as version %d.\n", earlier.Version, restored.Version)
		}
		return err
	}
	return errors.New("that is the current value, and no earlier one differs\nhint: `cordon vault list` shows the versions")
}

func (k *keeper) erase() error {
	entries, err := k.picked()
	if err == nil {
		err = k.vault.Delete(k.cmd.Context(), entries)
	}
	for i := 0; err == nil && i < len(entries); i++ {
		_, err = fmt.Println("Erased", oneLine(entries[i].ID))
	}
	return err
}
