package cases

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"strconv"
	"time"

	"cordon/hostfuncs/abi"
)

// A change's line has, between tabs: a checksum of the rest, the time, the module, and then these for each entry.
const (
	pathField = iota
	sizeField
	digestField
	factsField
	recordField
	entryFields
)

const changeFields = 3

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(rest []byte) []byte { return fmt.Appendf(nil, "%08x", crc32.Checksum(rest, castagnoli)) }

// encodeChange takes the file of each entry by the entry's Path. Its own Path is then the real one.
func encodeChange(module string, entries []abi.CaseEntry, files map[string]abi.CaseFile) []byte {
	rest := fmt.Appendf(nil, "\t%d\t%s", time.Now().UnixMilli(), module)
	for _, e := range entries {
		f := files[e.Path]
		rest = fmt.Appendf(rest, "\t%q\t%d\t%s\t%s\t%s", f.Path, f.Size, f.SHA256, e.Facts, e.Record)
	}
	return append(append(checksum(rest), rest...), '\n')
}

// A Sight says how a reader is shown a real path, or that it may not see that file's evidence.
type Sight func(real string) (shown string, visible bool)

// A pager fills one page.
type pager struct {
	abi.CasePage
	sight   Sight
	records bool
	// numbers has each file's place in Files, by its three fields. It is -1 for one that is hidden.
	numbers map[string]int
}

// A page ends with the first change that takes it past either of these.
const pageBytes, pageFiles = 2 << 20, 1000

// Read returns a page of a case.
func (s Store) Read(owner string, r abi.CaseRequest, sight Sight) (abi.CasePage, error) {
	c, err := s.open(ID(owner, r.Case), os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		return abi.CasePage{}, abi.Errorf(abi.NotFound, "there is no case %.80q", r.Case)
	} else if err != nil {
		return abi.CasePage{}, fault(err)
	}
	defer c.Close()
	p := pager{CasePage: abi.CasePage{Header: c.CaseHeader}, sight: sight, records: r.Records,
		numbers: map[string]int{}}
	// An offset within a line would let a module have the text of an entry taken for a change.
	at := max(r.From, c.start)
	lines := bufio.NewReaderSize(io.NewSectionReader(c, at-1, c.Bytes-at+1), 256<<10)
	if before, _ := lines.ReadByte(); before != '\n' {
		return abi.CasePage{}, abi.Errorf(abi.Invalid, "from must be 0, or the next of an earlier page")
	}
	for len(p.Body) < pageBytes && len(p.Files) < pageFiles {
		line, err := readLine(lines)
		if errors.Is(err, io.EOF) {
			return p.CasePage, nil
		} else if err != nil {
			return abi.CasePage{}, fault(err)
		}
		p.take(line[:len(line)-1])
		at += int64(len(line))
	}
	p.Next = at
	return p.CasePage, nil
}

// readLine copies only a line that is longer than the reader's buffer.
func readLine(lines *bufio.Reader) ([]byte, error) {
	line, err := lines.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		return line, err
	}
	line = bytes.Clone(line)
	rest, err := lines.ReadBytes('\n')
	return append(line, rest...), err
}

func (p *pager) take(line []byte) {
	fields := bytes.Split(line, []byte("\t"))
	if len(fields)%entryFields != changeFields || !bytes.Equal(fields[0], checksum(line[len(fields[0]):])) {
		p.Damaged++
		return
	}
	for entry := fields[changeFields:]; len(entry) > 0; entry = entry[entryFields:] {
		number := p.fileNumber(entry)
		if number < 0 {
			p.Hidden++
			continue
		}
		record := entry[recordField]
		if !p.records {
			record = nil
		}
		for _, field := range [][]byte{fields[1], fields[2], []byte(strconv.Itoa(number)), entry[factsField]} {
			p.Body = append(append(p.Body, field...), '\t')
		}
		p.Body = append(append(p.Body, record...), '\n')
	}
}

// fileNumber returns 0 for an entry with no file, and -1 for one whose file is hidden.
func (p *pager) fileNumber(entry [][]byte) int {
	if len(entry[digestField]) == 0 {
		return 0
	}
	key := bytes.Join(entry[:factsField], nil)
	if number, known := p.numbers[string(key)]; known {
		return number
	}
	real, _ := strconv.Unquote(string(entry[pathField])) // no root holds the empty path
	size, _ := strconv.ParseInt(string(entry[sizeField]), 10, 64)
	number := -1
	if shown, visible := p.sight(real); visible {
		p.Files = append(p.Files, abi.CaseFile{Path: shown, Size: size, SHA256: string(entry[digestField])})
		number = len(p.Files)
	}
	p.numbers[string(key)] = number
	return number
}
