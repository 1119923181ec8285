package system

import (
	"errors"
	"maps"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
	"cordon/modules/host/posture"
)

func TestDeletedAndReplacedExecutables(t *testing.T) {
	dir := t.TempDir()
	program := copyProgram(t, dir, "implant")
	pid := startWaiting(t, program)
	require.NoError(t, os.Remove(program))
	require.NoError(t, os.WriteFile(program+" (deleted)", nil, 0o600), "a decoy")
	e := processWithID(t, allowed, pid).Executable
	assert.Equal(t, program, e.Path)
	assert.True(t, e.Deleted)

	require.NoError(t, os.WriteFile(program, nil, 0o600))
	e = processWithID(t, allowed, pid).Executable
	assert.True(t, e.Replaced)
	assert.False(t, e.Deleted)

	odd := copyProgram(t, dir, "x (deleted)")
	e = processWithID(t, allowed, startWaiting(t, odd)).Executable
	assert.Equal(t, odd, e.Path)
	assert.False(t, e.Deleted)
}

func TestWhatProcHidesIsReported(t *testing.T) {
	m := machineOf(t, map[string]string{
		"/proc/2/status":  "Name:\tkthreadd\nState:\tS (sleeping)\nPPid:\t0\nUid:\t0\t0\t0\t0\n",
		"/proc/2/stat":    "2 (kthreadd) S 0 0 0 0 -1 2129984 0",
		"/proc/70/status": "Name:\tkworker/0:1\nState:\tS (sleeping)\nPPid:\t2\nUid:\t4242\t0\t0\t0\n",
		"/proc/70/stat":   "70 (x) S 0 0 0 0 -1 2129984) S 2 0 0 0 -1 4194560 0",
		"/proc/net/tcp":   "heading\n 0: 00000000:0016 00000000:0000 0A 0:0 0:0 0 4242424 0 77 1\n 1: 00000000:0017 00000000:0000 01 0:0 0:0 0 0 0 78 1\n",
	})
	processes, err := listed(m, (*machine).allProcesses)
	require.NoError(t, err)
	assert.Equal(t, []abi.Process{{PID: 2, Name: "kthreadd", User: "root", Kernel: true}, {PID: 70, ParentPID: 2, Name: "kworker/0:1", User: "root"}}, processes.Rows)
	assert.Equal(t, []string{"processes whose executable this user cannot see, so that its risks are unknown: 1", "/proc hides the processes of other users"}, processes.Gaps)

	listeners, err := listed(m, (*machine).listeners)
	require.NoError(t, err)
	assert.Equal(t, []abi.Listener{{Address: "0.0.0.0", Port: 22, Exposed: true, User: "4242424"}}, listeners.Rows)
	assert.Equal(t, []string{"listeners whose process this user cannot see: 1"}, listeners.Gaps)

	assert.Error(t, second(machineOf(t, map[string]string{"/proc/empty": ""}).allProcesses()))
}

func TestAnOddSocketIsAGapAndTheRestAreListed(t *testing.T) {
	const rest = " 00000000:0000 0A 0:0 0:0 0 0 0 77 1\n"
	m := machineOf(t, map[string]string{"/proc/net/tcp": "heading\n 0: 00:0050" + rest + " 1: 00000000:0016" + rest})
	found, err := listed(m, (*machine).listeners)
	require.NoError(t, err)
	assert.Equal(t, []abi.Listener{{Address: "0.0.0.0", Port: 22, Exposed: true, User: "root"}}, found.Rows)
	assert.Contains(t, found.Gaps, "listeners left out because their address could not be read: 1")
}

