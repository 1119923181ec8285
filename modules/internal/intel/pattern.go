package intel

import (
	"slices"
	"strings"

	"cordon/modules/internal/ioc"
)

// A STIX pattern describes observed objects, and evidence is only text and
// files. So a pattern is reduced to the values of which any one is enough to
// satisfy it. What needs two facts at once, an order or a count is not guessed.

// reading is what part of a pattern comes to.
type reading struct {
	values []value
	// lost is set if there is a way to satisfy it that the values leave out.
	lost bool
	// typeOnly is set for "dst_ref.type = 'ipv4-addr'", which the value implies.
	typeOnly bool
	// ofFile is set if it only speaks of a file.
	ofFile bool
}

// readPattern also reports whether the values stand for the whole pattern.
func (f *feed) readPattern(pattern string) (values []value, whole bool) {
	p := patternParser{feed: f, rest: pattern}
	p.next()
	if r := p.either(0); !p.failed && p.token == "" {
		return r.values, !r.lost
	}
	return nil, false
}

type patternParser struct {
	feed   *feed
	token  string
	rest   string
	failed bool
}

// next reads punctuation, an operator, a quoted string or a word. An object
// path is one word, with its quoted and indexed parts.
func (p *patternParser) next() {
	s := strings.TrimLeft(p.rest, " \t\r\n")
	n := 0
	switch {
	case s == "":
	case strings.IndexByte("[](),", s[0]) >= 0:
		n = 1
	case strings.IndexByte("=!<>", s[0]) >= 0:
		n = len(s) - len(strings.TrimLeft(s, "=!<>"))
	default:
		for quoted, indexed, isPath := false, false, false; n < len(s); n++ {
			c := s[n]
			switch {
			case c == '\'':
				quoted = !quoted
			case quoted && c == '\\' && n+1 < len(s):
				n++
			case quoted:
			case c == ':':
				isPath = true
			case c == '[' && isPath, c == ']' && indexed:
				indexed = c == '['
			case strings.IndexByte(" \t\r\n[](),=!<>", c) >= 0:
				p.token, p.rest = s[:n], s[n:]
				return
			}
			if c == '\'' && !quoted && s[0] == '\'' {
				n++
				break
			}
		}
	}
	p.token, p.rest = s[:n], s[n:]
}

func (p *patternParser) take() string {
	token := p.token
	p.next()
	return token
}

func (p *patternParser) accept(token string) bool {
	if p.failed || !strings.EqualFold(p.token, token) {
		return false
	}
	p.next()
	return true
}

func (p *patternParser) expect(token string) { p.failed = !p.accept(token) }

// either reads alternatives, and sequences of them.
func (p *patternParser) either(depth int) reading {
	r := p.both(depth)
	for p.accept("OR") {
		other := p.both(depth)
		r = reading{values: append(r.values, other.values...), lost: r.lost || other.lost || r.typeOnly || other.typeOnly, ofFile: r.ofFile && other.ofFile}
	}
	for p.accept("FOLLOWEDBY") {
		for p.both(depth); p.accept("OR"); {
			p.both(depth)
		}
		r = reading{lost: true}
	}
	return r
}

func (p *patternParser) both(depth int) reading {
	r := p.term(depth)
	for p.accept("AND") {
		switch other := p.term(depth); {
		case other.typeOnly:
		case r.typeOnly:
			r = other
		case r.ofFile && other.ofFile:
			// A digest settles which file it is, whatever it is now called.
			digests := slices.DeleteFunc(slices.Concat(r.values, other.values), isFileName)
			r = reading{values: digests[:min(len(digests), maxDigests)], lost: len(digests) == 0 || len(digests) > maxDigests, ofFile: true}
		default:
			r = reading{lost: true}
		}
	}
	return r
}

// maxDigests keeps a long chain of ANDs from taking quadratic time.
const maxDigests = 64

func isFileName(v value) bool { return v.fileName }

func (p *patternParser) term(depth int) (r reading) {
	switch {
	case depth > 64:
		p.failed = true
	case p.accept("["):
		r = p.either(depth + 1)
		p.expect("]")
		r.ofFile = false // another observation may be of another file
	case p.accept("("):
		r = p.either(depth + 1)
		p.expect(")")
	default:
		return p.comparison()
	}
	for p.accept("WITHIN") || p.accept("REPEATS") || p.accept("START") {
		if p.next(); p.accept("STOP") || p.token != "" {
			p.next()
		}
		r = reading{lost: true}
	}
	return r
}

var stringEscapes = strings.NewReplacer(`\\`, `\`, `\'`, `'`)

func (p *patternParser) comparison() reading {
	if p.accept("EXISTS") {
		p.next()
		return reading{lost: true}
	}
	object, property, isPath := strings.Cut(strings.ToLower(p.take()), ":")
	negated := p.accept("NOT")
	operator := strings.ToUpper(p.take())
	var literals []string
	if p.accept("(") {
		for more := true; more; more = p.accept(",") {
			literals = append(literals, p.take())
		}
		p.expect(")")
	} else {
		literals = append(literals, p.take())
	}
	p.failed = p.failed || !isPath

	r := reading{ofFile: object == "file"}
	if negated || !slices.Contains([]string{"=", "==", "IN", "ISSUBSET"}, operator) {
		r.lost = true
		return r
	}
	if r.typeOnly = strings.HasSuffix(property, "_ref.type") || strings.HasSuffix(property, "].type"); r.typeOnly {
		return r
	}
	for _, literal := range literals {
		if len(literal) < 2 || literal[0] != '\'' {
			r.lost = true
		} else if v, ok := p.value(object, property, stringEscapes.Replace(literal[1:len(literal)-1])); ok {
			r.values = append(r.values, v)
		} else {
			r.lost = true
		}
	}
	return r
}

// valueObjects are those whose value, or a referenced one, can be seen in text.
var valueObjects = []string{"ipv4-addr", "ipv6-addr", "domain-name", "hostname", "url", "email-addr", "email-message", "network-traffic"}

func (p *patternParser) value(object, property, text string) (value, bool) {
	if object == "file" && property == "name" {
		return fileNameValue(text)
	}
	v, ok := p.feed.recognise(text)
	if strings.HasPrefix(property, "hashes.") {
		return v, ok && v.kind.IsDigest()
	}
	isValue := property == "value" || strings.HasSuffix(property, ".value") || strings.HasSuffix(property, "request_header.host")
	return v, ok && isValue && slices.Contains(valueObjects, object) && v.kind != ioc.CVE
}
