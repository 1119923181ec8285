//go:build conformance

package review

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/modules/secrets/fake"
)

// againstGitleaks scans a tree with both tools, and returns the rule that gitleaks gave to each line that only it found.
func againstGitleaks(t *testing.T, what, root string) (both int, missed []string) {
	scratch := t.TempDir()
	install := exec.Command("go", "install", gitleaksModule)
	install.Env = append(os.Environ(), "GOBIN="+scratch)
	out, err := install.CombinedOutput()
	require.NoError(t, err, string(out))
	run := exec.Command(filepath.Join(scratch, "gitleaks"), "dir", "--exit-code=0", "--report-format=json", "--report-path=-", ".")
	run.Dir = root
	out, err = run.Output()
	require.NoError(t, err)
	var leaks []struct {
		RuleID, File string
		StartLine    int
	}
	require.NoError(t, json.Unmarshal(out, &leaks))

	ours, theirs := map[string]bool{}, map[string]string{}
	s := serve(t, root, roomy+"[modules.secrets]\nallow_credentials = ['*']\n")
	for _, f := range review(s, "find_secrets", harness.Args{"path": "."}).Findings {
		ours[fmt.Sprint(f.Path, ":", f.Line)] = true
	}
	for _, leak := range leaks {
		theirs[fmt.Sprint(filepath.ToSlash(leak.File), ":", leak.StartLine)] = leak.RuleID
	}
	for place, rule := range theirs {
		if ours[place] {
			both++
		} else {
			missed = append(missed, rule)
		}
	}
	fmt.Printf("gitleaks on %s: %d lines found by both, %d by gitleaks alone, %d by find_secrets alone\n", what, both, len(missed), len(ours)-both)
	counts := map[string]int{}
	for _, rule := range missed {
		counts[rule]++
	}
	for _, rule := range slices.Sorted(maps.Keys(counts)) {
		fmt.Printf("  gitleaks alone: %s %d\n", rule, counts[rule])
	}
	return both, missed
}

// TestConformanceGitleaksRules plants secrets drawn from gitleaks's own patterns, so that ours had no say in them.
func TestConformanceGitleaksRules(t *testing.T) {
	var config struct{ Rules []struct{ ID, Regex string } }
	_, err := toml.DecodeFile(filepath.Join(download(t, gitleaksModule), "config", "gitleaks.toml"), &config)
	require.NoError(t, err)
	random, files := rand.New(rand.NewPCG(1, 1)), map[string]string{}
	for _, rule := range config.Rules {
		for i := range 5 {
			sample := fake.Matching(random, rule.Regex)
			// A rule that goes by a variable's name gives "vendor>=value" and the like. People write vendor_api_key = "value".
			if name, _, found := strings.Cut(rule.Regex, `(?:=|>|:{1,3}=`); found {
				capture := rule.Regex[len(name):]
				capture = capture[strings.Index(capture, "{0,5}(")+len("{0,5}") : strings.LastIndex(capture, `)(?:[\x60`)+1]
				sample = fmt.Sprintf("%s = %q", strings.ReplaceAll(rule.ID, "-", "_"), fake.Matching(random, "(?i)"+capture))
			}
			files[fmt.Sprintf("%s/%d.txt", rule.ID, i)] = sample + "\n"
		}
	}
	both, missed := againstGitleaks(t, "five samples of each of its rules", harness.Tree(t, files))
	// Client ids and public keys are not secrets, and are left out on purpose.
	missed = slices.DeleteFunc(missed, func(rule string) bool { return strings.HasSuffix(rule, "-id") || strings.Contains(rule, "-pub") })
	// Of the rest, many samples have no real token's shape, such as a private key whose body is punctuation.
	assert.Less(t, len(missed)*100, 7*both)
}

func TestConformanceGitleaksOnRealCode(t *testing.T) {
	both, missed := againstGitleaks(t, "golang.org/x/oauth2", download(t, oauth2Module))
	assert.Less(t, len(missed)*100, 25*both)
}
