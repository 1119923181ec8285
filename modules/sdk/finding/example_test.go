package finding_test

import (
	"fmt"
	"strings"

	"cordon/modules/sdk"
	"cordon/modules/sdk/finding"
	"cordon/modules/sdk/sdktest"
)

// A review gathers its findings in any order. List ranks, totals and pages them.
func ExampleSummary_List() {
	type args struct {
		Offset int `json:"offset,omitempty" paging:"true"`
	}
	sdk.Tool("check_ssh", "Review sshd_config.", func(a args) (sdk.Text, error) {
		result, err := sdk.NewResult(a.Offset)
		if err != nil {
			return nil, err
		}
		found := []finding.Finding{
			{Severity: finding.Low, Rule: "x11", Path: "sshd_config", Line: 9},
			{Severity: finding.High, Rule: "root-login", Path: "sshd_config", Line: 4},
		}
		return finding.Summary{Checked: "1 file"}.List(result, found, finding.Medium)
	})

	page, err := sdktest.New().Call("check_ssh", `{}`)
	fmt.Println(strings.Replace(page, `"findings":[`, "\n"+`"findings":[`, 1), err)
	// Output:
	// {"totals":{"findings":1,"high":1,"below_min_severity":1},"checked":"1 file",
	// "findings":[{"severity":"high","rule":"root-login","path":"sshd_config","line":4}]} <nil>
}
