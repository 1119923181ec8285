package evtx

import (
	"bytes"
	"encoding/xml"
	"errors"
)

// ParseXML reads one <Event> element as Windows renders it.
func ParseXML(source []byte) (*Event, error) {
	// Windows writes control characters into XML as they are, which no XML
	// reader accepts. Refusing them would let whoever picks a user name hide
	// the event.
	source = bytes.Map(func(r rune) rune {
		if r < ' ' && r != '\t' && r != '\n' && r != '\r' {
			return '\u2400' + r // its visible symbol
		}
		if r == '\ufffe' || r == '\uffff' {
			return '\ufffd'
		}
		return r
	}, source)

	decoder := xml.NewDecoder(bytes.NewReader(source))
	var open []*element
	for {
		token, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		switch t := token.(type) {
		case xml.StartElement:
			e := &element{name: t.Name.Local}
			for _, a := range t.Attr {
				if a.Name.Space != "xmlns" {
					e.attributes = append(e.attributes, attribute{a.Name.Local, literal(a.Value)})
				}
			}
			if n := len(open); n > maxDepth {
				return nil, errors.New("elements are nested too deeply")
			} else if n > 0 {
				open[n-1].children = append(open[n-1].children, e)
			}
			open = append(open, e)
		case xml.CharData:
			if n := len(open); n > 0 {
				open[n-1].content = append(open[n-1].content, piece{string(t), noHole})
			}
		case xml.EndElement:
			if len(open) == 1 {
				return eventOf(open[0])
			}
			open = open[:len(open)-1]
		}
	}
}

func eventOf(root *element) (*Event, error) {
	e := &Event{decoded: true}
	for _, s := range layout(root) {
		e.add(&s, s.name.literals(), s.value.literals())
	}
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
