package ioc

import "bytes"

var defangedSigns = [...]struct{ inside, plain string }{
	{".", "."}, {"dot", "."}, {"@", "@"}, {"at", "@"}, {":", ":"}, {"://", "://"}, {"/", "/"},
}

// defangedSign reads a sign such as [.] or (at) from the start
// of b. The size is zero if there is none.
func defangedSign(b []byte) (plain string, size int) {
	if len(b) < 3 || classes[b[1]] == digit { // as in sshd[812]
		return "", 0
	}
	var closer byte
	switch b[0] {
	case '[', '{':
		closer = b[0] + 2
	case '(':
		closer = ')'
	default:
		return "", 0
	}
	for _, sign := range &defangedSigns {
		n := len(sign.inside)
		if len(b) > n+1 && b[n+1] == closer && bytes.EqualFold(b[1:n+1], []byte(sign.inside)) {
			return sign.plain, n + 2
		}
	}
	return "", 0
}

// refang appends line to out with its signs restored, and says where the
// restored dots are.
func refang(out, line []byte) (refanged []byte, dots []int) {
	for i := 0; i < len(line); i++ {
		if classes[line[i]] != special {
			out = append(out, line[i])
			continue
		}
		plain, size := defangedSign(line[i:])
		if size == 0 {
			out = append(out, line[i])
			continue
		}
		i += size - 1
		if n := len(out); n > 0 && out[n-1] == ' ' && i+1 < len(line) && line[i+1] == ' ' { // evil [dot] com
			out, i = out[:n-1], i+1
		}
		if plain == "." {
			dots = append(dots, len(out))
		}
		out = append(out, plain...)
	}
	return out, dots
}

// Refang restores the signs in a defanged value.
func Refang(value string) string {
	plain, _ := refang(nil, []byte(value))
	return string(plain)
}
