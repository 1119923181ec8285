package intel

import (
	"slices"
	"strings"
	"unicode"
)

const delimiters = ",;\t|"

// role is what a column of a table holds.
type role int

const (
	other role = iota
	indicators
	fileNames
	rangeStart
	rangeEnd
	netmask
	valueType
	labels
	references
	expiry
	revocation
	activation
	detection // MISP's to_ids
	action
	roleCount
)

// headings are in lower case, without separators.
var headings = [roleCount][]string{
	indicators: strings.Fields("indicatorvalue iocvalue value attributevalue observablevalue filehashvalue ipaddress " +
		"dstip srcip ipdst ipsrc address network domainname filehash md5hash sha1hash sha256hash cveid range"),
	fileNames: strings.Fields("filename filenames"),
	rangeStart: strings.Fields("start from first begin startip ipstart fromip ipfrom firstip beginip startaddress " +
		"startipaddress firstaddress rangestart startrange iprangestart"),
	rangeEnd: strings.Fields("end to last endip ipend toip ipto lastip endaddress endipaddress lastaddress " +
		"rangeend endrange iprangeend"),
	netmask:   strings.Fields("mask netmask subnetmask prefixlength prefixlen masklength"),
	valueType: strings.Fields("type indicatortype ioctype observabletype attributetype"),
	labels: strings.Fields("malware malwareprintable malwarefamily family signature threat threatname campaign actor " +
		"threatactor name label description comment note notes tags title eventinfo"),
	expiry:     strings.Fields("validuntil validto validtill validthrough notafter enddate endtime"),
	revocation: strings.Fields("revoked isrevoked deleted isdeleted"),
	activation: strings.Fields("active isactive enabled"),
	detection:  strings.Fields("toids"),
	action:     strings.Fields("action"),
}

var (
	// indicatorWords make a heading such as "Destination IP" or "C2 domains" that of indicators.
	indicatorWords = strings.Fields("indicator ioc observable ip ipv4 ipv6 cidr subnet netblock domain host hostname " +
		"fqdn url uri email hash md5 sha1 sha256 sha512 cve")
	// trailingWords may follow one of those.
	trailingWords = strings.Fields("address addresses addr name value range block list src dst sum")
	// referenceWords make it a heading of where the indicators come from, or of who is not to blame.
	referenceWords = strings.Fields("reference ref link permalink report reporter detail info article " +
		"contact abuse analyst author victim feed")
	// otherExpiryWords show that a column is not the date when an indicator expires.
	otherExpiryWords = strings.Fields("expired cert certificate ssl tls whois domain registration")
)

func roleOf(heading string) role {
	words := wordsOf(heading)
	if n := len(words); n > 1 && words[n-1] == "utc" {
		words = words[:n-1]
	}
	joined := strings.Join(words, "")
	for r, names := range headings {
		if slices.Contains(names, joined) {
			return role(r)
		}
	}
	const mostWords = 4 // more make a sentence
	switch {
	case len(words) == 0 || len(words) > mostWords:
		return other
	case strings.Contains(joined, "expir"):
		if slices.ContainsFunc(words, func(word string) bool { return slices.Contains(otherExpiryWords, word) }) {
			return other
		}
		return expiry
	case slices.ContainsFunc(words, func(word string) bool { return isAmong(referenceWords, word) }),
		joined == "source", joined == "sourceurl":
		return references
	}
	for n := len(words); n > 1 && isAmong(trailingWords, words[n-1]); n-- {
		words = words[:n-1]
	}
	last := words[len(words)-1]
	if isAmong(indicatorWords, joined) || isAmong(indicatorWords, last) ||
		len(words) > 1 && isAmong(indicatorWords, words[len(words)-2]+last) { // SHA-256, E-mail
		return indicators
	}
	return other
}

// isAmong allows a word to be plural or numbered.
func isAmong(words []string, word string) bool {
	forms := []string{
		word, strings.TrimSuffix(word, "s"), strings.TrimSuffix(word, "es"), strings.TrimRight(word, "123456789"),
	}
	return slices.ContainsFunc(forms, func(form string) bool { return slices.Contains(words, form) })
}

// wordsOf splits a heading at signs, and where a capital follows a small letter. A lone digit or s is dropped.
func wordsOf(heading string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range heading {
		switch {
		case !unicode.IsLetter(r) && !unicode.IsDigit(r):
			r = ' '
		case unicode.IsUpper(r) && unicode.IsLower(previous):
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	words := strings.Fields(spaced.String())
	n := len(words)
	if n > 1 && (words[n-1] == "s" || len(words[n-1]) == 1 && isNumber(words[n-1]) && words[n-2] != "sha") {
		return words[:n-1]
	}
	return words
}

// A header is the line that names a table's columns.
type header struct {
	names     []string
	roles     []role
	delimiter rune
	// known counts the columns that have a role.
	known int
}

func (h *header) has(r role) bool { return slices.Contains(h.roles, r) }

// parseHeader returns nil unless a line names a column of indicators, and one more.
// It may be a comment, as in the lists of abuse.ch.
func parseHeader(line string) *header {
	h := header{delimiter: ','}
	for _, d := range delimiters {
		if strings.Count(line, string(d)) > strings.Count(line, string(h.delimiter)) {
			h.delimiter = d
		}
	}
	inQuotes := false
	for name := range strings.SplitSeq(line, string(h.delimiter)) {
		if inQuotes {
			h.names[len(h.names)-1] += string(h.delimiter) + name
		} else {
			h.names = append(h.names, name)
		}
		inQuotes = inQuotes != (strings.Count(name, `"`)%2 == 1)
	}
	for i, name := range h.names {
		h.names[i] = strings.Trim(name, "#\" \t\n")
		h.roles = append(h.roles, roleOf(h.names[i]))
	}
	isRanges := h.has(rangeStart) && h.has(rangeEnd)
	for i, r := range h.roles {
		switch {
		case !isRanges && (r == rangeStart || r == rangeEnd):
			h.roles[i] = other
		case isRanges && h.has(netmask) && strings.EqualFold(h.names[i], "email"): // DShield's, of the network's owner
			h.roles[i] = references
		case r != other:
			h.known++
		}
	}
	if len(h.roles) < 2 || !isRanges && !h.has(indicators) && !h.has(fileNames) {
		return nil
	}
	return &h
}