func systemdMachine(t *testing.T) *machine {
	const vendor, local = "/usr/lib/systemd/system/", "/etc/systemd/system/"
	t.Setenv("HOME", "/home/ana")
	return machineOf(t, map[string]string{
		"/usr/sbin/sshd": "", "/sbin/agetty": "", "/opt/my app/run": "", "/bin/sh": "", "/etc/init.d/ssh": "", "/etc/init.d/legacy": "",
		"/lib": "-> usr/lib",

		vendor + "ssh.service":                        "[Service]\nEnvironment=KEY=" + canary + "\nExecStart=/usr/sbin/sshd -D \\\n# a comment\n  ExecStart=" + canary + "\n",
		local + "sshd.service":                        "-> " + vendor + "ssh.service",
		local + "multi-user.target.wants/ssh.service": "-> " + vendor + "ssh.service",
		local + "multi-user.target.wants/old.service": "-> " + vendor + "old.service",

		vendor + "app.service":                  "[Service]\nUser=app\nExecStart=/usr/bin/original\n",
		vendor + "app.service.d/10-run.conf":    "[Service]\nUser=shadowed\n",
		local + "app.service.d/10-run.conf":     "[Service]\nExecStart=\nExecStart=\"/opt/my app/run\" --token " + canary + "\n",
		local + "app.timer":                     "[Timer]\nOnCalendar=daily\n",
		local + "timers.target.wants/app.timer": "-> ../app.timer",

		vendor + "getty@.service":                       "[Service]\nExecStart=-/sbin/agetty %I\n",
		local + "getty.target.wants/getty@tty1.service": "-> " + vendor + "getty@.service",
		vendor + "cups.service":                         "[Service]\nExecStart=/usr/sbin/cupsd\n",
		local + "cups.service":                          "-> /dev/null",

		"/run/systemd/system/.keep":                        "",
		"/run/systemd/units/invocation:ssh.service":        "-> 1f",
		"/run/systemd/units/invocation:getty@tty1.service": "-> 2f",
		"/proc/41/cgroup":                                  "0::/system.slice/ssh.service\n",
		"/proc/300/cgroup":                                 "0::/system.slice/ssh.service\n",

		"/home/ana/.config/systemd/user/sync.service":                      "[Service]\nExecStartPre=/bin/sh -c '/tmp/a " + canary + "'\nExecStart=/var/tmp/.x/sync\n",
		"/home/ana/.config/systemd/user/default.target.wants/sync.service": "-> ../sync.service",
		"/home/ana/.config/autostart/chat.desktop":                         "[Desktop Entry]\nExec=chat --login " + canary + "\nHidden=true\n",
		"/etc/cron.daily/logrotate":                                        "",
	})
}

func TestSystemdServices(t *testing.T) {
	m := systemdMachine(t)
	found, err := listed(m, (*machine).services)
	require.NoError(t, err)
	assert.Equal(t, abi.Listing[abi.Service]{Rows: []abi.Service{
		{Name: "app", State: "stopped", Start: "manual", User: "app", Executable: abi.Executable{Path: "/opt/my app/run"}},
		{Name: "cups", State: "stopped", Start: "disabled"},
		{Name: "getty@tty1", State: "active", Start: "automatic", User: "root", Executable: abi.Executable{Path: "/sbin/agetty"}},
		{Name: "ssh", State: "running", Start: "automatic", PID: 41, User: "root", Executable: abi.Executable{Path: "/usr/sbin/sshd"}},
		{Name: "legacy", State: "unknown", Start: "unknown", Executable: abi.Executable{Path: "/etc/init.d/legacy"}},
	}}, found)

	require.NoError(t, os.RemoveAll(m.root+"/run"))
	found, err = listed(m, (*machine).services)
	require.NoError(t, err)
	assert.Equal(t, "unknown", found.Rows[0].State)
	assert.Contains(t, found.Gaps[0], "systemd is not running")
}

func TestLinuxAutoruns(t *testing.T) {
	found, err := listed(systemdMachine(t), (*machine).autoruns)
	require.NoError(t, err)
	me, mine := currentUser(t), "/home/ana/.config/systemd/user"
	assert.Equal(t, []abi.Autorun{
		{Kind: "cron", Location: "/etc/cron.daily", Trigger: "@daily", User: "root", Executable: abi.Executable{Path: "/etc/cron.daily/logrotate"}},
		{Kind: "systemd", Location: "/etc/systemd/system", Name: "app.timer", Trigger: "daily", User: "app", Executable: abi.Executable{Path: "/opt/my app/run"}},
		{Kind: "systemd", Location: "/usr/lib/systemd/system", Name: "getty@tty1.service", Trigger: "boot", User: "root", Executable: abi.Executable{Path: "/sbin/agetty"}},
		{Kind: "systemd", Location: "/usr/lib/systemd/system", Name: "ssh.service", Trigger: "boot", User: "root", Executable: abi.Executable{Path: "/usr/sbin/sshd"}},
		{Kind: "systemd", Location: mine, Name: "sync.service", Trigger: "logon", User: me, Executable: abi.Executable{Path: "/bin/sh", TemporaryArgument: true}},
		{Kind: "systemd", Location: mine, Name: "sync.service", Trigger: "logon", User: me, Executable: abi.Executable{Path: "/var/tmp/.x/sync", Temporary: true, Deleted: true}},
		{Kind: "desktop_autostart", Location: "/home/ana/.config/autostart", Name: "chat.desktop", Trigger: "logon", User: me, Disabled: true, Executable: abi.Executable{Path: "chat"}},
	}, found.Rows)
}

