package evtx

import "strings"

// element is XML, from text or from a binary template, with holes in it where
// a record's values go.
type element struct {
	name       string
	attributes []attribute
	content    text
	children   []*element
}

type attribute struct {
	name  string
	value text
}

// text is a run of literals and holes.
type text []piece

type piece struct {
	literal string
	hole    int // index of a record's value, or noHole
}

const noHole = -1

// spare are pieces for literal to hand out. An event's XML needs dozens, and one allocation each is slow.
var spare text

func literal(s string) text {
	if len(spare) == 0 {
		spare = make(text, 64)
	}
	t := spare[:1:1]
	t[0], spare = piece{s, noHole}, spare[1:]
	return t
}

// layout appends the fields of a whole event, or of a fragment nested in one.
func layout(slots []slot, root *element) []slot {
	if root.name != "Event" {
		return dataSlots(slots, root)
	}
	for _, section := range root.children {
		switch section.name {
		case "System":
			slots = systemSlots(slots, section)
		case "RenderingInfo": // forwarded events; all but the message repeats System in words
			for _, e := range section.children {
				if e.name == "Message" {
					slots = dataSlots(slots, e)
				}
			}
		default:
			slots = dataSlots(slots, section)
		}
	}
	return containerSlots(slots, root)
}

// SystemNames has the fields of System that are not named as their attribute is.
var SystemNames = map[string]string{"Name": "Provider", "Guid": "ProviderGuid", "SystemTime": "TimeCreated"}

func systemSlots(slots []slot, system *element) []slot {
	for _, e := range system.children {
		if len(e.content) > 0 {
			slots = append(slots, slot{system: true, name: literal(e.name), value: e.content})
		}
		for _, a := range e.attributes {
			name, renamed := SystemNames[a.name]
			if !renamed {
				name = a.name
			}
			slots = append(slots, slot{system: true, name: literal(name), value: a.value})
		}
	}
	return slots
}

func dataSlots(slots []slot, e *element) []slot {
	name := literal(e.name)
	if e.name == "Data" {
		name = nil
	}
	for _, a := range e.attributes {
		switch {
		case a.name == "Name" && (e.name == "Data" || e.name == "ComplexData"):
			name = a.value
		case e.name != "EventData" && !strings.HasPrefix(a.name, "xmlns"):
			slots = append(slots, slot{name: literal(e.name + "." + a.name), value: a.value})
		}
	}
	if len(e.children) == 0 && e.name != "EventData" && e.name != "UserData" {
		return append(slots, slot{name: name, value: e.content})
	}
	for _, child := range e.children {
		slots = dataSlots(slots, child)
	}
	return containerSlots(slots, e)
}

// containerSlots keeps the holes between an element's children, where nested
// fragments go, and drops the indentation.
func containerSlots(slots []slot, e *element) []slot {
	for _, p := range e.content {
		if p.hole != noHole || strings.TrimSpace(p.literal) != "" {
			slots = append(slots, slot{name: container, value: text{p}})
		}
	}
	return slots
}

// container names a slot that is a field only if it holds something.
var container = literal("Content")

// shows reports whether Event Viewer would show a slot's field, which it does for most even if they are empty.
func (s *slot) shows(name, value string) bool {
	return value != "" || !s.system && name != "Binary" && name != container[0].literal
}
