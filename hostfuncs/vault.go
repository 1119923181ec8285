package hostfuncs

import (
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
	"cordon/hostfuncs/vault"
)

// VaultAccess is the part of a Call that the vault toolset uses. The gate binds
// it to the calling agent, so no request can name another. It is zero for a
// caller without a token.
type VaultAccess struct {
	Secrets     *vault.Access
	RecentCalls func(abi.CallsRequest) (abi.Calls, error)
}

func noAgent() error { return trail.Faultf("no_token", abi.Denied, "this needs a valid access token") }

func vaultGet(c *Call, r abi.SecretRequest) (abi.Secret, error) {
	if c.Secrets == nil {
		return abi.Secret{}, noAgent()
	}
	return c.Secrets.Get(c.Ctx, r)
}

func vaultPut(c *Call, r abi.SecretRequest) (abi.Secret, error) {
	if c.Secrets == nil {
		return abi.Secret{}, noAgent()
	}
	return c.Secrets.Put(c.Ctx, r)
}

func auditRecent(c *Call, r abi.CallsRequest) (abi.Calls, error) {
	if c.RecentCalls == nil {
		return abi.Calls{}, noAgent()
	}
	return c.RecentCalls(r)
}
