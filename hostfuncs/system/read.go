package system

import (
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
)

// maxConfigBytes is far above any real unit file, crontab or property list.
const maxConfigBytes = 1 << 20

// read returns a small file. Users own some of these files, so one may be a FIFO, or endless.
func (m *machine) read(name string) (string, error) { return m.readUpTo(name, maxConfigBytes) }

func (m *machine) readUpTo(name string, limit int64) (string, error) {
	f, err := os.OpenFile(m.root+name, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return "", err
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		return "", errors.New("not a regular file")
	}
	text, err := io.ReadAll(io.LimitReader(f, limit+1))
	if int64(len(text)) > limit {
		return "", fmt.Errorf("larger than %d MiB", limit>>20)
	}
	return string(text), err
}
