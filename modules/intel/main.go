// Command intel is the module behind match_threat_intel.
package main

import (
	"cordon/modules/internal/intel"
	"cordon/modules/sdk"
)

func init() {
	sdk.Tool("match_threat_intel",
		"Check threat feeds: say if a file is known malware, a log shows suspicious traffic, "+
			"or a hash, address or domain is a current indicator.",
		intel.Match)
	intel.PrepareInstalled()
}

func main() {}
