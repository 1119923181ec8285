package inventory

import (
	"os"
	"slices"
	"strings"

	"cordon/hostfuncs"
)

// with names those of a module's capabilities that have any of some effects.
func with(holds hostfuncs.Table, effects hostfuncs.Effects) string {
	var names []string
	for _, c := range holds {
		if c.Effects().Any(effects) {
			names = append(names, string(c.Name))
		}
	}
	return strings.Join(names, ", ")
}

// A risk is an effect, or a pair of them, that is worth a reviewer's look.
type risk struct {
	effect, beside hostfuncs.Effects
	// foreignOnly leaves out the built-in modules, whose job it is.
	foreignOnly bool
	text        string
}

var risks = []risk{
	{hostfuncs.SeesContent, hostfuncs.Writes, false, "it can store what it reads, where that outlasts the call"},
	{hostfuncs.Sees, hostfuncs.SendsData, false,
		"IT COULD SEND OUT WHAT IT READS, to any connector that it is given"},
	{hostfuncs.SeesContent | hostfuncs.SeesSecrets, hostfuncs.LooksUpNames, false,
		"it can signal what it reads by which allowed names it looks up, and when"},
	{hostfuncs.SeesSecrets, hostfuncs.QuotesNames, false,
		"it can write a secret into the audit log, by asking for it as a path"},
	{hostfuncs.SeesSecrets, 0, true, "it can put any secret of the calling agent's in its result"},
	{hostfuncs.Writes, 0, true, "it can overwrite what the calling agent has stored"},
	{hostfuncs.RunsProgram, 0, false, "the host runs a program outside Wasm, on a copy of the files"},
}

// combinations points out what some capabilities can do, alone or together.
func combinations(holds hostfuncs.Table, foreign bool) (notes []string) {
	for _, r := range risks {
		switch first, second := with(holds, r.effect), with(holds, r.beside); {
		case first == "" || r.foreignOnly && !foreign:
		case r.beside == 0:
			notes = append(notes, first+": "+r.text)
		case second != "":
			notes = append(notes, first+" with "+second+": "+r.text)
		}
	}
	return notes
}

// wideScope points out access that is wider than the usual.
func wideScope(s hostfuncs.Scope, holds hostfuncs.Table) (notes []string) {
	if len(s.Connectors) > 1 {
		notes = append(notes, "net.http: IT COULD SEND OUT WHAT IT READS from one connector, to another")
	}
	opens := with(holds, hostfuncs.OpensFiles)
	if opens != "" && len(s.AllowCredentials) > 0 {
		notes = append(notes, opens+
			": credential files are not withheld if they match "+strings.Join(s.AllowCredentials, ", "))
	}
	home, _ := os.UserHomeDir()
	if opens != "" && slices.ContainsFunc(s.Roots, func(root string) bool { return hostfuncs.Within(home, root) }) {
		notes = append(notes, opens+": a root holds the whole home folder")
	}
	return notes
}
