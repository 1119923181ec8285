package ioc

import "bytes"

// schemes maps those that name a remote host to their plain spelling.
var schemes = map[string]string{
	"http": "http", "https": "https", "hxxp": "http", "hxxps": "https", "ftp": "ftp", "fxp": "ftp", "ftps": "ftps",
	"sftp": "sftp", "tftp": "tftp", "ldap": "ldap", "ldaps": "ldaps", "rmi": "rmi", "dns": "dns", "smb": "smb",
	"ssh": "ssh", "tcp": "tcp", "udp": "udp", "ws": "ws", "wss": "wss",
}

// maxURL is where a longer URL is cut.
const maxURL = 2048

var endsURL = func() (ends [256]bool) {
	for b := range byte(' ') {
		ends[b] = true
	}
	for _, b := range []byte(" \"'<>`\\^|{}\x7f") {
		ends[b] = true
	}
	return ends
}()

// url records the URL whose "://" is at line[colon], after the word at start.
func (f *Finder) url(start, colon int) {
	line := f.line
	from := colon
	for from > start && classes[line[from-1]]&letter != 0 {
		from--
	}
	var buffer [8]byte
	spelled := buffer[:copy(buffer[:], line[from:colon])]
	lower(spelled)
	scheme, known := schemes[string(spelled)]
	if !known || colon < f.urlEnd {
		return
	}
	authority := colon + len("://")
	end := authority + urlLength(line[authority:min(len(line), authority+maxURL)], f.classes[authority:])
	rest := line[authority:end]
	host, path := 0, min(f.classes.span(authority, word), len(rest))
	for ; path < len(rest) && rest[path] != '/' && rest[path] != '?' && rest[path] != '#'; path++ {
		if rest[path] == '@' {
			host = path + 1
		}
	}
	if host == path || classes[rest[host]]&alnum == 0 && rest[host] != '[' && rest[host] < 0x80 {
		return
	}
	f.urlAt, f.urlEnd, f.hostAt = from, end, authority+host
	if string(rest[path:]) == "/" {
		rest = rest[:path]
	}
	at := len(f.values)
	f.values = append(append(append(f.values, scheme...), "://"...), rest...)
	lower(f.values[len(f.values)-len(rest):][host:path])
	f.hits = append(f.hits, Hit{Kind: URL, Value: f.values[at:]})
}

// urlLength tells a URL from the brackets, cells and sentence around it. The map starts where b does.
func urlLength(b []byte, m classMap) int {
	n, open, inQuery := 0, 0, false
scan:
	for ; n < len(b) && !endsURL[b[n]]; n++ {
		if m[n]&word != 0 {
			n = min(n+leading(m.eight(n), word), len(b)) - 1
			continue
		}
		switch b[n] {
		case '(', '[':
			open++
		case ')', ']':
			if open--; open < 0 {
				break scan
			}
		case '?':
			inQuery = true
		case ',', ';':
			if !inQuery || bytes.Contains(b[n:min(n+10, len(b))], []byte("://")) {
				break scan
			}
		case 0xc2, 0xe2, 0xe3: // no-break space, typographic quotes, CJK punctuation
			if b[n] != 0xc2 && n+1 < len(b) && b[n+1] == 0x80 || bytes.HasPrefix(b[n:], []byte("\u00a0")) {
				break scan
			}
		}
	}
	if n > 0 && classes[b[n-1]]&alnum != 0 {
		return n
	}
	return len(bytes.TrimRight(b[:n], ".,;:!?*"))
}
