package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"cordon/modules/internal/tabletest"
)

// versionsIn returns the versions of g:a that a project is found to use, and the audit's gaps.
func versionsIn(t *testing.T, files map[string]string) (versions []string, gaps string) {
	x := tabletest.New[page](t, tool, files)
	x.Data["a.yaml"] = advisory("A", "Maven", "g:a", "HIGH", "9", "")
	got := x.Ask("path=.")
	return tabletest.Rows(got.Table, "version"), got.Gaps()
}

const usesV = "\ndependencies { api \"g:a:$v\" }"

func TestGradlesLiteralVariablesAreResolved(t *testing.T) {
	for _, script := range []string{
		`def v = "1.2"` + usesV, `ext { v = '1.2' }` + usesV, `ext.v = '1.2'` + usesV, `val v = "1.2"` + usesV,
		`val v: String = "1.2"` + usesV, `val v by extra("1.2")` + usesV, `ext { set('v', "1.2") }` + usesV,
		`extra["v"] = "1.2"; dependencies { api("g:a:${property("v")}") }`,
		`ext.vs = [b: '3', a: '1.2']; dependencies { api "g:a:${rootProject.ext.vs.a}" }`,
		`def v = '1.2'; dependencies { api 'g:a:' + v }`,
		`def v = '1.2'; dependencies { api group: 'g', name: 'a', version: v }`,
		`val v = "1.2"; dependencies { api("g", "a", v) }`,
	} {
		versions, _ := versionsIn(t, map[string]string{"build.gradle": script})
		assert.Equal(t, []string{"1.2"}, versions, script)
	}
	for _, files := range []map[string]string{
		{"gradle.properties": "#v=3\r\nv = 1.2\r\n", "app/build.gradle.kts": "val v: String by project" + usesV},
		{"build.gradle": "buildscript { ext.v = '1.2' }", "app/build.gradle": usesV},
		{"gradle.properties": "v=3", "build.gradle": "def v = '1.2'" + usesV},
	} {
		versions, _ := versionsIn(t, files)
		assert.Equal(t, []string{"1.2"}, versions, files)
	}
}

func TestAGradleVariableInDoubtPinsNothing(t *testing.T) {
	for _, files := range []map[string]string{
		{"build.gradle": `def v = "1.2" + suffix` + usesV},
		{"build.gradle": `def v = "1.2"; if (x) { v = "1.3" }` + usesV},
		{"build.gradle": `def v = "1.2"; v += ".1"` + usesV},
		{"build.gradle": `def v = "1.+"` + usesV},
		{"build.gradle": `def v = "1.2"; dependencies { api 'g:a:$v' }`},
		{"build.gradle": `def v = "1.2"; dependencies { api 'g:a:' + v + '.1' }`},
		{"build.gradle": `def v = newest()` + usesV, "gradle.properties": "v=1.2"},
		{"build.gradle": `def v = "1.2"`, "app/build.gradle": usesV},
		{"gradle.properties": "v=1.2", "other/settings.gradle": "", "other/build.gradle": usesV},
	} {
		versions, gaps := versionsIn(t, files)
		assert.Empty(t, versions, files)
		assert.Contains(t, gaps, "not pinned to one version: g:a", files)
	}
}
