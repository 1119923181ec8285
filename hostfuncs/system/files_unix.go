//go:build unix

package system

import (
	"context"
	"errors"
	"io"
	"os"
	"os/user"
	"path"
	"strconv"
	"strings"
	"syscall"
	"time"

	"cordon/hostfuncs/abi"
)

// maxConfigBytes is far above any real unit file, crontab or property list.
const maxConfigBytes = 1 << 20

// read returns a small file. Users own some of these files, so one may be a FIFO, or endless.
func (m *machine) read(name string) (string, error) {
	f, err := os.OpenFile(m.root+name, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return "", err
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		return "", errors.New("not a regular file")
	}
	text, err := io.ReadAll(io.LimitReader(f, maxConfigBytes+1))
	if len(text) > maxConfigBytes {
		return "", errors.New("larger than 1 MiB")
	}
	return string(text), err
}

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
	return abi.Errorf(abi.Unavailable, "live event channels exist only on Windows; give the path of an exported .evtx file")
}
