package sdk

import (
	"time"

	"cordon/hostfuncs/abi"
	"cordon/modules/sdk/internal/link"
)

// The messages of the vault and audit capabilities.
type (
	SecretRequest = abi.SecretRequest
	Secret        = abi.Secret
	CallsRequest  = abi.CallsRequest
	Calls         = abi.Calls
	CallRecord    = abi.CallRecord
)

// Retrieve returns one of the calling agent's secrets, with its value in Body.
// It needs vault.read.
func Retrieve(key string) (abi.Secret, error) {
	return link.Call[abi.Secret](link.VaultGet, abi.SecretRequest{Key: key})
}

// Store keeps text for the calling agent until expires, or for ever if that is
// zero. It needs vault.write.
func Store(key, value string, expires time.Time) (abi.Secret, error) {
	return link.Call[abi.Secret](link.VaultPut, abi.SecretRequest{Key: key, Expires: expires, Payload: abi.Payload{Body: []byte(value)}})
}

// RecentCalls returns the calling agent's newest audit records. It needs audit.read.
func RecentCalls(request abi.CallsRequest) (abi.Calls, error) {
	return link.Call[abi.Calls](link.AuditRecent, request)
}
