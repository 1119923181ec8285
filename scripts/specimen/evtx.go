// Package specimen builds harmless event logs, programs and alerts for the lab,
// the tests and the benchmark, so that no binary file is kept in the source.
// It only writes, and trusts its callers.
package specimen

import (
	"encoding/binary"
	"hash/crc32"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
)

var le = binary.LittleEndian

// Event is one record of a Windows event log.
type Event struct {
	Time                        time.Time
	Provider, Channel, Computer string
	ID                          uint16
	// UserData, if set, names the element that holds the fields, in place of EventData.
	UserData string
	Fields   []Field
}

// Field is a typed value, as binary XML stores it.
type Field struct {
	Name  string
	Type  byte
	Value []byte
}

// Text makes a string field.
func Text(name, value string) Field { return Field{name, 1, wide(value)} }

// Number makes a decimal field.
func Number(name string, n uint32) Field { return Field{name, 8, le.AppendUint32(nil, n)} }

// Hex makes a field that is shown in hexadecimal.
func Hex(name string, n uint64) Field { return Field{name, 0x15, le.AppendUint64(nil, n)} }

// SID makes a field from a SID such as S-1-5-18.
func SID(name, sid string) Field {
	parts := strings.Split(sid, "-")[2:]
	b := []byte{1, byte(len(parts) - 1), 0, 0, 0, 0, 0, 0}
	for i, part := range parts {
		if n, _ := strconv.ParseUint(part, 10, 32); i == 0 {
			b[7] = byte(n)
		} else {
			b = le.AppendUint32(b, uint32(n))
		}
	}
	return Field{name, 0x13, b}
}

func wide(s string) (b []byte) {
	for _, unit := range utf16.Encode([]rune(s)) {
		b = le.AppendUint16(b, unit)
	}
	return b
}

func fileTime(t time.Time) []byte {
	return le.AppendUint64(nil, uint64(t.Unix()+11644473600)*1e7+uint64(t.Nanosecond()/100))
}

const chunkSize = 64 << 10

// EVTX returns a log of the events, numbered from 1. Each must fit in a chunk.
func EVTX(events []Event) []byte {
	file := make([]byte, 4096)
	chunks := 0
	for done := 0; done < len(events); chunks++ {
		c := chunk{b: make([]byte, 512, chunkSize), offsets: map[string]int{}}
		first, last := done+1, 0
		for ; done < len(events); done++ {
			start := len(c.b)
			if c.record(events[done], uint64(done+1)); len(c.b) > chunkSize-8 && last > 0 {
				c.b = c.b[:start]
				break
			}
			last = start
		}
		copy(c.b, "ElfChnk\x00")
		for i, n := range []int{first, done, first, done} {
			le.PutUint64(c.b[8+8*i:], uint64(n))
		}
		for i, n := range []uint32{128, uint32(last), uint32(len(c.b)), crc32.ChecksumIEEE(c.b[512:])} {
			le.PutUint32(c.b[40+4*i:], n)
		}
		le.PutUint32(c.b[124:], crc32.Update(crc32.ChecksumIEEE(c.b[:120]), crc32.IEEETable, c.b[128:512]))
		file = append(append(file, c.b...), make([]byte, chunkSize-len(c.b))...)
	}
	copy(file, "ElfFile\x00")
	le.PutUint64(file[16:], uint64(max(chunks-1, 0)))
	le.PutUint64(file[24:], uint64(len(events)+1))
	copy(file[32:], "\x80\x00\x00\x00\x01\x00\x03\x00\x00\x10") // header size, version 3.1, block size
	le.PutUint16(file[42:], uint16(chunks))
	le.PutUint32(file[124:], crc32.ChecksumIEEE(file[:120]))
	return file
}

// chunk writes binary XML. A name or a template is written where it is first
// used, and referred to by offset after that.
type chunk struct {
	b       []byte
	offsets map[string]int
}

func (c *chunk) bytes(b ...byte) { c.b = append(c.b, b...) }
func (c *chunk) u16(n int)       { c.b = le.AppendUint16(c.b, uint16(n)) }
func (c *chunk) u32(n int)       { c.b = le.AppendUint32(c.b, uint32(n)) }

// sized writes the size of what write writes, and then that.
func (c *chunk) sized(write func()) {
	c.u32(0)
	start := len(c.b)
	write()
	le.PutUint32(c.b[start-4:], uint32(len(c.b)-start))
}

