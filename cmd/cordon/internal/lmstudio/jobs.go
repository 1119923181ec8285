package lmstudio

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"cordon/runtime/policy"
	"cordon/runtime/registry"
	"cordon/runtime/server"
)

// jobs are what people ask of a model, each with the toolsets that it needs.
var jobs = []struct{ name, toolsets string }{
	{"investigate logs and suspicious files", "files,triage"},
	{"the same, and keep cases", "files,triage,cases"},
	{"review a repository", "files,code,review"},
	{"check this computer", "files,host"},
}

// standingTokens estimates what the system prompt and the tools' definitions take of every chat.
func standingTokens(p *policy.Policy) int {
	// A Llama 3 tokenizer takes about 3.4 bytes of these to a token, so this errs towards a warning.
	const bytesPerToken, roundedTo = 3, 100
	r := registry.New(p, registry.Load(p))
	size := len(server.Prompt(p.Toolsets))
	for _, t := range r.Listed {
		size += len(t.ListedName) + len(t.Description) + len(r.Schema(t))
	}
	return (size/bytesPerToken + roundedTo - 1) / roundedTo * roundedTo
}

// WarnIfCrowded says so if the tools leave a chat too little of a context. Zero is a context of unknown size.
func WarnIfCrowded(out io.Writer, p *policy.Policy, contextTokens int) {
	// A page of results takes a quarter of the context, and a chat needs room for two and for its own words.
	const mostPercent = 40
	tokens := standingTokens(p)
	if contextTokens == 0 || p.SourceFree() || tokens*100 <= contextTokens*mostPercent {
		return
	}
	fmt.Fprintf(out, "warning: the prompt and the tools of %s crowd the context: about %d of its %d tokens\n",
		strings.Join(p.Toolsets, ","), tokens, contextTokens)
	fmt.Fprintf(out, "hint: load the model with a context of %dk or more, or choose fewer toolsets\n",
		tokens*100/mostPercent/1024+1)
}

// OfferJobs lists the toolsets for each job.
func OfferJobs(out io.Writer, p *policy.Policy) error {
	fmt.Fprintf(out, "The toolsets are %s. ", strings.Join(p.Toolsets, ","))
	fmt.Fprintln(out, "To choose the tools for a job, run this again with:")
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, job := range jobs {
		other := *p
		other.Toolsets = strings.Split(job.toolsets, ",")
		fmt.Fprintf(table, "  --toolsets %s\t%s\tabout %d tokens\n", job.toolsets, job.name, standingTokens(&other))
	}
	return table.Flush()
}
