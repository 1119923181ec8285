package evidence

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"io"
	"mime"
	"regexp"
	"slices"
	"strings"

	"cordon/modules/internal/escape"
	"cordon/modules/sdk/sweep"
)

// firstHeaders are how the name of a message's first header starts.
var firstHeaders = strings.Fields("received return-path: delivered-to: envelope- from: to: cc: reply-to: sender: " +
	"subject: date: message-id: mime-version: content- x- dkim- arc- authentication-results: thread- references:")

// isMail reports whether a file that opens with some text is a message or a mailbox.
func isMail(path string, opening []byte) bool {
	text := strings.ToLower(string(opening[:min(len(opening), 64)]))
	name, _, _ := strings.Cut(text, " ")
	opensName := func(header string) bool { return strings.HasPrefix(name, header) }
	return strings.HasSuffix(strings.ToLower(path), ".eml") || bytes.HasPrefix(opening, []byte("From ")) ||
		strings.Contains(name, ":") && slices.ContainsFunc(firstHeaders, opensName)
}

// A mail undoes the transfer encodings of a message, or of a mailbox of them, a line at a time.
type mail struct {
	// visit takes a decoded line, and the number of the line where it starts.
	visit func(text []byte, number int64)
	// skip is told of a part that is not text.
	skip func(number int64)

	boundaries map[string]bool
	part
	// pending is the decoded line so far, which starts at the line numbered pendingAt.
	pending   []byte
	pendingAt int64
	afterGap  bool
}

// A part is the state that each boundary resets.
type part struct {
	inBody bool
	// holdsMessage says that more headers follow these.
	holdsMessage bool
	encoding     string
	isBinary     bool
	// digits are those of base64 that do not yet make a group of four.
	digits []byte
}

// read takes a line of the file, in which a lone CR ends a line of the message too.
func (m *mail) read(text []byte, number int64) {
	for line := range bytes.SplitSeq(bytes.TrimRight(text, "\r"), []byte("\r")) {
		m.line(line, number)
	}
}

func (m *mail) line(text []byte, number int64) {
	opensMessage := m.afterGap && bytes.HasPrefix(text, []byte("From ")) && mailboxLine.Match(text)
	m.afterGap = len(text) == 0
	if len(m.pending) == 0 {
		m.pendingAt = number
	}
	switch {
	case opensMessage, m.isBoundary(text):
		m.flush()
		m.part = part{}
		m.visit(text, number)
	case !m.inBody:
		m.header(text, number)
	case m.encoding == "quoted-printable":
		var continues bool
		m.pending, continues = escape.QuotedPrintable(m.pending, text)
		if !continues {
			m.flush()
		}
	case m.encoding == "base64":
		m.base64(text, number)
	default:
		m.visit(text, number)
	}
	if len(m.pending) > sweep.MaxLine {
		m.flush()
	}
}

var (
	mailboxLine       = regexp.MustCompile(`^From \S+ .*\d:\d\d`)
	boundaryParameter = regexp.MustCompile(`(?i)\bboundary\s*=\s*(?:"([^"]{1,200})"|([^\s;"]{1,200}))`)
)

func (m *mail) isBoundary(text []byte) bool {
	name, ok := bytes.CutPrefix(text, []byte("--"))
	name = bytes.TrimRight(name, " \t")
	return ok && (m.boundaries[string(name)] || m.boundaries[string(bytes.TrimSuffix(name, []byte("--")))])
}

func (m *mail) header(text []byte, number int64) {
	if len(text) == 0 {
		m.inBody, m.holdsMessage = !m.holdsMessage, false
		return
	}
	small := strings.ToLower(string(text))
	switch name, value, _ := strings.Cut(small, ":"); name {
	case "content-transfer-encoding":
		m.encoding = strings.Trim(value, " \t\";")
	case "content-type":
		m.holdsMessage = strings.Contains(value, "message/rfc822")
	}
	if strings.Contains(small, "boundary") {
		m.noteBoundary(text)
	}
	if strings.Contains(small, "=?") {
		if decoded, err := new(mime.WordDecoder).DecodeHeader(string(text)); err == nil {
			text = []byte(decoded)
		}
	}
	m.visit(text, number)
}

func (m *mail) noteBoundary(header []byte) {
	const mostHeld = 10_000 // those of a mailbox's earlier messages are then dropped
	match := boundaryParameter.FindSubmatch(header)
	if match == nil {
		return
	}
	if m.boundaries == nil || len(m.boundaries) == mostHeld {
		m.boundaries = map[string]bool{}
	}
	m.boundaries[string(match[1])+string(match[2])] = true
}

func (m *mail) base64(text []byte, number int64) {
	m.digits = append(m.digits, bytes.TrimSpace(text)...)
	whole, from := len(m.digits)/4*4, len(m.pending)
	decoded, err := base64.StdEncoding.AppendDecode(m.pending, m.digits[:whole])
	m.digits = m.digits[:copy(m.digits, m.digits[whole:])]
	switch {
	case err != nil: // a footer that a mailing list added
		m.digits = m.digits[:0]
		m.flush()
		m.visit(text, number)
	case m.isBinary:
	case slices.ContainsFunc(decoded[from:], isControl):
		m.isBinary, m.pending = true, m.pending[:0]
		m.skip(number)
	default:
		m.pending = decoded
		m.takeLines(from, number)
	}
}

// isControl reports whether a byte is one that text does not have.
func isControl(b byte) bool { return b < '\t' || b > '\r' && b < ' ' && b != 0x1b }

// takeLines visits the pending lines that are whole. None ends before pending[from].
func (m *mail) takeLines(from int, number int64) {
	last := bytes.LastIndexByte(m.pending[from:], '\n')
	if last < 0 {
		return
	}
	for line := range bytes.SplitSeq(m.pending[:from+last], []byte("\n")) {
		m.visit(line, m.pendingAt)
		m.pendingAt = number
	}
	m.pending = m.pending[:copy(m.pending, m.pending[from+last+1:])]
}

func (m *mail) flush() {
	if len(m.pending) > 0 {
		m.visit(m.pending, m.pendingAt)
	}
	m.pending = m.pending[:0]
}

// catchUp reads the lines before a position without visiting them, to learn how those after it are encoded.
func (m *mail) catchUp(file io.ReaderAt, to sweep.Position) error {
	const longestMessage = 64 << 20
	visit, skip := m.visit, m.skip
	m.visit, m.skip = func([]byte, int64) {}, func(int64) {}
	defer func() { m.visit, m.skip = visit, skip }()

	from := max(to.Offset-longestMessage, 0)
	lines := bufio.NewScanner(io.NewSectionReader(file, from, to.Offset-from))
	lines.Buffer(make([]byte, sweep.MaxLine), longestMessage+1)
	var number int64
	for lines.Scan() {
		number++
		m.read(lines.Bytes(), number)
	}
	m.pendingAt += to.Lines - number
	return lines.Err()
}
