package posture

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"cordon/modules/sdk"
)

// brief is each risk's severity and evidence, on one line.
func brief(risks []Risk) string {
	var lines []string
	for _, r := range risks {
		lines = append(lines, string(r.Severity)+": "+r.Evidence)
	}
	return strings.Join(lines, " | ")
}

func TestSecurityUpdates(t *testing.T) {
	const apt = `Listing...
bash/stable 5.2-3 amd64 [upgradable from: 5.2-2]
bash/now 5.2-2 amd64 [installed,upgradable to: 5.2-3]
bash/stable-security 5.2-1 amd64

libc6/jammy-updates 2.35-9 amd64 [upgradable from: 2.35-3]
libc6/jammy-security 2.35-8 amd64
libc6/now 2.35-3 amd64 [installed,upgradable to: 2.35-9]

libc6/jammy-updates,jammy-security 2.35-9 i386 [upgradable from: 2.35-3]

tzdata/jammy-updates 2025b all [upgradable from: 2025a]
tzdata/jammy-security,now 2025a all [installed,upgradable to: 2025b]
`
	const dnf = `RHSA-2025:1330 Important/Sec. openssl-libs-1:3.2.2-6.el9_5.1.x86_64
Name                   Type     Severity                     Package              Issued
FEDORA-2025-0b8b1d3f7a security Moderate curl-8.9.1-3.fc41.x86_64 2025-02-19 01:36:12`
	const lastCheck = "high: as of the system's last check: "
	for _, c := range []struct {
		found        evidence
		state, risks string
	}{
		{evidence{"apt": {Text: apt}, "apt lists": {Text: "2025-03-09"}}, "pending", "high: as of 2025-03-09: libc6"},
		{evidence{"apt": {Text: "Listing..."}, "apt lists": {Text: "2025-03-09"}}, "none", ""},
		{evidence{"apt": {}, "apt lists": {Text: "2025-01-01"}}, "unknown", "medium: the last list is of 2025-01-01"},
		{evidence{"apt": {Text: "Listing..."}}, "unknown", ""},
		{evidence{"apt": {Error: "apt did not finish"}, "apt lists": {Text: "2025-03-09"}}, "unknown", ""},
		{evidence{"dnf": {Text: dnf}}, "pending", lastCheck + "curl, openssl-libs"},
		{evidence{"dnf": {}}, "unknown", ""},
		{evidence{"powershell": {Text: `{"pending":["KB1"]}`}}, "pending", lastCheck + "KB1"},
		{evidence{"powershell": {Text: `{"pending":[],"searched":["2025-03-08"]}`}}, "none", ""},
		{evidence{"powershell": {Text: `{"searched":["2025-03-08"],"errors":{"pending":"no"}}`}}, "unknown", ""},
		{evidence{"softwareupdate": {Text: "* Label: Xcode-16\n* Label: Safari18\n"}},
			"pending", lastCheck + "Safari18"},
		{evidence{}, "unknown", ""},
	} {
		got, risks := SecurityUpdates(sdk.Updates{Evidence: c.found}, time.Date(2025, 3, 10, 0, 0, 0, 0, time.UTC))
		assert.Equal(t, c.state, got.State, c.found)
		assert.Equal(t, c.risks, brief(risks), c.found)
		assert.Equal(t, c.state == "unknown", got.Count == nil)
		assert.NotEmpty(t, got.Detail)
	}
}

func TestSSH(t *testing.T) {
	const passwords = "medium: PasswordAuthentication is yes by default"
	sshd, none := []sdk.Listener{{Port: 22}}, []sdk.Listener{}
	for _, c := range []struct {
		config    string
		listeners []sdk.Listener
		state     sdk.State
		risks     string
	}{
		{"", sshd, "on", passwords},
		{"", none, "off", ""},
		{"", nil, "unknown", passwords},
		{"port,2222,f,", sshd, "off", ""},
		{"port,2222,f,", []sdk.Listener{{Port: 2222}}, "on", passwords},
		{"passwordauthentication,no,f, passwordauthentication,yes,g,", sshd, "on", ""},
		{"authenticationmethods,publickey,f,", sshd, "on", ""},
		{"permitrootlogin,YES,f,", sshd, "on", "high: PermitRootLogin yes in f | " + passwords},
		{"permitrootlogin,yes,f, passwordauthentication,no,f,", sshd, "on", "low: PermitRootLogin yes in f"},
		{"permitrootlogin,yes,f,", none, "off", "low: PermitRootLogin yes in f; sshd is not listening now"},
		{"permitemptypasswords,yes,f,", sshd, "on", "high: PermitEmptyPasswords yes in f | " + passwords},
		{"passwordauthentication,no,f,match", sshd, "on", passwords},
		{
			"passwordauthentication,no,f, passwordauthentication,yes,g,match", sshd,
			"on", "medium: PasswordAuthentication yes in a Match block of g",
		},
	} {
		text := strings.NewReplacer(",", "\t", " ", "\n").Replace(c.config)
		got, risks := SSH(sdk.HostInfo{Exposed: c.listeners, Evidence: evidence{"sshd_config": {Text: text}}})
		assert.Equal(t, c.state, got.State, c.config)
		assert.Equal(t, c.risks, brief(risks), c.config)
	}
	got, _ := SSH(sdk.HostInfo{Exposed: sshd, Evidence: evidence{"sshd_config": {Error: "permission denied"}}})
	assert.Equal(t, sdk.StateUnknown, got.State)
}

