package logs

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"cordon/modules/sdk"
	"cordon/modules/sdk/scan"
	"cordon/modules/sdk/sweep"
)

// A csvRow is a row of CSV or TSV. encoding/csv would not do: it reads a quote that is never closed
// to the end of the file, and then has lost every row after it.
type csvRow struct {
	*table
	delimiter byte
}

// findHeader returns the row that names a table's columns, and where that line ends. A title, a date or a
// line of Excel's or PowerShell's may come before it, with fewer cells.
func findHeader(head string) (header *csvRow, line string, end int) {
	const mostLines, fewestAfterTitle = 10, 3
	widest, offset := 0, 0
	for n, text := range strings.SplitAfterN(head, "\n", mostLines+1) {
		offset += len(text)
		text = strings.TrimRight(text, "\r\n")
		delimiter := slices.MaxFunc([]byte(",\t;|"), func(a, b byte) int {
			return strings.Count(text, string(a)) - strings.Count(text, string(b))
		})
		row := &csvRow{newTable(neverUnset), delimiter}
		row.columns = slices.Clone(row.split(text))
		filled := len(slices.DeleteFunc(slices.Clone(row.columns), isBlank))
		switch {
		case n == mostLines, header != nil && filled >= widest && !areNames(row.columns):
			return header, line, end
		case filled > widest && areNames(row.columns) && (widest == 0 || filled >= fewestAfterTitle) && filled > 1:
			header, line, end = row, text, offset
		case filled == widest && header != nil:
			return header, line, end
		}
		widest = max(widest, filled)
	}
	return header, line, end
}

// isBlank also takes the dashes with which a report underlines its header.
func isBlank(cell string) bool { return strings.Trim(cell, " \t-=") == "" }

// sniffCSV takes a table that has a header.
func sniffCSV(f *file, head string) (layout, bool) {
	row, header, start := findHeader(head)
	if row == nil {
		return layout{}, false
	}
	samples := recordsIn(head[start:], isCut(head), row.cut)
	row.nameColumns(samples)
	fitting := slices.DeleteFunc(slices.Clone(samples), func(text string) bool { return !row.Read(text) })
	if len(fitting)*2 < len(samples) || len(samples) == 0 && len(row.columns) < 3 {
		return layout{}, false
	}
	l := keyed(f, identify("csv", row, fitting), row)
	parse := l.parse
	l.parse = func(text string, e *Entry) parsed {
		// Exports that were joined repeat their header.
		if e.Place.Offset < int64(start) || strings.TrimPrefix(text, "\ufeff") == header ||
			strings.Trim(text, " \t-=,;|") == "" {
			return isHeader
		}
		return parse(text, e)
	}
	l.cutter, l.isGuess = func(int64) sweep.Cutter { return row.cut }, len(samples) == 0
	l.divisible = f.hasRowsOfOneLine
	return l, true
}

// hasRowsOfOneLine has the host look for a line with an odd number of quotes.
func (f *file) hasRowsOfOneLine() bool {
	openQuote, err := scan.Compile(`^[^"]*"([^"]*"[^"]*")*[^"]*$`)
	if err != nil {
		return false
	}
	found := false
	options := scan.Options{Selection: sdk.Selection{Path: f.Path}, MaxText: 1, Want: 1}
	covered, err := openQuote.Lines(options, func(*scan.Line) bool {
		found = true
		return false
	})
	return err == nil && !found && !covered.TimedOut
}

// areNames reports whether some cells could be a header, and not a sentence or a row of data.
func areNames(cells []string) bool {
	const longest, mostWords, mostColumns = 80, 7, 1000
	isData := func(cell string) bool {
		cell = strings.TrimSpace(cell)
		return len(cell) > longest || strings.Count(cell, " ") >= mostWords || strings.ContainsAny(cell, "={") ||
			cell != "" && (isDigit(cell[0]) && !strings.ContainsFunc(cell, isLetterRune) || !readStamp(cell).failed)
	}
	return len(cells) >= 2 && len(cells) <= mostColumns && !slices.ContainsFunc(cells, isData) &&
		strings.Join(cells, "") != ""
}

