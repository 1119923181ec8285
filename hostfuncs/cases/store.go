// Package cases is the host's side of cases.read and cases.write: a store to which an agent can only
// append. It trusts its folder, and nothing in a request. What an entry means is for modules to say.
//
// A case is one file of lines, which docs/cases.md describes. The first names it, and each other is one
// change. A line counts once its line break is on the disk, so a kill or a full disk leaves all or none of it.
package cases

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/statefile"
	"cordon/hostfuncs/trail"
)

// Format is the version of a case's file.
const Format = 1

// Quotas bound what agents can store.
type Quotas struct {
	CasesPerAgent         int
	CaseBytes, StoreBytes int64
}

// A Store is a folder of cases.
type Store struct {
	Folder string
	Quotas Quotas
}

// StoreIn returns the store in a server's data folder.
func StoreIn(dataDir string) Store {
	return Store{filepath.Join(dataDir, "cases"), Quotas{CasesPerAgent: 200, CaseBytes: 128 << 20, StoreBytes: 2 << 30}}
}

type header struct {
	Format int    `json:"cordon_case"`
	Name   string `json:"name"`
	Owner  string `json:"owner"`
	Opened int64  `json:"opened"`
}

const extension = ".case"

// ID names a case in the audit log and on the disk, so that no name which an agent chooses is a path.
func ID(owner, name string) string { return digest(owner) + "-" + digest(name) }

func digest(text string) string { return fmt.Sprintf("%.10x", sha256.Sum256([]byte(text))) }

// A caseFile is an open case, whose reader is past the header.
type caseFile struct {
	*os.File
	abi.CaseHeader
	// start is where its changes begin.
	start int64
}

func (s Store) open(id string, flag int) (*caseFile, error) {
	file, err := os.OpenFile(filepath.Join(s.Folder, id+extension), flag, 0)
	if err != nil {
		return nil, err
	}
	line, _ := bufio.NewReader(file).ReadSlice('\n') // what is cut short will not parse
	var h header
	info, err := file.Stat()
	switch {
	case err != nil:
	case json.Unmarshal(line, &h) != nil || h.Format < 1 || ID(h.Owner, h.Name) != id:
		err = abi.Errorf(abi.Failed, "the first line of the case %s is damaged", id+extension)
	case h.Format > Format:
		err = abi.Errorf(abi.Unavailable, "the case %s was made by a later Cordon; upgrade", h.Name)
	default:
		return &caseFile{file, abi.CaseHeader{Name: h.Name, Owner: h.Owner, Opened: h.Opened, Bytes: info.Size()},
			int64(len(line))}, nil
	}
	return nil, errors.Join(err, file.Close())
}

// ids lists the cases whose id opens with a prefix, and adds up the size of all.
func (s Store) ids(prefix string) (ids []string, bytes int64, err error) {
	entries, err := os.ReadDir(s.Folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, 0, nil
	}
	for _, entry := range entries {
		id, isCase := strings.CutSuffix(entry.Name(), extension)
		if info, err := entry.Info(); err == nil {
			bytes += info.Size()
		}
		if isCase && strings.HasPrefix(id, prefix) {
			ids = append(ids, id)
		}
	}
	return ids, bytes, err
}

// List returns every agent's cases.
func (s Store) List() (abi.Cases, error) { return s.list("") }

func (s Store) list(prefix string) (all abi.Cases, err error) {
	ids, _, err := s.ids(prefix)
	for _, id := range ids {
		c, err := s.open(id, os.O_RDONLY)
		if err != nil {
			all.Unreadable = append(all.Unreadable, abi.AsError(fault(err)).Message)
			continue
		}
		all.Cases = append(all.Cases, c.CaseHeader)
		c.Close()
	}
	slices.SortFunc(all.Cases, func(a, b abi.CaseHeader) int { return strings.Compare(a.Name, b.Name) })
	return all, fault(err)
}

// Delete removes a case, once announce has recorded that. No host function leads here.
func (s Store) Delete(ctx context.Context, owner, name string, announce func() error) error {
	return statefile.Locked(ctx, s.Folder, func() error {
		if err := announce(); err != nil {
			return err
		}
		return os.Remove(filepath.Join(s.Folder, ID(owner, name)+extension))
	})
}

// add appends one line to a case, once announce has recorded that. It reports whether the case is new.
func (s Store) add(ctx context.Context, owner, name string, line []byte, announce func() error) (bool, error) {
	id, isNew := ID(owner, name), false
	err := statefile.Locked(ctx, s.Folder, func() error {
		own, stored, err := s.ids(digest(owner))
		isNew = !slices.Contains(own, id)
		switch {
		case err != nil:
			return err
		case stored+int64(len(line)) > s.Quotas.StoreBytes:
			return overQuota("all cases together may have %d MiB", s.Quotas.StoreBytes>>20)
		case !isNew:
			return s.append(id, line, announce)
		case len(own) >= s.Quotas.CasesPerAgent:
			return overQuota("an agent may have %d cases", int64(s.Quotas.CasesPerAgent))
		case int64(len(line)) > s.Quotas.CaseBytes:
			return s.errCaseFull()
		}
		if err := announce(); err != nil {
			return err
		}
		first, _ := json.Marshal(header{Format, name, owner, time.Now().UnixMilli()}) // strings always encode
		return statefile.Write(s.Folder, id+extension, slices.Concat(first, []byte("\n"), line))
	})
	return isNew, fault(err)
}

func (s Store) append(id string, line []byte, announce func() error) error {
	c, err := s.open(id, os.O_RDWR)
	if err != nil {
		return err
	}
	defer c.Close()
	if c.Bytes+int64(len(line)) > s.Quotas.CaseBytes {
		return s.errCaseFull()
	}
	end, err := c.endOfLastLine()
	if err != nil {
		return err
	}
	if err := announce(); err != nil {
		return err
	}
	if err := c.Truncate(end); err != nil {
		return err
	}
	_, err = c.WriteAt(line, end)
	if err = errors.Join(err, c.Sync()); err != nil {
		return errors.Join(err, c.Truncate(end))
	}
	return nil
}

// endOfLastLine leaves out what a killed process had begun to write, and never reported as stored.
func (c *caseFile) endOfLastLine() (int64, error) {
	block := make([]byte, 4<<10)
	for end := c.Bytes; end > c.start; {
		from := max(end-int64(len(block)), c.start)
		if _, err := c.ReadAt(block[:end-from], from); err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		if at := bytes.LastIndexByte(block[:end-from], '\n'); at >= 0 {
			return from + int64(at) + 1, nil
		}
		end = from
	}
	return c.start, nil
}

func (s Store) errCaseFull() error {
	return overQuota("one case may have %d MiB", s.Quotas.CaseBytes>>20)
}

func overQuota(format string, limit int64) error {
	return trail.Faultf("case_quota", abi.TooLarge,
		"nothing was added: "+format+". The operator can export and delete a case", limit)
}

// fault words an error of the disk without its path.
func fault(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return trail.Faultf("case_store", abi.Unavailable, "the case store failed, and nothing was changed: %v",
			pathErr.Err)
	}
	return err
}
