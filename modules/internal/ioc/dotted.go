package ioc

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
)

// This file tells an address from the other things that are written as numbers and dots.

// servicePorts are common enough to mark five numbers as an address and its port.
var servicePorts = []int{21, 22, 23, 25, 53, 67, 68, 69, 80, 88, 110, 123, 135, 137, 138, 139, 143, 161, 389, 443, 445}

// hasPort reports whether the address line[start:end] is followed by a dot and a port, as tcpdump and BSD write it.
func (f *Finder) hasPort(start, end int) bool {
	line, m := f.line, f.classes
	portEnd := end + 1 + m.span(end+1, digit)
	goesOn := m[portEnd]&(letter|joiner) != 0 || m[portEnd] == dot && m[portEnd+1]&alnum != 0
	if goesOn || portEnd-end > len(".65535") || line[end+1] == '0' || start > 0 && m[start-1]&word != 0 {
		return false
	}
	port, _ := strconv.Atoi(string(line[end+1 : portEnd])) // digits
	switch {
	case port > 65535:
		return false
	case isBesideArrow(line, start, portEnd), isSocketRow(line):
		return true
	case isInWellKnownArc(line[start:end]):
		return false
	}
	isLowVersion := m[start+1] == dot && !f.Eager // 4.1.2.3.1234
	return slices.Contains(servicePorts, port) || port > 255 && !isLowVersion
}

// isBesideArrow reports whether line[start:end] is one end of "source > destination:" in tcpdump's output.
func isBesideArrow(line []byte, start, end int) bool {
	if end >= len(line) || line[end] != ' ' && line[end] != ':' {
		return false
	}
	if line[end] == ':' {
		return bytes.HasSuffix(line[:start], []byte(" > "))
	}
	if !bytes.HasPrefix(line[end:], []byte(" > ")) {
		return false
	}
	follows := func(text string) bool { return bytes.HasSuffix(line[:start], []byte(text)) }
	return classes[line[start]] == digit || slices.ContainsFunc([]string{"IP ", "IP6 ", ": ", "  "}, follows)
}

// isSocketRow reports whether a line is from netstat.
func isSocketRow(line []byte) bool {
	return bytes.HasPrefix(line, []byte("tcp")) || bytes.HasPrefix(line, []byte("udp"))
}

// lastRootArc is the highest number that opens an object identifier.
const lastRootArc = 2

// wellKnownArcs hold the identifiers of X.500 and X.509, and the root of the Internet's.
var wellKnownArcs = []string{"2.5.4.", "2.5.5.", "2.5.6.", "2.5.13.", "2.5.18.", "2.5.29.", "1.3.6.1"}

func isInWellKnownArc(text []byte) bool {
	return slices.ContainsFunc(wellKnownArcs, func(arc string) bool {
		return string(text) == arc || arc[len(arc)-1] == '.' && bytes.HasPrefix(text, []byte(arc))
	})
}

const (
	objectLabels  = " oid oids attributeid attributesyntax governsid "
	addressLabels = " from to ip addr address src dst source destination host rhost client server peer "
)

// objectID deals with line[start:end] if it is an object identifier. One that only looks like it is Ambiguous.
func (f *Finder) objectID(start, end int) bool {
	label := labelBefore(f.line[:start])
	small := strings.ToLower(string(label))
	if listed(objectLabels, small) || bytes.HasSuffix(label, []byte("OID")) || bytes.HasSuffix(label, []byte("Oid")) {
		return true
	}
	isAddress := f.Eager || start == 0 || start == f.hostAt || listed(addressLabels, small) ||
		strings.HasSuffix(small, "ip") || strings.HasSuffix(small, "address")
	if isAddress || !isInWellKnownArc(f.line[start:end]) {
		return false
	}
	f.add(Ambiguous, f.line[start:end])
	return true
}

// labelBefore returns the word that names a value, given the text before the value.
func labelBefore(text []byte) []byte {
	const longest = 48
	text = bytes.TrimRight(text[max(len(text)-longest, 0):], "=:\"'\\>(. \t")
	from := len(text)
	for from > 0 && classes[text[from-1]]&alnum != 0 {
		from--
	}
	return text[from:]
}
