package sdk

import "cordon/modules/sdk/internal/link"

// Semgrep has the host run Semgrep on a path, with the rules that policy fixes.
// It needs semgrep.scan.
func Semgrep(request SemgrepRequest) (SemgrepResponse, error) {
	return link.Call[SemgrepResponse](link.SemgrepScan, request)
}
