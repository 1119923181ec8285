// Command vault is the module for secure_store, secure_retrieve and
// audit_recent. It sees neither the token nor any key of the vault: the gate has
// identified the agent, and the host encrypts.
package main

import (
	"math"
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
	result := stored{Stored: true, Key: a.Key, ExpiresAt: sdk.Stamp(secret.Expires)}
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
	return retrieved{a.Key, string(secret.Body), sdk.Stamp(secret.Stored), sdk.Stamp(secret.Expires)}, err
}

type recentArgs struct {
	Limit  int `json:"limit" help:"Up to 100" default:"20" paging:"true"`
	Before int `json:"before,omitempty" help:"From the last page" paging:"true"`
}

// cursor stands in for next_offset: every call adds a record, so an offset would slip from page to page.
type cursor struct {
	Before uint64 `json:"before,omitempty"`
}

const olderRecords = "older records were not searched; to go on, call again with this value of before"

func recent(a recentArgs) (sdk.Text, error) {
	calls, err := sdk.RecentCalls(sdk.CallsRequest{Limit: a.Limit, Before: uint64(max(a.Before, 0))})
	if err != nil {
		return nil, err
	}
	shown, next := fitting(calls.Records), cursor{calls.Before}
	if shown < len(calls.Records) {
		next.Before = calls.Records[shown-1].Seq
	}
	var result sdk.Result
	if next.Before > 0 {
		result.Add(olderRecords)
	}
	return result.List(next, "records", shown, func(i int) any { return &calls.Records[i] })
}

// fitting returns how many of the records fit on a page that another follows. The first always does.
func fitting(records []sdk.CallRecord) int {
	var result sdk.Result
	result.Add(olderRecords)
	room := result.Room(cursor{math.MaxUint64}, nil)
	for i, record := range records {
		room -= sdk.Size(record) + len(",")
		if room < 0 {
			return max(i, 1)
		}
	}
	return len(records)
}

func main() {}
