package lockfile

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// element writes a dependency or a parent from "artifact version", in the group g, on a line of its own.
func element(tag, coordinate, more string) string {
	artifact, version, _ := strings.Cut(coordinate, " ")
	const form = "\n<%s><groupId>g</groupId><artifactId>%s</artifactId><version>%s</version>%s</%[1]s>"
	return fmt.Sprintf(form, tag, artifact, version, more)
}

func project(coordinate string, parts ...string) string {
	return element("project", coordinate, strings.Join(parts, ""))[1:]
}

func dependencies(coordinates ...string) (text string) {
	for _, coordinate := range coordinates {
		coordinate, more, _ := strings.Cut(coordinate, "|")
		text += element("dependency", coordinate, more)
	}
	return "<dependencies>" + text + "</dependencies>"
}

func managed(coordinates ...string) string {
	return "<dependencyManagement>" + dependencies(coordinates...) + "</dependencyManagement>"
}

var reactorFiles = map[string]string{
	"pom.xml": project("top ${revision}", element("parent", "outside 9", "<relativePath/>"),
		"<properties><revision>1</revision><v>2.0</v></properties>",
		`<modules><module>a</module><module>x\b</module><module>bom/list.xml</module></modules>`,
		dependencies("shared ${v}"), managed("log ${v}", "bom ${revision}|<scope>import</scope>")),
	"a/pom.xml": project("a", element("parent", "top ${revision}", ""), dependencies("log", "frombom", "unknown")),
	"x/b/pom.xml": project("b", element("parent", "top 1", ""), "<properties><v>3.0</v></properties>",
		dependencies("log", "a ${project.version}", "a 0.9")),
	"bom/list.xml":  project("bom 1", "<properties><v>4.0</v></properties>", managed("frombom ${v}")),
	"other/pom.xml": project("other 1", element("parent", "top 0.5", ""), dependencies("log")),
}

// auditPOMs returns the packages or the error of each POM that is audited.
func auditPOMs(files map[string]string, added ...string) map[string]string {
	r := NewReactor(func(name string) ([]byte, error) {
		if text, ok := files[name]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	}, func() error { return nil })
	for _, name := range added {
		r.Add(name)
	}
	results := map[string]string{}
	for _, name := range r.Audited {
		file, err := r.File(name)
		results[name] = describe(file)
		if err != nil {
			results[name] = err.Error()
		}
	}
	return results
}

func TestPOMsTakeVersionsFromTheProjectsParentsAndBOMs(t *testing.T) {
	assert.Equal(t, map[string]string{
		"pom.xml":       "g:outside@9:2 g:shared@2.0:3 g:log@2.0:4 g:bom@1:5*",
		"a/pom.xml":     "g:log@2.0:3 g:frombom@4.0:4 g:unknown@:5?",
		"x/b/pom.xml":   "g:shared@3.0:2 g:log@3.0:3 g:a@1:4* g:a@0.9:5",
		"bom/list.xml":  "g:frombom@4.0:2",
		"other/pom.xml": "g:top@0.5:2 g:log@:3?",
	}, auditPOMs(reactorFiles, "other/pom.xml", "pom.xml"))
}

func TestAModuleAloneListsWhatItInherits(t *testing.T) {
	assert.Equal(t, map[string]string{
		"a/pom.xml": "g:outside@9:2 g:shared@2.0:2 g:log@2.0:3 g:frombom@4.0:4 g:unknown@:5?",
	}, auditPOMs(reactorFiles, "a/pom.xml"))
}

func TestCirclesAndMissingModulesEnd(t *testing.T) {
	assert.Equal(t, map[string]string{
		"a/pom.xml":    "its parents go round in a circle",
		"b/pom.xml":    "its parents go round in a circle",
		"pom.xml":      "g:x@:2? g:top@1:3*",
		"gone/pom.xml": "file does not exist",
	}, auditPOMs(map[string]string{
		"a/pom.xml": project("a 1", element("parent", "b 1", "")),
		"b/pom.xml": project("b 1", element("parent", "a 1", "")),
		"pom.xml": project("top 1", "<modules><module>.</module><module>gone</module></modules>",
			dependencies("x"), managed("top 1|<scope>import</scope>")),
	}, "a/pom.xml", "b/pom.xml", "pom.xml"))
}

func TestAPOMThatIsTooCostlyToResolveIsRefusedAlone(t *testing.T) {
	const count = 1001 // each dependency is compared with each managed one
	wanted, others := slices.Repeat([]string{"a"}, count), slices.Repeat([]string{"${other} 1"}, count)
	assert.Equal(t, map[string]string{
		"a/pom.xml": "refused: its versions take over 1000000 look-ups to resolve",
		"b/pom.xml": "g:c@2:2",
	}, auditPOMs(map[string]string{
		"a/pom.xml": project("costly 1", dependencies(wanted...), managed(others...)),
		"b/pom.xml": project("b 1", dependencies("c"), managed("c 2")),
	}, "a/pom.xml", "b/pom.xml"))
}

func TestAPropertyThatCirclesOrGrowsIsLeftAsItIs(t *testing.T) {
	p := &pom{pomSection: pomSection{Properties: properties{
		"a": "${b}", "b": "${a}", "long": trimmed(strings.Repeat("1", 1000)),
	}}}
	assert.EqualValues(t, "${a}", p.interpolate("${a}", nil))
	assert.EqualValues(t, "${long}", p.interpolate("${long}", nil))
}

func FuzzReactor(f *testing.F) {
	f.Add(reactorFiles["pom.xml"], reactorFiles["a/pom.xml"], reactorFiles["bom/list.xml"])
	f.Fuzz(func(t *testing.T, top, module, bom string) {
		files := map[string]string{"pom.xml": top, "a/pom.xml": module, "bom/list.xml": bom}
		require.Contains(t, auditPOMs(files, "a/pom.xml", "pom.xml"), "a/pom.xml")
	})
}
