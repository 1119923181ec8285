package scan_test

import (
	"fmt"
	"strings"

	"cordon/modules/sdk"
	"cordon/modules/sdk/scan"
	"cordon/modules/sdk/sdktest"
)

// The host reads the files, and only the lines that match enter the module.
func ExamplePatterns_Lines() {
	failures := scan.MustCompile(`Failed password for (\w+)`)
	sdk.Tool("failed_logins", "List failed logins.", func(a struct {
		Path string `json:"path"`
	}) (text sdk.Text, err error) {
		coverage, err := failures.Lines(scan.Options{Selection: sdk.Selection{Path: a.Path}}, func(l *scan.Line) bool {
			text = fmt.Appendf(text, "%s:%d: %s\n", l.Path, l.Number, l.Text)
			return true
		})
		var gaps sdk.Gaps
		gaps.Skip(coverage)
		return append(text, strings.Join(gaps.Sentences(), "; ")...), err
	})

	host := sdktest.New()
	host.Files["auth.log"] = "Accepted publickey for deploy\nFailed password for root\n"
	text, _ := host.Call("failed_logins", `{"path":"auth.log"}`)
	fmt.Print(text)
	// Output: auth.log:2: Failed password for root
}
