package posture

import (
	"slices"
	"strings"

	"cordon/modules/sdk"
)

// linuxFirewall judges the kernel's rules, which only root may read. For other users, a firewall
// service that is active is the evidence there is.
func (e evidence) linuxFirewall() sdk.Protection {
	why := e.failure("nft")
	if e["nft"].Missing {
		why = "nft is not installed"
	}
	if why == "" {
		rules := judgeRuleset(e.text("nft"))
		legacyTables := e.text("/proc/net/ip_tables_names") + e.text("/proc/net/ip6_tables_names")
		if rules.State == sdk.StateOn || legacyTables == "" {
			return rules
		}
		why = "legacy iptables is in use"
	}
	switch {
	case e.failure("firewalld.service") == "":
		return on("firewalld is active; its rules were not read")
	case e.failure("ufw.service") == "" && e.ufwIsEnabled():
		return on("ufw is enabled; its rules were not read")
	}
	return unknown("neither ufw nor firewalld is active, and the kernel's rules could not be read: %s", why)
}

// ufwIsEnabled reads the setting, because ufw's unit is active even when ufw is off.
func (e evidence) ufwIsEnabled() (enabled bool) {
	for line := range strings.Lines(e.text("/etc/ufw/ufw.conf")) {
		if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "ENABLED" {
			enabled = strings.TrimSpace(value) == "yes"
		}
	}
	return enabled
}

func (e evidence) linuxSecureBoot() sdk.Protection {
	const attributeBytes = 4 // which come before the value
	variable := e["/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"]
	switch {
	case variable.Missing:
		return unknown("no UEFI firmware with Secure Boot is visible: a legacy BIOS, a virtual machine or a container")
	case len(variable.Text) != attributeBytes+1:
		return unknown("the firmware's SecureBoot variable could not be read")
	}
	return firmwareSays(variable.Text[attributeBytes] == 1)
}

func (e evidence) securityModules() sdk.Protection {
	selinux, modules := e.text("/sys/fs/selinux/enforce"), e.text("/sys/kernel/security/lsm")
	switch {
	case selinux == "1":
		return on("SELinux is enforcing")
	case e.text("/sys/module/apparmor/parameters/enabled") == "Y":
		return on("AppArmor is enabled")
	case selinux == "0":
		return off("SELinux is permissive: it logs and blocks nothing")
	case modules != "" && !strings.Contains(modules, "selinux") && !strings.Contains(modules, "apparmor"):
		return off("neither SELinux nor AppArmor is among the kernel's security modules (%s)", modules)
	}
	return unknown("the kernel shows no SELinux or AppArmor state here")
}

// dmCrypt looks for encryption beneath the system and the home folders. Every disk under one must have it.
func (e evidence) dmCrypt() sdk.Protection {
	var encrypted, plain []string
	// Where there is a /sysroot, / is an image that is kept on it.
	_, image := e["mount /sysroot"]
	for _, point := range []string{"/", "/sysroot", "/home", "/var/home"} {
		mount, mounted := e["mount "+point]
		if !mounted || point == "/" && image {
			continue
		}
		lines := strings.Split(mount.Text, "\n")
		switch filesystem, disks := lines[0], lines[1:]; {
		case len(disks) == 0:
			return unknown("%s is on %s, with no disk visible beneath it", point, filesystem)
		case slices.ContainsFunc(disks, isPlain):
			plain = append(plain, point)
		default:
			encrypted = append(encrypted, point)
		}
	}
	switch yes, no := strings.Join(encrypted, " and "), strings.Join(plain, " and "); {
	case yes == "" && no == "":
		return unknown("the table of mounts could not be read")
	case no == "":
		return on("dm-crypt under %s", yes)
	case yes == "":
		return off("no dm-crypt under %s; encryption by the drive, a hypervisor or single folders is not visible", no)
	default:
		return partial("dm-crypt under %s but not under %s", yes, no)
	}
}

// isPlain reports that none of the device-mapper layers above a disk encrypts. Two of cryptsetup's only verify.
func isPlain(layers string) bool {
	return !slices.ContainsFunc(strings.Split(layers, "\t"), func(id string) bool {
		kind, byCryptsetup := strings.CutPrefix(id, "CRYPT-")
		return byCryptsetup && !strings.HasPrefix(kind, "VERITY") && !strings.HasPrefix(kind, "INTEGRITY")
	})
}
