// Package posture judges a machine's defences from the evidence that the host collects. A defence is
// off only on evidence. Text that is not recognised makes it unknown, with the reason, and is never guessed at.
package posture

import (
	"fmt"
	"strings"

	"cordon/modules/sdk"
)

// Judge returns info with the state of each defence, and on Windows the last update, as its evidence shows them.
// A defence that the platform does not have is left zero.
func Judge(info sdk.HostInfo) sdk.HostInfo {
	found := evidence(info.Evidence)
	switch info.Platform {
	case "linux":
		info.Firewall, info.DiskEncryption = found.linuxFirewall(), found.dmCrypt()
		info.SecureBoot, info.AccessControl = found.linuxSecureBoot(), found.securityModules()
		info.Antivirus = sdk.Protection{}
	case "darwin":
		info.Firewall, info.DiskEncryption = applicationFirewall.read(found), fileVault.read(found)
		info.Antivirus, info.AccessControl = gatekeeper.read(found), integrityProtection.read(found)
		info.SecureBoot = unknown("not read on macOS; see Startup Security Utility")
	case "windows":
		answer := found.powerShell()
		info.Firewall, info.DiskEncryption = answer.firewall(), answer.encryption()
		info.Antivirus, info.SecureBoot = answer.antivirus(), found.windowsSecureBoot()
		info.AccessControl = sdk.Protection{}
		info.LastUpdate = answer.lastUpdate()
		if info.LastUpdate == "" {
			info.Gaps = append(info.Gaps, "last update: "+answer.why("updates"))
		}
	}
	return info
}

// evidence is by its source.
type evidence map[string]sdk.Evidence

// text is what a source gave, or nothing.
func (e evidence) text(source string) string { return strings.TrimSpace(e[source].Text) }

// failure is why a source gave nothing, or empty if it answered. One that the host did not try has failed.
func (e evidence) failure(source string) string {
	found, tried := e[source]
	if !tried {
		return "the host gave no evidence from " + source
	}
	return found.Error
}

func on(format string, args ...any) sdk.Protection  { return verdict(sdk.StateOn, format, args...) }
func off(format string, args ...any) sdk.Protection { return verdict(sdk.StateOff, format, args...) }

func partial(format string, args ...any) sdk.Protection {
	return verdict(sdk.StatePartial, format, args...)
}

func unknown(format string, args ...any) sdk.Protection {
	return verdict(sdk.StateUnknown, format, args...)
}

func verdict(state sdk.State, format string, args ...any) sdk.Protection {
	return sdk.Protection{State: state, Detail: fmt.Sprintf(format, args...)}
}

// firmwareSays is the state of Secure Boot, once the firmware has given it.
func firmwareSays(enabled bool) sdk.Protection {
	if enabled {
		return on("reported by the UEFI firmware")
	}
	return off("reported by the UEFI firmware")
}
