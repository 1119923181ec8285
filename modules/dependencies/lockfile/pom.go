package lockfile

import (
	"cmp"
	"encoding/xml"
	"maps"
	"strings"
)

// A pom is one pom.xml as it is written, with nothing inherited or interpolated.
type pom struct {
	XMLName xml.Name `xml:"project"`
	coordinates
	pomSection
	Parent   *located[pomParent] `xml:"parent"`
	Profiles []struct {
		pomSection
		ActiveByDefault trimmed `xml:"activation>activeByDefault"`
	} `xml:"profiles>profile"`

	// managed has Managed by artifactId. Imported BOMs, and those with a property in theirs, are under "".
	managed map[string][]dependency
	// parent is the parent within the project, if there is one.
	parent *pom
}

// coordinates name a Maven artifact.
type coordinates struct {
	Group    trimmed `xml:"groupId"`
	Artifact trimmed `xml:"artifactId"`
	Version  trimmed `xml:"version"`
}

func (c coordinates) name() string { return string(c.Group + ":" + c.Artifact) }

// pomSection is what a POM and a profile may both have.
type pomSection struct {
	Properties       properties   `xml:"properties"`
	Modules          []trimmed    `xml:"modules>module"`
	Dependencies     []dependency `xml:"dependencies>dependency"`
	Managed          []dependency `xml:"dependencyManagement>dependencies>dependency"`
	OfPlugins        []dependency `xml:"build>plugins>plugin>dependencies>dependency"`
	OfManagedPlugins []dependency `xml:"build>pluginManagement>plugins>plugin>dependencies>dependency"`
}

type pomParent struct {
	coordinates
	RelativePath *trimmed `xml:"relativePath"`
}

type dependency = located[pomDependency]

type pomDependency struct {
	coordinates
	Classifier trimmed `xml:"classifier"`
	Scope      trimmed `xml:"scope"`
	// profile has the properties of the profile that it is in.
	profile properties
}

type properties map[string]trimmed

func (p *properties) UnmarshalXML(decoder *xml.Decoder, start xml.StartElement) error {
	var list struct {
		All []struct {
			XMLName xml.Name
			Value   trimmed `xml:",chardata"`
		} `xml:",any"`
	}
	err := decoder.DecodeElement(&list, &start)
	*p = properties{}
	for _, property := range list.All {
		(*p)[property.XMLName.Local] = property.Value
	}
	return err
}

// parsePOM takes in the dependencies of every profile, since any of them may be turned on.
func parsePOM(text []byte, g *guard) (*pom, error) {
	p := &pom{pomSection: pomSection{Properties: properties{}}, managed: map[string][]dependency{}}
	decoder := newXMLDecoder(text, g)
	decoder.Entity = xml.HTMLEntity // as Maven does
	if err := decodeXML(decoder, p); err != nil {
		return nil, err
	}
	if p.Parent != nil {
		p.Group = cmp.Or(p.Group, p.Parent.value.Group)
		p.Version = cmp.Or(p.Version, p.Parent.value.Version)
	}
	p.OfPlugins = append(p.OfPlugins, p.OfManagedPlugins...)
	for _, profile := range p.Profiles {
		p.Modules = append(p.Modules, profile.Modules...)
		p.Dependencies = appendOfProfile(p.Dependencies, profile.Dependencies, profile.Properties)
		p.Managed = appendOfProfile(p.Managed, profile.Managed, profile.Properties)
		p.OfPlugins = appendOfProfile(p.OfPlugins, profile.OfPlugins, profile.Properties)
		p.OfPlugins = appendOfProfile(p.OfPlugins, profile.OfManagedPlugins, profile.Properties)
		if profile.ActiveByDefault == "true" {
			maps.Copy(p.Properties, profile.Properties)
		}
	}
	for _, d := range p.Managed {
		key := string(d.value.Artifact)
		if strings.Contains(key, "${") || d.value.Scope == "import" {
			key = ""
		}
		p.managed[key] = append(p.managed[key], d)
	}
	return p, nil
}

func appendOfProfile(list, added []dependency, profile properties) []dependency {
	for _, d := range added {
		d.value.profile = profile
		list = append(list, d)
	}
	return list
}

// property looks in the POM, and then in its parents.
func (p *pom) property(name string) (trimmed, bool) {
	var parent coordinates
	if p.Parent != nil {
		parent = p.Parent.value.coordinates
	}
	switch strings.TrimPrefix(strings.TrimPrefix(name, "project."), "pom.") {
	case "parent.groupId":
		return parent.Group, true
	case "parent.version":
		return parent.Version, true
	}
	switch name {
	case "project.groupId", "pom.groupId":
		return p.Group, true
	case "project.artifactId", "pom.artifactId":
		return p.Artifact, true
	case "project.version", "pom.version":
		return p.Version, true
	}
	for ; p != nil; p = p.parent {
		if value, ok := p.Properties[name]; ok {
			return value, true
		}
	}
	return "", false
}

// interpolate replaces each ${property}. It stops at one that is unknown, or that goes round in a circle or
// grows past any real name, and leaves that in the text.
func (p *pom) interpolate(text trimmed, profile properties) trimmed {
	const mostProperties, mostBytes = 32, 512
	for range mostProperties {
		before, rest, _ := strings.Cut(string(text), "${")
		name, after, isProperty := strings.Cut(rest, "}")
		if !isProperty {
			break
		}
		value, ok := profile[name]
		if !ok {
			value, ok = p.property(name)
		}
		if !ok || len(text)+len(value) > mostBytes {
			break
		}
		text = trimmed(before) + value + trimmed(after)
	}
	return text
}

// resolve interpolates a dependency, the POM's own or an inherited one, with the POM's properties.
func (p *pom) resolve(d pomDependency) pomDependency {
	for _, field := range []*trimmed{&d.Group, &d.Artifact, &d.Version, &d.Classifier} {
		*field = p.interpolate(*field, d.profile)
	}
	return d
}
