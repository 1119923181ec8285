// Command intel is the module behind match_threat_intel.
package main

import (
	"cordon/modules/internal/intel"
	"cordon/modules/sdk"
)

func init() {
	sdk.Tool("match_threat_intel",
		"Say if a file is known malware, a log shows suspicious traffic, or a value is in threat intelligence.",
		intel.Match)
	intel.PrepareInstalled()
}

func main() {}
