package system

import (
	"slices"

	"golang.org/x/sys/windows/registry"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/system/powershell"
)

// installed lists the programs that Settings can uninstall, for the machine and for this user.
func (m *machine) installed() (abi.Installed, error) {
	const uninstall = `Microsoft\Windows\CurrentVersion\Uninstall`
	rows := slices.Concat(
		m.programs(registry.LOCAL_MACHINE, `Software\`+uninstall),
		m.programs(registry.LOCAL_MACHINE, `Software\WOW6432Node\`+uninstall),
		m.programs(registry.CURRENT_USER, `Software\`+uninstall),
	)
	m.gap("Store apps, portable programs, and those that other users installed for themselves")
	return abi.Installed{Platform: "windows", Rows: rows, Gaps: m.sentences()}, nil
}

func (m *machine) programs(root registry.Key, path string) (rows []abi.Package) {
	key, err := openKey(root, path)
	if m.failed(path, err) {
		return nil
	}
	defer key.Close()
	entries, err := key.ReadSubKeyNames(-1)
	m.failed(path, err)
	for _, entry := range entries {
		if name, _ := registryValue(key, entry, "DisplayName", registry.Key.GetStringValue); name != "" {
			version, _ := registryValue(key, entry, "DisplayVersion", registry.Key.GetStringValue)
			rows = append(rows, abi.Package{Manager: "windows", Name: name, Version: version})
		}
	}
	return rows
}

func (m *machine) updates() (abi.Updates, error) {
	pending := evidence(m.powerShell(powershell.UpdatesScript))
	return abi.Updates{Evidence: map[string]abi.Evidence{"powershell": pending}}, nil
}
