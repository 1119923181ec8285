package detect

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// byteSet is a class of bytes. In a guest, a table is many times faster than regexp or strings.IndexAny.
type byteSet [256]bool

func newByteSet(members string) *byteSet {
	var set byteSet
	for i := range len(members) {
		set[members[i]] = true
	}
	return &set
}

const (
	lowers = "abcdefghijklmnopqrstuvwxyz"
	uppers = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits = "0123456789"
	signs  = "!#$%&*+?@^~"
)

var (
	lowerBytes    = newByteSet(lowers)
	upperBytes    = newByteSet(uppers)
	digitBytes    = newByteSet(digits)
	signBytes     = newByteSet(signs)
	hexBytes      = newByteSet(digits + "abcdefABCDEF-")
	alnumBytes    = newByteSet(lowers + uppers + digits)
	wordBytes     = newByteSet(lowers + uppers + digits + "_-")
	nameBytes     = newByteSet(lowers + uppers + digits + "_.-")
	base64Bytes   = newByteSet(lowers + uppers + digits + "+/=")
	tokenBytes    = newByteSet(lowers + uppers + digits + "_+/=.~-")
	passwordBytes = newByteSet(lowers + uppers + digits + signs + "_/=.-:;,|<>()[]{}")
	blankBytes    = newByteSet(" \t")
	quoteBytes    = newByteSet("\"'`")
	closerBytes   = newByteSet(`\"']`)
)

// span returns the length of the run of members that text starts with.
func (s *byteSet) span(text string) int {
	for i := range len(text) {
		if !s[text[i]] {
			return i
		}
	}
	return len(text)
}

// passwordSpan is passwordBytes.span with the letters and signs of European keyboards. Scripts that are
// written with no spaces are left out, since a whole sentence would pass for a password.
func passwordSpan(text string) int {
	for i, r := range text {
		if strings.HasPrefix(text[i:], `\u`) {
			r, _, _, _ = strconv.UnquoteChar(text[i:], 0) // what is no escape gives no letter
		}
		isTyped := utf8.RuneLen(r) == 2 && unicode.In(r, unicode.Letter, unicode.Mark, unicode.Symbol)
		if !isTyped && r != '€' && r != '§' && !passwordBytes[text[i]] {
			return i
		}
	}
	return len(text)
}

func (s *byteSet) all(text string) bool { return s.span(text) == len(text) }

func (s *byteSet) count(text string) (n int) {
	for i := range len(text) {
		if s[text[i]] {
			n++
		}
	}
	return n
}

var (
	sampleParts      = []string{"example", "xxxxxx", "your_", "your-", "redacted", "placeholder", "******"}
	placeholderParts = []string{"${", "$(", "{{", "<%", "#{", "%(", "%s", "%v", "...", "changeme", "change_me", "change-me", "replace", "dummy"}
	placeholders     = strings.Fields("password passwd pass pwd secret token mypassword mypass yourpassword true false null none nil xxx xxxx xxxxx")
	brackets         = []string{"<>", "{}", "[]", "%%", "@@"}
	references       = []string{"/", "./", "../", "~/", "file:", "arn:", "vault:", "op://", "env:", "enc[", "enc(", "!ref", "!vault", "secret://"}
)

