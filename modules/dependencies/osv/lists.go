package osv

import (
	"bytes"
	"slices"
)

// decodeDistribution is decode for an advisory of a distribution. Nearly all of its
// text is lists that only spell out its ranges, so it first tries without them.
func decodeDistribution(text []byte) (*advisory, error) {
	a, err := decode(withoutLists(text))
	needsList := func(entry affected) bool { return len(entry.orderedRanges()) == 0 }
	if err != nil || slices.ContainsFunc(a.Affected, needsList) {
		return decode(text)
	}
	return a, nil
}

// withoutLists returns a copy of some JSON in which the lists of versions and of binaries are empty.
// It leaves the rest as it is from any such list whose end is not plainly its first bracket.
func withoutLists(text []byte) (short []byte) {
	for {
		open := bytes.IndexByte(text, '[')
		if open < 0 {
			return append(short, text...)
		}
		key := bytes.TrimRight(text[:open], ": \t\r\n")
		short, text = append(short, text[:open+1]...), text[open+1:]
		if !bytes.HasSuffix(key, []byte(`"versions"`)) && !bytes.HasSuffix(key, []byte(`"binaries"`)) {
			continue
		}
		list, _, isClosed := bytes.Cut(text, []byte("]"))
		isFlat := bytes.IndexByte(list, '[') < 0 && bytes.IndexByte(list, '\\') < 0
		if !isClosed || !isFlat || bytes.Count(list, []byte(`"`))%2 != 0 {
			return append(short, text...)
		}
		text = text[len(list):]
	}
}
