package lockfile

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"strings"
)

// ErrNotSBOM is the error for a file that is no SBOM of a kind that is read here.
var ErrNotSBOM = errors.New("not an SBOM in CycloneDX (JSON, XML) or SPDX 2 (JSON, tag-value)")

// A component is a CycloneDX component or an SPDX package.
type component struct {
	kind, name, version, purl string
	line                      int
	// source is the distribution's source package, which Trivy gives outside the package URL.
	source struct{ name, epoch, version, release string }
}

// An inventory is the packages of an SBOM.
type inventory struct {
	File
	hasDistribution, hasSources bool
}

// sbomParser chooses by how the text starts. It returns nil if no SBOM starts so.
func sbomParser(text []byte) func(*inventory, []byte, *guard) error {
	switch start := bytes.TrimSpace(text); {
	case bytes.HasPrefix(start, []byte("{")):
		return (*inventory).readJSON
	case bytes.HasPrefix(start, []byte("<")) && !bytes.HasPrefix(start, []byte("<<")):
		return (*inventory).readXML
	case bytes.HasPrefix(start, []byte("SPDXVersion:")), bytes.Contains(start, []byte("\nSPDXVersion:")):
		return (*inventory).readTagValue
	}
	return nil
}

func parseSBOM(text []byte, g *guard) (File, error) {
	parse := sbomParser(text)
	if parse == nil {
		return File{}, ErrNotSBOM
	}
	var v inventory
	err := parse(&v, text, g)
	switch {
	case len(v.Packages) == 0:
		v.Caveat = "any package"
	case v.hasDistribution && !v.hasSources:
		v.Caveat = "source package names, so the distribution's advisories may have been missed"
	}
	return v.File, err
}

// add leaves out the components that are not software packages, such as the files of an image.
func (v *inventory) add(c component) {
	if kind := strings.ToLower(c.kind); c.purl == "" && (kind == "file" || kind == "cryptographic-asset") {
		return
	}
	v.Packages = append(v.Packages, v.packageOf(c))
}

// readJSON reads CycloneDX and SPDX, also within an in-toto attestation or the answer of GitHub's API.
func (v *inventory) readJSON(text []byte, g *guard) error {
	known := false
	var visit func(r *jsonReader, key string)
	visit = func(r *jsonReader, key string) {
		known = known || key == "bomFormat" || key == "spdxVersion"
		switch key {
		case "sbom", "predicate":
			r.members(func(key string, _ int) { visit(r, key) })
		case "metadata":
			v.readMetadata(r)
		case "components":
			v.readComponents(r)
		case "packages":
			r.elements(func() { v.add(readSPDXPackage(r)) })
		default:
			r.skip()
		}
		r.listed = len(v.Packages)
	}
	err := readJSON(text, g, visit)
	if !known && (err == nil || !bytes.Contains(text, []byte("bomFormat")) && !bytes.Contains(text, []byte("SPDX"))) {
		return ErrNotSBOM
	}
	return err
}

// readMetadata lists the parts of the component that the SBOM is about. That itself is the project's own.
func (v *inventory) readMetadata(r *jsonReader) {
	r.members(func(key string, _ int) {
		if key == "component" {
			v.readComponent(r)
		} else {
			r.skip()
		}
	})
}

func (v *inventory) readComponents(r *jsonReader) {
	r.elements(func() {
		v.add(v.readComponent(r))
		r.listed = len(v.Packages)
	})
}

// readComponent returns a component, and lists those within it.
func (v *inventory) readComponent(r *jsonReader) component {
	var c component
	r.members(func(key string, line int) {
		c.line = cmp.Or(c.line, line)
		switch key {
		case "type":
			r.read(&c.kind)
		case "name":
			c.line = line
			r.read(&c.name)
		case "version":
			r.read(&c.version)
		case "purl":
			r.read(&c.purl)
		case "properties":
			var properties []cycloneDXProperty
			r.read(&properties)
			c.setSource(properties)
		case "components":
			v.readComponents(r)
		default:
			r.skip()
		}
	})
	c.line = cmp.Or(c.line, r.line())
	return c
}

type cycloneDXProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:",chardata"`
}

func (c *component) setSource(properties []cycloneDXProperty) {
	for _, property := range properties {
		switch property.Name {
		case "aquasecurity:trivy:SrcName":
			c.source.name = property.Value
		case "aquasecurity:trivy:SrcEpoch":
			c.source.epoch = property.Value
		case "aquasecurity:trivy:SrcVersion":
			c.source.version = property.Value
		case "aquasecurity:trivy:SrcRelease":
			c.source.release = property.Value
		}
	}
}

type xmlComponent struct {
	Type       string                  `xml:"type,attr"`
	Name       trimmed                 `xml:"name"`
	Version    trimmed                 `xml:"version"`
	PURL       trimmed                 `xml:"purl"`
	Properties []cycloneDXProperty     `xml:"properties>property"`
	Components []located[xmlComponent] `xml:"components>component"`
}

// readXML reads CycloneDX.
func (v *inventory) readXML(text []byte, g *guard) error {
	if !bytes.Contains(text, []byte("cyclonedx.org/schema/bom")) {
		return ErrNotSBOM
	}
	var bom struct {
		XMLName    xml.Name                `xml:"bom"`
		Parts      []located[xmlComponent] `xml:"metadata>component>components>component"`
		Components []located[xmlComponent] `xml:"components>component"`
	}
	if err := decodeXML(newXMLDecoder(text, g), &bom); err != nil {
		return err
	}
	v.addXML(bom.Parts, g)
	v.addXML(bom.Components, g)
	return nil
}

func (v *inventory) addXML(components []located[xmlComponent], g *guard) {
	for _, element := range components {
		if !g.allows(len(v.Packages)) {
			return
		}
		x := element.value
		c := component{kind: x.Type, name: string(x.Name), version: string(x.Version), purl: string(x.PURL)}
		c.line = element.line
		c.setSource(x.Properties)
		v.add(c)
		v.addXML(x.Components, g)
	}
}

func readSPDXPackage(r *jsonReader) component {
	r.listed++
	var c component
	r.members(func(key string, line int) {
		c.line = cmp.Or(c.line, line)
		switch key {
		case "name":
			c.line = line
			r.read(&c.name)
		case "versionInfo":
			r.read(&c.version)
		case "primaryPackagePurpose":
			r.read(&c.kind)
		case "sourceInfo":
			var info string
			r.read(&info)
			c.setSourceInfo(info)
		case "externalRefs":
			var references []struct{ ReferenceType, ReferenceLocator string }
			r.read(&references)
			for _, reference := range references {
				c.addReference(reference.ReferenceType, reference.ReferenceLocator)
			}
		default:
			r.skip()
		}
	})
	c.line = cmp.Or(c.line, r.line())
	return c
}

// addReference keeps an SPDX package's first package URL.
func (c *component) addReference(kind, locator string) {
	if kind == "purl" || strings.HasSuffix(kind, "/purl") {
		c.purl = cmp.Or(c.purl, locator)
	}
}

func (c *component) setSourceInfo(info string) {
	if source, ok := strings.CutPrefix(info, "built package from: "); ok {
		c.source.name, c.source.version, _ = strings.Cut(source, " ")
	}
}

// readTagValue reads SPDX's lines of "Tag: value". A value between <text> and </text> may take many lines.
func (v *inventory) readTagValue(text []byte, g *guard) error {
	var c component
	number, isInText := 0, false
	for raw := range bytes.Lines(text) {
		if !g.allows(len(v.Packages)) {
			return g.err
		}
		number++
		line := string(bytes.TrimSpace(raw))
		if isInText {
			isInText = !strings.Contains(line, "</text>")
			continue
		}
		if line == "" || line[0] == '#' {
			continue
		}
		tag, value, ok := strings.Cut(line, ":")
		if !ok {
			return unexpected(number, "an SPDX tag and its value")
		}
		isInText = strings.Contains(value, "<text>") && !strings.Contains(value, "</text>")
		value = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(value), "<text>"), "</text>")
		if tag == "PackageName" {
			v.addIfStarted(c)
			c = component{name: value, line: number}
		}
		c.setTag(tag, value)
	}
	if isInText {
		return errors.New("the file is cut short: a <text> is not closed")
	}
	v.addIfStarted(c)
	return nil
}

func (v *inventory) addIfStarted(c component) {
	if c.line > 0 {
		v.add(c)
	}
}

func (c *component) setTag(tag, value string) {
	switch tag {
	case "PackageVersion":
		c.version = value
	case "PrimaryPackagePurpose":
		c.kind = value
	case "PackageSourceInfo":
		c.setSourceInfo(value)
	case "ExternalRef":
		if words := strings.Fields(value); len(words) == 3 { // category, type and locator
			c.addReference(words[1], words[2])
		}
	}
}
