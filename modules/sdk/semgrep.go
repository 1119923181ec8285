package sdk

import (
	"cordon/modules/sdk/internal/link"
	"cordon/modules/sdk/internal/walk"
)

// Semgrep has the host run Semgrep on a path, with the rules that policy fixes.
// It needs semgrep.scan.
func Semgrep(request SemgrepRequest) (SemgrepResponse, error) {
	return link.Call[SemgrepResponse](link.SemgrepScan, request)
}

// SemgrepExcluding is Semgrep without the paths that match one of several comma-separated
// globs, which are read as a Selection's Exclude is.
func SemgrepExcluding(request SemgrepRequest, globs string) (response SemgrepResponse, err error) {
	if _, request.Body, err = (walk.Selection{Exclude: globs}).Request(""); err != nil {
		return response, err
	}
	return Semgrep(request)
}
