package logs

import (
	"cmp"
	"slices"
	"strings"

	"cordon/modules/internal/escape"
	"cordon/modules/sdk"
	"cordon/modules/sdk/scan"
)

// W3C is the extended log format of IIS, Windows Firewall, CloudFront and others.
var W3C = &Format{
	Name: "w3c", utc: true, Event: Web.Event, Columns: Web.Columns, Session: Web.Session,
	mapped: fieldMap{
		"host": first("s-computername,cs-host,cs(Host),s-ip"), "user": first("cs-username"),
		"source": address("c-ip,src-ip,client-ip"), "method": first("cs-method,action"),
		"status": first("sc-status"), "outcome": webOutcome, "url": w3cURL,
		"agent": func(e *Entry) string { return DecodeURL(strings.ReplaceAll(w3cAgent(e), "+", " ")) },
	},
}

// w3cLocal is W3C where the header says that its times are local, as Windows Firewall's does.
var w3cLocal = &Format{Name: W3C.Name, Event: fields("action,protocol"), mapped: W3C.mapped}

var (
	zeekTime          = first("ts")
	w3cAgent          = first("cs(User-Agent)")
	w3cStem, w3cQuery = first("cs-uri-stem,cs-uri"), first("cs-uri-query")
	w3cDate, w3cTime  = first("date"), first("time")
	w3cDateTime       = first("date-time,DateTime")
)

func w3cURL(e *Entry) string {
	if query := w3cQuery(e); query != "" {
		return DecodeURL(w3cStem(e) + "?" + query)
	}
	return DecodeURL(w3cStem(e))
}

// directed reads the logs whose columns are named by lines that start with #: Zeek's, and W3C's.
// Those lines come again wherever the log was restarted or joined, and may then name other columns.
type directed struct {
	*file
	row       *table
	delimiter string
	isZeek    bool
	// stream is Zeek's #path, and date is W3C's #Date.
	stream, date string
	// directives are all that the file has, once they have been looked for.
	directives []directive
	scanned    bool
}

type directive struct {
	offset int64
	text   string
}

func sniffDirectives(f *file, head string) (layout, bool) {
	d := &directed{file: f}
	l := layout{format: W3C, parse: d.parse, seek: d.seek, divisible: d.isUniform}
	for _, line := range sampleLines(head) {
		if !strings.HasPrefix(line, "#") {
			break
		}
		d.obey(line)
		if strings.HasPrefix(line, "#Time Format: Local") {
			l.format = w3cLocal
		}
	}
	if d.isZeek {
		l.format = Zeek
	}
	return l, d.row != nil
}

func (d *directed) obey(line string) {
	name, value, _ := strings.Cut(strings.Replace(line, "\t", " ", 1), " ")
	switch name {
	case "#fields":
		d.row, d.delimiter, d.isZeek = newTable("-", strings.Split(value, "\t")...), "\t", true
	case "#types":
		for kind := range strings.SplitSeq(value, "\t") {
			if d.row != nil && len(d.row.lists) < len(d.row.columns) {
				d.row.lists = append(d.row.lists, strings.HasSuffix(kind, "]"))
			}
		}
	case "#path":
		d.stream = value
	case "#Fields:":
		d.row, d.delimiter = newTable("-", strings.Fields(value)...), " "
		if strings.Contains(value, ",") { // as Exchange writes it
			d.row, d.delimiter = newTable("", strings.Split(value, ",")...), ","
		}
	case "#Date:":
		d.date, _, _ = strings.Cut(value, " ")
	}
}

func (d *directed) parse(line string, e *Entry) parsed {
	if line[0] == '#' {
		d.obey(line)
		return isHeader
	}
	if !d.split(line) {
		return isBroken
	}
	e.own, e.stream = d.row, d.stream
	if d.isZeek {
		e.when = d.clock.whole(zeekTime(e))
	} else {
		e.when = d.clock.whole(cmp.Or(w3cDateTime(e), cmp.Or(w3cDate(e), d.date)+" "+w3cTime(e)))
	}
	return isRecord
}

func (d *directed) split(line string) bool {
	delimiter := d.delimiter
	if delimiter == " " && strings.IndexByte(line, '\t') >= 0 {
		delimiter = "\t" // as CloudFront writes it
	}
	if delimiter == "," || delimiter == " " && strings.Contains(line, ` "`) {
		row := csvRow{d.row, delimiter[0]}
		if len(row.split(line)) == len(d.row.columns) {
			return true
		}
	}
	d.row.cells = slices.AppendSeq(d.row.cells[:0], strings.SplitSeq(line, delimiter))
	if d.isZeek && strings.ContainsAny(line, `\(`) {
		for i, cell := range d.row.cells {
			if cell == "(empty)" {
				cell = ""
			}
			d.row.cells[i] = unescaped(cell, '\\', escape.Backslash)
		}
	}
	return len(d.row.cells) == len(d.row.columns)
}

// scan has the host find the lines that name columns.
func (d *directed) scan() error {
	if d.scanned {
		return nil
	}
	patterns, err := scan.Compile(`^#(fields|types|path|Fields:|Date:)\s`)
	if err != nil {
		return err
	}
	covered, err := patterns.Lines(scan.Options{Selection: sdk.Selection{Path: d.Path}}, func(l *scan.Line) bool {
		d.directives = append(d.directives, directive{l.Offset, strings.TrimSpace(string(l.Text))})
		return true
	})
	if err == nil && covered.TimedOut {
		return sdk.Errorf(sdk.Timeout, "time ran out while looking for the columns of %s", d.Path)
	}
	d.scanned = err == nil
	return err
}

// isUniform reports whether the first header holds for the whole file.
func (d *directed) isUniform() bool {
	if d.scan() != nil || !d.isZeek && !slices.Contains(d.row.columns, "date") {
		return false
	}
	seen := map[string]string{}
	for _, one := range d.directives {
		name := one.text[:len("#path")]
		if earlier, repeats := seen[name]; repeats && earlier != one.text && name != "#Date" {
			return false
		}
		seen[name] = one.text
	}
	return true
}

func (d *directed) seek(offset int64) error {
	if err := d.scan(); err != nil {
		return err
	}
	for _, one := range d.directives {
		if one.offset < offset {
			d.obey(one.text)
		}
	}
	return nil
}
