package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
)

// A score sums the chats of one set, asked one way.
type score struct {
	set, firstTurn      string
	asked, right, calls int
	tokens              usage
}

type scoreboard []score

// add counts a question's two chats, and prints a line about them.
func (b *scoreboard) add(out io.Writer, set string, free, forced chat) {
	b.count(set, "free", free)
	b.count(set, "forced", forced)
	verdict := map[bool]string{true: "right", false: "wrong"}
	fmt.Fprintf(out, "%-17s %-9s free: %s, forced: %s, calls: %d\n",
		free.Question, set, verdict[free.Right], verdict[forced.Right], forced.Calls)
	if why := cmp.Or(free.Refused, forced.Refused); why != "" {
		fmt.Fprintln(out, "  cut short:", why)
	}
}

func (b *scoreboard) count(set, firstTurn string, c chat) {
	i := slices.IndexFunc(*b, func(s score) bool { return s.set == set && s.firstTurn == firstTurn })
	if i < 0 {
		i = len(*b)
		*b = append(*b, score{set: set, firstTurn: firstTurn})
	}
	s := &(*b)[i]
	s.asked++
	s.calls += c.Calls
	s.tokens.Prompt += c.Tokens.Prompt
	s.tokens.Completion += c.Tokens.Completion
	if c.Right {
		s.right++
	}
}

// print gives the scores, with the mean calls and tokens of a question.
func (b *scoreboard) print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nquestions\tfirst turn\tright\tcalls each\tcontext tokens\twritten tokens")
	for _, s := range *b {
		fmt.Fprintf(table, "%s\t%s\t%d of %d (%d%%)\t%.1f\t%d\t%d\n", s.set, s.firstTurn,
			s.right, s.asked, 100*s.right/s.asked,
			float64(s.calls)/float64(s.asked), s.tokens.Prompt/s.asked, s.tokens.Completion/s.asked)
	}
	return table.Flush()
}
