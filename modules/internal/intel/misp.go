package intel

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"cordon/modules/sdk"
)

// An attribute is one value of a MISP event.
type attribute struct {
	Type    string `json:"type"`
	Value   scalar `json:"value"`
	Comment string `json:"comment"`
	ToIDS   scalar `json:"to_ids"`
	Deleted scalar `json:"deleted"`
	// Event is set in the results of a search for attributes.
	Event struct {
		Info string `json:"info"`
	}
}

// A scalar is a JSON value as text. MISP has written true as true, 1 and "1".
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = scalar(data)
	return nil
}

// contextTypes are the types of attribute that explain an event, and are no sign of it.
var contextTypes = []string{"link", "comment"}

// A mispReader takes events, lists of them, and restSearch's responses, an attribute at a time.
type mispReader struct {
	*feed
	decoder *json.Decoder
	// waiting are the attributes of the event being read, whose title may come after them.
	waiting []attribute
}

func (f *feed) readMISP(r io.Reader, isAttributeList bool) error {
	m := mispReader{feed: f, decoder: json.NewDecoder(r)}
	return readDocuments(m.decoder, "MISP export", func() error {
		var err error
		if isAttributeList {
			err = m.attributes()
		} else {
			err = m.container(0)
		}
		return cmp.Or(err, m.addWaiting(""))
	})
}

// container reads a response, an event or an object, or a list of any of those.
func (m *mispReader) container(depth int) error {
	const deepest = 16
	opener, err := m.decoder.Token()
	switch {
	case err != nil:
		return err
	case depth > deepest:
		return errors.New("it is nested too deeply")
	case opener == json.Delim('{'):
		return m.members(depth)
	case opener != json.Delim('['):
		return nil
	}
	for m.decoder.More() {
		if err := m.container(depth + 1); err != nil {
			return err
		}
	}
	_, err = m.decoder.Token()
	return err
}

func (m *mispReader) members(depth int) error {
	var info, deleted scalar
	first := len(m.waiting)
	for m.decoder.More() {
		key, err := m.decoder.Token()
		if err != nil {
			return err
		}
		switch key {
		case "response", "Event", "Object":
			err = m.container(depth + 1)
		case "Attribute":
			err = m.attributes()
		case "info":
			err = m.decoder.Decode(&info)
		case "deleted":
			err = m.decoder.Decode(&deleted)
		default:
			err = m.decoder.Decode(new(json.RawMessage))
		}
		if err != nil {
			return err
		}
	}
	if _, err := m.decoder.Token(); err != nil {
		return err
	}
	for i := first; i < len(m.waiting) && isTrue(string(deleted)); i++ {
		m.waiting[i].Deleted = deleted
	}
	if info == "" {
		return nil
	}
	return m.addWaiting(string(info))
}

func (m *mispReader) attributes() error {
	if opener, err := m.decoder.Token(); err != nil || opener != json.Delim('[') {
		return cmp.Or(err, errors.New("attributes must be in an array"))
	}
	for m.decoder.More() {
		var a attribute
		if err := m.decoder.Decode(&a); err != nil {
			return err
		}
		a.Comment = strings.Clone(oneLine(a.Comment))
		if a.Event.Info != "" {
			if err := m.addAttribute(&a, a.Event.Info); err != nil {
				return err
			}
			continue
		}
		if len(m.waiting) == maxFeedValues {
			return errFeedTooLarge
		}
		m.waiting = append(m.waiting, a)
	}
	_, err := m.decoder.Token()
	return err
}

func (m *mispReader) addWaiting(event string) error {
	for i := range m.waiting {
		if err := m.addAttribute(&m.waiting[i], event); err != nil {
			return err
		}
	}
	m.waiting = m.waiting[:0]
	return nil
}

func (m *mispReader) addAttribute(a *attribute, event string) error {
	text := string(a.Value)
	if isContext(string(a.ToIDS), a.Type) {
		m.cannotEvaluate(notForDetection, text)
		return nil
	}
	values := m.typedValues(a.Type, text)
	if values == nil {
		m.cannotEvaluate(notEvaluated, a.Type+" "+text)
	}
	var links []string
	if event != "" {
		links = append(links, "event: "+oneLine(event))
	}
	if a.Comment != "" {
		links = append(links, a.Comment)
	}
	return m.add(values, links, isTrue(string(a.Deleted)), endless)
}

// isContext reports whether an attribute is not meant for detection.
func isContext(toIDS, valueType string) bool {
	return isFalse(toIDS) || toIDS == "" && isOneOf(valueType, contextTypes...)
}

// typedValues reads a value whose type may be given, in MISP's words. It returns nil if it cannot be looked for.
func (f *feed) typedValues(valueType, text string) []value {
	var (
		v  value
		ok bool
	)
	valueType = strings.ToLower(valueType)
	first, second, _ := strings.Cut(text, "|")
	switch {
	case valueType == "filename", valueType == "file name", valueType == "file_name":
		v, ok = fileNameValue(text)
	case strings.HasPrefix(valueType, "filename|"), valueType == "malware-sample":
		// A digest settles which file it is, whatever it is now called.
		v, ok = f.recognise(text[strings.LastIndexByte(text, '|')+1:])
		ok = ok && v.kind.IsDigest()
	case strings.HasSuffix(valueType, "|port"):
		v, ok = f.recognise(first)
	case valueType == "domain|ip":
		return append(f.typedValues("", first), f.typedValues("", second)...)
	case slices.Contains(unsearchableTypes, valueType):
	default:
		v, ok = f.recognise(text)
	}
	if !ok {
		return nil
	}
	return []value{v}
}

// unsearchableTypes have values that may look like a domain, and are none.
var unsearchableTypes = strings.Fields("mutex regkey regkey|value pdb attachment email-attachment " +
	"windows-service-name windows-scheduled-task filepath")

// withoutMISPIndexes drops the two files with which a MISP feed lists its events. The digests in
// hashes.csv are of the events' values, and would be taken for those of files.
func withoutMISPIndexes(names []string, gaps *sdk.Gaps) []string {
	isFeed := map[string]bool{}
	for _, name := range names {
		if path.Base(name) == "manifest.json" {
			isFeed[path.Dir(name)] = true
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		isIndex := isFeed[path.Dir(name)] && (path.Base(name) == "manifest.json" || path.Base(name) == "hashes.csv")
		if isIndex {
			gaps.Item("MISP index file", "not read as a feed", name)
		}
		return isIndex
	})
}
