//go:build unix

package system

import (
	"context"
	"os"
	"os/user"
	"path"
	"strconv"
	"strings"
	"time"

	"cordon/hostfuncs/abi"
)

func sshFolder() string { return "/etc/ssh" }

// list returns the paths in a folder, in order.
func (m *machine) list(dir string) (paths []string) {
	entries, err := os.ReadDir(m.root + dir)
	m.failed(dir, err)
	for _, entry := range entries {
		paths = append(paths, path.Join(dir, entry.Name()))
	}
	return paths
}

// eachFile hands over the text of each file in a folder whose name has the suffix.
func (m *machine) eachFile(dir, suffix string, visit func(file, text string)) {
	for _, file := range m.list(dir) {
		if strings.HasSuffix(file, suffix) && !strings.HasPrefix(path.Base(file), ".") {
			if text, err := m.read(file); !m.failed(file, err) {
				visit(file, text)
			}
		}
	}
}

func (m *machine) isExecutable(file string) bool {
	info, err := os.Stat(m.root + file)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// user is the name of the user that Cordon runs as.
func (m *machine) user() string { return m.account(strconv.Itoa(os.Geteuid())) }

func accountName(id string) (string, error) {
	account, err := user.LookupId(id)
	if err != nil {
		return "", err
	}
	return account.Username, nil
}

// describeUnix gives the user, and the day on which the first of some records of installed software last changed.
func (m *machine) describeUnix(info *abi.HostInfo, records ...string) {
	info.User, info.Elevated = m.user(), os.Geteuid() == 0
	for _, record := range records {
		if file, err := os.Stat(m.root + record); err == nil {
			info.LastUpdate = file.ModTime().UTC().Format(time.DateOnly)
			return
		}
	}
	m.gap("last update: no record of installed software was found")
}

func (*machine) defender() (abi.Defender, error) {
	return abi.Defender{}, abi.Errorf(abi.Unavailable, "Microsoft Defender status exists only on Windows")
}

func readChannel(context.Context, string, func(xml string) bool) error {
	return abi.Errorf(abi.Unavailable,
		"live event channels exist only on Windows; for saved logs such as .evtx files, make %s without channel",
		abi.CorrectedCall)
}
