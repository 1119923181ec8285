package triage

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"cordon/e2e/harness"
)

func TestInstalledFeeds(t *testing.T) {
	const line = "Failed password for admin from 203.0.113.7\n"
	// Large enough for parts.
	root := harness.Tree(t, map[string]string{"log": strings.Repeat(line, 120_000) + "c2.evil.example\n"})
	options := harness.Options{Args: []string{"--toolsets", "triage", "--root", root}, Home: harness.Home(t)}
	log := harness.Args{"path": "log"}
	assert.Contains(t, harness.Start(t, options).Fail("match_threat_intel", log), "cordon data add feeds")

	feeds := filepath.Join(options.Home, "feeds")
	harness.Write(t, filepath.Join(feeds, "a.txt"), "203.0.113.7 Lantern\n")
	harness.Write(t, filepath.Join(feeds, "cut.json"), `{"objects":[`)
	s := harness.Start(t, options)
	for range 2 {
		text := s.OK("match_threat_intel", log)
		assert.Contains(t, text, `["current","203.0.113.7","Lantern",120000,"log:1","","a.txt"]`)
		assert.Contains(t, text, "NOT CHECKED: feed cut.json: not a valid STIX bundle")
	}
	harness.Write(t, filepath.Join(feeds, "b.txt.gz"), gzipped(t, []byte("evil.example\n")))
	assert.Contains(t, s.OK("match_threat_intel", log),
		`"evil.example","",1,"log:120001","c2.evil.example","b.txt.gz"]`)
	assert.Contains(t, s.OK("extract_indicators", log), `["domain","c2.evil.example",1,"log:120001",""]`)

	options.Policy = "[feeds]\npath = '" + harness.Tree(t, map[string]string{"other": "evil.example"}) + "'\n"
	assert.Contains(t, harness.Start(t, options).OK("match_threat_intel", log), `"feed":{"indicators":1,"files":1}`)
}
