package main

import (
	"cmp"
	"slices"
	"strings"

	"cordon/modules/internal/evtx"
	"cordon/modules/sdk/record"
)

// sign is a reason to look at a command first. It is a hint, never a verdict.
type sign struct {
	reason string
	// One of the ways must hold, and a way holds if all its pieces are there.
	ways [][]*record.Text
}

// newSign takes each way as its pieces with + between them.
func newSign(reason string, ways ...string) sign {
	s := sign{reason: reason}
	for _, way := range ways {
		var pieces []*record.Text
		for piece := range strings.SplitSeq(way, "+") {
			pieces = append(pieces, record.NewText(piece))
		}
		s.ways = append(s.ways, pieces)
	}
	return s
}

func firstSign(signs []sign, text string) string {
	absent := func(piece *record.Text) bool { return record.Index(piece, text) < 0 }
	for _, s := range signs {
		for _, way := range s.ways {
			if !slices.ContainsFunc(way, absent) {
				return s.reason
			}
		}
	}
	return ""
}

var (
	folderSigns = []sign{
		newSign("runs from a temporary folder", `\temp\`, `\tmp\`, `%temp%`, `%tmp%`),
		newSign("runs from a folder that any user can write", `\users\public\`, `%public%`, `\downloads\`, `\$recycle.bin\`, `\perflogs\`),
	}
	autorunSigns = []sign{
		newSign("runs from a user's profile", `\appdata\`, `%appdata%`, `%localappdata%`),
		newSign("runs from a share", `\admin$\`, `\c$\`),
		newSign("runs a shell or a script", "cmd.exe", "cmd /", "%comspec%", "powershell", "pwsh", "mshta", "wscript", "cscript", ".bat", ".vbs", ".ps1"),
		newSign("a remote execution tool", "psexesvc", "paexec", "remcom"),
	}
	commandSigns = []sign{
		newSign("reads credentials", "mimikatz", "sekurlsa", "comsvcs+minidump", "procdump+lsass", "ntds.dit", `hklm\sam+save`),
		newSign("destroys backups or logs", "vssadmin+delete", "shadowcopy+delete", "wbadmin+delete", "wevtutil+ cl ", "clear-eventlog"),
		newSign("weakens defences", "amsiutils", "amsiinitfailed", "-mppreference+-disable", "-mppreference+-exclusion"),
		newSign("downloads something", "downloadstring", "downloadfile", "invoke-webrequest", "urlcache+certutil", "bitsadmin+/transfer", "mshta+://", "regsvr32+://"),
		newSign("runs encoded text", "frombase64string", "-encodedcommand", "powershell+ -enc", "powershell+ -e ", "powershell+ -ec ", "certutil+-decode"),
	}
	officeSigns = []sign{newSign("a shell started by an Office program", `\winword.exe`, `\excel.exe`, `\powerpnt.exe`, `\outlook.exe`, `\onenote.exe`)}
	shells      = []string{"cmd.exe", "powershell.exe", "pwsh.exe", "mshta.exe", "wscript.exe", "cscript.exe", "rundll32.exe", "regsvr32.exe"}
)

// flagAutorun judges the command of a service or a task.
func flagAutorun(command string) string {
	return cmp.Or(firstSign(commandSigns, command), firstSign(folderSigns, command), firstSign(autorunSigns, command))
}

func flagProcess(e *evtx.Event) string {
	image := e.Get("Image") + e.Get("NewProcessName")
	isShell := slices.Contains(shells, strings.ToLower(image[strings.LastIndexByte(image, '\\')+1:]))
	return cmp.Or(firstSign(commandSigns, e.Get("CommandLine")),
		when(isShell, firstSign(officeSigns, e.Get("ParentImage"))), firstSign(folderSigns, image))
}
