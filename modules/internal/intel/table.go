package intel

import (
	"cmp"
	"encoding/binary"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"cordon/modules/internal/ioc"
	"cordon/modules/sdk"
)

// A table reads the rows under a header.
type table struct {
	*feed
	*header
	// order is what the dates so far have shown. Undated has the rows that wait for the whole table's answer.
	order   dateOrder
	undated []undatedRow
	// passedOver has the columns of which it has been said that they are not used.
	passedOver map[int]bool
	// lastCell and lastDate spare reading a date that the next row repeats.
	lastCell string
	lastDate date
}

type undatedRow struct {
	values []value
	label  string
	date   date
}

// A row has the first cell of each role that is not blank.
type row struct {
	line  int
	cells []string
	of    [roleCount]string
}

func (f *feed) readTable(r io.Reader, h *header, linesBefore int) error {
	t := table{feed: f, header: h, passedOver: map[int]bool{}}
	rows := csv.NewReader(r)
	rows.Comma, rows.Comment, rows.FieldsPerRecord, rows.ReuseRecord = h.delimiter, '#', -1, true
	rows.TrimLeadingSpace = h.delimiter != '\t'
	for {
		cells, err := rows.Read()
		var malformed *csv.ParseError
		switch {
		case errors.Is(err, io.EOF):
			return t.addUndated()
		case errors.As(err, &malformed):
			return sdk.Errorf(sdk.Invalid, "line %d: %v; quote the whole cell, and double the quotes in it",
				linesBefore+malformed.StartLine, malformed.Err)
		case err != nil:
			return err
		}
		line, _ := rows.FieldPos(0)
		if err := t.read(&row{line: linesBefore + line, cells: cells}); err != nil {
			return err
		}
	}
}

func isOneOf(cell string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(cell, word) })
}

func isBlank(cell string) bool { return isOneOf(cell, "", "-", "n/a", "na", "null", "none") }
func isTrue(cell string) bool  { return isOneOf(cell, "true", "yes", "y", "1", "x", "revoked") }
func isFalse(cell string) bool { return isOneOf(cell, "false", "no", "n", "0") }

func (t *table) role(column int) role {
	if column < len(t.roles) {
		return t.roles[column]
	}
	return other
}

func (t *table) read(r *row) error {
	var label []string
	for i, cell := range r.cells {
		cell = strings.TrimSpace(cell)
		if isBlank(cell) {
			cell = ""
		}
		r.cells[i] = cell
		switch role := t.role(i); {
		case cell == "":
		case i < len(t.names) && cell == t.names[i] && (role == indicators || role == rangeStart):
			return nil // the header again, where two files were joined
		case role == labels:
			label = append(label, oneLine(cell))
			t.noteIfIndicator(i, cell)
		case role == other:
			t.order |= orderOf(cell)
			t.noteIfIndicator(i, cell)
		default:
			r.of[role] = cmp.Or(r.of[role], cell)
		}
	}
	expires := t.expiry(r)
	if reason := r.whyNotUsed(); reason != "" {
		t.cannotEvaluate(reason, fmt.Sprintf("line %d: %s", r.line, r.of[indicators]))
		return nil
	}
	values := t.values(r)
	isRevoked := isTrue(r.of[revocation]) || isFalse(r.of[activation])
	if !expires.isAmbiguous() || isRevoked {
		return t.addAll(values, strings.Join(label, ", "), isRevoked, expires.in(t.order))
	}
	if len(t.undated) == maxFeedValues {
		return errFeedTooLarge
	}
	t.undated = append(t.undated, undatedRow{values, strings.Clone(strings.Join(label, ", ")), expires})
	return nil
}

func oneLine(label string) string { return sdk.Clip(strings.Join(strings.Fields(label), " "), 120) }

func (t *table) addUndated() error {
	for _, r := range t.undated {
		if err := t.addAll(r.values, r.label, false, r.date.in(t.order)); err != nil {
			return err
		}
	}
	return nil
}

// whyNotUsed returns the reason if the feed itself says that a row is no threat.
func (r *row) whyNotUsed() string {
	switch {
	case isContext(r.of[detection], r.of[valueType]):
		return notForDetection
	case isOneOf(r.of[action], "allow", "allowed"):
		return allowed
	}
	return ""
}

