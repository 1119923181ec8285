package system

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/internal/winapi"
	"cordon/hostfuncs/system/powershell"
	"cordon/hostfuncs/trail"
)

func (m machine) describe(ctx context.Context, info *abi.HostInfo) {
	const versionKey, firstWindows11 = `SOFTWARE\Microsoft\Windows NT\CurrentVersion`, 22000
	version := windows.RtlGetVersion()
	info.OS, info.PatchLevel = "Windows", fmt.Sprintf("build %d.%d.%d", version.MajorVersion, version.MinorVersion, version.BuildNumber)
	if key, err := openKey(registry.LOCAL_MACHINE, versionKey); err == nil {
		defer key.Close()
		info.OS = strings.TrimSpace(text(key, "ProductName") + " " + text(key, "DisplayVersion"))
		if version.BuildNumber >= firstWindows11 { // whose registry still says 10
			info.OS = strings.Replace(info.OS, "Windows 10", "Windows 11", 1)
		}
		if revision, _, err := key.GetIntegerValue("UBR"); err == nil {
			info.PatchLevel += fmt.Sprintf(".%d", revision)
		}
	}
	info.UptimeSeconds = int64(windows.DurationSinceBoot().Seconds())
	token := windows.GetCurrentProcessToken()
	info.User, info.Elevated = tokenUser(token, accounts{}), token.IsElevated()
	info.SecureBoot = secureBoot()
	output, err := m.powerShell(ctx, powershell.PostureScript)
	powershell.ReadPosture(info, output, err)
}

func secureBoot() abi.Protection {
	var enabled uint64
	key, err := openKey(registry.LOCAL_MACHINE, `SYSTEM\CurrentControlSet\Control\SecureBoot\State`)
	if err == nil {
		defer key.Close()
		enabled, _, err = key.GetIntegerValue("UEFISecureBootEnabled")
	}
	switch {
	case errors.Is(err, registry.ErrNotExist):
		return protection(abi.StateUnknown, "Windows records no Secure Boot state, as on a legacy BIOS")
	case err != nil:
		return protection(abi.StateUnknown, "the registry could not be read: %v", err)
	case enabled == 1:
		return protection(abi.StateOn, "reported by the UEFI firmware")
	}
	return protection(abi.StateOff, "reported by the UEFI firmware")
}

func (m machine) defender(ctx context.Context) (abi.Defender, error) {
	output, err := m.powerShell(ctx, powershell.DefenderScript)
	if err != nil {
		return abi.Defender{}, err
	}
	return powershell.ReadDefender(output)
}

func readChannel(ctx context.Context, query string, visit func(xml string) bool) error {
	err := winapi.QueryEvents(ctx, query, visit)
	switch {
	case errors.Is(err, windows.ERROR_EVT_CHANNEL_NOT_FOUND):
		return abi.Errorf(abi.NotFound, "this machine has no such event channel; try System, Application or Security")
	case errors.Is(err, windows.ERROR_ACCESS_DENIED):
		return trail.Faultf("no_permission", abi.Denied,
			"Windows refused access to this channel; it needs an administrator or a member of Event Log Readers")
	}
	return err
}

// powerShell runs a constant script. Windows says where its system folder is; the environment could lie.
func (m machine) powerShell(ctx context.Context, script string) ([]byte, error) {
	system, err := windows.GetSystemDirectory()
	if err != nil {
		return nil, err
	}
	return m.run(ctx, filepath.Join(system, `WindowsPowerShell\v1.0\powershell.exe`), "-NoLogo", "-NoProfile", "-NonInteractive", "-Command", script)
}

// isolate gives a program no window, and no variables but the machine's and this user's folders.
func isolate(cmd *exec.Cmd) {
	cmd.Env = append([]string{"PATH=" + cmd.Dir}, machineVariables()...)
	for _, name := range []string{"TEMP", "TMP", "USERPROFILE", "APPDATA", "LOCALAPPDATA"} {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}

func openKey(root registry.Key, path string) (registry.Key, error) {
	return registry.OpenKey(root, path, registry.QUERY_VALUE|registry.ENUMERATE_SUB_KEYS|registry.WOW64_64KEY)
}

func text(key registry.Key, name string) string {
	value, _, _ := key.GetStringValue(name)
	return value
}