// judged is what the host module makes of a machine's evidence.
func judged(m *machine) abi.HostInfo { return posture.Judge(m.info()) }

func TestNoEvidenceIsUnknownNeverOff(t *testing.T) {
	info := judged(machineOf(t, nil))
	for _, p := range []abi.Protection{info.Firewall, info.DiskEncryption, info.SecureBoot, info.AccessControl} {
		assert.Equal(t, abi.StateUnknown, p.State, p.Detail)
		assert.NotEmpty(t, p.Detail)
	}
	assert.Contains(t, info.Gaps[0], "last update")
}

func TestLinuxProtections(t *testing.T) {
	const variable, mounts = "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c", "/proc/self/mountinfo"
	const onLVM, homeOnDisk = "25 1 253:1 / / rw shared:1 - ext4 /dev/mapper/vg-root rw\n", "26 25 8:3 / /home rw - xfs /dev/sda3 rw\n"
	disks := map[string]string{
		"/sys/dev/block/253:1/dm/uuid": "LVM-abc\n", "/sys/dev/block/253:1/slaves/dm-0/dm/uuid": "CRYPT-LUKS2-abc\n", "/sys/dev/block/8:3/size": "",
		"/sys/dev/block/253:2/dm/uuid": "CRYPT-VERITY-abc\n", "/dev/mapper/luks": "-> ../dm-0", "/dev/dm-0": "", "/sys/class/block/dm-0/dm/uuid": "CRYPT-LUKS2-abc\n",
	}
	secureBoot := func(m *machine) abi.Protection { return judged(m).SecureBoot }
	accessControl := func(m *machine) abi.Protection { return judged(m).AccessControl }
	diskEncryption := func(m *machine) abi.Protection { return judged(m).DiskEncryption }
	disks["/sys/dev/block/9:0/slaves/dm-0/dm/uuid"] = "CRYPT-LUKS2-abc\n"
	disks["/sys/dev/block/9:0/slaves/sdb/size"] = ""
	for _, c := range []struct {
		check         func(*machine) abi.Protection
		file, content string
		want          abi.State
	}{
		{secureBoot, variable, "\x06\x00\x00\x00\x01", abi.StateOn},
		{secureBoot, variable, "\x06\x00\x00\x00\x00", abi.StateOff},
		{secureBoot, "/sys/firmware/efi/systab", "", abi.StateUnknown},
		{accessControl, "/sys/fs/selinux/enforce", "1", abi.StateOn},
		{accessControl, "/sys/fs/selinux/enforce", "0", abi.StateOff},
		{accessControl, "/sys/module/apparmor/parameters/enabled", "Y\n", abi.StateOn},
		{accessControl, "/sys/kernel/security/lsm", "capability,landlock", abi.StateOff},
		{accessControl, "/sys/kernel/security/lsm", "capability,selinux", abi.StateUnknown},
		{diskEncryption, mounts, onLVM, abi.StateOn},
		{diskEncryption, mounts, onLVM + homeOnDisk, abi.StatePartial},
		{diskEncryption, mounts, "25 1 0:33 /root / rw - btrfs /dev/mapper/luks rw\n", abi.StateOn},
		{diskEncryption, mounts, "25 1 8:3 / / rw - ext4 /dev/root rw\n", abi.StateOff},
		{diskEncryption, mounts, "25 1 253:2 / / ro - ext4 /dev/root ro\n", abi.StateOff},
		{diskEncryption, mounts, "25 1 9:0 / / rw - ext4 /dev/md0 rw\n", abi.StateOff},
		{diskEncryption, mounts, "24 1 0:40 / / ro - overlay a ro\n25 1 253:1 / /sysroot ro - xfs a ro\n", abi.StateOn},
		{diskEncryption, mounts, "25 1 0:40 / / rw - overlay overlay rw\n", abi.StateUnknown},
	} {
		files := maps.Clone(disks)
		files[c.file] = c.content
		assert.Equal(t, c.want, c.check(machineOf(t, files)).State, "%s: %q", c.file, c.content)
	}
}

func ruleset(family, input, others string) string {
	return "table " + family + " filter {\n\tchain input {\n\t\ttype filter hook input priority filter; " + input + "\n\t}\n" + others + "}\n"
}

