package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
)

func serveLab(t *testing.T, toolsets, policy string) *harness.Server {
	root := t.TempDir()
	harness.WriteLab(t, root)
	return harness.Start(t, harness.Options{Policy: policy, Args: []string{"--root", root, "--toolsets", toolsets}})
}

func TestAWrongPathNamesTheRightOne(t *testing.T) {
	t.Parallel()
	s := serveLab(t, "files", "")
	for wrong, right := range map[string]string{
		"/var/log/auth.log": "logs/auth.log", `"C:\Logs\AUTH.LOG"`: "logs/auth.log",
		"logs\tauth\\auth.log": "logs/auth.log", "invoice.pdf": "desk/Downloads/invoice.pdf",
		"Security.log": "files01/Security.evtx", "../Downloads/": "desk/Downloads",
		"/srv/shop": "one of these paths: repo/shop, shop", "nothing.txt": "list_files",
	} {
		assert.Contains(t, s.Fail("hash_file", harness.Args{"path": wrong}), right, wrong)
	}
	assert.Contains(t, s.Fail("hash_file", harness.Args{"path": "files01/auth.log"}), "other evidence: logs/auth.log")
	assert.Contains(t, s.Fail("read_text_file", harness.Args{"path": "/var/log/auth.log"}), "or relative to: ")
	assert.Equal(t, "outside_roots", s.LastRecord().Details.Reason)
}

func TestAdviceOnAPathNamesNothingOutsideTheModulesRoots(t *testing.T) {
	t.Parallel()
	top := harness.Tree(t, map[string]string{"root/open/a": "", "root/closed/plan.txt": "", "outside/plan.txt": ""})
	root := filepath.Join(top, "root")
	if err := os.Symlink(filepath.Join(top, "outside"), filepath.Join(root, "open", "link")); err != nil {
		t.Skip(err)
	}
	policy := "modules.hash.roots = ['" + filepath.Join(root, "open") + "']"
	s := harness.Start(t, harness.Options{Policy: policy, Args: []string{"--root", root, "--toolsets", "files"}})
	advice := s.Fail("read_text_file", harness.Args{"path": "plan.txt"})
	assert.Contains(t, advice, "closed/plan.txt")
	assert.NotContains(t, advice, "link")
	assert.NotContains(t, s.Fail("hash_file", harness.Args{"path": "plan.txt"}), "/plan.txt")

	// The answer is the same whether or not the path exists out there.
	exists := s.Fail("read_text_file", harness.Args{"path": "../outside/plan.txt"})
	require.NoError(t, os.RemoveAll(filepath.Join(top, "outside")))
	assert.Equal(t, exists, s.Fail("read_text_file", harness.Args{"path": "../outside/plan.txt"}))
}

func TestWithNoPathAToolTakesEveryFile(t *testing.T) {
	t.Parallel()
	s := serveLab(t, "files,triage,review", "")
	for tool, want := range map[string]string{
		"query_wazuh_alerts": "40112", "extract_indicators": "203.0.113.66", "find_secrets": "settings.py",
		"check_container_config": "docker-socket", "audit_dependencies": "PyPI",
		"list_files": `{"kind":"Wazuh alerts","files":1,"first":["wazuh/alerts.json"],"tool":"query_wazuh_alerts"}`,
	} {
		assert.Contains(t, s.OK(tool, nil), want)
	}
	assert.Contains(t, s.OK("match_threat_intel", harness.Args{"feed": "feeds"}), "desk/proxy.log")
	assert.Contains(t, s.OK("list_files", nil), "toolset code is off")
	assert.Contains(t, s.OK("list_files", harness.Args{"path": "./"}), "The evidence is")
	assert.NotContains(t, s.OK("list_files", harness.Args{"path": "logs"}), "evidence")
}