func (c *chunk) shared(key string, define func()) {
	if offset, ok := c.offsets[key]; ok {
		c.u32(offset)
		return
	}
	c.offsets[key] = len(c.b) + 4
	c.u32(len(c.b) + 4)
	c.u32(0) // the next in its hash bucket
	define()
}

func (c *chunk) counted(s string) {
	c.u16(len(wide(s)) / 2)
	c.bytes(wide(s)...)
}

func (c *chunk) name(name string) {
	c.shared(name, func() {
		hash := 0
		for _, r := range name {
			hash = (hash*65599 + int(r)) & 0xffff
		}
		c.u16(hash)
		c.counted(name)
		c.u16(0)
	})
}

// element writes one with at most one attribute. Either function may be nil.
func (c *chunk) element(name, attribute string, value, content func()) {
	token := byte(0x01)
	if value != nil {
		token = 0x41
	}
	c.bytes(token, 0xff, 0xff)
	c.sized(func() {
		if c.name(name); value != nil {
			c.sized(func() { c.bytes(0x06); c.name(attribute); value() })
		}
		if content == nil {
			c.bytes(0x03)
			return
		}
		c.bytes(0x02)
		content()
		c.bytes(0x04)
	})
}

func (c *chunk) hole(fields []Field, i int) func() {
	return func() { c.bytes(0x0d, byte(i), byte(i>>8), fields[i].Type) }
}

func (c *chunk) literal(s string) func() { return func() { c.bytes(0x05, 1); c.counted(s) } }

// instance writes a template and its values. If nested is set, it writes the last.
func (c *chunk) instance(key string, template func(), values []Field, nested func()) {
	c.bytes(0x0f, 1, 1, 0, 0x0c, 1, 0, 0, 0, 0)
	c.shared("template "+key, func() {
		c.bytes(make([]byte, 16)...)
		c.sized(func() { c.bytes(0x0f, 1, 1, 0); template(); c.bytes(0) })
	})
	c.u32(len(values))
	for _, v := range values {
		c.u16(len(v.Value))
		c.u16(int(v.Type))
	}
	lastSize := len(c.b) - 4
	for _, v := range values {
		c.bytes(v.Value...)
	}
	if start := len(c.b); nested != nil {
		nested()
		le.PutUint16(c.b[lastSize:], uint16(len(c.b)-start))
	}
	c.bytes(0)
}

func (c *chunk) record(e Event, number uint64) {
	start := len(c.b)
	c.bytes('*', '*', 0, 0, 0, 0, 0, 0)
	c.b = append(le.AppendUint64(c.b, number), fileTime(e.Time)...)
	system := []Field{
		Text("Provider", e.Provider), {"TimeCreated", 0x11, fileTime(e.Time)}, {"EventID", 6, le.AppendUint16(nil, e.ID)}, {"Level", 4, []byte{4}},
		{"EventRecordID", 0x0a, le.AppendUint64(nil, number)}, Text("Channel", e.Channel), Text("Computer", e.Computer), {Type: 0x21},
	}
	c.instance("event", func() {
		c.element("Event", "xmlns", c.literal("http://schemas.microsoft.com/win/2004/08/events/event"), func() {
			c.element("System", "", nil, func() {
				c.element("Provider", "Name", c.hole(system, 0), nil)
				c.element("TimeCreated", "SystemTime", c.hole(system, 1), nil)
				for i := 2; i < len(system)-1; i++ {
					c.element(system[i].Name, "", nil, c.hole(system, i))
				}
			})
			c.hole(system, len(system)-1)()
		})
	}, system, func() { c.data(e) })
	c.u32(len(c.b) + 4 - start)
	le.PutUint32(c.b[start+4:], uint32(len(c.b)-start))
}

func (c *chunk) data(e Event) {
	key := []byte(e.UserData)
	for _, f := range e.Fields {
		key = append(append(key, f.Type), f.Name...)
	}
	fields := func() {
		for i, f := range e.Fields {
			switch {
			case e.UserData != "":
				c.element(f.Name, "", nil, c.hole(e.Fields, i))
			case f.Name == "":
				c.element("Data", "", nil, c.hole(e.Fields, i))
			default:
				c.element("Data", "Name", c.literal(f.Name), c.hole(e.Fields, i))
			}
		}
	}
	c.instance(string(key), func() {
		if e.UserData == "" {
			c.element("EventData", "", nil, fields)
		} else {
			c.element("UserData", "", nil, func() { c.element(e.UserData, "", nil, fields) })
		}
	}, e.Fields, nil)
}
