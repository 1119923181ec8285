//go:build conformance

package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
	"cordon/modules/internal/sigma/builtin"
	"cordon/modules/internal/sigma/compile"
	"cordon/modules/internal/tabletest"
	"cordon/modules/sdk/sdktest"
)

// withPublicRules has the public logs, and SigmaHQ's rules prepared once. The fake host would do so in each call.
func withPublicRules(t *testing.T) tool {
	files := tabletest.PublicData(t, "evtx.tar.xz")
	maps.Copy(files, tabletest.PublicData(t, "evtx-fields.tar.xz"))
	var compiler compile.Compiler
	for name, text := range tabletest.PublicData(t, "sigma.tar.xz") {
		if compile.IsRuleFile(name) {
			compiler.Add(name, []byte(text))
		}
	}
	var index bytes.Buffer
	require.NoError(t, compiler.Ruleset().Write(&index))
	x := tabletest.New[result](t, toolName, files)
	sdktest.Handle(x.Host, "data_index", func(r abi.IndexRequest) (abi.IndexResponse, error) {
		rest := index.Bytes()[r.Offset:]
		body := abi.Payload{Body: rest[:min(r.Length, len(rest))]}
		return abi.IndexResponse{Size: int64(index.Len()), Payload: body}, nil
	})
	return x
}

func TestConformanceSigmaRulesLoad(t *testing.T) {
	x := tabletest.New[result](t, toolName, tabletest.PublicData(t, "evtx.tar.xz"))
	x.Data = tabletest.PublicData(t, "sigma.tar.xz")
	r := x.Ask("path=sysmon.evtx")
	loaded := r.Loaded - builtin.Set().Len + builtin.Set().Unwritten
	fmt.Printf("Sigma rules that load: %d of 3754\n", loaded)
	assert.Equal(t, 3752, loaded)
	assert.Contains(t, r.Gaps(), "2 rules refused")
	assert.Equal(t, 2, strings.Count(r.Gaps(), "the placeholder %known_cdcs% has no values"))
}

// publicHits counts the events of each "log rule", but for the built-in rules.
func publicHits(t *testing.T, x tool) map[string]int {
	ours, err := builtin.Set().About(0, builtin.Set().Len)
	require.NoError(t, err)
	hits := map[string]int{}
	for file := range x.Files {
		log, isLog := strings.CutSuffix(file, ".evtx")
		if !isLog {
			continue
		}
		for rule, count := range counts(x, "path="+file) {
			hits[log+" "+rule] = count
		}
		for _, about := range ours {
			delete(hits, log+" "+about.ID)
		}
	}
	return hits
}

func TestConformanceSigmaLogsMatchTheirRule(t *testing.T) {
	hits, matched := publicHits(t, withPublicRules(t)), 0
	for file := range tabletest.PublicData(t, "evtx-fields.tar.xz") {
		if rule, isLog := strings.CutSuffix(file, ".evtx"); isLog && assert.Positive(t, hits[rule+" "+rule], rule) {
			matched++
		}
	}
	fmt.Printf("Logs that their own Sigma rule matches: %d of 96\n", matched)
	assert.Equal(t, 96, matched)
}

// testdata/pysigma.py says how the answers were made.
func TestConformanceSigmaAgreesWithPySigma(t *testing.T) {
	answers, err := os.ReadFile("testdata/pysigma.txt")
	require.NoError(t, err)
	theirs, ours := map[string]int{}, publicHits(t, withPublicRules(t))
	for line := range strings.Lines(string(answers)) {
		words := strings.Fields(line)
		theirs[words[0]+" "+words[1]], err = strconv.Atoi(words[2])
		require.NoError(t, err)
	}
	require.NotEmpty(t, theirs)
	assert.Equal(t, theirs, ours)
	fmt.Printf("Pairs of a log and a rule that match: %d in Cordon, %d in pySigma\n", len(ours), len(theirs))
}