func TestTheWrongKindOfFileGetsTheCallToMake(t *testing.T) {
	t.Parallel()
	s := serveLab(t, "files,triage", "")
	const events, program = "files01/Security.evtx", "desk/Downloads/invoice.pdf"
	for _, c := range []struct{ tool, path, want string }{
		{"read_text_file", events, "query_event_log path=" + events},
		{"read_text_file", program, "inspect_file path=" + program},
		{"search_text", events, "query_event_log path=" + events + " contains=UpdateHelper"},
		{"search_text", "", "query_event_log contains=UpdateHelper"},
		{"search_text", program, "inspect_file path=" + program + " view=strings filter=UpdateHelper"},
		{"inspect_file", "logs/auth.log", "query_event_log path=logs/auth.log"},
		{"query_event_log", program, "inspect_file path=" + program},
		{"query_wazuh_alerts", events, "query_event_log path=" + events},
	} {
		args := harness.Args{"path": c.path}
		if c.tool == "search_text" {
			args["pattern"] = "UpdateHelper"
		}
		text, _ := s.Try(c.tool, args)
		assert.Contains(t, text, c.want)
	}
}

// These are the grants that 0.1.0 gave, which a policy may have written out.
func TestABuiltInModuleDoesWithoutADispensableCapability(t *testing.T) {
	t.Parallel()
	s := serveLab(t, "files,host,triage,review", `[modules]
		list.grants = ["files.list"]
		intel.grants = ["files.list", "files.read", "files.hash"]
		dependencies.grants = ["files.list", "files.read", "data.read"]
		host.grants = ["system.info", "system.processes", "system.services", "system.listeners", "system.defender",
			"system.autoruns"]
		secrets.grants = ["files.list"]`)
	assert.Contains(t, s.OK("list_files", nil), "logs/auth.log")
	assert.Contains(t, s.OK("match_threat_intel", harness.Args{"path": "desk", "feed": "feeds"}), "Lantern")
	assert.Contains(t, s.OK("audit_dependencies", harness.Args{"path": "repo"}), "PyPI")
	assert.Contains(t, s.OK("get_host_security_summary", nil), `"administrators":"unknown"`)
	const refusal = "policy does not grant that"
	assert.Contains(t, s.Fail("host_security_operation", harness.Args{"operation": "accounts"}), refusal)
	assert.Contains(t, s.Fail("find_secrets", nil), refusal)
}

func TestAGuessedArgumentStillGetsTheFinding(t *testing.T) {
	t.Parallel()
	s := serveLab(t, "files,triage,cases", "")
	const breakIn = "then got in as deploy"
	for _, c := range []struct {
		tool string
		args harness.Args
		want string
	}{
		{"query_event_log", harness.Args{"preset": "logons", "since": "None", "resume": "yes", "path": "*"}, breakIn},
		{"query_event_log", harness.Args{"preset": "logons", "until": "2001-01-01"}, breakIn},
		{"query_event_log", harness.Args{"contains": "none"}, `"matched":0`},
		{"query_event_log", harness.Args{"preset": "failed_logons"}, "Security.evtx, 227 failed logons in logs/"},
		{"query_event_log", harness.Args{"preset": "new_accounts"}, "support$ was created by the user scanner"},
		{"query_event_log", nil, "the service UpdateHelper was installed by the user scanner"},
		{"query_event_log", harness.Args{"preset": "failed_logons", "path": "web01", "group_by": "user"}, breakIn},
		{"match_threat_intel", harness.Args{"feed": "feeds"}, "invoice.pdf is listed as malware: Lantern"},
		{"detect_attacks", harness.Args{"channel": "none"}, `#348","Accepted password for deploy from 203.0.113.66`},
		{"detect_attacks", harness.Args{"min_level": "critical"}, `{"verdict":"Signs of attack on FILES01,web01.`},
		{"query_wazuh_alerts", harness.Args{"min_level": 5}, `severe is: Login accepted after many failures (l`},
		{"match_threat_intel", harness.Args{"value": "a.example", "feed": "feeds"}, "search_text pattern=a.example"},
	} {
		assert.Contains(t, s.OK(c.tool, c.args), c.want)
	}
	file := harness.Args{"value": "invoice.pdf", "feed": "feeds"}
	assert.Contains(t, s.Fail("match_threat_intel", file), `"value": "desk/Downloads/invoice.pdf"`)
	file["value"] = "desk/Downloads/invoice.pdf"
	assert.Contains(t, s.OK("match_threat_intel", file), "listed as malware")
	file["value"] = "https://lantern.example/invoice.pdf"
	assert.Contains(t, s.OK("match_threat_intel", file), "listed as malware")
	assert.Contains(t, s.Fail("detect_attacks", harness.Args{"path": "web01"}), `same arguments and "path": "."`)
	for _, refs := range []string{"logs/auth.log#1-14", "logs/auth.log#1-#14", "logs/auth.log#1..#14"} {
		assert.Contains(t, s.Fail("case_add", harness.Args{"case": "a", "note": "b", "refs": refs}), "is a range")
	}
}

