package check

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// substituted is a shell whose script is a download's output, as in sh -c "$(curl ...)" and bash <(wget ...).
var substituted = regexp.MustCompile(`(?:^|[\s;&|(/\[])(?:(?:ba|a|z)?sh|eval|source),?(?: -[\w-]*,?| pipefail,?)* ` +
	`(?:<+ ?)?(?:[$<]\(|\x60) ?(?:[\w/]*/)?(?:curl|wget) `)

var (
	fetchers = strings.Fields("curl wget iwr irm invoke-webrequest invoke-restmethod")
	shells   = strings.Fields("sh bash ash dash ksh zsh powershell pwsh iex invoke-expression")
	// evaluated is PowerShell's form of substituted: iex (irm ...), or iex (...).DownloadString(...).
	evaluated = regexp.MustCompile(`\b(?:iex|invoke-expression)[ &{$(]*\([ (]*` +
		`(?:(?:iwr|irm|invoke-webrequest|invoke-restmethod) |new-object [\w.]*webclient)`)
)

func isEvaluated(script string) bool {
	script = strings.ToLower(script)
	return (strings.Contains(script, "iex") || strings.Contains(script, "-expression")) && evaluated.MatchString(script)
}

// programOf takes a word of a command, or of the list that RUN may be given.
func programOf(text string) string {
	return strings.TrimSuffix(strings.ToLower(path.Base(strings.Trim(text, ";[](),"))), ".exe")
}

func isShell(w word) bool { return slices.Contains(shells, programOf(w.text)) }

// run flags a download that a shell runs.
func (b *build) run(args []word) {
	var words []word
	var texts []string
	for i, w := range args {
		parts := []string{w.text}
		if i > 0 && isOneOf(strings.ToLower(strings.TrimSuffix(args[i-1].text, ",")), "-c", "-command", "/c") {
			// It is a script in quotes.
			parts = strings.Fields(w.text)
		}
		for _, part := range parts {
			words, texts = append(words, word{part, w.line}), append(texts, part)
		}
	}
	if script := strings.Join(texts, " "); substituted.MatchString(script) || isEvaluated(script) {
		b.flag(unverified, args[0].line, "Runs a download in a shell")
		return
	}
	fetching, piped := false, false
	for _, w := range words {
		for i, command := range strings.Split(w.text, "|") {
			piped = piped || i > 0 && fetching
			switch name := programOf(command); {
			case piped && slices.Contains(shells, name):
				b.flag(unverified, w.line, "Pipes a download into a shell")
				return
			case slices.Contains(fetchers, name):
				fetching = true
			case command == "&&" || w.text == "||" || strings.HasSuffix(command, ";"):
				fetching, piped = false, false
			case command != "" && command != "sudo" && command[0] != '-':
				piped = false
			}
		}
	}
}
