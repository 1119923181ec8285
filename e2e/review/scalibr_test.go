//go:build conformance

package review

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/dependencies/lockfile"
)

// lockCase is one case of an extractor's table test.
type lockCase struct {
	file     string
	fails    bool
	packages []string
}

// lockCases reads the known answers out of the source of osv-scalibr's own tests.
func lockCases(t *testing.T, folder string) (cases []lockCase) {
	sources, err := filepath.Glob(filepath.Join(folder, "*_test.go"))
	require.NoError(t, err)
	for _, source := range sources {
		tree, err := parser.ParseFile(token.NewFileSet(), source, nil, 0)
		require.NoError(t, err)
		ast.Inspect(tree, func(n ast.Node) bool {
			file := cmp.Or(text(field(field(n, "InputConfig", "inputConfig"), "Path")), text(field(n, "path")))
			if !strings.HasPrefix(file, "testdata/") {
				return true
			}
			c := lockCase{file: file, fails: field(n, "WantErr", "wantErr") != nil}
			ast.Inspect(n, func(p ast.Node) bool {
				if field(p, "PURLType") != nil {
					c.packages = append(c.packages, text(field(p, "Name"))+"@"+text(field(p, "Version")))
				}
				if call, ok := p.(*ast.CallExpr); ok && fmt.Sprint(call.Fun) == "pkg" {
					c.packages = append(c.packages, text(call.Args[1])+"@"+text(call.Args[2]))
				}
				return true
			})
			if c.fails || field(n, "WantPackages", "wantPackages") != nil {
				cases = append(cases, c)
			}
			return false
		})
	}
	return cases
}

func field(n ast.Node, names ...string) ast.Node {
	if literal, ok := n.(*ast.CompositeLit); ok {
		for _, element := range literal.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok && slices.Contains(names, fmt.Sprint(pair.Key)) {
				return pair.Value
			}
		}
	}
	return nil
}

func text(n ast.Node) (value string) {
	if literal, ok := n.(*ast.BasicLit); ok {
		value, _ = strconv.Unquote(literal.Value)
	}
	return value
}

func TestConformanceLockFiles(t *testing.T) {
	languages := filepath.Join(download(t, scalibr), "extractor", "filesystem", "language")
	for extractor, name := range map[string]string{
		"golang/gomod": "go.mod", "javascript/packagelockjson": "package-lock.json", "javascript/yarnlock": "yarn.lock",
		"javascript/pnpmlock": "pnpm-lock.yaml", "python/requirements": "requirements.txt", "python/poetrylock": "poetry.lock",
		"python/uvlock": "uv.lock", "python/pdmlock": "pdm.lock", "python/pipfilelock": "Pipfile.lock", "rust/cargolock": "Cargo.lock",
		"dotnet/packageslockjson": "packages.lock.json", "dotnet/packagesconfig": "packages.config",
		"java/pomxml": "pom.xml", "java/gradlelockfile": "gradle.lockfile",
		"java/gradleverificationmetadataxml": "verification-metadata.xml",
		"java/gradleversioncatalog":          "libs.versions.toml", "ruby/gemfilelock": "Gemfile.lock",
		"php/composerlock": "composer.lock", "javascript/bunlock": "bun.lock",
		"python/pylock": "pylock.toml",
		"../sbom/cdx":   "bom.json", "../sbom/spdx": "sbom.spdx",
	} {
		format, _ := lockfile.FormatOf(name)
		var count agreement
		for _, c := range lockCases(t, filepath.Join(languages, extractor)) {
			content, err := os.ReadFile(filepath.Join(languages, extractor, c.file))
			if err != nil {
				continue // a case about a missing file
			}
			file, err := format.Parse(content, func() error { return nil })
			if format.Ecosystem == "" { // of a package in an SBOM, osv-scalibr may keep only the last part of the name
				for i, p := range file.Packages {
					if !slices.Contains(c.packages, p.Name+"@"+p.Version) {
						file.Packages[i].Name = p.Name[strings.LastIndexAny(p.Name, "/:")+1:]
					}
				}
			}
			difference := differ(c.packages, file.Packages)
			if c.fails != (err != nil) {
				difference = fmt.Sprint("error: ", err)
			} else if c.fails {
				difference = ""
			}
			reason, known := knownDifferences[name+" "+strings.TrimPrefix(c.file, "testdata/")]
			assert.Equal(t, known, difference != "", "%s %s: %s", name, c.file, difference)
			if count.add(difference == ""); known {
				fmt.Printf("  by design, %s: %s\n", filepath.Base(c.file), reason)
			}
		}
		count.print(t, "osv-scalibr "+name)
	}
}

