package evtx

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"strings"

	"cordon/modules/sdk"
)

const (
	headerSize      = 4096
	chunkSize       = 64 << 10
	chunkHeaderSize = 512
	recordHeader    = 24
	recordTrailer   = 4
)

var (
	fileMagic   = []byte("ElfFile\x00")
	chunkMagic  = []byte("ElfChnk\x00")
	recordMagic = []byte("**\x00\x00")
)

// ErrNotEVTX is returned for a file of some other format.
var ErrNotEVTX = errors.New("not an .evtx event log")

// ErrChanged is returned for a record that is no longer where it was.
var ErrChanged = errors.New("the log changed while it was being read; ask again, or query a copy")

// Damage counts what was wrong with the parts of a log that were read.
type Damage struct {
	BadHeaders    int
	BadChecksums  int
	MissingChunks int
	BadRecords    int // at least: a run of them may count once
}

// Add counts other's faults too.
func (d *Damage) Add(other Damage) {
	d.BadHeaders += other.BadHeaders
	d.BadChecksums += other.BadChecksums
	d.MissingChunks += other.MissingChunks
	d.BadRecords += other.BadRecords
}

func (d Damage) String() string {
	var parts []string
	for _, kind := range []struct {
		n    int
		noun string
	}{
		{d.BadHeaders, "bad header"}, {d.BadChecksums, "failed checksum"},
		{d.MissingChunks, "missing or cut chunk"}, {d.BadRecords, "unreadable record"},
	} {
		if kind.n > 0 {
			parts = append(parts, sdk.Count(kind.n, kind.noun))
		}
	}
	return strings.Join(parts, ", ")
}

// File is an open event log.
type File struct {
	// Chunks is how many the file has room for.
	Chunks int

	source  io.ReaderAt
	size    int64
	claimed int
	damage  *Damage
	buffer  []byte
	chunk   *chunk
	event   Event
}

// UnknownSize is the size of a log that is a stream. Its Chunks are known once reading has reached its end.
const UnknownSize = 1 << 60

// Open reads a log's header. Faults found now and later are added to damage.
func Open(source io.ReaderAt, size int64, damage *Damage) (*File, error) {
	f := &File{source: source, size: size, damage: damage, buffer: make([]byte, chunkSize), chunk: newChunk()}
	head, err := f.read(0, headerSize+len(chunkMagic))
	if err != nil {
		return nil, err
	}
	switch {
	case len(head) >= 128 && bytes.HasPrefix(head, fileMagic):
		f.claimed = int(le.Uint16(head[42:]))
	case len(head) > headerSize && bytes.Equal(head[headerSize:], chunkMagic):
		damage.BadHeaders++
	default:
		return nil, ErrNotEVTX
	}
	// A log copied while in use has more chunks than its header says.
	f.Chunks = ChunksBefore(size)
	damage.MissingChunks += max(f.claimed-f.Chunks, 0)
	return f, nil
}

func (f *File) read(offset int64, n int) ([]byte, error) {
	n, err := f.source.ReadAt(f.buffer[:max(min(int64(n), f.size-offset), 0)], offset)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return f.buffer[:n], err
}

// ChunkAt gives the index of the chunk that holds a byte of the file.
func ChunkAt(offset int64) int { return int(max(offset-headerSize, 0) / chunkSize) }

// ChunksBefore counts the chunks that start before a byte of the file.
func ChunksBefore(offset int64) int {
	return int((max(offset-headerSize, 0) + chunkSize - 1) / chunkSize)
}

// ChunkOffset gives the first byte of a chunk.
func ChunkOffset(index int) int64 { return headerSize + int64(index)*chunkSize }

// ChunkWith returns the chunk whose header says that it has the record with an id, or -1.
// An exported log numbers its records anew in those headers.
func (f *File) ChunkWith(id int64) (int, error) {
	const firstID, lastID, end = 24, 32, 40
	for index := range f.Chunks {
		head, err := f.read(ChunkOffset(index), end)
		switch {
		case err != nil || len(head) < end:
			return -1, err
		case int64(le.Uint64(head[firstID:])) <= id && id <= int64(le.Uint64(head[lastID:])):
			return index, nil
		}
	}
	return -1, nil
}