// isSample reports whether a value says of itself that it is not real.
func isSample(value string) bool {
	return containsAny(strings.ToLower(value), sampleParts)
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// IsPlaceholder reports whether a value stands for a secret that is kept or filled in elsewhere.
func IsPlaceholder(value string) bool {
	if value == "" {
		return true
	}
	first, last, lower := value[0], value[len(value)-1], strings.ToLower(value)
	// Base64 may start with a slash too.
	isReference := slices.ContainsFunc(references, func(r string) bool { return strings.HasPrefix(lower, r) }) && !isRandom(value)
	return first == '$' && (nameBytes.all(strings.TrimPrefix(lower[1:], "env:")) ||
		strings.Count(value, "$") > 2) || // a variable, or a hash from crypt
		slices.Contains(brackets, string([]byte{first, last})) ||
		strings.Trim(value, "*") == "" || strings.HasPrefix(value, "__") && strings.HasSuffix(value, "__") || isReference ||
		containsAny(lower, sampleParts) || containsAny(lower, placeholderParts) || slices.Contains(placeholders, lower)
}

// isVaried rules out filler such as 0000 and abab, and the long runs of A that zeros make in base64.
func isVaried(value string) bool {
	var seen byteSet
	distinct, repeats := 0, 0
	for i := range len(value) {
		if !seen[value[i]] {
			seen[value[i]], distinct = true, distinct+1
		}
		if i > 0 && value[i] == value[i-1] {
			repeats++
		}
	}
	return distinct >= min(8, len(value)/2+1) && repeats*3 < len(value)
}

// isRandom reports whether a value looks made by a machine: long, varied, and not mostly words.
func isRandom(value string) bool {
	letters := lowerBytes.count(value) + upperBytes.count(value)
	switch {
	case len(value) < 10 || !tokenBytes.all(value) || letters < 2 || !isVaried(value):
		return false
	case strings.HasPrefix(strings.TrimPrefix(value, "-"), "0x"):
		return len(value) >= 32 // shorter ones are numbers
	case hexBytes.all(value):
		return len(value) >= 16
	case alnumBytes.count(value)*5 < len(value)*4, lowerBytes.count(value) == 0 && strings.Count(value, "_") > 1:
		return false // short parts between dots or dashes: a version, a path or a CONSTANT_NAME
	}
	return commonPairsIn(value)*100 < 42*(len(value)-1)
}

// isRandomWithSigns is isRandom for a generator that draws on punctuation too, as Django's does.
// Templates and regular expressions have other brackets, or few kinds of sign.
func isRandomWithSigns(value string) bool {
	value = strings.TrimPrefix(value, "django-insecure-")
	if len(value) < 32 || strings.ContainsAny(value, "/<>[]{}|") || digitBytes.count(value) == 0 {
		return false
	}
	kinds := 0
	for i := range len(signs) {
		if strings.IndexByte(value, signs[i]) >= 0 {
			kinds++
		}
	}
	return kinds >= 3 && isVaried(value) && !isSample(value) && commonPairsIn(value)*100 < 35*(len(value)-1)
}

// commonPairs are the pairs of letters that make up most of English. They are
// over half of the pairs in a name, and about a tenth of those in a random key.
var commonPairs = func() (table [26][26]bool) {
	for _, pair := range strings.Fields(`ab ac ad ag ai ak al am an ap ar as at au av ay ba be bl bo bu ca cc ce ch ci ck cl co cr ct cu da
		dd de di do ds ea ec ed ee ef el em en ep eq er es et ev ex ey fa fe ff fi fo fu ge gh gi gn go ha
		he hi ho ht ia ic id ie if ig il im in io ip ir is it iv ke la ld le li ll lo ls lt lu ly ma me mi
		mo mp mu na nc nd ne ng ni nn no ns nt oc od ok ol om on oo op or os ot ou ov ow pa pe pl po pp pr
		pt qu ra rc rd re ri rm rn ro rr rs rt ru rv ry sa sc se sh si so sp ss st su ta te th ti tl to tr
		ts tt tu ty ua uc ue ui ul um un up ur us ut va ve vi wa we wh wi wo wr xp yl yp`) {
		table[pair[0]-'a'][pair[1]-'a'] = true
	}
	return table
}()

func commonPairsIn(value string) (n int) {
	for i := 1; i < len(value); i++ {
		a, b := value[i-1], value[i]
		inWord := lowerBytes[a] && lowerBytes[b] || upperBytes[a] && (lowerBytes[b] || upperBytes[b])
		if inWord && commonPairs[a|0x20-'a'][b|0x20-'a'] {
			n++
		}
	}
	return n
}

// isChosen reports whether a value could be a password that a person chose, and is no URL, path,
// dotted name, range of versions or route.
func isChosen(value string) bool {
	bare := strings.TrimLeft(value, "^~=")
	if dotted := nameBytes.all(bare) && strings.Contains(bare, "."); dotted || isRoute(value) {
		return false
	}
	return len(value) <= 64 && !strings.ContainsAny(value, "/<>[]{}()|") && strings.Trim(value, value[:1]) != ""
}

var usualActions = strings.Fields("index show new create edit update destroy")

// isRoute recognises Rails' controller#action.
func isRoute(value string) bool {
	controller, action, _ := strings.Cut(value, "#")
	isSnakeCase := strings.Trim(controller+action, lowers+"_") == ""
	return isSnakeCase && action != "" && (strings.Contains(value, "_") || slices.Contains(usualActions, action))
}
