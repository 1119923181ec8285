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
	var unread string
	// Withheld files are unrated, and so come last.
	if end := slices.IndexFunc(ranked, func(f finding.Finding) bool { return f.Rule == withheldRule }); end >= 0 {
		withheld := ranked[end:]
		unread = "Not read, and likely to hold more: " +
			sdk.Some(len(withheld), sdk.VerdictRoom()/4, func(i int) string { return withheld[i].Path })
		ranked = ranked[:end]
	}
	if len(ranked) == 0 {
		return ""
	}
	told := sdk.Some(len(ranked), sdk.VerdictRoom(), func(i int) string {
		f := &ranked[i]
		kind := strings.ReplaceAll(f.Rule, "-", " ")
		if name, _, isNamed := strings.Cut(f.Snippet, "=****"); isNamed {
			kind += " " + name
		}
		return fmt.Sprintf("%s in %s on line %d", kind, f.Path, f.Line)
	})
	return sdk.Sentences(sdk.Count(len(ranked), "likely secret")+": "+told, unread)
}
