package vault

import (
	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
)

// Family is the capabilities that reach the calling agent's secrets. No request can name another agent.
var Family = hostfuncs.Table{
	hostfuncs.Define(abi.VaultRead, hostfuncs.SeesSecrets|hostfuncs.NeedsAgent, hostfuncs.Descriptor{
		Reach: ownSecrets, Errands: errands,
		Funcs: []hostfuncs.Func{hostfuncs.Handle("vault_get",
			"Get the current value of one of the calling agent's secrets.",
			func(c *hostfuncs.Call, r abi.SecretRequest) (abi.Secret, error) { return accessOf(c).Get(c.Ctx, r) })},
	}),
	hostfuncs.Define(abi.VaultWrite, hostfuncs.Writes|hostfuncs.NeedsAgent, hostfuncs.Descriptor{
		Reach: ownSecrets, Errands: errands,
		Funcs: []hostfuncs.Func{hostfuncs.Handle("vault_put",
			"Store a secret for the calling agent, keeping the earlier value for the operator.",
			func(c *hostfuncs.Call, r abi.SecretRequest) (abi.Secret, error) { return accessOf(c).Put(c.Ctx, r) })},
	}),
}

var ownSecrets = hostfuncs.Always("the calling agent's secrets")

// keyringErrand fetches the master password, which a confined server cannot ask the OS for.
var keyringErrand = hostfuncs.Func{Name: "keyring", Run: func(c *hostfuncs.Call, _ []byte) ([]byte, error) {
	password, err := FromKeyring(c.Env.VaultFile())
	return []byte(password), err
}}

func errands(s *hostfuncs.Settings) []hostfuncs.Func {
	if s.Secrets.MasterPassword != "" {
		return nil
	}
	return []hostfuncs.Func{keyringErrand}
}

var vaultOf = hostfuncs.OpenOnce(func(e *hostfuncs.Env) *Vault {
	return New(Config{
		Path: e.VaultFile(), Password: e.Secrets.MasterPassword, LegacyPassword: e.Secrets.LegacyPassword,
		RetrievalsPerMinute: e.Vault.RetrievalsPerMinute,
		Keyring: func() (string, error) {
			password, err := e.Errand(keyringErrand)
			return string(password), err
		},
		Announce: func(c Change) error { return e.Announce(c.Name, c.Agent, trail.Details{Secret: c.Secret}) },
	})
})

func accessOf(c *hostfuncs.Call) *Access {
	return &Access{Vault: vaultOf(c.Env), Agent: c.Agent, Trail: c.Trail}
}
