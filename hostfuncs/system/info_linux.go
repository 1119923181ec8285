package system

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"cordon/hostfuncs/abi"
)

func (m machine) describe(ctx context.Context, info *abi.HostInfo) {
	describeUser(info)
	release := settings{}
	for _, file := range []string{"/usr/lib/os-release", "/etc/os-release"} {
		text, _ := m.read(file)
		release.parse(text)
	}
	if info.OS = strings.Trim(release.last("PRETTY_NAME"), `"'`); info.OS == "" {
		info.OS = "Linux"
	}
	var kernel unix.Utsname
	if unix.Uname(&kernel) == nil {
		info.PatchLevel = "kernel " + unix.ByteSliceToString(kernel.Release[:])
	}
	var counters unix.Sysinfo_t
	if unix.Sysinfo(&counters) == nil {
		info.UptimeSeconds = int64(counters.Uptime) //nolint:unconvert // It has 32 bits on some machines.
	}
	if info.LastUpdate = m.lastPackageChange(); info.LastUpdate == "" {
		info.Gaps = append(info.Gaps, "last update: no dpkg, rpm, pacman or apk database was found")
	}
	info.Firewall = m.firewall(ctx)
	info.DiskEncryption = m.diskEncryption()
	info.SecureBoot = m.secureBoot()
	info.AccessControl = m.accessControl()
}

func (m machine) lastPackageChange() string {
	for _, database := range []string{"/var/lib/dpkg/status", "/var/lib/rpm/rpmdb.sqlite", "/var/lib/rpm/Packages.db", "/var/lib/rpm/Packages", "/var/lib/pacman/local", "/lib/apk/db/installed"} {
		if info, err := os.Stat(m.root + database); err == nil {
			return info.ModTime().UTC().Format(time.DateOnly)
		}
	}
	return ""
}

// value reads a one-line file of the kernel's, or gives nothing.
func (m machine) value(file string) string {
	text, _ := m.read(file)
	return strings.TrimSpace(text)
}

func (m machine) secureBoot() abi.Protection {
	if missing(m.root + "/sys/firmware/efi") {
		return protection(abi.StateUnknown, "no UEFI firmware is visible: a legacy BIOS, a virtual machine or a container")
	}
	// Four bytes of attributes come before the value.
	variable, err := m.read("/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c")
	switch {
	case err != nil || len(variable) != 5:
		return protection(abi.StateUnknown, "the firmware's SecureBoot variable could not be read")
	case variable[4] == 1:
		return protection(abi.StateOn, "reported by the UEFI firmware")
	}
	return protection(abi.StateOff, "reported by the UEFI firmware")
}

func (m machine) accessControl() abi.Protection {
	selinux, modules := m.value("/sys/fs/selinux/enforce"), m.value("/sys/kernel/security/lsm")
	switch {
	case selinux == "1":
		return protection(abi.StateOn, "SELinux is enforcing")
	case m.value("/sys/module/apparmor/parameters/enabled") == "Y":
		return protection(abi.StateOn, "AppArmor is enabled")
	case selinux == "0":
		return protection(abi.StateOff, "SELinux is permissive: it logs and blocks nothing")
	case modules != "" && !strings.Contains(modules, "selinux") && !strings.Contains(modules, "apparmor"):
		return protection(abi.StateOff, "neither SELinux nor AppArmor is among the kernel's security modules (%s)", modules)
	}
	return protection(abi.StateUnknown, "the kernel shows no SELinux or AppArmor state here")
}

// diskEncryption looks for dm-crypt beneath the system and the home folders.
func (m machine) diskEncryption() abi.Protection {
	const device, mountPoint = 2, 4
	type mount struct{ device, kind, source string }
	mounts := map[string]mount{}
	table, _ := os.ReadFile(m.root + "/proc/self/mountinfo")
	for line := range strings.Lines(string(table)) {
		before, after, _ := strings.Cut(line, " - ")
		// The kernel escapes a space in a name, but not Unicode's other spaces.
		left, right := strings.Split(before, " "), strings.Split(after, " ")
		if len(left) > mountPoint && len(right) > 1 {
			mounts[left[mountPoint]] = mount{left[device], right[0], right[1]}
		}
	}
	var encrypted, plain []string
	for _, point := range []string{"/", "/sysroot", "/home", "/var/home"} {
		at, ok := mounts[point]
		if _, image := mounts["/sysroot"]; !ok || point == "/" && image {
			continue
		}
		block := "/sys/dev/block/" + at.device
		if missing(m.root + block) { // btrfs gives a number that names no device
			source, _ := filepath.EvalSymlinks(m.root + at.source)
			block = "/sys/class/block/" + path.Base(source)
			if source == "" || missing(m.root+block) {
				return protection(abi.StateUnknown, "%s is on %s, with no disk visible beneath it", point, at.kind)
			}
		}
		if m.encrypted(block, 0) {
			encrypted = append(encrypted, point)
		} else {
			plain = append(plain, point)
		}
	}
	switch yes, no := strings.Join(encrypted, " and "), strings.Join(plain, " and "); {
	case yes == "" && no == "":
		return protection(abi.StateUnknown, "the table of mounts could not be read")
	case no == "":
		return protection(abi.StateOn, "dm-crypt under %s", yes)
	case yes == "":
		return protection(abi.StateOff, "no dm-crypt under %s; encryption by the drive, a hypervisor or single folders is not visible", no)
	default:
		return protection(abi.StatePartial, "dm-crypt under %s but not under %s", yes, no)
	}
}

// encrypted follows a device down through LVM and RAID. Every disk beneath it must be encrypted.
func (m machine) encrypted(block string, depth int) bool {
	uuid := m.value(block + "/dm/uuid")
	if strings.HasPrefix(uuid, "CRYPT-") && !strings.HasPrefix(uuid, "CRYPT-VERITY") && !strings.HasPrefix(uuid, "CRYPT-INTEGRITY") {
		return true
	}
	beneath := m.list(block+"/slaves", &gaps{})
	return len(beneath) > 0 && depth < 8 && !slices.ContainsFunc(beneath, func(lower string) bool { return !m.encrypted(lower, depth+1) })
}
