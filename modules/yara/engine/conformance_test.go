//go:build conformance

package engine

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/modules/yara/library"
)

type question struct {
	Source    string   `json:",omitempty"`
	RuleFiles []string `json:",omitempty"`
	Path      string   `json:",omitempty"`
	Data      []byte   `json:",omitempty"`
	Fields    bool
	Externals map[string]string
}

type answer struct {
	Error string
	Rules int
	// Matched has the places of each matching rule's strings, Fields the modules' data, and Logged the console's.
	Matched map[string][]string
	Fields  map[string]string
	Logged  []string
}

func (a answer) names() []string { return slices.Sorted(maps.Keys(a.Matched)) }

// libyara starts the oracle: a Python that has the package yara-python, on PATH as python-yara.
func libyara(t *testing.T) func(question) answer {
	cmd := exec.Command(harness.Need(t, "python-yara"), "testdata/libyara.py")
	cmd.Stderr = os.Stderr
	in, err := cmd.StdinPipe()
	require.NoError(t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		assert.NoError(t, in.Close())
		assert.NoError(t, cmd.Wait())
	})
	questions, answers := json.NewEncoder(in), json.NewDecoder(out)
	return func(q question) (a answer) {
		require.NoError(t, questions.Encode(q))
		require.NoError(t, answers.Decode(&a))
		return a
	}
}

// about asks about a file, with the externals that a scan gives it.
func about(path, content string) question {
	q := question{Data: []byte(content), Externals: map[string]string{}}
	for _, name := range []string{"filename", "filepath", "extension", "filetype"} {
		number, _ := library.Lookup(name)
		q.Externals[name] = library.Functions[number].Call(&library.File{Path: path, Head: q.Data}, nil).Text
	}
	return q
}

// publicRules compiles the public rules on both sides, and returns their files too.
func publicRules(t *testing.T) (*compiled, func(question) answer, map[string]string) {
	ask, files := libyara(t), map[string]string{}
	paths, err := filepath.Glob(filepath.Join(harness.PublicData(t, "yara.tar.xz"), "*", "*.yar*"))
	require.NoError(t, err)
	for _, path := range paths {
		files[path] = contentOf(t, path)
	}
	c, theirs := compileFiles(t, files), ask(question{RuleFiles: paths})
	require.Empty(t, theirs.Error)
	require.Greater(t, theirs.Rules, 5000)
	require.Empty(t, c.summary.Refusals)
	require.Equal(t, theirs.Rules, c.summary.Rules)
	return c, ask, files
}

