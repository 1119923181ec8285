package main

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/zalando/go-keyring"

	"cordon/cmd/cordon/internal/installer"
	"cordon/hostfuncs/connect"
)

func init() { commands = append(commands, connectorCommand) }

func connectorCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "connector", Short: "Keep the secrets of the servers that policy names"}
	s := policyFlags(cmd)
	secret := &cobra.Command{
		Use: "secret NAME", Short: "Put a connector's password or token in the OS keyring", Args: cobra.ExactArgs(1),
	}
	secret.RunE = s.operate(func(cmd *cobra.Command, args []string, o operator) error {
		name := args[0]
		switch c, known := o.policy.Connectors[name]; {
		case !known:
			return installer.NoConnector(o.policy, name)
		case c.SecretEnv != "":
			return fmt.Errorf("%s takes its secret from a variable\nhint: remove secret_env to use the keyring", name)
		}
		value, err := newAsker(cmd.Context()).password("the secret of " + name)
		if err != nil {
			return err
		}
		if err := o.announce("connector.secret", name, ""); err != nil {
			return err
		}
		account := connect.KeyringAccount(&o.policy.Settings, name)
		if err := keyring.Set(connect.KeyringService, account, value); err != nil {
			return fmt.Errorf("the OS keyring did not take it: %w\nhint: set secret_env instead", err)
		}
		fmt.Println("Stored. Restart any running server.")
		return nil
	})
	cmd.AddCommand(secret)
	return cmd
}
