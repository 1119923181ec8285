package intel

import "io"

const pageBytes = 32 << 10

// A pageList is a file in memory. Unlike a slice, it grows without being copied.
type pageList struct {
	pages []*[pageBytes]byte
	size  int64
}

func (l *pageList) Write(p []byte) (n int, _ error) {
	for n < len(p) {
		if l.size%pageBytes == 0 {
			l.pages = append(l.pages, new([pageBytes]byte))
		}
		copied := copy(l.pages[l.size/pageBytes][l.size%pageBytes:], p[n:])
		n += copied
		l.size += int64(copied)
	}
	return n, nil
}

// ReadAt relies on reader to keep it in bounds.
func (l *pageList) ReadAt(p []byte, offset int64) (n int, _ error) {
	for n < len(p) {
		at := offset + int64(n)
		n += copy(p[n:], l.pages[at/pageBytes][at%pageBytes:])
	}
	return n, nil
}

func (l *pageList) reader() *io.SectionReader { return io.NewSectionReader(l, 0, l.size) }

// A pageCache turns many small reads into few large ones, since each may be a host call.
type pageCache struct {
	stored *io.SectionReader
	pages  map[int64][]byte
	// err is the first failure, after which nothing is read.
	err error
}

const maxCachedPages = 64

func (c *pageCache) read(p []byte, offset int64) {
	for n := 0; n < len(p); {
		at := offset + int64(n)
		page := c.page(at - at%pageBytes)
		if c.err != nil {
			clear(p)
			return
		}
		n += copy(p[n:], page[at%pageBytes:])
	}
}

func (c *pageCache) page(start int64) []byte {
	page := c.pages[start]
	if page != nil || c.err != nil {
		return page
	}
	if len(c.pages) == maxCachedPages {
		clear(c.pages)
	}
	page = make([]byte, min(pageBytes, c.stored.Size()-start))
	_, c.err = c.stored.ReadAt(page, start)
	c.pages[start] = page
	return page
}
