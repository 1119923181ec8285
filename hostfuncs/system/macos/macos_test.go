package macos

import (
	"fmt"
	"net/netip"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"howett.net/plist"

	"cordon/hostfuncs/abi"
	"cordon/modules/host/posture"
)

func TestTheStatusCommandsAreThoseThatAreJudged(t *testing.T) {
	info := abi.HostInfo{Platform: "darwin", Evidence: map[string]abi.Evidence{}}
	for program := range StatusCommands {
		info.Evidence[path.Base(program)] = abi.Evidence{Error: "it was run"}
	}
	info = posture.Judge(info)
	for _, p := range []abi.Protection{info.Firewall, info.DiskEncryption, info.Antivirus, info.AccessControl} {
		assert.Contains(t, p.Detail, "it was run")
	}
}

func TestJobs(t *testing.T) {
	file := struct {
		Label            string
		ProgramArguments []string
		KeepAlive        struct{ SuccessfulExit bool }
		StartInterval    int
	}{Label: "com.example.sync", ProgramArguments: []string{"/tmp/sync", "--key", "k"}, StartInterval: 60}
	for _, format := range []int{plist.XMLFormat, plist.BinaryFormat} {
		data, err := plist.Marshal(file, format)
		require.NoError(t, err)
		job, err := ReadJob(string(data))
		require.NoError(t, err)
		assert.Equal(t, Job{Label: file.Label, Program: "/tmp/sync", Arguments: []string{"--key", "k"}, Trigger: "schedule"}, job)

		_, err = ReadJob(string(data[:len(data)/2]))
		assert.EqualError(t, err, "not a valid launchd property list")
	}
}

func TestLoadedServices(t *testing.T) {
	loaded, err := ReadLoaded([]byte("system = {\n\ttype = system\n\tservices = {\n\t\t     312      - \tcom.apple.logd\n\t\t       0   (pe) \tcom.example.idle\n\t}\n\tunmanaged processes = {\n\t\ta b c\n\t}\n}\n"))
	require.NoError(t, err)
	assert.Equal(t, map[string]int{"com.apple.logd": 312, "com.example.idle": 0}, loaded)
	_, err = ReadLoaded([]byte("something new"))
	assert.Error(t, err)
}

func TestListeners(t *testing.T) {
	listeners, unreadable, err := ReadListeners([]byte(`Active Internet connections (including servers)
Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  127.0.0.1.50211        127.0.0.1.631          ESTABLISHED
tcp4       0      0  *.22                   *.*                    LISTEN
tcp46      0      0  *.8080                 *.*                    LISTEN
tcp6       0      0  ::1.631                *.*                    LISTEN
`))
	require.NoError(t, err)
	assert.Zero(t, unreadable)
	at := netip.MustParseAddrPort
	assert.Equal(t, []netip.AddrPort{at("0.0.0.0:22"), at("[::]:8080"), at("[::1]:631")}, listeners)
	assert.Equal(t, map[netip.AddrPort]int{at("[::]:8080"): 501, at("[::1]:631"): 501, at("0.0.0.0:22"): 77},
		ReadOwners([]byte("p501\nf5\ntIPv6\nn*:8080\nf6\ntIPv6\nn[::1]:631\np77\nf3\ntIPv4\nn*:22\n")))
	_, _, err = ReadListeners(nil)
	assert.Error(t, err)
}

const netstatHeading = "Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)\n"

// netstatRow prints a listener with the widths of Apple's netstat, given NetstatOptions.
func netstatRow(listener netip.AddrPort) string {
	addressWidth, columnWidth := 16, 22
	if strings.Contains(NetstatOptions, "l") {
		addressWidth, columnWidth = 39, 45
	}
	local := fmt.Sprintf("%.*s.%d", addressWidth, listener.Addr(), listener.Port())
	return fmt.Sprintf("tcp6       0      0  %-*s %-*s LISTEN\n", columnWidth, local, columnWidth, "*.*")
}

func TestLongAddressesComeWhole(t *testing.T) {
	for _, address := range []string{
		"[fe80::aede:48ff:fe00:1122%en5]:49152",
		"[2001:db8:1234::abcd]:22", // cut short, it would read as another address
	} {
		want := netip.MustParseAddrPort(address)
		listeners, _, err := ReadListeners([]byte(netstatHeading + netstatRow(want)))
		require.NoError(t, err)
		assert.Equal(t, []netip.AddrPort{want}, listeners)
	}
}

func TestAnOddRowIsCountedAndTheRestAreListed(t *testing.T) {
	listeners, unreadable, err := ReadListeners([]byte(netstatHeading + `
tcp6       0      0  fe80::aede:48ff:.49152 *.*                    LISTEN
tcp4       0      0  *.22                   *.*                    LISTEN
tcp4       0      0  192.168.100.200.8080*.*                       LISTEN
`))
	require.NoError(t, err)
	assert.Equal(t, []netip.AddrPort{netip.MustParseAddrPort("0.0.0.0:22")}, listeners)
	assert.Equal(t, 2, unreadable)
}

func TestAJobsTriggerAndWhetherItIsDisabled(t *testing.T) {
	for keys, want := range map[string]Job{
		"<key>RunAtLoad</key><true/><key>Disabled</key><false/>": {Trigger: "load"},
		"<key>KeepAlive</key><true/><key>Disabled</key><true/>":  {Trigger: "load", Disabled: true},
		"<key>RunAtLoad</key><false/><key>Disabled</key><dict/>": {Trigger: "on demand"},
		"<key>StartCalendarInterval</key><array><dict/></array>": {Trigger: "schedule"},
	} {
		job, err := ReadJob("<plist><dict>" + keys + "</dict></plist>")
		require.NoError(t, err)
		assert.Equal(t, want, job, keys)
	}
}

func TestUDPListenersHaveAPortAndNoPeer(t *testing.T) {
	listeners, unreadable, err := ReadListeners([]byte(netstatHeading + `
udp4       0      0  *.5353                 *.*
udp4       0      0  *.*                    *.*
udp4       0      0  10.0.0.2.50000         10.0.0.1.53
`))
	require.NoError(t, err)
	assert.Zero(t, unreadable)
	assert.Equal(t, []netip.AddrPort{netip.MustParseAddrPort("0.0.0.0:5353")}, listeners)
}

func TestUsersAndVersions(t *testing.T) {
	assert.Equal(t, []abi.Account{{Name: "_www", ID: "70"}, {Name: "owner", ID: "501", Groups: []string{"admin"}}},
		ReadUsers([]byte("_www      70\nowner     501\n"), []byte("GroupMembership: root owner\n")))
	assert.Equal(t, "18.3", ReadVersion(
		`<plist><dict><key>CFBundleShortVersionString</key><string>18.3</string></dict></plist>`))
	assert.Empty(t, ReadVersion("bplist00"))
}
