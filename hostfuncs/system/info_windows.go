package system

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/internal/winapi"
	"cordon/hostfuncs/system/powershell"
	"cordon/hostfuncs/trail"
)

const (
	controlKey      = `SYSTEM\CurrentControlSet\Control\`
	servicesKey     = `SYSTEM\CurrentControlSet\Services\`
	rdpPolicyKey    = `SOFTWARE\Policies\Microsoft\Windows NT\Terminal Services`
	systemPolicyKey = `SOFTWARE\Microsoft\Windows\CurrentVersion\Policies\System`
)

// evidenceValues are numbers in the machine's registry, by their names as evidence.
var evidenceValues = map[string]struct{ key, name string }{
	"UEFISecureBootEnabled":         {controlKey + `SecureBoot\State`, "UEFISecureBootEnabled"},
	"fDenyTSConnections":            {controlKey + `Terminal Server`, "fDenyTSConnections"},
	"UserAuthentication":            {controlKey + `Terminal Server\WinStations\RDP-Tcp`, "UserAuthentication"},
	"policy fDenyTSConnections":     {rdpPolicyKey, "fDenyTSConnections"},
	"policy UserAuthentication":     {rdpPolicyKey, "UserAuthentication"},
	"SMB1":                          {servicesKey + `LanmanServer\Parameters`, "SMB1"},
	"srv Start":                     {servicesKey + `srv`, "Start"},
	"mrxsmb10 Start":                {servicesKey + `mrxsmb10`, "Start"},
	"EnableLUA":                     {systemPolicyKey, "EnableLUA"},
	"ConsentPromptBehaviorAdmin":    {systemPolicyKey, "ConsentPromptBehaviorAdmin"},
	"LocalAccountTokenFilterPolicy": {systemPolicyKey, "LocalAccountTokenFilterPolicy"},
}

func sshFolder() string { return filepath.ToSlash(expand(`%ProgramData%\ssh`)) }

func (m *machine) describe(info *abi.HostInfo) {
	const versionKey, firstWindows11 = `SOFTWARE\Microsoft\Windows NT\CurrentVersion`, 22000
	version := windows.RtlGetVersion()
	name, _ := machineValue(versionKey, "ProductName", registry.Key.GetStringValue)
	release, _ := machineValue(versionKey, "DisplayVersion", registry.Key.GetStringValue)
	info.OS = strings.TrimSpace(cmp.Or(name, "Windows") + " " + release)
	if version.BuildNumber >= firstWindows11 { // whose registry still says 10
		info.OS = strings.Replace(info.OS, "Windows 10", "Windows 11", 1)
	}
	info.PatchLevel = fmt.Sprintf("build %d.%d.%d", version.MajorVersion, version.MinorVersion, version.BuildNumber)
	if revision, err := machineValue(versionKey, "UBR", registry.Key.GetIntegerValue); err == nil {
		info.PatchLevel += fmt.Sprintf(".%d", revision)
	}
	info.UptimeSeconds = int64(windows.DurationSinceBoot().Seconds())
	token := windows.GetCurrentProcessToken()
	info.User, info.Elevated = m.tokenUser(token), token.IsElevated()
	info.LastUpdate = string(abi.StateUnknown)

	for source, value := range evidenceValues {
		number, err := machineValue(value.key, value.name, registry.Key.GetIntegerValue)
		info.Evidence[source] = evidence(fmt.Sprint(number), err)
	}
	info.Evidence["powershell"] = evidence(m.powerShell(powershell.PostureScript))
}

func (m *machine) defender() (abi.Defender, error) {
	answer := powershell.Read(m.powerShell(powershell.DefenderScript))
	if len(answer.Defender) == 0 {
		return abi.Defender{}, errors.New("Defender did not answer: " + answer.Why("defender"))
	}
	return answer.Defender[0], nil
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
func (m *machine) powerShell(script string) ([]byte, error) {
	system, err := windows.GetSystemDirectory()
	if err != nil {
		return nil, err
	}
	program := filepath.Join(system, `WindowsPowerShell\v1.0\powershell.exe`)
	return m.run(program, "-NoLogo", "-NoProfile", "-NonInteractive", "-Command", script)
}

func openKey(root registry.Key, path string) (registry.Key, error) {
	return registry.OpenKey(root, path, registry.QUERY_VALUE|registry.ENUMERATE_SUB_KEYS|registry.WOW64_64KEY)
}

// A getter is one of registry.Key's methods that read a value.
type getter[Value any] func(key registry.Key, name string) (Value, uint32, error)

// registryValue reads one value.
func registryValue[Value any](root registry.Key, path, name string, get getter[Value]) (value Value, _ error) {
	key, err := openKey(root, path)
	if err != nil {
		return value, err
	}
	defer key.Close()
	value, _, err = get(key, name)
	return value, err
}

func machineValue[Value any](path, name string, get getter[Value]) (Value, error) {
	return registryValue(registry.LOCAL_MACHINE, path, name, get)
}
