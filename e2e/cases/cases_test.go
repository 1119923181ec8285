// Package cases drives cases through the built binary.
package cases

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
)

type arguments = harness.Args

const accepted = "2026-03-14T01:40:36Z web01 sshd[7]: Accepted password for deploy from 203.0.113.66 port 22 ssh2\n"

func serveCases(t *testing.T, root string, o harness.Options) *harness.Server {
	o.Args = append(o.Args, "--root", root, "--toolsets", "triage,cases")
	return harness.Start(t, o)
}

func operate(t *testing.T, home string, args ...string) (string, error) {
	cmd := exec.CommandContext(t.Context(), harness.Binary(t), args...)
	cmd.Env = harness.Environ(home)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func mustOperate(t *testing.T, home string, args ...string) string {
	out, err := operate(t, home, args...)
	require.NoError(t, err, out)
	return out
}

type timelineRow struct{ Time, Host, What, Found, Ref string }

func timelineOf(s *harness.Server, name string) []timelineRow {
	return harness.Rows[timelineRow](s, "case_show", arguments{"case": name, "view": "timeline"})
}

func TestTheLabsBreakInBecomesACase(t *testing.T) {
	lab, home := t.TempDir(), harness.Home(t)
	harness.WriteLab(t, lab)
	mustOperate(t, home, "data", "add", "feeds", filepath.Join(lab, "feeds", "stix.json"))
	s := serveCases(t, lab, harness.Options{Home: home})
	var refs, titles []string
	for _, path := range []string{"logs", "files01"} {
		for _, row := range harness.Rows[struct{ Title, Ref string }](s, "detect_attacks", arguments{"path": path}) {
			refs, titles = append(refs, row.Ref), append(titles, row.Title)
		}
	}
	assert.Subset(t, refs, []string{"logs/auth.log#348", "files01/Security.evtx#421"}, "the logons, not the guesses")
	refs = append(refs, "desk/Downloads/invoice.pdf", "logs/auth.log:348")
	s.OK("case_add", arguments{"case": "Break-in", "note": "It guessed.",
		"refs": strings.Join(refs, ", "), "severity": "high"})

	// Each row's ref has brought its rule, the correlations too.
	document := mustOperate(t, home, "case", "export", "break-in", "--format", "json")
	require.GreaterOrEqual(t, len(titles), 6)
	for _, title := range titles {
		assert.Contains(t, document, `"title":"`+title+`"`)
	}
	assert.Contains(t, document, "malware: Lantern")

	summary := s.OK("case_show", arguments{"case": "break in"})
	assert.LessOrEqual(t, len(summary), 1500)
	for _, want := range []string{`"risk":"100 of 100, critical"`, `"agent_notes":["It guessed."]`, "account:scanner"} {
		assert.Contains(t, summary, want)
	}
	rows := timelineOf(s, "break-in")
	assert.Equal(t, "web01", rows[0].Host)
	assert.Equal(t, "the agent's note: It guessed.", rows[len(rows)-1].What)
	assert.Equal(t, 1, strings.Count(fmt.Sprint(rows), "logs/auth.log#348"))
	assert.Contains(t, s.OK("case_show", arguments{"case": "break-in", "entity": "203.0.113.66"}), `["host:web01",`)
	assert.Contains(t, s.OK("case_show", arguments{"case": "break-in", "view": "risk", "entity": "support$"}),
		"Hidden account")

	s.OK("case_add", arguments{"case": "break-in", "note": "Done.", "status": "closed"})
	assert.Contains(t, s.OK("case_show", nil), `["break-in","closed",100,`)
	assert.Contains(t, s.Fail("case_show", arguments{"case": "other"}), "the cases are break-in")
	assert.Contains(t, mustOperate(t, home, "case", "verify", "break-in"), "Intact")
}

func TestARefBringsAnInstalledRuleAndWhatWasAssumedOfItsTime(t *testing.T) {
	root, home := t.TempDir(), harness.Home(t)
	rule := filepath.Join(t.TempDir(), "own.yml")
	require.NoError(t, os.WriteFile(rule, []byte("title: The deployer logged on\nlevel: critical\n"+
		"logsource: {product: linux}\ndetection: {who: {user: deploy}, condition: who}\n"), 0o600))
	mustOperate(t, home, "data", "add", "sigma", rule)
	_, line, _ := strings.Cut(accepted, " ")
	require.NoError(t, os.WriteFile(filepath.Join(root, "auth.log"), []byte("Mar 14 01:40:36 "+line), 0o600))
	s := serveCases(t, root, harness.Options{Home: home})
	s.OK("case_add", arguments{"case": "own", "note": "See.", "refs": "auth.log#1"})
	summary := s.OK("case_show", arguments{"case": "own"})
	assert.Contains(t, summary, "critical rule: The deployer logged on")
	assert.Contains(t, summary, "1 record from a log whose zone or dates were assumed")
}

func TestASummaryFitsHoweverLargeTheCase(t *testing.T) {
	var log string
	var refs []string
	name := strings.Repeat("long-name-", 9) + ".log"
	for i := range 150 {
		log += strings.NewReplacer("deploy", fmt.Sprint(strings.Repeat("u", 90), i),
			"Accepted", "Failed").Replace(accepted)
		refs = append(refs, fmt.Sprint(name, "#", i+1))
	}
	s := serveCases(t, harness.Tree(t, map[string]string{name: log}), harness.Options{})
	for range 5 {
		s.OK("case_add", arguments{"case": "c", "note": strings.Repeat(`"é" `, 700), "refs": strings.Join(refs, ",")})
	}
	summary := s.OK("case_show", arguments{"case": "c"})
	assert.LessOrEqual(t, len(summary), 1500)
	assert.Contains(t, summary, `"evidence":150`)
}

func TestARefThatDoesNotResolveAddsNothing(t *testing.T) {
	root := harness.Tree(t, map[string]string{"a, b.log": accepted, ".env": "A=canary\n", "folder/x": ""})
	s := serveCases(t, root, harness.Options{})
	for ref, cause := range map[string]string{
		"a, b.log#2": "has no record 2", "none.log#1": "does not exist", ".env#1": "withholds", ".env": "withholds",
		"../x": "outside", "folder": "is a folder", "channel:Security#1": "live channel",
	} {
		assert.Contains(t, s.Fail("case_add", arguments{"case": "c", "note": "n", "refs": "a, b.log#1," + ref}), cause)
	}
	assert.Contains(t, s.OK("case_show", nil), `"cases":0`)
	assert.Contains(t, s.OK("case_add", arguments{"case": "c", "note": "n", "refs": "a, b.log#1"}),
		`"evidence_added":1`)
}

func TestCasesAreOffUntilTurnedOnAndTheOperatorsToolsAreNeverServed(t *testing.T) {
	s := harness.Start(t, harness.Options{})
	_, err := s.CallTool(t.Context(),
		&mcp.CallToolParams{Name: "case_add", Arguments: arguments{"case": "c", "note": "n"}})
	require.ErrorContains(t, err, "cases toolset, which is off")
	_, err = serveCases(t, t.TempDir(), harness.Options{}).CallTool(t.Context(), &mcp.CallToolParams{Name: "case_list"})
	require.ErrorContains(t, err, "there is no tool")
	out, err := operate(t, harness.Home(t), "call", "--toolsets", "operator", "case_list")
	require.Error(t, err)
	assert.Contains(t, out, "toolsets has an unknown name")
}

func TestACaseBelongsToTheAgentThatOpenedIt(t *testing.T) {
	home, root := harness.Home(t), harness.Tree(t, map[string]string{"a.log": accepted})
	servers := map[string]*harness.Server{"anonymous": serveCases(t, root, harness.Options{Home: home})}
	for _, agent := range []string{"alice", "bob"} {
		cmd := exec.CommandContext(t.Context(), harness.Binary(t), "agent", "add", agent)
		cmd.Env = harness.Environ(home)
		token, err := cmd.Output()
		require.NoError(t, err)
		env := []string{"CORDON_AGENT_TOKEN=" + strings.TrimSpace(string(token))}
		servers[agent] = serveCases(t, root, harness.Options{Home: home, Env: env})
	}
	servers["alice"].OK("case_add", arguments{"case": "hers", "note": "alice's words", "refs": "a.log#1"})
	for _, other := range []string{"bob", "anonymous"} {
		assert.Contains(t, servers[other].OK("case_show", nil), `"cases":0`)
		assert.Contains(t, servers[other].Fail("case_show", arguments{"case": "hers"}), "there is no case")
	}
	servers["bob"].OK("case_add", arguments{"case": "hers", "note": "bob's words"})
	assert.NotContains(t, servers["alice"].OK("case_show", arguments{"case": "hers"}), "bob's")

	out, err := operate(t, home, "case", "delete", "hers")
	require.Error(t, err)
	assert.Contains(t, out, "--agent")
	mustOperate(t, home, "case", "delete", "hers", "--agent", "bob")
	assert.Regexp(t, `^CASE.*\nhers +alice +open.*\n$`, mustOperate(t, home, "case", "list"))
	audit := mustOperate(t, home, "audit", "tail", "-n", "100")
	assert.Regexp(t, `change +alice +case.add.*\n.*ok +alice +case_add`, audit)
	assert.Regexp(t, `change +operator +case.delete`, audit)
	assert.NotContains(t, audit, "words")
}

func TestEvidenceOutsideTheRootsOrNowWithheldIsNeverShown(t *testing.T) {
	hidden := strings.NewReplacer("deploy", "canary", "web01", "canary").Replace(accepted)
	root := harness.Tree(t, map[string]string{"in/a.log": accepted, "in/.env": hidden,
		"inside/canary.log": hidden + hidden})
	home := harness.Home(t)
	wide := serveCases(t, root, harness.Options{Home: home, Policy: "[files]\nallow_credentials = ['.env']"})
	wide.OK("case_add", arguments{"case": "c", "note": "n", "refs": "in/a.log#1,in/.env#1,inside/canary.log#2"})
	assert.Contains(t, wide.OK("case_show", arguments{"case": "c"}), "canary")

	require.NoError(t, os.Remove(filepath.Join(root, "in", "a.log")))
	narrow := serveCases(t, filepath.Join(root, "in"), harness.Options{Home: home, Policy: "\n"})
	for _, view := range []string{"summary", "timeline", "risk", "related"} {
		text := narrow.OK("case_show", arguments{"case": "c", "view": view})
		assert.NotContains(t, text, "canary", view)
		assert.Contains(t, text, "2 pieces of evidence left out", view)
	}
	assert.Equal(t, "a.log#1", timelineOf(narrow, "c")[0].Ref)
}

func TestAddingCanBePutBehindApprovals(t *testing.T) {
	s := serveCases(t, t.TempDir(), harness.Options{Policy: "[approvals]\nrequire = ['case_add']\nwait_seconds = 0"})
	assert.Contains(t, s.Fail("case_add", arguments{"case": "c", "note": "n"}), "approv")
	assert.Contains(t, s.OK("case_show", nil), `"cases":0`)
}

func TestVerifyRechecksEachPieceAgainstItsFile(t *testing.T) {
	root := harness.Tree(t, map[string]string{"a.log": accepted + accepted, "b.bin": "\x00\x01"})
	s := serveCases(t, root, harness.Options{})
	s.OK("case_add", arguments{"case": "c", "note": "n", "refs": "a.log#1,a.log#2,b.bin"})
	assert.Contains(t, mustOperate(t, s.Home, "case", "verify", "c"), "Pieces of evidence: 3. Files: 2.")

	harness.Write(t, filepath.Join(root, "a.log"), strings.Repeat(accepted, 3))
	assert.Contains(t, mustOperate(t, s.Home, "case", "verify", "c"), "a.log has grown")

	harness.Write(t, filepath.Join(root, "a.log"), accepted+strings.Replace(accepted, "deploy", "nobody", 1)+accepted)
	require.NoError(t, os.Remove(filepath.Join(root, "b.bin")))
	out, err := operate(t, s.Home, "case", "verify", "c")
	require.Error(t, err)
	for _, want := range []string{"a.log has changed", "a.log#2 is gone, or is not what the case holds",
		"b.bin does not exist"} {
		assert.Contains(t, out, want)
	}
	assert.NotContains(t, out, "a.log#1")
}

func TestTwoServersThatAreKilledLoseNoNote(t *testing.T) {
	home, root := harness.Home(t), t.TempDir()
	var mu sync.Mutex
	var stored []string
	for round := range 4 {
		var writers sync.WaitGroup
		for writer := range 2 {
			s := serveCases(t, root, harness.Options{Home: home})
			s.OK("case_add", arguments{"case": "warm", "note": "n"})
			writers.Go(func() {
				time.AfterFunc(time.Duration(60+round*37+writer*11)*time.Millisecond,
					func() { _ = s.Cmd.Process.Kill() })
				for i := 0; ; i++ {
					text := fmt.Sprintf("note %d-%d-%d.", round, writer, i)
					call := &mcp.CallToolParams{Name: "case_add", Arguments: arguments{"case": "c", "note": text}}
					result, err := s.CallTool(t.Context(), call)
					if err != nil || !assert.False(t, result.IsError) {
						return
					}
					mu.Lock()
					stored = append(stored, text)
					mu.Unlock()
				}
			})
		}
		writers.Wait()
	}
	require.NotEmpty(t, stored)
	document := mustOperate(t, home, "case", "export", "c", "--format", "json")
	for _, text := range stored {
		assert.Equal(t, 1, strings.Count(document, text), text)
	}
	assert.NotContains(t, document, "damaged")
}
