//go:build conformance

package review

import (
	"cmp"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/modules/dependencies/osv"
	"cordon/modules/secrets/fake"
)

// TestConformanceVersionOrder expects to differ from osv-scalibr in just the cases that testdata lists.
func TestConformanceVersionOrder(t *testing.T) {
	folder := filepath.Join(download(t, scalibr), "semantic", "testdata")
	known := versionCases(t, filepath.Join("testdata", "version-differences.txt"))
	var differing [][]string
	for name, ecosystem := range map[string]osv.Ecosystem{
		"semver": osv.NPM, "nuget": osv.NuGet, "pypi": osv.PyPI, "maven": osv.Maven, "rubygems": osv.RubyGems,
		"packagist": osv.Packagist, "debian": osv.Debian, "alpine": osv.Alpine, "redhat": osv.RedHat,
	} {
		files, err := filepath.Glob(filepath.Join(folder, name+"-versions*.txt"))
		require.NoError(t, err)
		var count agreement
		for _, file := range files {
			for _, words := range versionCases(t, file) {
				a, okA := ecosystem.Order(words[0])
				b, okB := ecosystem.Order(words[2])
				agrees := okA && okB && cmp.Compare(a, b) == strings.Index("<=>", words[1])-1
				count.add(agrees)
				if !agrees {
					differing = append(differing, words)
				}
			}
		}
		count.print(t, "osv-scalibr "+name+" versions")
	}
	assert.ElementsMatch(t, known, differing)
}

// versionCases returns the words of each line such as "1 < 2".
func versionCases(t *testing.T, file string) (cases [][]string) {
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	for line := range strings.Lines(string(text)) {
		if words := strings.Fields(line); len(words) == 3 && words[0] != "//" && words[0] != "#" {
			cases = append(cases, words)
		}
	}
	return cases
}

// TestConformanceDebianVersionOrder sorts this machine's versions and some made-up ones, and has dpkg check each step.
func TestConformanceDebianVersionOrder(t *testing.T) {
	harness.Need(t, "dpkg")
	installed, err := exec.Command("dpkg-query", "--show", "--showformat=${Version}\n").Output()
	require.NoError(t, err)
	versions := strings.Fields(string(installed))
	seeded := rand.New(rand.NewPCG(3, 4))
	for range 1500 {
		versions = append(versions, fake.Matching(seeded, `([01]:)?[01][01aZ~+.]{0,3}(-[01a~+.]{1,3})?`))
	}
	order := func(a, b string) int {
		keyA, _ := osv.Debian.Order(a)
		keyB, _ := osv.Debian.Order(b)
		return cmp.Compare(keyA, keyB)
	}
	slices.Sort(versions)
	versions = slices.Compact(versions)
	slices.SortStableFunc(versions, order)
	var count agreement
	for i, later := range versions[1:] {
		relation := "lt"
		if order(versions[i], later) == 0 {
			relation = "eq"
		}
		compare := exec.Command("dpkg", "--compare-versions", versions[i], relation, later)
		count.add(assert.NoError(t, compare.Run(), compare.Args))
	}
	count.print(t, "dpkg --compare-versions")
}
