package logs

import (
	"bytes"
	"slices"
	"strings"

	"cordon/modules/sdk/record"
	"cordon/modules/sdk/sweep"
)

// An indexer's exports wrap each record in _source.
func newJSON() *record.JSON { return &record.JSON{Wrapper: "_source"} }

// A record.JSON slows with each field that it has been asked for. So one answers the many questions that
// tell formats apart, and each format is read with another.
var (
	probeJSON   = newJSON()
	readingJSON = map[string]*record.JSON{}
)

// sniffJSON takes an array, records in a wrapper, an object on each line, and indented objects in a row.
func sniffJSON(f *file, head string) (layout, bool) {
	text := strings.TrimLeft(head, jsonSpace)
	// A person may have put a comment or a fence of Markdown first.
	for strings.IndexAny(text[:min(len(text), 1)], "/#`") == 0 {
		_, text, _ = strings.Cut(text, "\n")
		text = strings.TrimLeft(text, jsonSpace)
	}
	inner, isArray := strings.CutPrefix(text, "[")
	var shape jsonCutter
	switch key := wrapperKey(text); {
	case isArray && strings.IndexAny(strings.TrimLeft(inner, jsonSpace), "{]") == 0:
		shape.inArray = true
	case key != "":
		shape.inArray, shape.key = true, `"`+key+`"`
	case hasJSONLines(head):
		l := jsonLayout(f, sampleLines(head))
		l.divisible = always
		return l, true
	case !strings.HasPrefix(text, "{") || !strings.HasPrefix(strings.TrimLeft(text[1:], jsonSpace), `"`):
		return layout{}, false
	}
	l := jsonLayout(f, recordsIn(head, isCut(head), shape.from(0)))
	l.cutter, l.numbering = shape.from, byPosition
	return l, true
}

func jsonLayout(f *file, samples []string) layout {
	found := identify("json", probeJSON, samples)
	if readingJSON[found.format.Name] == nil {
		readingJSON[found.format.Name] = newJSON()
	}
	l := keyed(f, found, readingJSON[found.format.Name])
	l.isGuess = !slices.ContainsFunc(samples, probeJSON.Read)
	return l
}

const jsonSpace = " \t\r\n\x00"

func hasJSONLines(head string) bool {
	if !strings.Contains(head, "\n") {
		return isCut(head) && strings.HasPrefix(head, `{"`) || probeJSON.Read(strings.TrimSpace(head))
	}
	_, fits := fitsMost(head,
		layout{parse: func(line string, _ *Entry) parsed { return recordIf(probeJSON.Read(line)) }})
	return fits
}

// wrapperKeys are those under which services return their records.
var wrapperKeys = []string{"Records", "records", "value", "hits", "Events", "events", "affected_items", "items"}

// wrapperKey returns the key of the list of records in the object that opens text, or "" if that is a record
// itself. A record has a time of its own. So may a wrapper, if it is the only object and the list is at its top.
func wrapperKey(text string) string {
	if !strings.HasPrefix(text, "{") {
		return ""
	}
	data, key, depth := []byte(text), "", 0
	whole := record.EndOfJSON(data)
	hasTime := whole > 0 && probeJSON.Read(text[:whole]) && hasOwnTime(probeJSON)
	if hasTime && strings.TrimLeft(text[whole:], jsonSpace) != "" {
		return ""
	}
	for at := 0; at == 0 || at < len(text) && depth > 0; {
		length := 1
		switch text[at] {
		case '{':
			depth++
		case '}':
			depth--
		case '"':
			length = record.EndOfJSON(data[at:])
			key = strings.Trim(text[at:at+length], `"`)
		case '[':
			if (depth == 1 || depth == 2 && !hasTime) && isListOfRecords(key, data[at+1:]) {
				return key
			}
			length = record.EndOfJSON(data[at:])
		}
		if length == 0 {
			break
		}
		at += length
	}
	return ""
}

// hasOwnTime reports whether an object has a time at its top level.
func hasOwnTime(j *record.JSON) bool {
	isDeep := func(f Field) bool { return strings.Contains(f.Name, ".") }
	return timeFieldOf(slices.DeleteFunc(fieldsOf(j), isDeep)) != ""
}

func isListOfRecords(key string, list []byte) bool {
	list = bytes.TrimLeft(list, jsonSpace)
	if slices.Contains(wrapperKeys, key) {
		return bytes.IndexAny(list, "{]") == 0
	}
	return probeJSON.Read(string(list[:record.EndOfJSON(list)])) && timeFieldOf(fieldsOf(probeJSON)) != ""
}

// A jsonCutter cuts text into the objects of its lists of records.
type jsonCutter struct {
	// inArray says that the records are in arrays, and key, if set, is the quoted key of those.
	inArray bool
	key     string
	// inside says that the text is between two records.
	inside bool
}

// from starts a cutter. Any offset but 0 is the end of a record.
func (c jsonCutter) from(offset int64) sweep.Cutter {
	c.inside = offset > 0 || !c.inArray
	return c.cut
}

func (c *jsonCutter) cut(text []byte, atEnd bool) (skip, length int) {
	for {
		rest := text[skip:]
		switch {
		case len(rest) == 0:
			return skip, 0
		case rest[0] <= ' ' || rest[0] == ',':
			skip++
		case c.inside && rest[0] == ']':
			c.inside, skip = !c.inArray, skip+1
		case !c.inside && c.key == "" && rest[0] == '[':
			c.inside, skip = true, skip+1
		case c.inside || c.key == "":
			return skip, valueLength(rest, atEnd)
		default:
			n := c.passWrapper(rest, atEnd)
			if n == 0 {
				return skip, 0
			}
			skip += n
		}
	}
}

// valueLength measures what stands where a record should. What is cut short, or is no object, will not parse.
func valueLength(text []byte, atEnd bool) int {
	length := record.EndOfJSON(text)
	if !bytes.ContainsAny(text[:1], `{["`) {
		length = 1 + bytes.IndexAny(text[1:], "\n{[]")
	}
	if length == 0 && atEnd {
		return len(text)
	}
	return length
}

// passWrapper passes one token of a wrapper, or its key and the bracket after that. It returns 0 for too little text.
func (c *jsonCutter) passWrapper(text []byte, atEnd bool) int {
	if text[0] != '"' {
		return 1
	}
	length := record.EndOfJSON(text)
	after := bytes.TrimLeft(text[length:], jsonSpace+":")
	switch {
	case (length == 0 || len(after) == 0) && atEnd:
		return len(text)
	case length == 0 || len(after) == 0:
		return 0
	case string(text[:length]) == c.key && after[0] == '[':
		c.inside = true
		return len(text) - len(after) + 1
	}
	return length
}

// recordsIn returns the first whole records of a file's head.
func recordsIn(head string, goesOn bool, cut sweep.Cutter) (all []string) {
	const most = 24
	for text := []byte(head); len(text) > 0 && len(all) < most; {
		skip, length := cut(text, !goesOn)
		if length == 0 {
			break
		}
		all, text = append(all, head[len(head)-len(text)+skip:][:length]), text[skip+length:]
	}
	return all
}
