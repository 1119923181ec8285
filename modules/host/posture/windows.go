package posture

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"cordon/modules/sdk"
)

func (e evidence) windowsSecureBoot() sdk.Protection {
	const value = "UEFISecureBootEnabled"
	switch {
	case e[value].Missing:
		return unknown("Windows records no Secure Boot state, as on a legacy BIOS")
	case e.failure(value) != "":
		return unknown("the registry could not be read: %s", e.failure(value))
	}
	return firmwareSays(e.text(value) == "1")
}

// answer is the output of the host's PowerShell script. Each section is a list, or has its reason in Errors.
type answer struct {
	Defender []struct {
		Mode     string `json:"AMRunningMode"`
		RealTime bool   `json:"RealTimeProtectionEnabled"`
	}
	Firewall          []struct{ Name, Enabled, DefaultInboundAction string }
	AntivirusProducts []product
	FirewallProducts  []product
	BitLocker         []*int
	Updates           []string
	Errors            map[string]string

	// failure is why there is no section at all.
	failure string
}

func (e evidence) powerShell() (a answer) {
	if failure := e.failure("powershell"); failure != "" {
		return answer{failure: failure}
	}
	output := strings.TrimSpace(strings.TrimPrefix(e.text("powershell"), "\ufeff"))
	if output == "" {
		return answer{failure: "PowerShell gave no output"}
	}
	if err := json.Unmarshal([]byte(output), &a); err != nil {
		return answer{failure: "PowerShell's output could not be read: " + err.Error()}
	}
	return a
}

// why says why a section is missing.
func (a answer) why(section string) string {
	reason, _, _ := strings.Cut(strings.TrimSpace(a.Errors[section]), "\n")
	return cmp.Or(a.failure, sdk.Clip(strings.TrimSpace(reason), 160), "Windows gave no answer")
}

// product is an entry in Windows Security Center.
type product struct {
	DisplayName  string
	ProductState uint32
}

// The bits of productState are not documented, but every inventory tool reads them this way.
func (p product) on() bool       { return p.ProductState&0xf000 == 0x1000 }
func (p product) outdated() bool { return p.ProductState&0x00f0 != 0 }

// lastUpdate is the day and name of the newest hotfix, or empty.
func (a answer) lastUpdate() string { return slices.Max(append(a.Updates, "")) }

func (a answer) firewall() sdk.Protection {
	if a.failure != "" {
		return unknown("%s", a.failure)
	}
	var profiles []string
	counts := map[string]int{}
	for _, profile := range a.Firewall {
		state := "unknown"
		switch {
		case profile.Enabled == "False":
			state = "off"
		case profile.Enabled == "True" && profile.DefaultInboundAction == "Allow":
			state = "on but allows inbound by default"
		case profile.Enabled == "True":
			state = "on"
		}
		counts[state]++
		profiles = append(profiles, profile.Name+" "+state)
	}
	detail := "Windows Firewall: " + cmp.Or(strings.Join(profiles, ", "), a.why("firewall"))
	other := slices.IndexFunc(a.FirewallProducts, product.on)
	switch {
	case len(profiles) > 0 && counts["on"] == len(profiles):
		return on("%s", detail)
	case other >= 0:
		return on("%s is on; %s", a.FirewallProducts[other].DisplayName, detail)
	case len(profiles) == 0 || counts["unknown"] > 0:
		return unknown("%s", detail)
	case counts["off"] == len(profiles):
		return off("%s", detail)
	}
	return partial("%s", detail)
}

func (a answer) antivirus() sdk.Protection {
	var current, outdated, idle []string
	for _, product := range a.AntivirusProducts {
		switch {
		case !product.on():
			idle = append(idle, product.DisplayName)
		case product.outdated():
			outdated = append(outdated, product.DisplayName)
		default:
			current = append(current, product.DisplayName)
		}
	}
	switch {
	case a.failure != "":
		return unknown("%s", a.failure)
	case len(current) > 0:
		return on("%s", strings.Join(current, ", "))
	case len(outdated) > 0:
		return partial("signatures are out of date: %s", strings.Join(outdated, ", "))
	case len(a.Defender) > 0 && a.Defender[0].RealTime && !strings.Contains(a.Defender[0].Mode, "Passive"):
		return on("Microsoft Defender real-time protection")
	case len(idle) > 0:
		return off("installed but not protecting: %s", strings.Join(idle, ", "))
	// Windows Server has no Security Center, so another product may be running unseen.
	case len(a.Defender) > 0:
		return unknown("Defender is not protecting in real time; other products: %s", a.why("antivirusProducts"))
	}
	return unknown("Defender: %s; other products: %s", a.why("defender"), a.why("antivirusProducts"))
}

func (a answer) encryption() sdk.Protection {
	if a.failure != "" {
		return unknown("%s", a.failure)
	}
	if len(a.BitLocker) == 0 || a.BitLocker[0] == nil {
		return unknown("BitLocker: %s", a.why("bitlocker"))
	}
	const subject = "BitLocker on the system drive is "
	switch code := *a.BitLocker[0]; code {
	case 1, 6:
		return on(subject + "on")
	case 2:
		return off(subject + "off; other encryption products are not visible")
	case 3:
		return partial(subject + "still encrypting")
	case 4:
		return partial(subject + "decrypting")
	case 5:
		return partial(subject + "suspended")
	case 8:
		return partial(subject + "waiting for activation")
	default:
		return unknown("BitLocker is not offered for the system drive, or its state is new (code %d)", code)
	}
}
