package system

import (
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sys/windows"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/internal/winapi"
)

// machineVariables mean the same for every user. No other variable is expanded: it would get our
// value and not its user's, and a Run key could name one that holds a secret of the server's.
var machineVariables = sync.OnceValue(winapi.MachineVariables)

// expand replaces a machine-wide variable at the start of a path or command.
func expand(line string) string {
	path := strings.TrimLeft(line, ` "`)
	for _, entry := range machineVariables() {
		name, value, _ := strings.Cut(entry, "=")
		variable := "%" + name + "%"
		if len(path) >= len(variable) && strings.EqualFold(path[:len(variable)], variable) {
			return line[:len(line)-len(path)] + value + path[len(variable):]
		}
	}
	return line
}

// onLocalDisk keeps us from looking at a share, which would send this user's credentials to
// whichever machine a registry value names.
func onLocalDisk(path string) bool {
	volume := filepath.VolumeName(path)
	if len(volume) != len("C:") || !filepath.IsAbs(path) {
		return false
	}
	root, err := windows.UTF16PtrFromString(volume + `\`)
	return err == nil && windows.GetDriveType(root) == windows.DRIVE_FIXED
}

func isLocalFile(path string) bool {
	if !onLocalDisk(path) {
		return false
	}
	info, err := os.Lstat(path)
	return err == nil && !info.IsDir()
}

// checked notes whether the program's file is gone.
func checked(program abi.Executable) abi.Executable {
	program.Deleted = onLocalDisk(program.Path) && !strings.Contains(program.Path, "%") && missing(program.Path) && missing(program.Path+".exe")
	return program
}

// commandProgram describes the program of a command line from the registry.
func commandProgram(line string) abi.Executable {
	return checked(windowsCommand(strings.TrimPrefix(expand(line), `\??\`), isLocalFile))
}
