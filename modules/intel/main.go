// Command intel is the module behind match_threat_intel.
package main

import (
	"cordon/modules/internal/intel"
	"cordon/modules/sdk"
)

func init() {
	sdk.Tool("match_threat_intel",
		"Check files, logs or one value against threat intelligence, and name the malware.",
		intel.Match)
	intel.PrepareInstalled()
}

func main() {}
