package system

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
)

// without replaces each of some characters by a space.
func without(text, characters string) string {
	for _, c := range characters {
		text = strings.ReplaceAll(text, string(c), " ")
	}
	return text
}

// Whatever a unit's arguments, comments and other settings hold, its rows show its programs alone.
func FuzzUnitsGiveEachProgramAndNoSecret(f *testing.F) {
	for i, text := range []string{"", `\`, `"`, "'", " ; ", "ExecStart=", "#", "=", "\t", "\u00a0", "[Service]"} {
		f.Add(text, byte(i))
		f.Add(text, byte(i+1))
	}
	f.Fuzz(func(t *testing.T, text string, choice byte) {
		text = strings.ReplaceAll(without(text, "\n\r\x00"), `\`, `\\`)
		prefix := []string{"", "-", "@", "+!"}[choice%4]
		ending := []string{"\n", "\r\n", "\r"}[choice%3]
		unit := strings.NewReplacer("SECRET", text+canary+text, "PREFIX", prefix, "\n", ending).Replace(`[Service]
Description=SECRET
ExecStartPre=PREFIX/bin/first SECRET
Environment=KEY=SECRET
#ExecStart=SECRET
ExecStart=PREFIX"/opt/my app/second" SECRET \
; SECRET
  ExecStart=SECRET \
  User=SECRET
ExecStartPost=PREFIX/bin/third
SetCredential=key:SECRET
ExecStop=KEY=SECRET /bin/misplaced
`)
		const folder = "/etc/systemd/system/"
		t.Setenv("HOME", "/home/ana")
		m := machineOf(t, map[string]string{
			folder + "a.service":                         unit,
			folder + "a.service.d/key.conf":              "[Service]\nEnvironment=" + text + canary,
			folder + "multi-user.target.wants/a.service": "-> ../a.service",
			"/etc/xdg/autostart/a.desktop":               "Exec=fourth " + text + canary + "\nExec=" + canary,
		})
		services, err := listed(m, (*machine).services)
		require.NoError(t, err)
		autoruns, err := listed(m, (*machine).autoruns)
		require.NoError(t, err)
		require.NotContains(t, asJSON(t, services)+asJSON(t, autoruns), canary, unit)

		var programs []string
		for _, row := range autoruns.Rows {
			programs = append(programs, row.Executable.Path)
		}
		assert.Equal(t, []string{"/bin/first", "/opt/my app/second", "/bin/third", "", "fourth"}, programs, unit)
	})
}

// What a ruleset says in its comments, log prefixes and interface names decides nothing, and is not shown.
func FuzzQuotedTextDoesNotChangeAFirewallsState(f *testing.F) {
	for _, text := range []string{"", "in policy drop ", "a drop ", "a hook output ", "a comment b", " jump bans "} {
		f.Add(text)
	}
	const bans = "\tchain bans {\n\t\tip saddr @bad drop\n\t}\n"
	f.Fuzz(func(t *testing.T, text string) {
		quoted := `"` + without(text, "\"\n") + canary + `"`
		for rules, want := range map[string]abi.State{
			"policy accept;\n\t\tlog prefix TEXT":                        abi.StateOff,
			"policy accept;\n\t\tcomment TEXT":                           abi.StateOff,
			"policy accept;\n\t\tiifname TEXT accept comment TEXT":       abi.StateOff,
			"policy accept;\n\t\ttcp dport 23 log prefix TEXT drop":      abi.StatePartial,
			"policy accept;\n\t\tiifname TEXT xt target \"REJECT\"":      abi.StatePartial,
			"policy drop;\n\t\tiifname TEXT accept\n\t\tlog prefix TEXT": abi.StateOn,
		} {
			input := ruleset("inet", strings.ReplaceAll(rules, "TEXT", quoted), bans)
			info := judged(withRuleset(t, input))
			assert.Equal(t, want, info.Firewall.State, input)
			assert.NotContains(t, asJSON(t, info), canary)
		}
	})
}