func TestWindowsSettings(t *testing.T) {
	for _, c := range []struct {
		judge  func(sdk.HostInfo) (sdk.Protection, []Risk)
		values string
		state  sdk.State
		risks  string
	}{
		{RDP, "", "off", ""},
		{RDP, "fDenyTSConnections=0", "on", "medium: fDenyTSConnections is 0"},
		{RDP, "fDenyTSConnections=0,policy fDenyTSConnections=1", "off", ""},
		{RDP, "policy fDenyTSConnections=0,UserAuthentication=0", "on", "high: UserAuthentication is 0"},
		{SMB1, "SMB1=1", "off", ""},
		{SMB1, "srv Start=3", "on", "high: the srv driver is enabled"},
		{SMB1, "srv Start=3,SMB1=0,mrxsmb10 Start=2", "on", "medium: the mrxsmb10 driver is enabled"},
		{UAC, "", "on", ""},
		{UAC, "EnableLUA=0", "off", "high: EnableLUA is 0"},
		{UAC, "ConsentPromptBehaviorAdmin=0", "partial", "medium: ConsentPromptBehaviorAdmin is 0"},
		{UAC, "LocalAccountTokenFilterPolicy=1", "partial", "medium: LocalAccountTokenFilterPolicy is 1"},
	} {
		found := evidence{}
		for source := range strings.SplitSeq("fDenyTSConnections,policy fDenyTSConnections,UserAuthentication,"+
			"policy UserAuthentication,SMB1,srv Start,mrxsmb10 Start,EnableLUA,ConsentPromptBehaviorAdmin,"+
			"LocalAccountTokenFilterPolicy", ",") {
			found[source] = sdk.Evidence{Error: "not found", Missing: true}
		}
		for value := range strings.SplitSeq(c.values, ",") {
			source, number, _ := strings.Cut(value, "=")
			found[source] = sdk.Evidence{Text: number}
		}
		got, risks := c.judge(sdk.HostInfo{Evidence: found})
		assert.Equal(t, c.state, got.State, c.values)
		assert.Equal(t, c.risks, brief(risks), c.values)

		got, _ = c.judge(sdk.HostInfo{})
		assert.Equal(t, sdk.StateUnknown, got.State)
	}
}

func TestAFirewallMakesExposureMilder(t *testing.T) {
	web := sdk.Listener{Port: 80, Process: "nginx"}
	info := sdk.HostInfo{Exposed: []sdk.Listener{{Port: 23}, web, web}}
	assert.Equal(t, "high: tcp 23 (Telnet) | medium: tcp 80 (nginx)", brief(Exposure(info, nil)))
	info.Firewall.State = sdk.StateOn
	assert.Regexp(t, `^medium: .* \| low: `, brief(Exposure(info, nil)))
}

func TestAccountRisks(t *testing.T) {
	users := Users(sdk.Accounts{
		Rows: []sdk.Account{
			{Name: "root", ID: "0"}, {Name: "toor", ID: "0"}, {Name: "kiosk", ID: "7", Password: "empty"},
			{Name: "lp", ID: "8", Password: "empty", Shell: "/usr/sbin/nologin"}, {Name: "asked", ID: "9"},
			{Name: "Gast", ID: "S-1-5-21-1-501"}, {Name: "Administrator", ID: "S-1-5-21-1-500", Disabled: true},
		},
		Sudoers: []sdk.SudoRule{
			{Who: "%sudo", AllCommands: true, NoPassword: true},
			{Who: "%domain admins", AllCommands: true, NoPassword: true, File: "f"},
			{Who: "#9", AllCommands: true, NoPassword: true}, {Who: "asked", AllCommands: true},
			{Who: "kiosk", NoPassword: true},
		},
	})
	assert.Equal(t, "high: toor | high: kiosk | medium: Gast | medium: %domain admins in f", brief(AccountRisks(users)))
}
