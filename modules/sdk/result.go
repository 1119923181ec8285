package sdk

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"cordon/hostfuncs/abi"
	"cordon/modules/sdk/internal/link"
)

// A Result is one page of a tool's answer. As JSON it has the tool's totals, then
// not_checked and note, then the rows, then next_offset, resume and next.
//
// Start one with NewResult before reading any file, add its gaps as they turn up,
// and end with Table, List, Object, Lines or Closing.
type Result struct {
	Gaps
	// Note is advice. It is never a gap.
	Note string
	// Resume, if set, is the argument that gets the next part of a job that stopped early.
	Resume string
	// Next, if set, is the one call most worth making now. Write it with CallOf.
	Next string
	// Limit, if set, is the most rows that the page may have.
	Limit int

	offset    int
	firstPage time.Time
}

// NewResult starts the page that opens with the row at offset. A later page sees
// each file as the first did, even if lines have been added since, or names the
// file among its gaps. Tag the offset argument paging:"true".
func NewResult(offset int) (*Result, error) { return newResult(offset, abi.ContinueRequest{}) }

// NewFollowingResult is NewResult for an offset that counts a file's bytes, and not rows.
// Its later pages do see what has been added to the file.
func NewFollowingResult(offset int) (*Result, error) {
	return newResult(offset, abi.ContinueRequest{Follow: true})
}

func newResult(offset int, request abi.ContinueRequest) (*Result, error) {
	switch {
	case offset < 0:
		return nil, &Error{Code: Invalid, Message: "offset cannot be negative; leave it out for the first page"}
	case offset == 0:
		return new(Result), nil
	}
	first, err := link.Call[abi.FirstPage](link.PageContinue, request)
	r := &Result{offset: offset}
	if first.Time != 0 {
		r.firstPage = time.Unix(0, first.Time)
	} else if !request.Follow {
		r.Add("no first page of this exact query is known, so rows may repeat or be missing if the files have changed")
	}
	return r, err
}

// CallOf writes a call so that it can be copied: the tool, then each name and value. Empty values are left out.
// Give it only fixed words, paths and refs, and no other text from the evidence.
func CallOf(tool string, namesAndValues ...string) string {
	for pair := range slices.Chunk(namesAndValues, 2) {
		name, value := pair[0], pair[1]
		if strings.ContainsAny(value, " \t\r\n\"") {
			value = strconv.Quote(value)
		}
		if value != "" {
			tool += " " + name + "=" + value
		}
	}
	return tool
}

// WithoutResume is for a tool that has no such argument. If the job stopped early, its gap gives this advice instead.
func (r *Result) WithoutResume(advice string) {
	for i, stop := range r.stops {
		if cause, _, advisesResume := strings.Cut(stop, "; call again with resume"); advisesResume {
			r.stops[i] = cause + "; " + advice
		}
	}
	r.Resume = ""
}

// Offset returns the number of the page's first row, from 0.
func (r *Result) Offset() int { return r.offset }

// Now returns when the first page was asked for, so that "the last 24 hours" are the same on every page.
func (r *Result) Now() time.Time {
	if r.firstPage.IsZero() {
		return current.started
	}
	return r.firstPage
}

// CheckOffset returns the error for a later page that starts past the last of `total` things, such as "row".
func (r *Result) CheckOffset(total int, noun string) error {
	if r.offset == 0 || r.offset < total {
		return nil
	}
	r.finish(false)
	parts := append([]string{
		"offset " + strconv.Itoa(r.offset) + " is past the end: the result has " + Count(total, noun),
		"leave it out for the first page",
	}, r.Sentences()...)
	return &Error{Code: Invalid, Message: strings.Join(parts, "; ")}
}

// A Row is one row of a table: text, numbers and nested objects.
type Row []any

// Table ends the result with columns, and as many of `total` rows as fit. Totals is
// a struct, whose fields lead the result. Row is asked only for the page's rows.
func (r *Result) Table(totals any, columns []string, total int, row func(i int) Row) (Text, error) {
	room := r.Room(totals, columns)
	return r.page(totals, tableOpening(columns), total, func(i int) ([]byte, error) { return JSON(fit(row(i), room)) })
}

// List is Table for rows that are objects. Its name is usually "findings".
func (r *Result) List(totals any, name string, total int, item func(i int) any) (Text, error) {
	return r.page(totals, `"`+name+`":[`, total, func(i int) ([]byte, error) { return JSON(item(i)) })
}

// Object ends a result that has no rows.
func (r *Result) Object(totals any) (Text, error) {
	r.finish(false)
	return r.encode(totals, "", nil, 0)
}

// Room returns how many bytes a table with these totals and columns has for its rows.
func (r *Result) Room(totals any, columns []string) int {
	empty, _ := r.encode(totals, tableOpening(columns), nil, maxOffset) // totals that cannot be encoded fail later
	return limits.ResultBytes - len(empty)
}

// maxOffset holds the room for any next_offset.
const maxOffset = 1e9 - 1

func tableOpening(columns []string) string {
	names, _ := JSON(columns) // strings always encode
	return `"columns":` + string(names) + `,"rows":[`
}

