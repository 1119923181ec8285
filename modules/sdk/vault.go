package sdk

import (
	"time"

	"cordon/modules/sdk/internal/link"
)

// Retrieve returns one of the calling agent's secrets, with its value in Body.
// It needs vault.read.
func Retrieve(key string) (Secret, error) {
	return link.Call[Secret](link.VaultGet, SecretRequest{Key: key})
}

// Store keeps text for the calling agent until expires, or for ever if that is
// zero. It needs vault.write.
func Store(key, value string, expires time.Time) (Secret, error) {
	request := SecretRequest{Key: key, Expires: expires, Payload: Payload{Body: []byte(value)}}
	return link.Call[Secret](link.VaultPut, request)
}

// RecentCalls returns the calling agent's newest audit records. It needs audit.read.
func RecentCalls(request CallsRequest) (Calls, error) {
	return link.Call[Calls](link.AuditRecent, request)
}
