// Command read is the module for read_text_file.
package main

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"cordon/modules/internal/filekind"
	"cordon/modules/sdk"
)

type args struct {
	Path      string `json:"path"`
	StartLine int64  `json:"start_line,omitempty" help:"First line, from 1" paging:"true"`
	TailLines int    `json:"tail_lines,omitempty" default:"0" help:"Only the last N lines"`
	Offset    int64  `json:"offset,omitempty" help:"Byte offset, from the previous page" paging:"true"`
	MaxBytes  int    `json:"max_bytes,omitempty" help:"Page size" paging:"true"`
	Encoding  string `json:"encoding,omitempty"`
}

func init() {
	sdk.Tool("read_text_file",
		"Read a page of a text file, compressed or in an archive too. The last line says what was covered.", read)
}

var newline = []byte{'\n'}

// A page is the part of a file's text that a result shows.
type page struct {
	sdk.ReadResponse
	result *sdk.Result
	// line is the number of the first line, or 0 if it is not known.
	line int64
}

func read(a args) (sdk.Text, error) {
	if a.StartLine < 0 || a.TailLines < 0 || a.Offset < 0 || a.MaxBytes < 0 {
		return nil, sdk.Errorf(sdk.Invalid,
			"start_line, tail_lines, offset and max_bytes cannot be negative; for the end of a file, use tail_lines")
	}
	if a.TailLines > 0 && (a.StartLine > 1 || a.Offset > 0) || a.StartLine > 1 && a.Offset > 0 {
		return nil, sdk.Errorf(sdk.Invalid, "give only one of start_line, tail_lines and offset")
	}
	if err := sdk.UseEncoding(a.Encoding); err != nil {
		return nil, err
	}
	size := a.MaxBytes
	if size == 0 {
		size = sdk.Limits().ResultBytes
	}
	size = max(min(size, sdk.Limits().MaxReadBytes), utf8.UTFMax)
	request := sdk.ReadRequest{Path: a.Path, Text: true, Offset: a.Offset, Length: size}
	result, err := sdk.NewFollowingResult(int(a.Offset))
	if err != nil {
		return nil, err
	}
	p := page{result: result}
	switch {
	case a.TailLines > 0:
		// The byte before the page tells whether it starts on a line.
		request.Length = min(size+1, sdk.MaxReadBytes)
		request.Offset = -int64(request.Length)
	case a.Offset == 0:
		request.Line, p.line = max(a.StartLine, 1), max(a.StartLine, 1)
	}
	if p.ReadResponse, err = sdk.Read(request); err != nil {
		return nil, err
	}
	if p.Binary {
		return nil, p.notText()
	}
	if a.TailLines > 0 {
		return p.render(false, p.tail(a.TailLines, size)), nil
	}
	if p.Decoded == "" && a.Offset > p.Size {
		return nil, result.CheckOffset(int(p.Size), "byte")
	}
	return p.render(!p.EOF, p.head()), nil
}

// notText says what to do with a file that looks binary.
func (p *page) notText() error {
	switch {
	case p.Archive:
		return sdk.Errorf(sdk.Invalid, "%s %s", p.Path, p.Cut)
	case len(p.Misread) > 0:
		return sdk.Errorf(sdk.Invalid, "%s", strings.Join(p.result.Sentences(), "; "))
	}
	return sdk.Errorf(sdk.Invalid, "%s is a binary file of %d bytes, not text; call %s (triage toolset)",
		p.Path, p.Size, sdk.CallOf(filekind.BinaryReader(p.Path), "path", p.Path))
}

// head ends the page on a line, or failing that on a character.
func (p *page) head() string {
	if p.line == 0 {
		p.skipPartOfCharacter()
	}
	if !p.EOF {
		if end := bytes.LastIndexByte(p.Body, '\n') + 1; end > 0 {
			p.Body = p.Body[:end]
		} else {
			p.dropPartOfCharacter()
		}
		return "more follows: offset=" + strconv.FormatInt(p.Offset+int64(len(p.Body)), 10)
	}
	if len(p.Body) == 0 && (p.Offset > 0 || p.line > 1) {
		return "that is past the end of the file; tail_lines reads the end"
	}
	return "end of file"
}

// tail keeps the last n lines, or as many of them as fit.
func (p *page) tail(n, size int) string {
	start, found := len(bytes.TrimSuffix(p.Body, newline)), 0
	for ; found < n; found++ {
		previous := bytes.LastIndexByte(p.Body[:start], '\n')
		if previous < 0 {
			break
		}
		start = previous
	}
	switch {
	case found < n && p.Offset == 0 && len(p.Body) <= size:
		p.line = 1
		return "end of file"
	case found == 0:
		p.skip(1)
		p.skipPartOfCharacter()
		return "only the end of the last line fits: raise max_bytes for more; end of file"
	}
	if p.skip(start + 1); found < n {
		return fmt.Sprintf("only the last %d of %d lines fit: raise max_bytes for more; end of file", found, n)
	}
	return "the last " + sdk.Count(found, "line") + "; end of file"
}

func (p *page) skip(n int) { p.Body, p.Offset = p.Body[n:], p.Offset+int64(n) }

func (p *page) skipPartOfCharacter() {
	n := 0
	for n < min(len(p.Body), utf8.UTFMax-1) && !utf8.RuneStart(p.Body[n]) {
		n++
	}
	p.skip(n)
}

func (p *page) dropPartOfCharacter() {
	for i := len(p.Body) - 1; i > max(len(p.Body)-utf8.UTFMax, 0); i-- {
		if utf8.RuneStart(p.Body[i]) {
			if !utf8.FullRune(p.Body[i:]) || p.Body[i] == '\r' {
				p.Body = p.Body[:i]
			}
			return
		}
	}
}

func (p *page) render(more bool, ending string) sdk.Text {
	lines, plain := survey(p.Body)
	text := append(make([]byte, 0, len(p.Body)+len(p.Path)+256), p.Body...)
	if !plain {
		text = sdk.Readable(text)
	}
	if len(text) > 0 && text[len(text)-1] != '\n' {
		text = append(text, '\n')
		lines++
	}
	covered := p.Path + ":"
	if p.line > 0 && lines > 0 {
		covered += " lines " + span(p.line, p.line+lines-1) + ","
	}
	covered += " bytes " + span(p.Offset, p.Offset+int64(len(p.Body)))
	if p.Decoded == "" {
		covered += " of " + strconv.FormatInt(p.Size, 10)
	} else {
		covered += " of text decoded from " + p.Decoded
	}
	if !plain && !utf8.Valid(p.Body) {
		covered += "; \ufffd stands for bytes that are not UTF-8"
	}
	if p.Cut != "" {
		p.result.Incomplete("the file " + p.Cut)
		ending = ""
	}
	return append(text, p.result.Closing(more, covered, ending)...)
}

func span(from, to int64) string {
	return strconv.FormatInt(from, 10) + "-" + strconv.FormatInt(to, 10)
}

func main() {}