func (t *table) expiry(r *row) date {
	cell := r.of[expiry]
	if cell == "" || isOneOf(cell, "never", "permanent", "indefinite") {
		return certain(endless)
	}
	if cell != t.lastCell {
		d, ok := parseDate(cell)
		if !ok {
			t.gaps.Item("expiry date", "not understood; write 2026-03-14",
				fmt.Sprintf("%sline %d: %s", t.label, r.line, sdk.Clip(cell, 40)))
			return certain(unknownEnding)
		}
		t.lastCell, t.lastDate = cell, d
		t.order |= d.proves
	}
	return t.lastDate
}

// values returns a row's indicators, and notes those that cannot be read.
func (t *table) values(r *row) (values []value) {
	var unreadable []string
	if start, end := r.of[rangeStart], r.of[rangeEnd]; start != "" || end != "" {
		if v, ok := rangeValue(rangeEndOf(start), rangeEndOf(cmp.Or(end, start))); ok {
			values = append(values, v)
		} else if strings.Count(start, ".") == 3 || !t.has(indicators) { // else they are dates
			unreadable = append(unreadable, start+"-"+end)
		}
	}
	for i, cell := range r.cells {
		if cell == "" || t.role(i) != indicators {
			continue
		}
		found, whole := t.cellValues(cell, r)
		values = append(values, found...)
		if !whole {
			unreadable = append(unreadable, cell)
		}
	}
	if name := r.of[fileNames]; name != "" && len(values) > 0 {
		t.passOver(slices.Index(t.roles, fileNames), "not used in rows that have a surer indicator")
	} else if v, ok := fileNameValue(name); ok {
		values = append(values, v)
	}
	if len(values) == 0 {
		unreadable = r.cells
	}
	if text := strings.Join(strings.Fields(strings.Join(unreadable, " ")), " "); text != "" {
		t.cannotEvaluate(notEvaluated, fmt.Sprintf("line %d: %s", r.line, text))
	}
	return values
}

// rangeEndOf reads an address, which a table of ranges may give as one number.
func rangeEndOf(cell string) netip.Addr {
	const firstRouted = 1 << 24
	if n, err := strconv.ParseUint(cell, 10, 32); err == nil && n >= firstRouted {
		return netip.AddrFrom4([4]byte(binary.BigEndian.AppendUint32(nil, uint32(n))))
	}
	addr, _ := parseAddress(ioc.Refang(cell))
	return addr
}

// cellValues also reports whether all of a cell could be read. It may hold a list.
func (t *table) cellValues(cell string, r *row) (values []value, whole bool) {
	if v, ok := maskedValue(cell, strings.TrimPrefix(r.of[netmask], "/")); ok {
		return []value{v}, true
	}
	if values = t.typedValues(r.of[valueType], cell); values != nil {
		return values, true
	}
	partsItems := func(r rune) bool { return strings.ContainsRune(delimiters+" \n", r) }
	for item := range strings.FieldsFuncSeq(cell, partsItems) {
		v, ok := t.recognise(item)
		if !ok || v.kind == ioc.Ambiguous {
			return values, false
		}
		values = append(values, v)
	}
	return values, true
}

// noteIfIndicator says so if a column that is not searched for has what looks like an indicator.
func (t *table) noteIfIndicator(column int, cell string) {
	mayBeOne := len(cell) >= 32 || strings.Contains(cell, ".") || strings.Contains(cell, "::")
	if !mayBeOne || t.passedOver[column] || strings.Contains(cell, " ") {
		return
	}
	if v, ok := t.recognise(cell); ok && v.kind != ioc.Ambiguous {
		t.passOver(column, "not used, for want of a heading such as indicator, ip or domain")
	}
}

func (t *table) passOver(column int, reason string) {
	if t.passedOver[column] {
		return
	}
	t.passedOver[column] = true
	name := "column " + strconv.Itoa(column+1)
	if column < len(t.names) && t.names[column] != "" {
		name = sdk.Clip(t.names[column], 60)
	}
	t.gaps.Item("feed column", reason, t.label+name)
}
