package main

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"cordon/modules/sdk"
)

// languages lists programming languages, each with the names that rules give it, and its extensions.
var languages = []struct{ name, inRules, extensions string }{
	{"Apex", "apex", ".cls .trigger"},
	{"C", "c", ".c .h"},
	{"C++", "cpp c++", ".cc .cpp .cxx .hh .hpp .hxx"},
	{"C#", "csharp c#", ".cs"},
	{"Clojure", "clojure", ".clj .cljc .cljs"},
	{"COBOL", "", ".cbl .cob"},
	{"ColdFusion", "", ".cfc .cfm"},
	{"Crystal", "", ".cr"},
	{"Dart", "dart", ".dart"},
	{"Elixir", "elixir ex", ".ex .exs"},
	{"Erlang", "", ".erl"},
	{"F#", "", ".fs .fsx"},
	{"Fortran", "", ".f90 .f95"},
	{"Go", "go golang", ".go"},
	{"Groovy", "", ".groovy"},
	{"Haskell", "", ".hs"},
	{"Java", "java", ".java"},
	{"JavaScript", "javascript js", ".js .cjs .mjs .jsx"},
	{"Julia", "julia", ".jl"},
	{"Kotlin", "kotlin kt", ".kt .kts"},
	{"Lisp", "lisp", ".lisp .el"},
	{"Lua", "lua", ".lua"},
	{"Nim", "", ".nim"},
	{"Objective-C", "", ".m .mm"},
	{"OCaml", "ocaml", ".ml .mli"},
	{"Pascal", "", ".pas"},
	{"Perl", "", ".pl .pm"},
	{"PHP", "php", ".php .phtml"},
	{"PowerShell", "powershell", ".ps1 .psm1"},
	{"Python", "python python2 python3 py", ".py .pyw .pyi .wsgi"},
	{"R", "r", ".r"},
	{"Ruby", "ruby", ".rb .rake"},
	{"Rust", "rust", ".rs"},
	{"Scala", "scala", ".scala"},
	{"shell", "bash sh", ".sh .bash .zsh"},
	{"Solidity", "solidity sol", ".sol"},
	{"Svelte", "", ".svelte"},
	{"Swift", "swift", ".swift"},
	{"Terraform", "terraform tf hcl", ".tf"},
	{"TypeScript", "typescript ts javascript js", ".ts .cts .mts .tsx"},
	{"Visual Basic", "", ".vb .vbs .asp"},
	{"Vue", "vue", ".vue"},
	{"Zig", "", ".zig"},
}

// dataFormats gives the name in rules of each format that Semgrep parses and that is no programming language.
// HTML and XML are left out, since Semgrep does not parse the code in them.
var dataFormats = map[string]string{".json": "json", ".yaml": "yaml", ".yml": "yaml", ".dockerfile": "dockerfile"}

// A group is the files of one language or extension.
type group struct {
	name  string
	files int
}

// unparsed sorts the files that no rule for their language saw. Each list has the most files first.
type unparsed struct {
	// languages is by programming language. The others are by extension, and hold the rest.
	languages, textOnly, uncovered []group
	// scanned counts those that Semgrep calls scanned, as it does when only a rule for any text has seen a file.
	scanned int
	// uncoveredElsewhere counts the scan's uncovered files that are not in languages.
	uncoveredElsewhere int
}

func findUnparsed(scan sdk.SemgrepResponse) unparsed {
	u := unparsed{uncoveredElsewhere: scan.Uncovered}
	inUse := func(name string) bool { return slices.Contains(scan.Languages, name) }
	rest := maps.Clone(scan.Kinds)
	for _, language := range languages {
		hasRules := slices.ContainsFunc(strings.Fields(language.inRules), inUse)
		files := 0
		for extension := range strings.FieldsSeq(language.extensions) {
			kind := rest[extension]
			delete(rest, extension)
			u.uncoveredElsewhere -= kind.Uncovered
			files += kind.Uncovered
			if !hasRules {
				u.scanned += kind.Scanned
				files += kind.Scanned
			}
		}
		u.languages = addGroup(u.languages, language.name, files)
	}
	for _, extension := range slices.Sorted(maps.Keys(rest)) {
		kind := rest[extension]
		name := cmp.Or(sdk.Clip(extension, 20), "no extension")
		u.uncovered = addGroup(u.uncovered, name, kind.Uncovered)
		if !inUse(dataFormats[extension]) {
			u.scanned += kind.Scanned
			u.textOnly = addGroup(u.textOnly, name, kind.Scanned)
		}
	}
	for _, groups := range [][]group{u.languages, u.textOnly, u.uncovered} {
		slices.SortStableFunc(groups, func(a, b group) int { return b.files - a.files })
	}
	return u
}

func addGroup(groups []group, name string, files int) []group {
	if files == 0 {
		return groups
	}
	return append(groups, group{name, files})
}

// addLanguages names every programming language with files that no rule for it covered.
func (u unparsed) addLanguages(result *sdk.Result) {
	const perSentence = 12
	for some := range slices.Chunk(u.languages, perSentence) {
		var list []string
		for _, g := range some {
			list = append(list, g.name+" ("+sdk.Count(g.files, "file")+")")
		}
		result.NotChecked("no rule in use covers " + strings.Join(list, ", "))
	}
}

// addTextOnly counts the templates and other files that only text rules saw.
func (u unparsed) addTextOnly(result *sdk.Result) {
	files := 0
	for _, g := range u.textOnly {
		files += g.files
	}
	if files > 0 {
		result.NotChecked("the code embedded in " + sdk.Count(files, "file") +
			" got only text rules, which find only the plainest flaws" + commonest(u.textOnly))
	}
}

// addUncovered counts the files that no rule saw, but for those that addLanguages names.
func (u unparsed) addUncovered(result *sdk.Result) {
	if u.uncoveredElsewhere > 0 {
		result.Add(sdk.Count(u.uncoveredElsewhere, "file") + " of kinds that no rule covers" + commonest(u.uncovered))
	}
}

// commonest ends a sentence with the first few groups, as ": .md (3), .png (1)".
func commonest(groups []group) string {
	const most = 8
	if len(groups) == 0 {
		return ""
	}
	var list []string
	for _, g := range groups[:min(len(groups), most)] {
		list = append(list, g.name+" ("+strconv.Itoa(g.files)+")")
	}
	if len(groups) > most {
		list = append(list, "and "+sdk.Count(len(groups)-most, "other kind"))
	}
	return ": " + strings.Join(list, ", ")
}