func TestAnErrorEndsWithTheCallToMake(t *testing.T) {
	t.Parallel()
	s := serveLab(t, "files,triage", "")
	for _, c := range []struct {
		tool string
		args harness.Args
		want string
	}{
		{"query_event_log", harness.Args{"preset": "logons", "since": "the attack"}, `arguments: {"preset": "logons"}`},
		{"query_event_log", harness.Args{"where": "colour=red", "limit": 2}, `these arguments: {"limit": 2}`},
		{"match_threat_intel", harness.Args{"feed": "ours"}, "call: match_threat_intel without feed"},
		{"scan_yara", harness.Args{"rules": "malware"}, "corrected function call: scan_yara without rules"},
		{"query_event_log", harness.Args{"preset": "ssh"}, "wrong, make the corrected function call"},
		{"inspect_file", harness.Args{"path": "desk"}, "wrong, make the corrected function call"},
	} {
		failure := s.Fail(c.tool, c.args)
		assert.True(t, strings.HasSuffix(failure, c.want), failure)
	}
}

func TestThePromptNamesOnlyToolsThatAreOn(t *testing.T) {
	t.Parallel()
	for toolsets, want := range map[string][]string{
		"files": nil, "files,triage": {"query_event_log"}, "review": {"find_secrets"},
		"triage,review": {"query_event_log", "find_secrets"},
	} {
		cmd := exec.Command(harness.Binary(t), "prompt", "--toolsets", toolsets)
		cmd.Env = harness.Environ(harness.Home(t))
		prompt, err := cmd.Output()
		require.NoError(t, err)
		assert.Equal(t, want, regexp.MustCompile("query_event_log|find_secrets").FindAllString(string(prompt), -1))
	}
}

func TestThePresetsOnAccountsReadSyslog(t *testing.T) {
	t.Parallel()
	root := harness.Tree(t, map[string]string{"auth.log": `Jan  1 03:12:01 web1 useradd[9]: new user: name=svc, UID=0
Jan  1 03:12:02 web1 usermod[9]: add 'svc' to group 'sudo'
Jan  1 03:12:02 web1 usermod[9]: add 'svc' to shadow group 'sudo'
Jan  1 03:12:03 web1 gpasswd[9]: user web added by root to group wheel
Jan  1 03:12:04 web1 usermod[9]: add 'web' to group 'audio'
Jan  1 03:12:05 web1 sshd[9]: new user: name=typed
`})
	s := harness.Start(t, harness.Options{Args: []string{"--root", root, "--toolsets", "triage"}})
	assert.Regexp(t, `"matched":1,.*name=svc`, s.OK("query_event_log", harness.Args{"preset": "new_accounts"}))
	assert.Contains(t, s.OK("query_event_log", harness.Args{"preset": "admin_group_changes"}), `"matched":2,`)
	assert.Contains(t, s.OK("query_event_log", harness.Args{"where": "user=svc"}), `"matched":3,`)
}

func TestThePresetsOnAccountsReadAuditd(t *testing.T) {
	t.Parallel()
	var log string
	for kind, messages := range map[string][]string{
		"ADD_USER":  {`add-user acct="svc" res=success`, `add-home-dir id=7 res=success`, `add-user res=failed`},
		"USER_MGMT": {`add-user-to-group grp="wheel" acct="svc" res=success`, `add-user-to-group grp="audio"`},
	} {
		for _, message := range messages {
			log += "type=" + kind + " msg=audit(1700000000.000:7): pid=9 uid=0 msg='op=" + message + "'\n"
		}
	}
	root := harness.Tree(t, map[string]string{"audit.log": log})
	s := harness.Start(t, harness.Options{Args: []string{"--root", root, "--toolsets", "triage"}})
	for _, preset := range []string{"new_accounts", "admin_group_changes"} {
		assert.Regexp(t, `"matched":1,.*"svc"`, s.OK("query_event_log", harness.Args{"preset": preset}))
	}
}
