// Command eval scores a model on questions about the lab, with the built server's tools over MCP.
// docs/models.md says how to run it.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
)

type options struct {
	model                            endpoint
	binary, set, prompt, transcripts string
	// state is Cordon's state folder. Tests give one whose modules are compiled already.
	state string
}

func main() {
	var o options
	flag.StringVar(&o.model.url, "url", "http://localhost:1234/v1", "an OpenAI-style endpoint; its key is EVAL_KEY")
	flag.StringVar(&o.model.model, "model", "", "the model's name there")
	flag.IntVar(&o.model.maxTokens, "max-tokens", 2000, "the most tokens in one turn")
	flag.StringVar(&o.binary, "binary", "bin/cordon", "the server")
	flag.StringVar(&o.set, "set", "all", "all, tuning, held-out, or questions' ids with commas")
	flag.StringVar(&o.prompt, "prompt", "", "a file with a system prompt, in place of Cordon's")
	flag.StringVar(&o.transcripts, "transcripts", "", "a file to write the chats to, as JSON lines")
	flag.Parse()
	o.model.key = os.Getenv("EVAL_KEY")

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, o, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "eval:", err)
		os.Exit(1)
	}
}

func setOf(index int) string {
	if index >= len(tuning) {
		return "held-out"
	}
	return "tuning"
}

// chosen returns the indexes of the questions that a list of sets and ids names.
func chosen(list string) (indexes []int, _ error) {
	for name := range strings.SplitSeq(list, ",") {
		before := len(indexes)
		for i, q := range questions {
			if slices.Contains([]string{"all", setOf(i), q.id}, strings.TrimSpace(name)) {
				indexes = append(indexes, i)
			}
		}
		if len(indexes) == before {
			return nil, fmt.Errorf("no set or question is called %q; the sets are all, tuning and held-out", name)
		}
	}
	slices.Sort(indexes)
	return slices.Compact(indexes), nil
}

func run(ctx context.Context, o options, out io.Writer) (err error) {
	indexes, err := chosen(o.set)
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "cordon-eval")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	e := examiner{model: o.model}
	if e.lab, err = newLab(ctx, o, folder); err != nil {
		return err
	}
	defer e.lab.close()
	if o.prompt != "" {
		text, err := os.ReadFile(o.prompt)
		if err != nil {
			return err
		}
		e.prompt = string(text)
	}
	transcripts, err := os.Create(cmp.Or(o.transcripts, os.DevNull))
	if err != nil {
		return err
	}
	defer transcripts.Close()

	var scores scoreboard
	for _, i := range indexes {
		free, forced, err := e.askBothWays(ctx, questions[i])
		if err != nil {
			return err
		}
		scores.add(out, setOf(i), free, forced)
		if err := record(transcripts, free, forced); err != nil {
			return err
		}
	}
	return scores.print(out)
}

func record(w io.Writer, free, forced chat) error {
	lines := json.NewEncoder(w)
	if err := lines.Encode(free); err != nil || !forced.Forced {
		return err
	}
	return lines.Encode(forced)
}