func isLetterRune(r rune) bool { return r > 0x7f || isLetter(byte(r)) }

// nameColumns gives each column a name of its own. Event Viewer gives its last, the message, none.
func (r *csvRow) nameColumns(samples []string) {
	withExtra := 0
	for _, text := range samples {
		if len(r.split(text)) == len(r.columns)+1 {
			withExtra++
		}
	}
	if withExtra*2 > len(samples) {
		r.columns = append(r.columns, "Message")
	}
	for i, name := range r.columns {
		name = strings.TrimSpace(name)
		if name == "" || slices.Contains(r.columns[:i], name) {
			name = "column" + strconv.Itoa(i+1)
		}
		r.columns[i] = name
	}
}

// Read takes a row that has a cell for each column. A spreadsheet may leave out or add empty ones at the end.
func (r *csvRow) Read(text string) bool {
	cells := r.split(text)
	for len(cells) > len(r.columns) && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	r.cells = cells
	return len(cells) <= len(r.columns) && len(cells)*2 > len(r.columns)
}

// split returns a row's cells, or none if a quote is left open. The list is valid until the next call.
func (r *csvRow) split(text string) []string {
	r.cells = r.cells[:0]
	for {
		text = strings.TrimPrefix(text, " ")
		start, end := 0, quotedLength(text, r.delimiter)
		switch {
		case end < 0:
			return nil
		case end > 0:
			r.cells = append(r.cells, undoubled(text[1:end-1]))
			start = end
		}
		next := strings.IndexByte(text[start:], r.delimiter)
		if next < 0 {
			next = len(text) - start
		}
		if end == 0 {
			r.cells = append(r.cells, text[:next])
		}
		if start+next == len(text) {
			return r.cells
		}
		text = text[start+next+1:]
	}
}

// undoubled undoubles a cell's quotes. JSON in a cell has too many for strings.ReplaceAll to be quick.
func undoubled(cell string) string {
	if strings.IndexByte(cell, '"') < 0 {
		return cell
	}
	plain, n := make([]byte, len(cell)), 0
	for at := 0; at < len(cell); at++ {
		plain[n] = cell[at]
		n++
		if cell[at] == '"' {
			at++
		}
	}
	return unsafe.String(&plain[0], n)
}

// quotedLength measures the quoted cell that opens text. It is 0 for a cell that is not
// one, even if it starts with a quote, and -1 for one that does not end there.
func quotedLength[S string | []byte](text S, delimiter byte) int {
	if len(text) == 0 || text[0] != '"' {
		return 0
	}
	for at := 1; at < len(text); at++ {
		switch {
		case text[at] != '"':
		case at+1 == len(text) || text[at+1] == delimiter || text[at+1] == '\r' || text[at+1] == '\n':
			return at + 1
		case text[at+1] == '"':
			at++
		default:
			return 0
		}
	}
	return -1
}

// cut is a sweep.Cutter for rows. A line with a quote that is never closed is a row by itself, and will not parse.
func (r *csvRow) cut(text []byte, atEnd bool) (skip, length int) {
	row := bytes.TrimLeft(text, "\r\n\x00")
	skip = len(text) - len(row)
	for length < len(row) {
		if row[length] == ' ' {
			length++
		}
		quoted := quotedLength(row[length:], r.delimiter)
		if quoted < 0 && !atEnd && len(row) < sweep.MaxRecord/2 {
			return skip, 0
		}
		length += max(quoted, 0)
		for length < len(row) && row[length] != r.delimiter && row[length] != '\n' {
			length++
		}
		if length < len(row) && row[length] == '\n' {
			return skip, len(bytes.TrimRight(row[:length], "\r"))
		}
		length++
	}
	if atEnd {
		return skip, len(bytes.TrimRight(row, "\r"))
	}
	return skip, 0
}
