//go:build conformance

package review

import (
	"archive/zip"
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"cordon/e2e/harness"
	"cordon/modules/sdk/finding"
)

type record struct {
	ID, Withdrawn string
	Aliases       []string
	Affected      []struct {
		Package  struct{ Name string }
		Versions []string
		Ranges   []struct{ Events []map[string]string }
	}
}

// publicAdvisories unpacks the public data, and reads one ecosystem's part of it.
func publicAdvisories(t *testing.T, part string) (folder string, records []record) {
	folder = filepath.Join(harness.PublicData(t, "osv.tar.xz"), "osv", part)
	require.NoError(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		records = append(records, record{})
		return cmp.Or(err, yaml.Unmarshal(text, &records[len(records)-1]))
	}))
	return folder, records
}

// compare checks, for each package version, that the findings stand one to one
// for the groups of aliases among the advisories that should match.
func compare(t *testing.T, oracle string, want map[string][]record, found []finding.Finding) (differing []string) {
	got := map[string][]string{}
	for _, f := range found {
		got[f.Subject] = append(got[f.Subject], f.Rule)
	}
	var count agreement
	for subject, records := range want {
		group := map[string]string{}
		find := func(id string) string {
			for group[id] != "" {
				id = group[id]
			}
			return id
		}
		for _, r := range records {
			for _, alias := range r.Aliases {
				if a, b := find(r.ID), find(alias); a != b {
					group[a] = b
				}
			}
		}
		wanted := map[string]bool{}
		for _, r := range records {
			wanted[find(r.ID)] = true
		}
		var reported []string
		for _, id := range got[subject] {
			reported = append(reported, find(id))
		}
		slices.Sort(reported)
		same := slices.Equal(slices.Sorted(maps.Keys(wanted)), reported)
		if count.add(same); !same {
			differing = append(differing, subject)
		}
	}
	count.print(t, fmt.Sprintf("%s (%d findings)", oracle, len(found)))
	return differing
}

// TestConformanceGoAdvisories audits each module at the lowest and highest version that its advisories name, and at one between.
func TestConformanceGoAdvisories(t *testing.T) {
	folder, records := publicAdvisories(t, "go")
	versions, byModule := map[string][]string{}, map[string][]record{}
	for _, r := range records {
		for _, a := range r.Affected {
			byModule[a.Package.Name] = append(byModule[a.Package.Name], r)
			for _, span := range a.Ranges {
				for _, e := range span.Events {
					version := semver.Canonical("v" + e["introduced"] + e["fixed"])
					if module.Check(a.Package.Name, version) != nil {
						version += "+incompatible"
					}
					if module.Check(a.Package.Name, version) == nil {
						versions[a.Package.Name] = append(versions[a.Package.Name], version)
					}
				}
			}
		}
	}
	files, want := map[string]string{}, map[string][]record{}
	for name, list := range versions {
		semver.Sort(list)
		for i, version := range slices.Compact([]string{list[0], list[len(list)/2], list[len(list)-1]}) {
			files[fmt.Sprintf("%d/go.mod", i)] += fmt.Sprintf("require %s %s\n", name, version)
			want[name+"@"+version] = slices.DeleteFunc(slices.Clone(byModule[name]), func(r record) bool { return !r.affectsGo(name, version) })
		}
	}

	packed := t.TempDir()
	file, err := os.Create(filepath.Join(packed, "all.zip"))
	require.NoError(t, err)
	archive := zip.NewWriter(file)
	require.NoError(t, cmp.Or(archive.AddFS(os.DirFS(folder)), archive.Close(), file.Close()))
	for form, data := range map[string]string{"as files": folder, "as all.zip": packed} {
		report := review(serve(t, harness.Tree(t, files), roomy+osvPolicy(data)), "audit_dependencies", harness.Args{"path": "."})
		assert.Empty(t, compare(t, "Go module versions against x/mod/semver, advisories "+form, want, report.Findings))
	}
}

// affectsGo relies on the Go database's events being in order.
func (r record) affectsGo(name, version string) bool {
	for _, a := range r.Affected {
		for _, span := range a.Ranges {
			in := false
			for _, e := range span.Events {
				if edge := e["introduced"] + e["fixed"]; edge == "0" || semver.Compare(version, "v"+edge) >= 0 {
					in = e["introduced"] != ""
				}
			}
			if in && a.Package.Name == name && r.Withdrawn == "" {
				return true
			}
		}
	}
	return false
}

// TestConformancePythonAdvisories takes the versions that PyPA lists as affected
// for the known answers. Then it hides those lists, so that only the ranges can give them.
func TestConformancePythonAdvisories(t *testing.T) {
	folder, records := publicAdvisories(t, "pypi")
	want, data := map[string][]record{}, map[string]string{}
	for _, r := range records {
		for _, a := range r.Affected {
			for _, version := range a.Versions {
				if subject := strings.ToLower(a.Package.Name) + "@" + version; r.Withdrawn == "" && version != "0.12.01" { // which is 0.12.1 again
					want[subject] = append(want[subject], r)
				}
			}
		}
	}
	names, err := filepath.Glob(filepath.Join(folder, "*", "*"))
	require.NoError(t, err)
	for _, name := range names {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		data[filepath.Base(name)] = strings.ReplaceAll(string(text), "\n  versions:", "\n  hidden:")
	}
	pins := strings.ReplaceAll(strings.Join(slices.Collect(maps.Keys(want)), "\n"), "@", "==")
	project := harness.Tree(t, map[string]string{"requirements.txt": pins})
	audit := func(data string) []finding.Finding {
		return review(serve(t, project, roomy+osvPolicy(data)), "audit_dependencies", harness.Args{"path": "."}).Findings
	}
	assert.Empty(t, compare(t, "Python releases against PyPA's lists", want, audit(folder)))
	// PyPA lists these pre-releases for CVE-2023-31047, whose ranges start at the releases after them.
	assert.ElementsMatch(t, strings.Fields("django@3.2a1 django@3.2b1 django@3.2rc1 django@4.2a1 django@4.2b1 django@4.2rc1"),
		compare(t, "Python releases against PyPA's lists, by ranges alone", want, audit(harness.Tree(t, data))))
}
