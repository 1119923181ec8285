package lockfile

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
)

func newXMLDecoder(text []byte, g *guard) *xml.Decoder {
	decoder := xml.NewDecoder(guardedReader{bytes.NewReader(validUTF8(text)), g})
	// The text is UTF-8 by now, whatever its declaration says.
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	return decoder
}

// decodeXML decodes a file's only top element into a struct whose XMLName says what that must be.
func decodeXML(decoder *xml.Decoder, into any) error {
	err := decoder.Decode(into)
	if errors.Is(err, io.EOF) {
		return errors.New("not valid XML: it has no element")
	}
	for err == nil {
		var token xml.Token
		token, err = decoder.Token()
		if _, isElement := token.(xml.StartElement); isElement {
			line, _ := decoder.InputPos()
			return fmt.Errorf("not valid XML: a second top element starts at line %d", line)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// located is an XML element with its line.
type located[T any] struct {
	value T
	line  int
}

func (l *located[T]) UnmarshalXML(decoder *xml.Decoder, start xml.StartElement) error {
	l.line, _ = decoder.InputPos()
	return decoder.DecodeElement(&l.value, &start)
}

// trimmed is an XML element's text, without the space around it.
type trimmed string

func (t *trimmed) UnmarshalText(text []byte) error {
	*t = trimmed(bytes.TrimSpace(text))
	return nil
}