// withRuleset is a machine whose nft prints some rules.
func withRuleset(t *testing.T, text string) *machine {
	m := machineOf(t, nil)
	m.run = func(string, ...string) ([]byte, error) { return []byte(text), nil }
	return m
}

func TestEvidenceHasNoValueOfARuleOrAMount(t *testing.T) {
	m := withRuleset(t, ruleset("inet", `policy drop;
		ip saddr { 203.0.113.7, 198.51.100.0/24 } tcp dport 7001 add @knock { ip saddr . 7002 timeout 5s }
		ip6 saddr { ::ffff:7003, fd00:7004::/64 } ether saddr aa:bb:cc:70:05:ff meta mark 0x7006 accept
		udp dport 7007-7008 dnat ip6 to [2001:db8::7009]:7010 comment "7011 " canary"`, ""))
	m.root = machineOf(t, map[string]string{
		"/proc/self/mountinfo": "25 1 0:9 / /home rw - cifs //ana:canary@nas/a rw,user=canary\n" +
			"26 1 0:8 / /mnt/canary rw - tmpfs a rw\n",
	}).root
	info := m.info()
	assert.NotRegexp(t, `\d\d|aa|fd|canary`, info.Evidence["nft"].Text)
	assert.NotContains(t, asJSON(t, info.Evidence), "canary")
	assert.Equal(t, abi.StateOn, posture.Judge(info).Firewall.State)
	assert.Equal(t, "/home is on cifs, with no disk visible beneath it", posture.Judge(info).DiskEncryption.Detail)
}

func TestChainsWhoseNamesAreRedactedStillCount(t *testing.T) {
	const chains = "\tchain 1a {\n\t\tip saddr @bad drop\n\t}\n\tchain 2b {\n\t\taccept\n\t}\n"
	m := withRuleset(t, ruleset("inet", "policy accept;\n\t\tjump 1a", chains))
	assert.Equal(t, abi.StatePartial, judged(m).Firewall.State)
}

func TestFirewallRules(t *testing.T) {
	const docker = "\tchain FORWARD {\n\t\ttype filter hook forward priority filter; policy drop;\n\t\tcounter drop\n\t}\n"
	for text, want := range map[string]abi.State{
		"":                                      abi.StateOff,
		ruleset("ip", "policy accept;", docker): abi.StateOff,
		ruleset("inet", "policy accept;\n\t\ttcp dport 22 accept comment \"never drop this\"", ""):                       abi.StateOff,
		ruleset("inet", "policy drop;\n\t\ttcp dport 22 accept", ""):                                                     abi.StateOn,
		ruleset("inet", "policy accept;\n\t\treject with icmpx admin-prohibited", ""):                                    abi.StateOn,
		ruleset("ip", "policy drop;", "") + ruleset("ip6", "policy accept;\n\t\tcounter drop", ""):                       abi.StateOn,
		ruleset("inet", "policy drop;\n\t\tcounter accept\n\t\tdrop", ""):                                                abi.StatePartial,
		ruleset("ip", "policy drop;", ""):                                                                                abi.StatePartial,
		ruleset("inet", "policy accept;\n\t\tjump bans", "\tchain bans {\n\t\tip saddr @bad drop\n\t\tjump bans\n\t}\n"): abi.StatePartial,
	} {
		assert.Equal(t, want, judged(withRuleset(t, text)).Firewall.State, text)
	}
}

func TestFirewallWithoutTheRules(t *testing.T) {
	refused := errors.New("nft: Operation not permitted")
	for _, c := range []struct {
		files map[string]string
		err   error
		want  abi.State
	}{
		{map[string]string{}, nil, abi.StateOff},
		{map[string]string{}, refused, abi.StateUnknown},
		{map[string]string{"/proc/net/ip_tables_names": "filter\n"}, nil, abi.StateUnknown},
		{map[string]string{"/run/systemd/units/invocation:firewalld.service": "-> 1"}, refused, abi.StateOn},
		{map[string]string{"/run/systemd/units/invocation:ufw.service": "-> 1", "/etc/ufw/ufw.conf": "ENABLED=yes\n"}, refused, abi.StateOn},
		{map[string]string{"/run/systemd/units/invocation:ufw.service": "-> 1", "/etc/ufw/ufw.conf": "ENABLED=no\n"}, refused, abi.StateUnknown},
	} {
		c.files["/usr/sbin/nft"] = ""
		m := machineOf(t, c.files)
		m.run = func(string, ...string) ([]byte, error) { return nil, c.err }
		assert.Equal(t, c.want, judged(m).Firewall.State, c.files)
	}
}
