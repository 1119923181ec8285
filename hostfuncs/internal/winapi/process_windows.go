package winapi

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Processes takes one snapshot of every process. It names even those that cannot be opened.
func Processes() ([]windows.ProcessEntry32, error) {
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPPROCESS, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = windows.CloseHandle(snapshot) }()
	var entries []windows.ProcessEntry32
	entry := windows.ProcessEntry32{Size: uint32(unsafe.Sizeof(windows.ProcessEntry32{}))}
	for err = windows.Process32First(snapshot, &entry); err == nil; err = windows.Process32Next(snapshot, &entry) {
		entries = append(entries, entry)
	}
	if errors.Is(err, windows.ERROR_NO_MORE_FILES) {
		err = nil
	}
	return entries, err
}

// CommandLine returns a process's command line, without reading that process's memory.
func CommandLine(process windows.Handle) (string, error) {
	var answer struct {
		windows.NTUnicodeString
		_ [1 << 15]uint16 // Windows puts the text after its header
	}
	err := windows.NtQueryInformationProcess(process, windows.ProcessCommandLineInformation, unsafe.Pointer(&answer), uint32(unsafe.Sizeof(answer)), nil)
	if err != nil {
		return "", err
	}
	return windows.UTF16ToString(answer.Slice()), nil
}
