package system

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
)

func TestAccountsHaveNoHashes(t *testing.T) {
	m := machineOf(t, map[string]string{
		"/etc/passwd": "root:x:0:0::/root:/bin/sh\n+::::::\nold:" + canary + ":5:7:" + canary + ":/:/bin/sh\n" +
			"open:x:6:6::/:/bin/sh\nweb:x:7:7::/:/bin/false\n",
		"/etc/shadow": "root:$6$" + canary + ":1\nopen::1\nweb:!" + canary + ":1\n",
		"/etc/group":  "web:" + canary + ":7:\nsudo:x:27:opener,open\n",
	})
	found, err := m.localAccounts()
	require.NoError(t, err)
	assert.Equal(t, abi.Accounts{Rows: []abi.Account{
		{Name: "root", ID: "0", Shell: "/bin/sh", Password: "set"},
		{Name: "old", ID: "5", Shell: "/bin/sh", Password: "set", Groups: []string{"web"}},
		{Name: "open", ID: "6", Shell: "/bin/sh", Password: "empty", Groups: []string{"sudo"}},
		{Name: "web", ID: "7", Shell: "/bin/false", Password: "locked", Groups: []string{"web"}},
	}}, found)
}

func TestUnreadableShadowAndSudoersAreGaps(t *testing.T) {
	files := map[string]string{"/etc/passwd": "root:x:0:0::/:/bin/sh", "/etc/shadow/a": "", "/etc/sudoers/a": ""}
	found, err := machineOf(t, files).localAccounts()
	require.NoError(t, err)
	assert.Empty(t, found.Rows[0].Password)
	assert.Len(t, found.Gaps, 2)
}

// sudoRules gives each rule as who, whether for all commands, and whether without a password.
func sudoRules(t *testing.T, files map[string]string) (lines []string) {
	files["/etc/passwd"] = ""
	found, err := machineOf(t, files).localAccounts()
	require.NoError(t, err)
	for _, rule := range found.Sudoers {
		lines = append(lines, fmt.Sprint(rule.Who, " ", rule.AllCommands, rule.NoPassword))
	}
	return lines
}

func TestSudoers(t *testing.T) {
	for text, want := range map[string]string{
		"%sudo\tALL=(ALL:ALL) ALL # x ALL=NOPASSWD: ALL":                  "%sudo true false",
		"# ci ALL=ALL\n#1000 ALL = (root, www) NOPASSWD:SETENV:ALL":       "#1000 true true",
		"a, b web1, web2 = NOPASSWD: /bin/ls, \\\n ALL":                   "a true true|b true true",
		"a ALL = NOPASSWD: /bin/ls, PASSWD: ALL":                          "a true false",
		"a ALL = (ALL) NOPASSWD: /bin/kill ALL":                           "a false true",
		"a web = /bin/ls : db = NOPASSWD: ALL":                            "a true true",
		"User_Alias A = x, B, !y : B = z, A\nA ALL=ALL":                   "x true false|z true false",
		"Defaults:a env_reset, !authenticate\na ALL=ALL\nb ALL=ALL":       "a true true|b true false",
		"Defaults !authenticate\n\"%domain admins\" ALL=ALL":              "%domain admins true true",
		"Defaults secure_path=/bin\nCmnd_Alias C = /bin/a b=c\nu ALL = C": "u false false",
	} {
		assert.Equal(t, want, strings.Join(sudoRules(t, map[string]string{"/etc/sudoers": text}), "|"), text)
	}
	assert.Equal(t, []string{"ci true true", "b true false"}, sudoRules(t, map[string]string{
		"/etc/sudoers":           "#includedir /etc/sudoers.d\n@include more",
		"/etc/sudoers.d/ci":      "ci ALL=NOPASSWD:ALL",
		"/etc/sudoers.d/old.bak": "old ALL=ALL",
		"/etc/more":              "b ALL=ALL",
	}))
}

func TestFilesThatIncludeThemselvesAreReadOnce(t *testing.T) {
	m := machineOf(t, map[string]string{
		"/etc/passwd":          "",
		"/etc/sudoers":         strings.Repeat("@include sudoers\n", 200) + "a ALL=ALL",
		"/etc/ssh/sshd_config": strings.Repeat("Include sshd_config\n", 200),
	})
	found, _ := m.localAccounts()
	assert.Len(t, found.Sudoers, 1)
	assert.ErrorContains(t, second(m.sshSettings()), "nested too deeply")
}