// A process chooses its own name. That must not let it pass for the kernel's, or another user's.
func FuzzAProcessCannotForgeItsRow(f *testing.F) {
	for _, name := range []string{"kworker/0:1", "a\nUid:\t0\t0", "a\nState:\tZ", ") S 0 0 0 0 -1 2129984 ", "", `\`} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		name = name[:min(len(name), 64)]
		escaped := strings.NewReplacer(`\`, `\\`, "\n", `\n`).Replace(name) // as the kernel does in status alone
		m := machineOf(t, map[string]string{
			"/proc/70/status":  "Name:\t" + escaped + "\nState:\tS (sleeping)\nPPid:\t9\nUid:\t1\t4242424\t1\t1\n",
			"/proc/70/stat":    "70 (" + name + ") S 9 0 0 0 -1 4194560 0",
			"/proc/70/cmdline": canary + "\x00" + canary,
			"/proc/70/environ": "KEY=" + canary,
		})
		found, err := listed(m, (*machine).allProcesses)
		require.NoError(t, err)
		assert.Equal(t, []abi.Process{{PID: 70, ParentPID: 9, Name: escaped, User: "4242424"}}, found.Rows)
		assert.Contains(t, found.Gaps, hiddenExecutables+": 1")
	})
}

// A listener comes back as it was printed, whatever row comes before it.
func FuzzSocketTablesLoseNoListener(f *testing.F) {
	f.Add([]byte{127, 0, 0, 1}, uint16(631), "")
	f.Add(netip.MustParseAddr("2001:db8::1").AsSlice(), uint16(22), "0: 0:0 0:0 0A 0:0 0:0 0 0 0 5 1")
	f.Add(netip.MustParseAddr("::ffff:127.0.0.1").AsSlice(), uint16(65535), "0: 00000000:10000 0 0A 0 0 0 0 0 0")
	f.Fuzz(func(t *testing.T, raw []byte, port uint16, other string) {
		size := 4
		if len(raw) > size {
			size = 16
		}
		raw = slices.Concat(raw, make([]byte, size))[:size]
		table := fmt.Sprintf("heading\n%.1000s\n 1: ", other)
		for word := range slices.Chunk(raw, 4) {
			table += fmt.Sprintf("%08X", binary.NativeEndian.Uint32(word))
		}
		table += fmt.Sprintf(":%04X 00000000:0000 0A 0:0 0:0 0 4242424 0 77 1\n", port)

		found, err := listed(machineOf(t, map[string]string{"/proc/net/tcp": table}), (*machine).listeners)
		require.NoError(t, err)
		address, _ := netip.AddrFromSlice(raw)
		assert.Contains(t, found.Rows, abi.Listener{
			Address: address.Unmap().String(), Port: int(port), Exposed: !address.IsLoopback(), User: "4242424",
		})
	})
}

// Users can mount things, and name them. That says nothing about the disk beneath the system.
func FuzzAnotherMountDoesNotChangeDiskEncryption(f *testing.F) {
	for _, name := range []string{"", " - ext4 /dev/sda", "\n1 1 253:1 / / rw - ext4 a", "\u00a0/\u00a0", "\v/home\v"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		name = strings.NewReplacer(" ", `\040`, "\t", `\011`, "\n", `\012`, `\`, `\134`).Replace(name)
		m := machineOf(t, map[string]string{
			"/sys/dev/block/8:3/size":      "",
			"/sys/dev/block/253:1/dm/uuid": "CRYPT-LUKS2-abc\n",
			"/proc/self/mountinfo": "25 1 8:3 / / rw - ext4 /dev/sda3 rw\n" +
				fmt.Sprintf("26 25 253:1 /a%s /mnt/a%[1]s rw - ext4 a%[1]s rw\n", name),
		})
		assert.Equal(t, abi.StateOff, judged(m).DiskEncryption.State)
	})
}