func contentOf(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func filesUnder(t *testing.T, folder string) (paths []string) {
	require.NoError(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

// agree compares the rules that match a file. Only one that needs the file's owner may be undecided.
func (c *compiled) agree(theirs answer, path, content string) {
	ours, undecided := c.verdicts(path, content)
	for name, cause := range undecided {
		assert.Contains(c.t, cause, "owner", "%s on %s", name, path)
		delete(theirs.Matched, name)
	}
	assert.Equal(c.t, theirs.names(), ours, "%s: %.300q", path, content)
}

func TestConformanceSamplesOfPublicRules(t *testing.T) {
	c, ask, files := publicRules(t)
	var rules, matched, missed int
	g := newGenerator(1)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		for _, r := range outlines(files[path]) {
			rules++
			var hit, miss bool
			for _, sample := range g.samples(r) {
				theirs := ask(about("folder/"+r.name, sample))
				_, matches := theirs.Matched[r.name]
				hit, miss = hit || matches, miss || !matches
				c.agree(theirs, "folder/"+r.name, sample)
			}
			if hit {
				matched++
			}
			if hit && miss {
				missed++
			}
		}
	}
	t.Logf("%d rules; %d match a sample of their own, and %d of those miss another", rules, matched, missed)
	assert.Greater(t, missed, rules*3/4, "the samples no longer test the rules")
}

func TestConformancePublicRulesOnPrograms(t *testing.T) {
	c, ask, _ := publicRules(t)
	paths := append(filesUnder(t, "/usr/bin"), programs(t)...)
	for _, path := range paths {
		content := contentOf(t, path)
		q := about(path, content)
		q.Path, q.Data = path, nil
		c.agree(ask(q), path, content)
	}
	t.Logf("%d files", len(paths))
}

func TestConformanceRandomStrings(t *testing.T) {
	ask, compared, otherLength, missed := libyara(t), 0, 0, 0
	offsets := func(places []string) string { return anyLength.ReplaceAllString(strings.Join(places, ","), "") }
	for seed := range uint64(4000) {
		g := newGenerator(seed)
		definition := g.definition()
		source := "rule r { strings: $a = " + definition + " condition: #a > 0 }"
		if ask(question{Source: source}).Error != "" {
			continue
		}
		c := compile(t, source)
		for range 8 {
			file := g.file()
			theirs, ours := ask(about("a", file)).Matched["r"], c.places(file)
			if offsets(theirs) != offsets(ours) {
				// libyara tries only one length of what stands before a long jump, and so misses some matches.
				require.Regexp(t, `\|.*\[\d*-(300)?\]`, definition, "on %q", file)
				require.Equal(t, hexOffsets(definition, file), offsets(ours), "%s on %q", source, file)
				missed++
				continue
			}
			for i := range theirs {
				compared++
				if ours[i] != theirs[i] {
					otherLength++
					require.Regexp(t, `[|*+?,-]`, source, "the string has only one length")
				}
			}
		}
	}
	// Where a string can match at one offset in several lengths, the one reported depends on the choice of atom.
	t.Logf("%d matches, %d of another length; libyara misses some in %d files", compared, otherLength, missed)
	assert.Less(t, otherLength, compared/50)
	assert.Greater(t, compared, 50_000)
}

// hexOffsets returns the first 200 places where a hex string matches, by Go's regexp.
func hexOffsets(hex, file string) string {
	translated := hexTokens.ReplaceAllStringFunc(strings.Trim(hex, "{}"), func(token string) string {
		if token[0] == '[' {
			return "." + strings.NewReplacer("[-", "{0,", "[", "{", "-", ",", "]", "}").Replace(token)
		}
		digits, negated := strings.CutPrefix(token, "~")
		value, class := regexp.MustCompile(strings.ReplaceAll(digits, "?", ".")), "["
		for b := range 256 {
			if value.MatchString(fmt.Sprintf("%02x", b)) != negated {
				class += fmt.Sprintf(`\x%02x`, b)
			}
		}
		return class + "]"
	})
	expression := regexp.MustCompile(`(?s)^(` + strings.ReplaceAll(translated, " ", "") + ")")
	var characters []rune
	for _, b := range []byte(file) {
		characters = append(characters, rune(b))
	}
	var places []string
	for at := range characters {
		if len(places) < 200 && expression.MatchString(string(characters[at:])) {
			places = append(places, fmt.Sprint("$a ", at))
		}
	}
	return strings.Join(places, ",")
}

func TestConformanceRandomRules(t *testing.T) {
	ask, verdicts := libyara(t), map[bool]int{}
	for seed := range uint64(6000) {
		g := newGenerator(seed)
		source := g.rule()
		if ask(question{Source: source}).Error != "" {
			continue
		}
		c := compile(t, source)
		for range 6 {
			file := g.file()
			theirs := ask(about("a", file)).names()
			verdicts[theirs != nil]++
			if !assert.Equal(t, theirs, c.matching(file), "%s on %q", source, file) {
				break
			}
		}
	}
	t.Logf("%d matches, %d misses", verdicts[true], verdicts[false])
	assert.Greater(t, min(verdicts[true], verdicts[false]), 5000)
}

// programs returns signed files, Go's samples of PE and ELF files, the launchers that pip comes with, and
// whatever is in the folders that CORDON_CONFORMANCE_PROGRAMS lists.
func programs(t *testing.T) (paths []string) {
	output := func(name string, args ...string) string {
		out, err := exec.Command(name, args...).Output()
		require.NoError(t, err)
		return strings.TrimSpace(string(out))
	}
	paths = signedPrograms(t)
	debug := filepath.Join(output("go", "env", "GOROOT"), "src", "debug")
	folders := append(filepath.SplitList(os.Getenv("CORDON_CONFORMANCE_PROGRAMS")),
		filepath.Join(debug, "pe", "testdata"), filepath.Join(debug, "elf", "testdata"),
		output("python-yara", "-c", "import pip._vendor.distlib as d; print(d.__path__[0])"))
	for _, folder := range folders {
		paths = append(paths, filesUnder(t, folder)...)
	}
	return paths
}

// calls are compared beside the modules' fields. Floats are scaled, since the console rounds them.
var calls = []string{
	`pe.imphash()`, `pe.is_dll()`, `pe.is_64bit()`, `pe.calculate_checksum()`, `pe.imports("KERNEL32.dll")`,
	`pe.imports("kernel32.dll", "getprocaddress")`, `pe.imports(/kernel/i, /^Get/)`,
	`pe.imports("ws2_32.dll", 115)`, `pe.imports(pe.IMPORT_DELAYED, /./, /./)`,
	`pe.imports(pe.IMPORT_ANY, "user32.dll")`, `pe.exports("dllregisterserver")`,
	`pe.import_rva("kernel32.dll", "GetLastError")`, `pe.exports(/^Dll/)`, `pe.exports(2)`,
	`pe.exports_index(/Get/)`, `pe.section_index(".data")`, `pe.section_index(5000)`, `pe.language(9)`,
	`pe.locale(0x409)`, `pe.rva_to_offset(0x2010)`, `pe.rich_signature.toolid(1)`,
	`pe.rich_signature.version(40219)`, `pe.rich_signature.toolid(170, 40219)`,
	`pe.signatures[0].valid_on(1790000000)`, `elf.import_md5()`, `hash.md5(0, filesize)`, `hash.sha1(9, 99)`,
	`hash.sha256(filesize - 5, 99)`, `hash.crc32(1, 5000)`, `hash.checksum32(0, filesize)`, `hash.md5("a")`,
	`math.mode()`, `math.mode(5, 50)`, `math.count(0)`, `math.count(32, 9, 900)`,
	`math.entropy(0, filesize) * 1000`, `math.mean(3, 300) * 1000`,
	`math.deviation(0, 999, math.MEAN_BYTES) * 1000`, `math.serial_correlation(0, 4000) * 1000`,
	`math.entropy("aab")`, `math.monte_carlo_pi(0, 4000) * 1000`, `math.percentage(0) * 1000`,
	`math.to_string(filesize, 16)`, `math.abs(5 - filesize)`, `string.to_int(" -0x1F")`, `string.to_int("017")`,
	`string.to_int("z", 36)`, `string.to_int("1z")`, `math.max(1, -filesize)`,
}

var (
	firstIndex = regexp.MustCompile(`\[i\]`)
	anyIndex   = regexp.MustCompile(`\[\d+\]`)
	anyLength  = regexp.MustCompile(`\+\d+`)
	anyKey     = regexp.MustCompile(`\[".*"\]`)
)

// claims returns conditions that hold if the modules have libyara's values for a file, and lack those that it lacks.
func claims(theirs answer) (conditions []string) {
	for name, literal := range theirs.Fields {
		_, isConstant := library.Constant(name)
		_, isField := library.Lookup(anyKey.ReplaceAllString(anyIndex.ReplaceAllString(name, "[i]"), "[s]"))
		if isConstant || isField || strings.ToLower(name) != name && !strings.Contains(name, "[") {
			conditions = append(conditions, name+" == "+literal)
		}
	}
	for _, f := range library.Functions {
		name := firstIndex.ReplaceAllString(f.Name, "[0]")
		isField := !strings.ContainsAny(name, "(#") && !strings.Contains(name, "[s]")
		if _, has := theirs.Fields[name]; !has && isField && (name[:3] == "pe." || name[:4] == "elf.") {
			conditions = append(conditions, "not defined "+name)
		}
	}
	logged := map[string]string{}
	for _, line := range theirs.Logged {
		number, value, _ := strings.Cut(line, "=")
		logged[number] = value
	}
	for i, call := range calls {
		switch value, has := logged[fmt.Sprint(i)]; {
		case !has:
			conditions = append(conditions, "not defined "+call)
		case strings.Contains(value, "."):
			conditions = append(conditions, fmt.Sprintf("math.in_range(%s - %s, -0.00001, 0.00001)", call, value))
		case len(value) >= 32 || strings.Contains(call, "to_string"):
			conditions = append(conditions, fmt.Sprintf("%s == %q", call, value))
		default:
			conditions = append(conditions, call+" == "+value)
		}
	}
	return conditions
}

func TestConformanceModules(t *testing.T) {
	ask, source := libyara(t), ""
	for _, module := range []string{"pe", "elf", "math", "hash", "string", "console"} {
		source += fmt.Sprintf("import %q\n", module)
	}
	for i, call := range calls {
		source += fmt.Sprintf("rule r%d { condition: console.log(\"%d=\", %s) }\n", i, i, call)
	}
	require.Empty(t, ask(question{Source: source}).Error)
	compared := 0
	paths := append(programs(t), "/usr/bin/env", "/usr/bin/tar")
	for _, path := range paths {
		content := contentOf(t, path)
		q := about(path, content)
		q.Fields = true
		conditions := claims(ask(q))
		var rules strings.Builder
		for i, condition := range conditions {
			fmt.Fprintf(&rules, "rule r%d { condition: %s }\n", i, condition)
		}
		matched, undecided := compile(t, rules.String()).verdicts(path, content)
		for i, condition := range conditions {
			name := fmt.Sprint("r", i)
			if _, holds := slices.BinarySearch(matched, name); !holds {
				t.Errorf("%s: %.200s does not hold. %s", path, condition, undecided[name])
			}
		}
		compared += len(conditions)
	}
	t.Logf("%d values in %d files", compared, len(paths))
}
