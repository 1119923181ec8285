package system

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"cordon/hostfuncs/abi"
)

// evidenceFiles hold no secret, so a module gets them as they are.
var evidenceFiles = []string{
	"/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c",
	"/sys/fs/selinux/enforce", "/sys/module/apparmor/parameters/enabled", "/sys/kernel/security/lsm",
	"/proc/net/ip_tables_names", "/proc/net/ip6_tables_names", "/etc/ufw/ufw.conf",
}

var packageDatabases = []string{
	"/var/lib/dpkg/status", "/var/lib/pacman/local", "/lib/apk/db/installed",
	"/var/lib/rpm/rpmdb.sqlite", "/var/lib/rpm/Packages.db", "/var/lib/rpm/Packages",
}

func (m *machine) describe(info *abi.HostInfo) {
	m.describeUnix(info, packageDatabases...)
	info.OS = cmp.Or(m.osRelease("PRETTY_NAME"), "Linux")
	var kernel unix.Utsname
	if unix.Uname(&kernel) == nil {
		info.PatchLevel = "kernel " + unix.ByteSliceToString(kernel.Release[:])
	}
	var counters unix.Sysinfo_t
	if unix.Sysinfo(&counters) == nil {
		info.UptimeSeconds = int64(counters.Uptime) //nolint:unconvert // It has 32 bits on some machines.
	}

	for _, file := range evidenceFiles {
		info.Evidence[file] = evidence(m.read(file))
	}
	for _, unit := range []string{"firewalld.service", "ufw.service"} {
		info.Evidence[unit] = evidence(os.Readlink(m.root + activeUnit + unit))
	}
	nft := "/usr/sbin/nft"
	if missing(m.root + nft) {
		nft = "/sbin/nft"
	}
	ruleset, err := m.run(nft, "--terse", "--stateless", "list", "ruleset")
	info.Evidence["nft"] = evidence(redactRuleset(string(ruleset)), err)
	m.describeMounts(info.Evidence)
}

// osRelease returns a value of os-release, or nothing.
func (m *machine) osRelease(key string) string {
	text, err := m.read("/etc/os-release")
	if err != nil {
		text, _ = m.read("/usr/lib/os-release")
	}
	release := settings{}
	release.parse(text)
	return strings.Trim(release.last(key), `"'`)
}

// rulesetValue matches a comment, quoted text, a number or an address.
var rulesetValue = lazyRegexp(`comment ".*|(target )?"[^"\n]*"?|[ \t]\[?([0-9]|[[:xdigit:]]*:)\S*`)

// redactRuleset leaves the shape of the rules. Their values say who is let in, and how to knock.
func redactRuleset(ruleset string) string {
	return rulesetValue().ReplaceAllStringFunc(ruleset, func(value string) string {
		if value == `target "REJECT"` { // which is how nft prints that target of iptables
			return value
		}
		return " _"
	})
}

// describeMounts says what lies beneath the system and the home folders. Other mounts, and the
// sources and options of these, can name accounts and hold passwords.
func (m *machine) describeMounts(found map[string]abi.Evidence) {
	const device, point, kind, source = 2, 4, 0, 1
	table, _ := os.ReadFile(m.root + "/proc/self/mountinfo")
	for line := range strings.Lines(string(table)) {
		before, after, _ := strings.Cut(line, " - ")
		// The kernel escapes a space in a name, but not Unicode's other spaces.
		mount, filesystem := strings.Split(before, " "), strings.Split(after, " ")
		if len(mount) <= point || len(filesystem) <= source || !slices.Contains(systemMounts, mount[point]) {
			continue
		}
		block := "/sys/dev/block/" + mount[device]
		if missing(m.root + block) { // btrfs gives a number that names no device
			node, _ := filepath.EvalSymlinks(m.root + filesystem[source])
			block = "/sys/class/block/" + path.Base(cmp.Or(node, "none"))
		}
		lines := append([]string{filesystem[kind]}, m.disksUnder(block, "", 0)...)
		found["mount "+mount[point]] = abi.Evidence{Text: strings.Join(lines, "\n")}
	}
}

var systemMounts = []string{"/", "/sysroot", "/home", "/var/home"}

// disksUnder follows a device down through LVM and RAID. For each disk beneath it, it gives
// the device-mapper ids of the layers on the way, each after a tab.
func (m *machine) disksUnder(block, above string, depth int) (disks []string) {
	const maxDepth = 8
	if depth == 0 && missing(m.root+block) {
		return nil
	}
	id, _ := m.read(block + "/dm/uuid")
	layers := above + "\t" + strings.TrimSpace(id)
	lower := m.list(block + "/slaves")
	if len(lower) == 0 || depth == maxDepth {
		return []string{layers}
	}
	for _, device := range lower {
		disks = append(disks, m.disksUnder(device, layers, depth+1)...)
	}
	return disks
}
