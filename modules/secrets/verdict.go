package main

import (
	"fmt"
	"slices"
	"strings"

	"cordon/modules/sdk"
	"cordon/modules/sdk/finding"
)

// withheldRule is that of a file that was listed and not read.
const withheldRule = "credential-file"

// verdict says where the gravest secrets are. With none it is empty, and leaves the result to say what was checked.
func verdict(ranked []finding.Finding) string {
	// Withheld files are unrated, and so come last.
	if end := slices.IndexFunc(ranked, func(f finding.Finding) bool { return f.Rule == withheldRule }); end >= 0 {
		ranked = ranked[:end]
	}
	if len(ranked) == 0 {
		return ""
	}
	told := sdk.Some(len(ranked), sdk.VerdictRoom(), func(i int) string {
		f := &ranked[i]
		return fmt.Sprintf("%s in %s on line %d", strings.ReplaceAll(f.Rule, "-", " "), f.Path, f.Line)
	})
	return sdk.Sentences(sdk.Count(len(ranked), "likely secret") + ": " + told)
}