// differ compares the packages that can be matched. Neither side's unversioned ones can be, nor the project's own.
func differ(want []string, got []lockfile.Package) string {
	wanted := map[string]bool{}
	for _, p := range want {
		wanted[strings.Replace(p, "@v", "@", 1)] = strings.HasSuffix(p, "@")
	}
	var wrong []string
	for _, p := range got {
		id := strings.Replace(p.Name+"@"+p.Version, "@v", "@", 1)
		if _, ok := wanted[id]; !ok && !p.Local && p.Version != "" && p.Name != "" {
			wrong = append(wrong, "+"+id)
		}
		wanted[id] = true
	}
	for id, seen := range wanted {
		if !seen {
			wrong = append(wrong, "-"+id)
		}
	}
	return strings.Join(wrong, " ")
}

const (
	namedNotGuessed = "a range is named as not checked; osv-scalibr takes its bound for the version"
	namedNotRefused = "the odd entry is named as not checked; osv-scalibr fails the file"
	goLine          = "the go line is a minimum, so the standard library is named as not checked"
	goCommand       = "the go command is checked too"
	managedToo      = "a managed version is checked too, as it is that of any transitive dependency"
	parentToo       = "the parent is a package too"
	damagedRefused  = "a damaged file is named as not read; osv-scalibr passes over the line"
	notThisForm     = "SPDX in YAML or RDF is named as not read"
	emptyIsAnError  = "an empty file is an error, not an empty list"
)

var knownDifferences = map[string]string{
	"package-lock.json files.v2.json":            "a local folder is named by its path, and is not matched",
	"package-lock.json both/package-lock.json":   "it is read even beside npm-shrinkwrap.json",
	"pnpm-lock.yaml invalid-path.yaml":           namedNotRefused,
	"pnpm-lock.yaml invalid-paths.yaml":          namedNotRefused,
	"pnpm-lock.yaml scoped-path-no-version.yaml": namedNotRefused,
	"requirements.txt with_versions.txt":         namedNotGuessed,
	"requirements.txt example.txt":               namedNotGuessed,
	"requirements.txt per_req_options.txt":       "a version with stray text after it is named as not checked",
	"go.mod two-packages.mod":                    goLine,
	"go.mod indirect-packages.mod":               goLine,
	"go.mod indirect-1.23.mod":                   goLine,
	"go.mod indirect-1.16.mod":                   goLine + ", as are modules that only go.sum lists",
	"go.mod toolchain.mod":                       goCommand,
	"go.mod toolchain-with-suffix.mod":           goCommand,
	"Pipfile.lock empty-file":                    emptyIsAnError,

	"pom.xml with-dependency-management.xml": managedToo,
	"pom.xml transitive.xml":                 managedToo,
	"pom.xml interpolation.xml":              namedNotGuessed,
	"pom.xml profiles.xml":                   parentToo,
	"pom.xml with-parent.xml":                "this test reads one file, so it takes the parent for a package",
	"pom.xml multi-version.xml":              "both versions of a repeated dependency are checked",
	"gradle.lockfile with-bad-pkg":           damagedRefused,
	"Gemfile.lock invalid.lock":              damagedRefused,
	"bun.lock bad-tuple.json5":               namedNotRefused,
	"bun.lock empty.json5":                   emptyIsAnError,
	"pylock.toml empty.toml":                 emptyIsAnError,
	"sbom.spdx sbom.spdx.yml":                notThisForm,
	"sbom.spdx sbom.spdx.rdf":                notThisForm,

	"verification-metadata.xml missing-attribute.xml": "a component with half a name is named as not checked",
}