// ReadChunk calls visit for each readable record of a chunk. Its error is the
// source's: damage is counted, and never stops the reading.
func (f *File) ReadChunk(index int, visit func(*Event)) error {
	data, err := f.read(ChunkOffset(index), chunkSize)
	if err != nil {
		return err
	}
	if len(data) == 0 && f.size == UnknownSize {
		f.Chunks = index
		f.damage.MissingChunks += max(f.claimed-index, 0)
		return nil
	}
	end, sound := f.checkChunk(index, data)
	f.chunk.reset(data)
	for at := chunkHeaderSize; at < end; {
		size := recordSize(data[at:])
		if size == 0 {
			if sound || bytes.HasPrefix(data[at:], recordMagic) {
				f.damage.BadRecords++
			}
			next := bytes.Index(data[at+1:end], recordMagic)
			if next < 0 {
				break
			}
			at += 1 + next
			continue
		}
		if f.decode(at, size) {
			f.event.Offset = ChunkOffset(index) + int64(at)
			visit(&f.event)
		} else {
			f.damage.BadRecords++
		}
		at += size
	}
	return nil
}

// checkChunk says where a chunk's records end, and whether its header is the
// authority for that. Past the end lie the remains of overwritten records.
func (f *File) checkChunk(index int, data []byte) (end int, sound bool) {
	if len(data) < chunkHeaderSize || !bytes.HasPrefix(data, chunkMagic) {
		// Space that the log has yet to use holds whatever was on the disk.
		switch {
		case index >= f.claimed && recordSize(data[min(chunkHeaderSize, len(data)):]) == 0:
			return 0, false
		case !bytes.Contains(data, recordMagic):
			f.damage.MissingChunks++
			return 0, false
		}
		f.damage.BadHeaders++
		return len(data), false
	}
	const noChecksums = 4
	checked := le.Uint32(data[120:])&noChecksums == 0
	end = int(le.Uint32(data[48:]))
	headerSum := crc32.Update(crc32.ChecksumIEEE(data[:120]), crc32.IEEETable, data[128:chunkHeaderSize])
	switch {
	case end < chunkHeaderSize || end > chunkSize || checked && headerSum != le.Uint32(data[124:]):
		f.damage.BadHeaders++
		return len(data), false
	case end > len(data):
		f.damage.MissingChunks++
		return len(data), true
	case checked && crc32.ChecksumIEEE(data[chunkHeaderSize:end]) != le.Uint32(data[52:]):
		f.damage.BadChecksums++
	}
	return end, true
}

// recordSize is zero unless a whole record starts here.
func recordSize(b []byte) int {
	if len(b) < recordHeader+recordTrailer || !bytes.HasPrefix(b, recordMagic) {
		return 0
	}
	size := int(le.Uint32(b[4:]))
	if size < recordHeader+recordTrailer || size > len(b) || int(le.Uint32(b[size-recordTrailer:])) != size {
		return 0
	}
	return size
}

func (f *File) decode(at, size int) bool {
	f.event.reset(f.chunk)
	f.chunk.values = f.chunk.values[:0]
	f.event.Time = fileTime(le.Uint64(f.chunk.data[at+16:])) // when it was written, should it not say when it was made
	return f.chunk.fragment(&f.event, at+recordHeader, at+size-recordTrailer, 0) && f.event.readHeader()
}

// EventAt reads again the record that ReadChunk gave with this Offset.
func (f *File) EventAt(offset int64) (*Event, error) {
	start := ChunkOffset(ChunkAt(offset))
	data, err := f.read(start, chunkSize)
	if err != nil {
		return nil, err
	}
	f.chunk.reset(data)
	at := min(int(offset-start), len(data))
	if size := recordSize(data[at:]); size == 0 || !f.decode(at, size) {
		return nil, ErrChanged
	}
	f.event.Offset = offset
	return &f.event, nil
}
