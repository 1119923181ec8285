package sdk

import (
	"cordon/hostfuncs/abi"
	"cordon/modules/sdk/internal/link"
)

// Semgrep has the host run Semgrep on a path, with the rules that policy fixes.
// It needs semgrep.scan.
func Semgrep(request abi.SemgrepRequest) (abi.SemgrepResponse, error) {
	return link.Call[abi.SemgrepResponse](link.SemgrepScan, request)
}

// The messages of semgrep.scan.
type (
	SemgrepRequest  = abi.SemgrepRequest
	SemgrepResponse = abi.SemgrepResponse
	SemgrepRule     = abi.SemgrepRule
)
