// Command intel is the module behind match_threat_intel.
package main

import (
	"cordon/modules/internal/intel"
	"cordon/modules/sdk"
)

func init() {
	sdk.Tool("match_threat_intel",
		"Find a threat feed's indicators in text, event logs and file hashes, and name the linked malware or campaign.",
		intel.Match)
	intel.PrepareInstalled()
}

func main() {}
