package audit

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// lockPatience bounds the wait for a writer that has been stopped in mid-append.
const lockPatience = 5 * time.Second

// Log appends to an audit log. It is safe for concurrent use.
type Log struct {
	path     string
	maxBytes int64
	lock     *flock.Flock

	mu     sync.Mutex
	closed bool
	buf    bytes.Buffer
	file   part
	// The rest describes the end of file as this process last saw it.
	size    int64
	last    bookmark
	follows string
	torn    int64
	midLine bool
}

// Open prepares to append to the log at path, making its folder if need be. A
// file that has reached maxBytes is rotated; zero means never.
func Open(path string, maxBytes int64) (*Log, error) {
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	log := &Log{path: path, maxBytes: maxBytes, lock: flock.New(path + lockSuffix), last: bookmark{link: genesis()}}
	if err == nil {
		err = log.reopen()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the audit log %s: %w", path, err)
	}
	return log, nil
}

// Path is where the log lives.
func (l *Log) Path() string { return l.path }

// Append writes a record. It survives the death of the process, but is not
// flushed to the disk.
func (l *Log) Append(record Record) error { return l.append(&record, false) }

// Announce writes a record of a change of state that is about to be made, and
// flushes it to the disk. If it fails, the change must not be made.
func (l *Log) Announce(record Record) error {
	record.Change, record.Status = true, OK
	return l.append(&record, true)
}

// Close closes the log. Later appends fail.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil
	}
	l.closed = true
	return l.file.Close()
}

func (l *Log) append(record *Record, durable bool) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	err := l.write(record)
	if err == nil && durable {
		err = l.file.Sync()
	}
	if err != nil {
		return fmt.Errorf("cannot write the audit log %s: %w", l.path, err)
	}
	return nil
}

func (l *Log) write(record *Record) error {
	if l.closed {
		return os.ErrClosed
	}
	if err := l.acquire(); err != nil {
		return err
	}
	defer l.lock.Close()
	if err := l.catchUp(); err != nil {
		return err
	}
	// Broken lines stay in one file with the record that accounts for them.
	if l.maxBytes > 0 && l.size >= l.maxBytes && l.torn == 0 {
		if err := l.rotate(); err != nil {
			return err
		}
	}
	if record.Timestamp.IsZero() {
		record.Timestamp = time.Now()
	}
	record.Follows, record.Torn = l.follows, l.torn
	l.buf.Reset()
	if l.midLine {
		l.buf.WriteByte('\n')
	}
	next, err := seal(&l.buf, record, l.last.link)
	if err != nil {
		return err
	}
	if _, err := l.file.Write(l.buf.Bytes()); err != nil {
		// A full disk may have taken half the line. If this fails too, the next
		// append finds a torn record.
		_ = os.Truncate(l.path, l.size)
		return err
	}
	l.size += int64(l.buf.Len())
	l.last = bookmark{link: next, end: l.size - int64(len("\n"))}
	l.follows, l.torn, l.midLine = "", 0, false
	return nil
}

func (l *Log) acquire() error {
	for pause, start := 20*time.Microsecond, time.Now(); time.Since(start) < lockPatience; pause = min(2*pause, time.Millisecond) {
		if locked, err := l.lock.TryLock(); locked || err != nil {
			return err
		}
		time.Sleep(pause)
	}
	return errors.New("another process has held its lock for " + lockPatience.String())
}

// reopen opens whatever is now at the path, and forgets where it ends.
func (l *Log) reopen() error {
	file, err := openPart(l.path, os.O_RDWR|os.O_APPEND|os.O_CREATE)
	if err != nil {
		return err
	}
	if l.file.File != nil {
		l.file.Close()
	}
	l.file, l.size = file, -1
	return nil
}

// catchUp learns what other processes have done since this one last wrote.
func (l *Log) catchUp() error {
	info, err := os.Stat(l.path)
	if err != nil || !os.SameFile(info, l.file.info) {
		if err := l.reopen(); err != nil {
			return err
		}
		info = l.file.info
	}
	// Other records of just this size need no check: the next one will not follow from them.
	if info.Size() == l.size {
		return nil
	}
	l.file.info = info
	end, err := readEnd(l.file)
	if err != nil {
		return err
	}
	l.follows = ""
	if !end.found {
		if foreign, err := isForeign(l.file); err != nil {
			return err
		} else if foreign {
			return l.moveTo(foreignSuffix + time.Now().UTC().Format("20060102T150405.000000000Z"))
		}
		if end.last, l.follows, err = l.lastRotated(); err != nil {
			return err
		}
	}
	kept := l.file.holds(l.last)
	if !kept {
		if kept, err = rotatedAway(l.path, l.last); err != nil {
			return err
		}
	}
	// If the record that this process remembers is gone, going on from memory
	// leaves a break for Verify to find.
	if kept && end.last.seq >= l.last.seq {
		l.last = end.last
	}
	l.size, l.torn, l.midLine = info.Size(), end.torn, end.midLine
	return nil
}

// ending is how a file ends.
type ending struct {
	last    bookmark
	found   bool
	torn    int64
	midLine bool
}

func readEnd(file part) (end ending, err error) {
	first, offset := true, file.info.Size()
	_, err = file.backwards(func(line []byte) bool {
		if first {
			end.midLine, first = !bytes.HasSuffix(line, []byte("\n")), false
		}
		offset -= int64(len(line))
		end.last.link, _, end.found = parseLink(line)
		end.last.end = offset + textLen(line)
		if !end.found {
			end.torn += textLen(line)
		}
		// No crash leaves this much, and a foreign log may be huge.
		return !end.found && end.torn < 64*maxLine
	})
	return end, err
}

func textLen(line []byte) int64 { return int64(len(bytes.TrimRight(line, "\r\n"))) }

// isForeign tells another program's log from one that opens with a torn record.
func isForeign(file part) (bool, error) {
	start := make([]byte, min(file.info.Size(), int64(len(linePrefix))))
	if _, err := file.ReadAt(start, 0); err != nil {
		return false, err
	}
	line, _, _ := bytes.Cut(start, []byte("\n"))
	return len(start) > 0 && (len(line) == 0 || !strings.HasPrefix(linePrefix, string(line))), nil
}

func (l *Log) lastRotated() (last bookmark, name string, err error) {
	numbers, err := rotated(l.path)
	if len(numbers) == 0 {
		return bookmark{link: genesis()}, "", err
	}
	file, err := openPart(l.path+rotatedSuffix(numbers[len(numbers)-1]), os.O_RDONLY)
	if err != nil {
		return bookmark{}, "", err
	}
	defer file.Close()
	end, err := readEnd(file)
	if !end.found {
		return bookmark{link: genesis()}, "", err
	}
	return end.last, file.info.Name(), nil
}

func (l *Log) rotate() error {
	numbers, err := rotated(l.path)
	if err != nil {
		return err
	}
	next := 1
	if len(numbers) > 0 {
		next += numbers[len(numbers)-1]
	}
	// On Windows a viewer can block the rename. The file then grows until it
	// lets go, which is better than refusing every call.
	if err := l.moveTo(rotatedSuffix(next)); err != nil && !l.file.isAt(l.path) {
		return err
	}
	return nil
}

// moveTo renames the live file and starts a new one.
func (l *Log) moveTo(suffix string) error {
	if err := os.Rename(l.path, l.path+suffix); err != nil {
		return err
	}
	return l.catchUp()
}
