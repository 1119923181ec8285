package main

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"cordon/modules/internal/tabletest"
)

func TestMissingAdvisoriesAreNotCrowdedOutByOtherGaps(t *testing.T) {
	files := map[string]string{"requirements.txt": "six==1.0\n"}
	for i := range 50 {
		files["requirements.txt"] += fmt.Sprintf("unpinned%d\n", i)
		files[fmt.Sprintf("project%d/pom.xml", i)] = ""
	}
	x := tabletest.New[tabletest.Table](t, "audit_dependencies", files)
	x.Limits.ResultBytes = 1024
	assert.Regexp(t, `^NOT CHECKED: 1 PyPI package\..*; and 2 more gaps$`, x.Ask("path=.").Gaps())
}

func TestAdvisoriesThatWereSkippedAreNamed(t *testing.T) {
	x := tabletest.New[tabletest.Table](t, "audit_dependencies", map[string]string{"requirements.txt": "six==1.0\n"})
	x.Data["a.json"] = "\x00"
	assert.Contains(t, x.Ask("path=.").NotChecked, "skipped 1 binary file, among the advisories")
}
