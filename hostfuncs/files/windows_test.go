//go:build windows

package files

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cordon/hostfuncs/abi"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/windows"
)

func TestWindowsSpellings(t *testing.T) {
	top := world(t, map[string]string{"temp/a.txt": "open", ".env": "canary"})
	s := over(t, strings.ToUpper(top[:1])+top[1:])
	for _, path := range []string{strings.ToLower(top[:1]) + top[1:] + `\temp\a.txt`, filepath.ToSlash(top) + "/TEMP/A.TXT", top + "\temp\\a.txt"} {
		assert.Equal(t, "open", read(s, path), path)
	}
	for _, path := range []string{"NUL", `temp\CON`, `temp\a.txt::$DATA`, ".env.", ".env ", ".env::$DATA", `\\host.invalid\share\a`, `\\?\` + top + `\.env`, `\\.\pipe\a`} {
		assert.Regexp(t, "^denied: ", read(s, path), path)
	}
	assert.NotContains(t, read(s, "ENV~1"), "canary")
}

func TestAShareIsOneVolume(t *testing.T) {
	root := split(`\\host\share\cases`)
	assert.True(t, hasPrefix(split(`//HOST/share/cases/a`), root))
	assert.False(t, hasPrefix(split(`\\host\other\cases\a`), root))
	assert.Equal(t, "//host/share/cases", display(root))
}

func TestAnOnlineOnlyFileIsListedAndCountedButNeverOpened(t *testing.T) {
	// Only a cloud provider can set the real attributes.
	defer func(real uint32) { recallAttributes = real }(recallAttributes)
	recallAttributes = windows.FILE_ATTRIBUTE_READONLY
	top := world(t, map[string]string{"here": "open\n", "online": "canary\n"})
	require.NoError(t, os.Chmod(filepath.Join(top, "online"), 0o444))
	s := over(t, top)
	paths, _ := list(t, s, "")
	assert.Equal(t, []string{"here", "online"}, paths)
	assert.Contains(t, read(s, "online"), "online only")
	text, coverage, err := scanAll(s, "")
	require.NoError(t, err)
	assert.Equal(t, "open\n", text)
	assert.Equal(t, 1, coverage.OnlineOnly)
}

func TestALockedFileHasItsRow(t *testing.T) {
	top := world(t, map[string]string{"locked": "12345"})
	name, err := windows.UTF16PtrFromString(filepath.Join(top, "locked"))
	require.NoError(t, err)
	const shareNothing = 0
	lock, err := windows.CreateFile(name, windows.GENERIC_WRITE, shareNothing, nil, windows.OPEN_EXISTING, 0, 0)
	require.NoError(t, err)
	defer func() { _ = windows.CloseHandle(lock) }()
	s := over(t, top)
	batch, err := s.List(abi.ListRequest{})
	require.NoError(t, err)
	require.NotEmpty(t, batch.Body)
	row, _ := abi.NextEntry(batch.Body)
	assert.Equal(t, "locked", row.Path)
	assert.EqualValues(t, 5, row.Size)
	assert.Contains(t, read(s, "locked"), "cannot be read")
}

func TestARealPathHasItsOwnCaseAndNoPrefix(t *testing.T) {
	top := world(t, map[string]string{"Folder/File": ""})
	real, err := RealPath(filepath.Join(top, "FOLDER", "file"))
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(top, "Folder", "File"), real)
	_, err = RealPath(filepath.Join(top, "missing"))
	assert.ErrorIs(t, err, fs.ErrNotExist)
}
