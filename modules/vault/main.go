// Command vault is the module for secure_store, secure_retrieve and
// audit_recent. It sees neither the token nor any key of the vault: the gate has
// identified the agent, and the host encrypts.
package main

import (
	"time"

	"cordon/modules/sdk"
)

func init() {
	sdk.Tool("secure_store", "Keep a secret, encrypted, under a key.", store)
	sdk.Tool("secure_retrieve", "Get back a secret that you stored.", retrieve)
	sdk.Tool("audit_recent", "List your own latest tool calls, newest first.", recent)
	sdk.Warm[sdk.SecretRequest]()
	sdk.Warm[sdk.Secret]()
	sdk.Warm[sdk.CallsRequest]()
	sdk.Warm[sdk.Calls]()
}

type storeArgs struct {
	Key       string `json:"key"`
	Value     string `json:"value" help:"Text, up to 64 KiB" secret:"true"`
	ExpiresAt string `json:"expires_at,omitempty" help:"When to erase it: a duration (30m, 7d) or a UTC time (2030-01-31T12:00:00Z)"`
}

type stored struct {
	Stored    bool   `json:"stored"`
	Key       string `json:"key"`
	ExpiresAt string `json:"expires_at,omitempty"`
	Note      string `json:"note,omitempty"`
}

func store(a storeArgs) (stored, error) {
	expires, err := parseExpiry(a.ExpiresAt, time.Now())
	if err != nil {
		return stored{}, sdk.Errorf(sdk.Invalid, "%v", err)
	}
	secret, err := sdk.Store(a.Key, a.Value, expires)
	result := stored{Stored: true, Key: a.Key, ExpiresAt: stamp(secret.Expires)}
	if secret.Version > 1 {
		result.Note = "this replaced an earlier value, which the operator can recover with `cordon vault restore`"
	}
	return result, err
}

type retrieveArgs struct {
	Key string `json:"key"`
}

type retrieved struct {
	Key       string `json:"key"`
	Value     string `json:"value"`
	StoredAt  string `json:"stored_at"`
	ExpiresAt string `json:"expires_at,omitempty"`
}

func retrieve(a retrieveArgs) (retrieved, error) {
	secret, err := sdk.Retrieve(a.Key)
	return retrieved{a.Key, string(secret.Body), stamp(secret.Stored), stamp(secret.Expires)}, err
}

func stamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

type recentArgs struct {
	Limit  int `json:"limit" help:"Up to 100" default:"20"`
	Before int `json:"before,omitempty" help:"From the last page"`
}

type recentCalls struct {
	sdk.Calls
	Note string `json:"note,omitempty"`
}

func recent(a recentArgs) (recentCalls, error) {
	const more = "older records were not searched; to go on, call again with this value of before"
	calls, err := sdk.RecentCalls(sdk.CallsRequest{Limit: a.Limit, Before: uint64(max(a.Before, 0))})
	result := recentCalls{Calls: calls}
	var next int
	if result.Records, next = sdk.Page(calls.Records, 0, len(more)+64); next > 0 {
		result.Before = calls.Records[next-1].Seq
	}
	if result.Before > 0 {
		result.Note = more
	}
	return result, err
}

func main() {}