func (r *Result) page(totals any, opening string, total int, row func(int) ([]byte, error)) (Text, error) {
	if err := r.CheckOffset(total, "row"); err != nil {
		return nil, err
	}
	empty, err := r.encode(totals, opening, nil, maxOffset)
	if err != nil {
		return nil, err
	}
	rows, err := r.fill(total, limits.ResultBytes-len(empty), row)
	if err != nil {
		return nil, err
	}
	r.finish(r.offset+len(rows) < total)
	// Gaps that turned up at the last moment take the room of the last rows.
	for {
		text, err := r.encode(totals, opening, rows, r.nextOffset(len(rows), total))
		if err != nil || len(text) <= limits.ResultBytes || len(rows) <= 1 {
			return text, err
		}
		rows = rows[:len(rows)-1]
	}
}

// fill returns the rows from the offset on that fit in room. There is at least one, so that paging advances.
func (r *Result) fill(total, room int, row func(int) ([]byte, error)) (rows [][]byte, err error) {
	for i := r.offset; i < min(total, r.offset+min(cmp.Or(r.Limit, mostRows()), mostRows())); i++ {
		text, err := row(i)
		room -= len(text) + len(",")
		if err != nil || room < 0 && len(rows) > 0 {
			return rows, err
		}
		rows = append(rows, text)
	}
	return rows, nil
}

// mostRows is how many rows a page can have, and so how many past the offset a Top must keep.
func mostRows() int {
	const smallestRow = 16
	return limits.ResultBytes/smallestRow + 1
}

func (r *Result) nextOffset(shown, total int) int {
	if next := r.offset + shown; next < total {
		return next
	}
	return 0
}

func (r *Result) encode(totals any, opening string, rows [][]byte, next int) (Text, error) {
	lead, err := JSON(totals)
	if err != nil {
		return nil, err
	}
	gaps, _ := JSON(struct { // strings and numbers always encode
		NotChecked []string `json:"not_checked,omitempty"`
		Note       string   `json:"note,omitempty"`
	}{r.Sentences(), r.Note})
	onward, _ := JSON(struct {
		NextOffset int    `json:"next_offset,omitempty"`
		Resume     string `json:"resume,omitempty"`
		Next       string `json:"next,omitempty"`
	}{next, r.Resume, r.Next})
	members := [][]byte{lead[1 : len(lead)-1], gaps[1 : len(gaps)-1], nil, onward[1 : len(onward)-1]}
	if opening != "" {
		members[2] = slices.Concat([]byte(opening), bytes.Join(rows, []byte(",")), []byte("]"))
	}
	members = slices.DeleteFunc(members, func(m []byte) bool { return len(m) == 0 })
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}")), nil
}

// fit shortens the longest texts of a row that would not fit on a page by itself.
func fit(row Row, room int) Row {
	const shortest = 120
	for limit := room; limit > shortest && Size(row) > room; {
		limit = limit * 3 / 4
		for i, cell := range row {
			if text, ok := cell.(string); ok {
				row[i] = Clip(text, limit)
			}
		}
	}
	return row
}

// Lines ends a result that is text: a heading, as many of `total` lines as fit
// and no more than `most`, and the closing line with the given parts.
func (r *Result) Lines(heading string, total, most int, line func(i int) string, parts ...string) (Text, error) {
	if err := r.CheckOffset(total, "row"); err != nil {
		return nil, err
	}
	room := limits.ResultBytes - len(heading) - ClosingRoom()
	rows, _ := r.fill(min(total, r.offset+most), room,
		func(i int) ([]byte, error) { return []byte(line(i) + "\n"), nil })
	next := r.nextOffset(len(rows), total)
	if next > 0 {
		span := "rows " + strconv.Itoa(r.offset+1) + "-" + strconv.Itoa(next)
		parts = append([]string{span, "next page: offset=" + strconv.Itoa(next)}, parts...)
	}
	return slices.Concat([]byte(heading), bytes.Join(rows, nil), []byte(r.Closing(next > 0, parts...))), nil
}

// ClosingRoom is how much of a page of text to keep free for its closing line.
func ClosingRoom() int { return min(320, limits.ResultBytes/2) }

// Closing returns the last line of a result that is text: why it is incomplete, some parts,
// its other gaps and its note, in brackets. More says that another page follows.
func (r *Result) Closing(more bool, parts ...string) string {
	r.finish(more)
	gaps := r.Sentences()
	grave := slices.IndexFunc(append(gaps, ""), func(gap string) bool { return !strings.HasPrefix(gap, incomplete) })
	parts = slices.Concat(gaps[:grave], parts, gaps[grave:], []string{r.Note})
	if r.Resume != "" {
		parts = append(parts, "resume="+r.Resume)
	}
	return "[" + strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ") + "]"
}

// finish has the host note what this page saw, and adds the gaps that come of paging.
func (r *Result) finish(more bool) {
	changes, err := link.Call[abi.Changes](link.PageFinish, abi.FinishRequest{More: more})
	if changed := strings.Join(changes.Changed, ", "); changed != "" && r.offset == 0 {
		r.Incomplete(changed + " changed while this was being read; ask again")
	} else if changed != "" {
		r.Incomplete(changed +
			" changed since the first page, so rows may repeat or be missing; start again without offset")
	}
	if len(changes.Grown) > 0 {
		r.Add("what was added to " + strings.Join(changes.Grown, ", ") + " since the first page is left out")
	}
	if err != nil || changes.Unmarked {
		r.Add("the next page cannot tell whether the files have changed, because the cache folder cannot be written")
	}
	if r.offset > 0 && r.Resume != "" {
		r.Add("each page of this part read as far as time allowed, so rows may repeat or be missing")
	}
}
