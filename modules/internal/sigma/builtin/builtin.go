// Package builtin has the Sigma rules that ship with Cordon. They are written in rules/, and `make generate`
// turns them into rules.index, so that a module which runs them needs no YAML parser and no time to start.
package builtin

import (
	_ "embed"
	"strings"

	"cordon/modules/internal/logs"
	"cordon/modules/internal/sigma"
)

//go:generate go run ./generate

//go:embed rules.index
var index string

// Set opens the rules.
func Set() *sigma.Set {
	set, err := sigma.Open(strings.NewReader(index))
	if err != nil {
		panic(err) // a test holds the index to its source
	}
	return set
}

var (
	matcher *sigma.Matcher
	titles  = map[int]string{}
)

// Gravest returns the gravest plain rule that matches an entry, and its level, from 1 (informational) to
// 5 (critical). Of several as grave, it is the one written first. The level is 0 if none matches.
func Gravest(e *logs.Entry) (title string, level int) {
	if matcher == nil {
		matcher = sigma.NewMatcher(Set())
	}
	var gravest sigma.Match
	matcher.Match(e, func(m sigma.Match) {
		if !m.Undecided && (m.Level > gravest.Level || m.Level == gravest.Level && m.Rule < gravest.Rule) {
			gravest = m
		}
	})
	if gravest.Level == 0 {
		return "", 0
	}
	if titles[gravest.Rule] == "" {
		about, _ := matcher.About(gravest.Rule) // the index is in memory
		titles[gravest.Rule] = about.Title
	}
	return titles[gravest.Rule], int(gravest.Level)
}
