package winapi

import (
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

// MachineVariables returns, as NAME=value, the environment variables that name the same folder for
// every user. It asks Windows, because MCP hosts leave most of them out of a server's environment.
// A folder that Windows does not have is left out.
func MachineVariables() []string {
	root, err := windows.GetSystemWindowsDirectory()
	if err != nil {
		return nil
	}
	drive := filepath.VolumeName(root)
	variables := []string{
		"SystemRoot=" + root,
		"windir=" + root,
		"SystemDrive=" + drive,
		"ComSpec=" + filepath.Join(root, "system32", "cmd.exe"),
	}
	for name, id := range machineFolders {
		folder, err := windows.KnownFolderPath(id, windows.KF_FLAG_DONT_VERIFY)
		if err == nil {
			// Windows stores some of these under %SystemDrive%, which it too looks up in our environment.
			variables = append(variables, name+"="+strings.Replace(folder, "%SystemDrive%", drive, 1))
		}
	}
	return variables
}

var machineFolders = map[string]*windows.KNOWNFOLDERID{
	"ProgramData":             windows.FOLDERID_ProgramData,
	"ALLUSERSPROFILE":         windows.FOLDERID_ProgramData,
	"PUBLIC":                  windows.FOLDERID_Public,
	"ProgramFiles":            windows.FOLDERID_ProgramFiles,
	"ProgramFiles(x86)":       windows.FOLDERID_ProgramFilesX86,
	"ProgramW6432":            windows.FOLDERID_ProgramFilesX64,
	"CommonProgramFiles":      windows.FOLDERID_ProgramFilesCommon,
	"CommonProgramFiles(x86)": windows.FOLDERID_ProgramFilesCommonX86,
}
