package connect

import (
	"errors"

	"github.com/zalando/go-keyring"

	"cordon/hostfuncs"
)

// KeyringService names connectors' entries in the OS keyring.
const KeyringService = "cordon-connector"

// KeyringAccount ties a secret to a state folder, a connector and its address, so that it follows no edit of url.
func KeyringAccount(s *hostfuncs.Settings, name string) string {
	return s.Home + " " + name + " " + s.Connectors[name].URL
}

// secretOf returns a connector's password or token, or "" if it needs none.
func secretOf(s *hostfuncs.Settings, name string) (string, error) {
	c := s.Connectors[name]
	if c.SecretEnv != "" {
		if s.Secrets.Connectors[name] == "" {
			return "", errors.New("the variable that its secret_env names is not set where Cordon starts")
		}
		return s.Secrets.Connectors[name], nil
	}
	secret, err := keyring.Get(KeyringService, KeyringAccount(s, name))
	// A connector with no account may be open to all, and many machines have no keyring.
	if err != nil && c.User+c.SecretHeader != "" {
		return "", errors.New("it has no secret: the operator sets secret_env, or runs `cordon connector secret " +
			name + "` to put one in the OS keyring")
	}
	return secret, nil
}