func FuzzSudoers(f *testing.F) {
	f.Add("--user a=b, /bin/c")
	f.Fuzz(func(t *testing.T, arguments string) {
		arguments = strings.NewReplacer("\n", " ").Replace(arguments)
		text := "a ALL=(root) /bin/backup " + canary + arguments + canary + "\n"
		rules := sudoRules(t, map[string]string{"/etc/sudoers": text})
		assert.NotContains(t, strings.Join(rules, ""), canary)
		assert.Len(t, rules, 1)
	})
}

func TestSSHSettingsFollowIncludesAndKeepOnlyKnownKeywords(t *testing.T) {
	text, err := machineOf(t, map[string]string{
		"/etc/ssh/sshd_config": "Include sshd_config.d/*.conf\r\nPermitRootLogin=\"yes\" # " + canary + "\r\n" +
			"#Port 1\nForceCommand " + canary + "\nMatch User " + canary + "\n\tPort 2\nMatch all\nPort 3",
		"/etc/ssh/sshd_config.d/a.conf": "PasswordAuthentication no\nMatch Group g",
	}).sshSettings()
	require.NoError(t, err)
	assert.Equal(t, "passwordauthentication\tno\t/etc/ssh/sshd_config.d/a.conf\t\n"+
		"permitrootlogin\tyes\t/etc/ssh/sshd_config\t\nport\t2\t/etc/ssh/sshd_config\tmatch\n"+
		"port\t3\t/etc/ssh/sshd_config\t\n", text)
}

func TestPackagesOfEachManager(t *testing.T) {
	m := machineOf(t, map[string]string{
		"/etc/os-release": "ID=\"rocky\"\nVERSION_ID=\"9.4\"\n", "/usr/bin/rpm": "", "/usr/bin/dpkg-query": "",
		"/lib/apk/db/installed": "C:Q1\nP:libssl3\nV:3.1.4-r5\no:openssl\nF:lib\n\n",
	})
	m.run = func(program string, _ ...string) ([]byte, error) {
		return []byte(map[string]string{
			"/usr/bin/dpkg-query": "installed\tlibc6\t2-1+b1\tglibc\t2-1\nconfig-files\tgone\t1\tgone\t1\n",
			"/usr/bin/rpm": "installed\tvim-common\t2:8-1.el9\tvim-x-9-3.el9.src.rpm\t\n" +
				"installed\tgpg-pubkey\t1-2\t(none)\t\n",
		}[program]), nil
	}
	found, err := m.installed()
	require.NoError(t, err)
	assert.Equal(t, abi.Installed{Platform: "linux", Distribution: "rocky", Release: "9.4", Rows: []abi.Package{
		{Manager: "apk", Name: "libssl3", Version: "3.1.4-r5", Source: "openssl", SourceVersion: "3.1.4-r5"},
		{Manager: "dpkg", Name: "libc6", Version: "2-1+b1", Source: "glibc", SourceVersion: "2-1"},
		{Manager: "rpm", Name: "vim-common", Version: "2:8-1.el9", Source: "vim-x", SourceVersion: "9-3.el9"},
	}}, found)

	m = machineOf(t, map[string]string{"/usr/bin/rpm": ""})
	m.run = func(string, ...string) ([]byte, error) { return nil, errors.New("the database is locked") }
	assert.ErrorContains(t, second(m.installed()), "rpm: the database is locked")
}

func TestThisMachinesDpkgAndApt(t *testing.T) {
	if _, err := os.Stat("/usr/bin/apt"); err != nil {
		t.Skip("this machine has no apt")
	}
	found, err := allowed.machine(t.Context()).installed()
	require.NoError(t, err)
	libc := only(t, found.Rows, func(p abi.Package) bool { return p.Name == "libc-bin" })
	assert.Equal(t, "glibc", libc.Source)
	updates, err := allowed.machine(t.Context()).updates()
	require.NoError(t, err)
	assert.Contains(t, updates.Evidence["apt"].Text, "Listing")
}

func TestAptIsAskedAgainOnlyAfterAChange(t *testing.T) {
	const status = "/var/lib/dpkg/status"
	m, asked := machineOf(t, map[string]string{status: ""}), 0
	m.run = func(string, ...string) ([]byte, error) {
		asked++
		return fmt.Append(nil, asked), nil
	}
	synctest.Test(t, func(t *testing.T) {
		assert.Equal(t, "1 1", m.aptUpgrades().Text+" "+m.aptUpgrades().Text)
		require.NoError(t, os.Chtimes(m.root+status, time.Time{}, time.Unix(1, 0)))
		assert.Equal(t, "2", m.aptUpgrades().Text)
		time.Sleep(time.Hour)
		assert.Equal(t, "3", m.aptUpgrades().Text)
	})
}
