package evtx

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"
)

var errNotXML = errors.New("not a whole <Event> element")

// ParseXML reads the <Event> element that opens source, as Windows renders it.
//
// It is no general reader of XML, for Windows writes control characters as they are, which none accepts.
// Refusing them would let whoever picks a user name hide the event.
func ParseXML(source string) (*Event, error) {
	open := make([]*element, 0, 8)
	scratch.used = 0
	for rest := source; ; {
		at := strings.IndexByte(rest, '<')
		if at < 0 {
			return nil, errNotXML
		}
		if at > 0 && len(open) > 0 {
			open[len(open)-1].addText(Unescape(rest[:at]))
		}
		var ok, isClosed bool
		switch rest = rest[at+1:]; {
		case strings.HasPrefix(rest, "![CDATA[") && len(open) > 0:
			var content string
			content, rest, ok = strings.Cut(rest[len("![CDATA["):], "]]>")
			open[len(open)-1].addText(content)
		case strings.HasPrefix(rest, "!--"):
			_, rest, ok = strings.Cut(rest, "-->")
		case strings.HasPrefix(rest, "?"):
			_, rest, ok = strings.Cut(rest, "?>")
		case strings.HasPrefix(rest, "/"):
			var name string
			name, rest, isClosed = strings.Cut(rest[1:], ">")
			ok = isClosed && len(open) > 0 && open[len(open)-1].name == localName(strings.TrimSpace(name))
		default:
			e := newElement()
			rest, isClosed, ok = e.readTag(rest)
			if n := len(open); n > 0 {
				open[n-1].children = append(open[n-1].children, e)
			}
			open = append(open, e)
		}
		switch {
		case !ok || len(open) > maxDepth:
			return nil, errNotXML
		case isClosed && len(open) == 1:
			return eventOf(open[0])
		case isClosed:
			open = open[:len(open)-1]
		}
	}
}

// scratch is what each ParseXML uses again. No Event refers to it.
var scratch struct {
	elements []*element
	used     int
	slots    []slot
}

func newElement() *element {
	const mostKept = 256
	if scratch.used == mostKept {
		return new(element)
	}
	if scratch.used == len(scratch.elements) {
		scratch.elements = append(scratch.elements, new(element))
	}
	e := scratch.elements[scratch.used]
	scratch.used++
	e.attributes, e.content, e.children = e.attributes[:0], e.content[:0], e.children[:0]
	return e
}

func (e *element) addText(text string) { e.content = append(e.content, piece{text, noHole}) }

// readTag takes what follows a start tag's "<", and returns what follows its ">".
func (e *element) readTag(text string) (rest string, isClosed, ok bool) {
	e.name, rest = cutName(text)
	for e.name != "" {
		if after, isEnd := strings.CutPrefix(rest, ">"); isEnd {
			return after, false, true
		}
		if after, isEnd := strings.CutPrefix(rest, "/>"); isEnd {
			return after, true, true
		}
		isNamespace := strings.HasPrefix(rest, "xmlns")
		var name, value string
		name, rest = cutName(rest)
		rest, ok = strings.CutPrefix(rest, "=")
		rest = skipSpace(rest)
		if !ok || rest == "" || rest[0] != '"' && rest[0] != '\'' {
			break
		}
		value, rest, _ = strings.Cut(rest[1:], rest[:1])
		rest = skipSpace(rest)
		if !isNamespace {
			e.attributes = append(e.attributes, attribute{name, literal(Unescape(value))})
		}
	}
	return "", false, false
}

// cutName takes a name, without its namespace, and the space after it.
func cutName(text string) (name, rest string) {
	end := 0
	for end < len(text) && text[end] > ' ' && text[end] != '/' && (text[end] < '<' || text[end] > '>') {
		end++
	}
	return localName(text[:end]), skipSpace(text[end:])
}

func localName(name string) string { return name[strings.IndexByte(name, ':')+1:] }

func skipSpace(text string) string {
	for text != "" && text[0] <= ' ' {
		text = text[1:]
	}
	return text
}

// Unescape decodes XML's entities. One that is not known stays as it is.
func Unescape(text string) string {
	if strings.IndexByte(text, '&') < 0 {
		return text
	}
	var plain []byte
	for {
		before, rest, found := strings.Cut(text, "&")
		plain = append(plain, before...)
		if !found {
			return string(plain)
		}
		const longest = len("#x10FFFF;")
		name, _, isEnded := strings.Cut(rest[:min(len(rest), longest)], ";")
		if code, isNumeric := characterCode(name); isEnded && isNumeric {
			plain, text = utf8.AppendRune(plain, code), rest[len(name)+1:]
		} else if isEnded && entities[name] != "" {
			plain, text = append(plain, entities[name]...), rest[len(name)+1:]
		} else {
			plain, text = append(plain, '&'), rest
		}
	}
}

// characterCode reads #65 or #x41.
func characterCode(name string) (rune, bool) {
	digits, isNumeric := strings.CutPrefix(name, "#")
	base := 10
	if hexadecimal, isHex := strings.CutPrefix(digits, "x"); isHex {
		digits, base = hexadecimal, 16
	}
	if !isNumeric {
		return 0, false
	}
	code, err := strconv.ParseUint(digits, base, 21)
	return rune(code), err == nil
}

func eventOf(root *element) (*Event, error) {
	scratch.slots = layout(scratch.slots[:0], root)
	e := Event{system: make([]Field, 0, 16), data: make([]Field, 0, len(scratch.slots))}
	for i := range scratch.slots {
		s := &scratch.slots[i]
		e.add(s, s.name.literals(), s.value.literals())
	}
	return NewEvent(e.system, e.data)
}

// NewEvent makes an event of fields that are already decoded. Values of data with no name are numbered.
func NewEvent(system, data []Field) (*Event, error) {
	e := &Event{decoded: true, system: system, data: data}
	e.numberUnnamed()
	hasID := false
	for _, f := range e.system {
		e.setHeader(f.Name, f.Value, &hasID)
	}
	if !hasID {
		return nil, errors.New("no event id")
	}
	return e, nil
}
