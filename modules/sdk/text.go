package sdk

import (
	"bytes"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// Readable prepares a file's text for a result: CRLF and CR CR LF become LF, bytes that are
// not UTF-8 become U+FFFD, and a run of NUL bytes, as a crash leaves in a log,
// becomes a count.
func Readable(text []byte) []byte {
	const longRun = 8
	text = bytes.ReplaceAll(text, []byte("\r\r\n"), []byte("\n"))
	text = bytes.ToValidUTF8(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\ufffd"))
	var out []byte
	for {
		at := bytes.Index(text, make([]byte, longRun))
		if at < 0 {
			return append(out, text...)
		}
		rest := bytes.TrimLeft(text[at:], "\x00")
		out = append(append(out, text[:at]...), "["+Count(len(text)-at-len(rest), "NUL byte")+"]"...)
		text = rest
	}
}

const ellipsis = "…"

// Clip shortens text to at most n bytes, and marks the cut with an ellipsis.
func Clip(text string, n int) string { return Excerpt(text, 0, n) }

// Excerpt shortens text to at most n bytes that show the byte at `around` and what
// follows it. It cuts between characters, and marks each cut with an ellipsis.
func Excerpt(text string, around, n int) string {
	if len(text) <= n {
		return text
	}
	before := ""
	if from := min(around-n/3, len(text)-n+len(ellipsis)); around > n/2 && from > 0 {
		before, text = ellipsis, text[from:]
		for skipped := 1; skipped < utf8.UTFMax && text != "" && !utf8.RuneStart(text[0]); skipped++ {
			text = text[1:]
		}
	}
	if len(before)+len(text) <= n {
		return before + text
	}
	end := max(n-len(before)-len(ellipsis), 0)
	for least := max(end-utf8.UTFMax+1, 0); end > least && !utf8.RuneStart(text[end]); {
		end--
	}
	return before + text[:end] + ellipsis
}

// Count writes a number with its noun: "1 file", "2 files".
func Count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.FormatInt(int64(n), 10) + " " + noun + "s"
}

// Some joins as many of `total` items as fit in room bytes, at least one, and counts the rest: "a; b; and 3 more".
func Some(total, room int, item func(i int) string) string {
	var parts []string
	whole := room
	for i := range total {
		part := Clip(item(i), whole)
		if room -= len(part) + len("; "); room < 0 && i > 0 {
			parts = append(parts, "and "+strconv.Itoa(total-i)+" more")
			break
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}

// FirstFew joins up to `most` items with commas, and counts the rest: "a, b and 3 more".
func FirstFew(items []string, most int) string {
	if len(items) <= most {
		return strings.Join(items, ", ")
	}
	return strings.Join(items[:most], ", ") + " and " + strconv.Itoa(len(items)-most) + " more"
}

// Sentences makes a paragraph of the parts that are not empty.
func Sentences(parts ...string) string {
	var text strings.Builder
	for _, part := range parts {
		if part != "" {
			text.WriteString(part + ". ")
		}
	}
	return strings.TrimSuffix(text.String(), " ")
}

// VerdictRoom is how many bytes one list in a result's verdict may take.
func VerdictRoom() int { return min(400, limits.ResultBytes/12) }

// Stamp writes a time as results show it, and as since and until accept it. The zero time is empty.
func Stamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

// List splits an argument such as "a, b" or `["a","b"]` into its items.
func List(argument string) []string {
	var items []string
	for item := range strings.SplitSeq(argument, ",") {
		if item = strings.Trim(item, " \t[]\"'"); item != "" {
			items = append(items, item)
		}
	}
	return items
}
