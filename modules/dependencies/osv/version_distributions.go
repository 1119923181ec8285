package osv

import (
	"slices"
	"strings"
)

// cutEpoch splits "1:2.0". With no epoch it gives the empty string, which counts as zero.
func cutEpoch(version string) (epoch, rest string) {
	if epoch, rest, found := strings.Cut(version, ":"); found && isNumber(epoch) {
		return epoch, rest
	}
	return "", version
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

// debianOrder follows deb-version(7).
func debianOrder(version string) (string, bool) {
	epoch, upstream := cutEpoch(version)
	revision := ""
	if hyphen := strings.LastIndexByte(upstream, '-'); hyphen >= 0 {
		upstream, revision = upstream[:hyphen], upstream[hyphen+1:]
	}
	if upstream == "" || !isDigit(upstream[0]) && !isLetter(upstream[0]) {
		return "", false
	}
	return string(appendDebian(appendDebian(appendNumber(nil, epoch), upstream), revision)), true
}

// appendDebian writes text and numbers by turns. A tilde sorts before the end of a text, and letters before signs.
func appendDebian(key []byte, version string) []byte {
	const tilde, end, sign = 1, 2, 0x80
	for rest := cursor(version); ; {
		for _, c := range []byte(rest.while(func(c byte) bool { return !isDigit(c) })) {
			switch {
			case c == '~':
				key = append(key, tilde)
			case isLetter(c):
				key = append(key, c)
			default:
				key = append(key, sign|c)
			}
		}
		key = appendNumber(append(key, end), rest.digits())
		if rest == "" {
			return append(key, end)
		}
	}
}

// rpmOrder follows rpmvercmp, for the epoch, the version and the release.
func rpmOrder(version string) string {
	epoch, version := cutEpoch(version)
	version, release, hasRelease := strings.Cut(version, "-")
	key := appendRPM(appendNumber(nil, epoch), version)
	if hasRelease {
		key = appendRPM(key, release)
	}
	return string(key)
}

func appendRPM(key []byte, version string) []byte {
	const tilde, end, caret, word, number = 1, 2, 3, 4, 5
	for rest := cursor(version); rest != ""; {
		switch c := rest[0]; {
		case isDigit(c):
			key = appendNumber(append(key, number), rest.digits())
		case isLetter(c):
			key = appendWord(append(key, word), rest.while(isLetter))
		case c == '~':
			key, rest = append(key, tilde), rest[1:]
		case c == '^':
			key, rest = append(key, caret), rest[1:]
		default:
			rest = rest[1:]
		}
	}
	return append(key, end)
}

// What may come next in an Alpine version, from the earliest.
const (
	alpinePreRelease = iota + 1
	alpineRevision
	alpinePostRelease
	alpineLetter
	alpineFraction // a later number that starts with a zero, which is compared as text
	alpineNumber
)

// alpineSuffixes is in order. Those before "cvs" mark pre-releases.
var alpineSuffixes = []string{"alpha", "beta", "pre", "rc", "cvs", "svn", "git", "hg", "p"}

// alpineOrder follows apk-package(5): numbers, a letter, suffixes, a commit's hash and the revision.
// It also takes two forms that Alpine's advisories have: a number after the letter, and ".r1" for "-r1".
func alpineOrder(version string) (string, bool) {
	rest := cursor(strings.Replace(version, ".r", "-r", 1))
	first := rest.digits()
	key := appendNumber(nil, first)
	for rest.take(".") != "" {
		if digits := rest.digits(); strings.HasPrefix(digits, "0") {
			key = appendWord(append(key, alpineFraction), digits)
		} else {
			key = appendNumber(append(key, alpineNumber), digits)
		}
	}
	if letters := rest.while(isLetter); letters != "" {
		key = appendNumber(appendWord(append(key, alpineLetter), letters), rest.digits())
	}
	for rest.take("_") != "" {
		switch suffix := slices.Index(alpineSuffixes, rest.while(isLetter)); {
		case suffix < 0:
			return "", false
		case suffix < slices.Index(alpineSuffixes, "cvs"):
			key = append(key, alpinePreRelease, byte(suffix))
		default:
			key = append(key, alpinePostRelease, byte(suffix))
		}
		key = appendNumber(key, rest.digits())
	}
	if rest.take("~") != "" { // hashes have no order
		rest.while(func(c byte) bool { return c != '-' })
	}
	rest.take("-r")
	key = appendNumber(append(key, alpineRevision), rest.digits())
	if first == "" || rest != "" {
		return "", false
	}
	return string(key), true
}
