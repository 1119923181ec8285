package main

import (
	"fmt"

	"cordon/modules/internal/quote"
	"cordon/modules/sdk"
)

// tellFirst names the first indicators, and where each first was. With none it is empty.
func tellFirst(top *sdk.Top[*indicator]) string {
	if top.Len() == 0 {
		return ""
	}
	told := sdk.Some(top.Len(), sdk.VerdictRoom(), func(n int) string {
		i := top.At(n)
		return fmt.Sprintf("%s (%s, first in %s)", quote.Word(i.Text), sdk.Count(i.Count, "time"), i.First().Path)
	})
	return sdk.Count(top.Len(), "indicator") + ", which need not be malicious: " + told
}

// tellOthers keeps a kind that was guessed at from hiding what a file holds.
func tellOthers(kind string, others []string) string {
	if len(others) == 0 {
		return ""
	}
	return "The file holds these indicators of other kinds than " + kind + ": " +
		sdk.Some(len(others), sdk.VerdictRoom()/2, func(i int) string { return quote.Word(others[i]) })
}
