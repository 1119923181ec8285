package system

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"cordon/hostfuncs/abi"
)

func TestTemporaryFolders(t *testing.T) {
	for _, path := range []string{
		"/tmp/x", "/var/tmp/.hidden/x", "/dev/shm/x", "/private/tmp/x", "/private/var/folders/zz/abc/T/x", "--config=/tmp/x",
		`C:\Users\a\AppData\Local\Temp\x.exe`, `c:\windows\TEMP\x.exe`, `C:\Windows\SystemTemp\x.exe`, `D:\Temp\x.exe`, `%TEMP%\x.exe`, `%LOCALAPPDATA%\Temp\x.exe`,
	} {
		assert.True(t, inTemporaryFolder(path), path)
	}
	for _, path := range []string{"/usr/bin/systemd-tmpfiles", "/tmpfs/x", "/home/a/tmp/x", `C:\Templates\x.exe`, `C:\Program Files\Tempo\x.exe`, ""} {
		assert.False(t, inTemporaryFolder(path), path)
	}
}

func TestWindowsCommandsLoseTheirArguments(t *testing.T) {
	files := []string{`C:\Program Files\Acme Tools\my agent.exe`, `C:\Windows\system32\svchost.exe`, `C:\tools\sync.exe`, `C:\Hijacked.exe`}
	for line, want := range map[string]abi.Executable{
		`"C:\Program Files\Acme Tools\my agent.exe" --key ` + canary: {Path: files[0]},
		`C:\Program Files\Acme Tools\my agent.exe --key ` + canary:   {Path: files[0], Unquoted: true},
		`C:\Program Files\Acme Tools\my agent ` + canary:             {Path: `C:\Program Files\Acme Tools\my agent`, Unquoted: true},
		`C:\Windows\system32\svchost.exe -k netsvcs -p`:              {Path: files[1]},
		"C:\\Windows\\system32\\svchost.exe\t" + canary:              {Path: files[1]},
		`C:\tools\sync ` + canary + ` other.exe`:                     {Path: `C:\tools\sync`},
		`C:\gone\sync ` + canary + ` other.exe`:                      {Path: `C:\gone\sync`},
		`C:\gone\sync ` + canary + ` D:\bin\other.exe`:               {Path: `C:\gone\sync`},
		`C:\gone\sync -p ` + canary + ` bin\other.exe`:               {Path: `C:\gone\sync`},
		`C:\Program Files (x86)\Gone\gone.exe /p:` + canary:          {Path: `C:\Program Files (x86)\Gone\gone.exe`, Unquoted: true},
		`C:\Hijacked Files\real.exe ` + canary:                       {Path: `C:\Hijacked`, Unquoted: true},
		`"C:\tools\sync.exe ` + canary:                               {Path: files[2]},
		`rundll32 ` + canary + `\x.exe`:                              {Path: "rundll32"},
		`wscript.exe %TEMP%\` + canary + `.vbs`:                      {Path: "wscript.exe", TemporaryArgument: true},
		`C:\Windows\Temp\x.exe`:                                      {Path: `C:\Windows\Temp\x.exe`, Temporary: true},
		``:                                                           {},
	} {
		assert.Equal(t, want, windowsCommand(line, func(path string) bool { return slices.Contains(files, path) }), line)
	}
}

// The arguments are any text at all. The program is one that quotes, its file or its suffix marks off.
func FuzzWindowsArgumentsStayHidden(f *testing.F) {
	for _, text := range []string{"", `"`, ` bin\other.exe`, `.exe `, "\t", `" "C:\a.exe`, `%TEMP%\`} {
		f.Add(text)
	}
	files := []string{`C:\Program Files\Acme Tools\my agent.exe`, `C:\tools\sync.exe`}
	f.Fuzz(func(t *testing.T, text string) {
		for _, program := range []string{
			files[0], `C:\tools\sync`, `"C:\gone\my tool"`, `C:\Program Files\Gone\gone.exe`, `rundll32`,
		} {
			for _, separator := range []string{" ", "\t"} {
				line := program + separator + text + canary + text
				found := windowsCommand(line, func(path string) bool { return slices.Contains(files, path) })
				assert.Equal(t, strings.Trim(program, `"`), found.Path, line)
			}
		}
	})
}
