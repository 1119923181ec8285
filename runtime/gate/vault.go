package gate

import (
	"cmp"
	"encoding/json"
	"sync"
	"time"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/vault"
	"cordon/runtime/agents"
	"cordon/runtime/approvals"
	"cordon/runtime/audit"
)

type (
	vaultState struct {
		agents *agents.Registry
		vault  *vault.Vault

		approvalsMu sync.Mutex
		approvals   *approvals.Store
	}
	// vaultAttempt holds the access_token argument, once it is out of the arguments.
	vaultAttempt struct{ accessToken string }
)

func (g *Gate) openVault() {
	p := g.policy
	g.agents = agents.New(p.AgentsDir(), p.Secrets.AccessToken)
	g.vault = vault.New(vault.Config{
		Path: p.VaultFile(), Password: p.Secrets.MasterPassword, RetrievalsPerMinute: p.Vault.RetrievalsPerMinute,
		LegacyPassword: p.Secrets.LegacyPassword, Keyring: g.keyring, Announce: g.announce,
	})
	PrepareApprovals(p)
}

func (g *Gate) closeVault() error { return g.vault.Close() }

func (g *Gate) announce(change vault.Change) error {
	log, err := g.auditLog()
	if err != nil {
		return err
	}
	// A server creates the vault because the operator gave it a password.
	record := audit.Record{Agent: cmp.Or(change.Agent, agents.Operator), Tool: change.Name}
	record.Details.Secret = change.Secret
	return log.Announce(record)
}

func (g *Gate) equipVault(c *hostfuncs.Call, a *attempt) {
	if a.agent == Anonymous || a.agent == "" {
		return
	}
	c.Secrets = &vault.Access{Vault: g.vault, Agent: a.agent, Trail: c.Trail}
	c.RecentCalls = func(r abi.CallsRequest) (abi.Calls, error) { return g.recentCalls(a.agent, r) }
}

func (g *Gate) recentCalls(agent string, r abi.CallsRequest) (abi.Calls, error) {
	// searchBytes keeps the answer quick when the agent's records are few and old.
	const maxRecords, searchBytes = 100, 8 << 20
	var calls abi.Calls
	query := audit.Query{Agent: agent, Before: r.Before, Limit: min(max(r.Limit, 1), maxRecords), MaxBytes: searchBytes, CallsOnly: true}
	page, err := audit.Search(g.policy.Audit.File, query)
	if err != nil {
		return calls, abi.Errorf(abi.Unavailable, "the audit log cannot be read: %v", err)
	}
	for _, record := range page.Records {
		details, _ := json.Marshal(record.Details) // Strings and numbers always encode.
		calls.Records = append(calls.Records, abi.CallRecord{
			Seq: record.Seq, Timestamp: record.Timestamp.Format(time.RFC3339), Tool: record.Tool, Status: string(record.Status), Details: details,
		})
	}
	calls.Before = page.Resume
	return calls, nil
}
