package main

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
	"cordon/modules/dependencies/osv"
	"cordon/modules/internal/tabletest"
	"cordon/modules/sdk"
	"cordon/modules/sdk/sdktest"
)

func TestMissingAdvisoriesAreNotCrowdedOutByOtherGaps(t *testing.T) {
	files := map[string]string{"requirements.txt": "six==1.0\n"}
	for i := range 50 {
		files["requirements.txt"] += fmt.Sprintf("unpinned%d\n", i)
		files[fmt.Sprintf("project%d/pom.xml", i)] = ""
	}
	x := tabletest.New[tabletest.Table](t, "audit_dependencies", files)
	x.Limits.ResultBytes = 1024
	assert.Regexp(t, `^NOT CHECKED: 1 PyPI package\..*; and 1 more gap$`, x.Ask("path=.").Gaps())
}

func TestAdvisoriesThatWereSkippedAreNamed(t *testing.T) {
	x := tabletest.New[tabletest.Table](t, "audit_dependencies", map[string]string{"requirements.txt": "six==1.0\n"})
	x.Data["a.json"] = "\x00"
	assert.Contains(t, x.Ask("path=.").NotChecked, "skipped 1 binary file, among the advisories")
}

func TestAnIndexThatCannotBeReadIsNeverNothingFound(t *testing.T) {
	for _, padding := range []int{0, maxSmallFile} {
		files := map[string]string{"requirements.txt": "six==1.0\n" + strings.Repeat("\n", padding)}
		x := tabletest.New[tabletest.Table](t, "audit_dependencies", files)
		sdktest.Handle(x.Host, "data_index", func(abi.IndexRequest) (abi.IndexResponse, error) {
			return abi.IndexResponse{}, sdk.Errorf(sdk.Failed, "the disk is full")
		})
		assert.Regexp(t, "^INCOMPLETE: .*the disk is full; NOT CHECKED: 1 PyPI package", x.Ask("path=.").Gaps())
	}
}

func TestAPartThatLosesTheIndexFailsItsFile(t *testing.T) {
	x := tabletest.New[tabletest.Table](t, "audit_dependencies", nil)
	x.Files = map[string]string{"requirements.txt": "six==1.0\n" + strings.Repeat("\n", maxSmallFile)}
	var index bytes.Buffer
	require.NoError(t, (&osv.IndexWriter{To: &index}).Close())
	sdktest.Handle(x.Host, "data_index", func(r abi.IndexRequest) (response abi.IndexResponse, err error) {
		if x.Parts > 0 {
			return response, sdk.Errorf(sdk.Unavailable, "the data changed")
		}
		response.Size, response.Body = int64(index.Len()), index.Bytes()[r.Offset:][:r.Length]
		return response, nil
	})
	assert.Contains(t, x.Ask("path=.").Gaps(), "requirements.txt: the data changed")
}

func TestPartsGiveTheSameResult(t *testing.T) {
	const advisory = `{"id":"A","aliases":["CVE-1"],"summary":"s","modified":"2025-01-01T00:00:00Z","affected":[` +
		`{"package":{"ecosystem":"PyPI","name":"six"},"ranges":[{"events":[{"introduced":"0"},{"fixed":"2"}]}]}]}`
	audit := func(padding string) (string, int) {
		host := sdktest.New()
		host.Data["a.json"] = advisory
		host.Files = map[string]string{
			"requirements.txt": "six==1.0\r\nloose\r-r base.txt\n" + padding, "base.txt": "six==1\nb==1\n" + padding,
			"uv.lock":          "[[package]]\nname = 'own'\nsource = { editable = 'o' }\n" + padding,
			"o/pyproject.toml": "[project]\nname = 'own'\n",
		}
		text, err := host.Call("audit_dependencies", `{"path":"."}`)
		require.NoError(t, err)
		return text, host.Parts
	}
	small, fewParts := audit("")
	large, moreParts := audit(strings.Repeat("\n", maxSmallFile))
	assert.Regexp(t, `"findings":2,.*2 PyPI packages.*loose \(requirements.txt:2\)`, small)
	assert.Equal(t, small, large)
	assert.Equal(t, fewParts+3, moreParts)
}

func TestAFileWhoseFindingsDoNotFitIsNamed(t *testing.T) {
	var pins strings.Builder
	for i := range osv.MaxFindings {
		fmt.Fprintf(&pins, "a:\n version 1.%d\n", i)
	}
	host := sdktest.New()
	host.Files = map[string]string{"a/yarn.lock": pins.String(), "b/yarn.lock": "a:\n version 1\n"}
	host.Data["a.json"] = `{"id":"A","affected":[{"package":{"ecosystem":"npm","name":"a"},` +
		`"ranges":[{"events":[{"introduced":"0"}]}]}]}`
	text, err := host.Call("audit_dependencies", `{"path":"."}`)
	require.NoError(t, err)
	assert.Regexp(t, `"findings":1,.*a/yarn.lock: its findings would take the call past 100000`, text)
}
