package main

import (
	"slices"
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

// addLanguages names the languages with files that no rule for the language covered, the most files first.
// It returns how many of the scan's uncovered files it has spoken for.
func addLanguages(result *sdk.Result, scan sdk.SemgrepResponse) (named int) {
	type gap struct {
		language string
		files    int
	}
	var gaps []gap
	for _, language := range languages {
		hasRules := slices.ContainsFunc(strings.Fields(language.inRules), func(name string) bool {
			return slices.Contains(scan.Languages, name)
		})
		files := 0
		for extension := range strings.FieldsSeq(language.extensions) {
			kind := scan.Kinds[extension]
			named += kind.Uncovered
			files += kind.Uncovered
			if !hasRules {
				// Semgrep calls a file scanned when only a rule for any text has seen it.
				files += kind.Scanned
			}
		}
		if files > 0 {
			gaps = append(gaps, gap{language.name, files})
		}
	}
	slices.SortStableFunc(gaps, func(a, b gap) int { return b.files - a.files })
	const perSentence = 12
	for some := range slices.Chunk(gaps, perSentence) {
		var list []string
		for _, g := range some {
			list = append(list, g.language+" ("+sdk.Count(g.files, "file")+")")
		}
		result.NotChecked("no rule in use covers " + strings.Join(list, ", "))
	}
	return named
}
