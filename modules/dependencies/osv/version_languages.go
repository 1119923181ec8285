package osv

import (
	"slices"
	"strings"
)

// A part is a run of digits or of letters in a version.
type part struct {
	text string
	// afterDot says that a dot came before it, and not a hyphen or the part before.
	afterDot bool
	// beforeDigit says that a digit follows it at once.
	beforeDigit bool
}

func (p part) isNumber() bool { return isDigit(p.text[0]) }

func (p part) isZero() bool { return strings.Trim(p.text, "0") == "" }

// splitParts cuts a version at the separators, and wherever digits begin or end.
func splitParts(version, separators string) (parts []part) {
	separates := func(c byte) bool { return strings.IndexByte(separators, c) >= 0 }
	for rest := cursor(version); ; {
		p := part{afterDot: rest.while(separates) == "."}
		if rest == "" {
			return parts
		}
		p.text = rest.digits()
		if p.text == "" {
			p.text = rest.while(func(c byte) bool { return !isDigit(c) && !separates(c) })
		}
		p.beforeDigit = rest != "" && isDigit(rest[0])
		parts = append(parts, p)
	}
}

// trimZeros drops the zeros at the end, but never the first part.
func trimZeros(parts []part) []part {
	for len(parts) > 1 && parts[len(parts)-1].isZero() {
		parts = parts[:len(parts)-1]
	}
	return parts
}

// What may come next in a Maven version, from the earliest.
const (
	mavenAlpha = iota + 1
	mavenBeta
	mavenMilestone
	mavenCandidate
	mavenSnapshot
	mavenEnd
	mavenServicePack
	mavenOtherWord
	mavenBuildNumber
	mavenNumber
)

var (
	mavenWords = map[string]byte{
		"alpha": mavenAlpha, "beta": mavenBeta, "milestone": mavenMilestone, "rc": mavenCandidate,
		"cr": mavenCandidate, "snapshot": mavenSnapshot, "sp": mavenServicePack,
	}
	// mavenInitials stand for their words only before a digit.
	mavenInitials = map[string]byte{"a": mavenAlpha, "b": mavenBeta, "m": mavenMilestone}
)

// mavenOrder follows Maven's ComparableVersion, where that is an order at all. It takes lower case.
// A range, a property or a moving version, such as [1,2), ${v}, 1.+ or LATEST, is no version.
func mavenOrder(version string) (string, bool) {
	isMoving := version == "latest" || version == "release" || strings.HasPrefix(version, "latest.")
	if isMoving || strings.ContainsAny(version, "[](),${}* ") || strings.HasSuffix(version, "+") {
		return "", false
	}
	var parts []part
	for _, p := range splitParts(version, ".-") {
		if !p.isNumber() || !p.afterDot {
			parts = trimZeros(parts)
		}
		if p.text != "final" && p.text != "ga" && p.text != "release" {
			parts = append(parts, p)
		}
	}
	if len(parts) == 0 {
		return "", false
	}
	var key []byte
	for i, p := range trimZeros(parts) {
		switch {
		case p.isNumber() && (p.afterDot || i == 0):
			key = appendNumber(append(key, mavenNumber), p.text)
		case p.isNumber():
			key = appendNumber(append(key, mavenBuildNumber), p.text)
		case mavenWords[p.text] != 0:
			key = append(key, mavenWords[p.text])
		case mavenInitials[p.text] != 0 && p.beforeDigit:
			key = append(key, mavenInitials[p.text])
		default:
			key = appendWord(append(key, mavenOtherWord), p.text)
		}
	}
	return string(append(key, mavenEnd)), true
}

// withoutTrailingZeros drops the zeros before each word and at the end, so that 1.0.rc1 equals 1.rc1.
func withoutTrailingZeros(parts []part) (kept []part) {
	for _, p := range parts {
		if !p.isNumber() {
			kept = trimZeros(kept)
		}
		kept = append(kept, p)
	}
	return trimZeros(kept)
}

// rubyOrder follows Gem::Version, in which any word makes a pre-release.
func rubyOrder(version string) (string, bool) {
	const word, end, number = 1, 2, 3
	if !isDigit(version[0]) {
		return "", false
	}
	var key []byte
	for _, p := range withoutTrailingZeros(splitParts(strings.ReplaceAll(version, "-", ".pre."), ".")) {
		if p.isNumber() {
			key = appendNumber(append(key, number), p.text)
		} else {
			key = appendWord(append(key, word), p.text)
		}
	}
	return string(append(key, end)), true
}

// composerStages has what may come next in a Composer version, from the earliest. A word goes by how it starts.
var composerStages = []string{"dev", "a", "b", "rc", composerEnd, "p", composerNumber}

const composerEnd, composerNumber = "$", "#"

// composerOrder follows Composer, which pads a version with zeros and then has PHP's version_compare order it.
// It takes lower case. A branch, such as dev-main or 2.x-dev, is no version.
func composerOrder(version string) (string, bool) {
	version, _, _ = strings.Cut(strings.TrimPrefix(version, "v"), "+")
	if version == "" || !isDigit(version[0]) || strings.HasSuffix(version, ".x-dev") {
		return "", false
	}
	stage := func(text string) byte { // an unknown word is the earliest
		return byte(1 + slices.IndexFunc(composerStages, func(s string) bool { return strings.HasPrefix(text, s) }))
	}
	var key []byte
	for _, p := range withoutTrailingZeros(splitParts(version, ".-_")) {
		if p.isNumber() {
			key = appendNumber(append(key, stage(composerNumber)), p.text)
		} else if p.text != "stable" {
			key = append(key, stage(p.text))
		}
	}
	return string(append(key, stage(composerEnd))), true
}
