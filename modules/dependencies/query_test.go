package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"cordon/modules/internal/tabletest"
)

func TestAPackageIsFoundByTheNamesThatPeopleUse(t *testing.T) {
	x := tabletest.New[page](t, tool, map[string]string{
		"gradle.lockfile": "org.logs:log-core:2.1=c", "go.mod": "module m\nrequire h.test/o/web/v2 v2.0.0",
	})
	x.Data["a.yaml"] = advisory("A", "Maven", "org.logs:log-core", "HIGH", "3", "")
	x.Data["b.yaml"] = advisory("B", "Go", "h.test/o/web/v2", "HIGH", "2.1.0", "")
	for name, want := range map[string]string{
		"log-core": "A", "LOG-Core@2.1": "A", "Org.Logs:log-core": "A", "web": "B", "h.test/o/web/v2": "B",
	} {
		assert.Equal(t, []string{want}, x.Ask("path=.", "package="+name).rules(), name)
	}
	x.Refuses("not among those that were read", "path=.", "package=log-core@9")
}

func TestAnInstalledPackageIsFoundByItsOwnName(t *testing.T) {
	x := on(t, linux("debian", "12",
		"dpkg libssl3 3.0-1+b1 openssl 3.0-1", "dpkg zlib1g 1.2-1 zlib 1.2-1", "rpm r 1 r 1"),
		advisory("SSL", "Debian:12", "openssl", "HIGH", "3.1-1", ""))
	for _, name := range []string{"libssl3", "LibSSL3@3.0-1+b1", "openssl"} {
		assert.Equal(t, []string{"SSL"}, x.Ask("installed=true", "package="+name).rules(), name)
	}
	assert.Equal(t, "zlib@1.2-1", x.Ask("installed=true", "package=zlib1g").Unaffected)
	assert.Equal(t, "nothing", x.Ask("installed=true", "package=r").Checked)
	x.Refuses("not among those that were read", "installed=true", "package=nginx")
}

func TestOnlyAPackageThatWasCheckedIsCalledUnaffected(t *testing.T) {
	for _, padding := range []int{0, maxSmallFile} {
		x := shop(t)
		x.Files["requirements.txt"] += "loose>=1\n" + strings.Repeat("\n", padding)
		x.Files["yarn.lock"] = "nodata:\n version 1.0.0\n"
		assert.Equal(t, "safe@1", x.Ask("path=.", "package=Safe").Unaffected)
		assert.Empty(t, x.Ask("path=.", "package=six", "min_severity=critical").Unaffected)
		for _, name := range []string{"loose", "nodata"} {
			got := x.Ask("path=.", "package="+name)
			assert.Equal(t, "nothing", got.Checked)
			assert.Regexp(t, name+`\S*, which was read but could not be matched`, got.Gaps())
		}
	}
}
