package intel

import (
	"bytes"
	"slices"
)

// splitURL returns the URL of a request whose host and path a line has in fields of their own, or nil.
// Zeek has them side by side between tabs, or as JSON's host and uri. Suricata has hostname and url.
func splitURL(line []byte) []byte {
	var host, path []byte
	if at := bytes.Index(line, []byte("\t/")); at >= 0 {
		host = line[bytes.LastIndexByte(line[:at], '\t')+1 : at]
		path, _, _ = bytes.Cut(line[at+1:], []byte("\t"))
	} else if bytes.HasPrefix(line, []byte("{")) {
		path = jsonText(line, `"uri":`, `"url":`)
		if len(path) > 0 {
			host = jsonText(line, `"hostname":`, `"host":`)
		}
	}
	if len(host) == 0 || !bytes.HasPrefix(bytes.TrimPrefix(path, []byte(`\`)), []byte("/")) {
		return nil
	}
	return slices.Concat([]byte("http://"), host, bytes.ReplaceAll(path, []byte(`\/`), []byte("/")))
}

// jsonText returns the string that follows the first of some keys that is there, as it is written.
func jsonText(line []byte, keys ...string) []byte {
	for _, key := range keys {
		_, rest, _ := bytes.Cut(line, []byte(key))
		if value, isText := bytes.CutPrefix(bytes.TrimLeft(rest, " "), []byte(`"`)); isText {
			value, _, _ = bytes.Cut(value, []byte(`"`))
			return value
		}
	}
	return nil
}
