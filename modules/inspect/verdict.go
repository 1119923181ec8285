package main

import (
	"maps"
	"slices"
	"strings"

	"cordon/modules/sdk"
)

// verdict says in sentences what the fields say. A small model reads little else.
func (s *summary) verdict() string {
	what := "Its real type is " + s.Type + ", and its size is " + sdk.Count(s.Bytes, "byte")
	var disguise, packing, compiled string
	if s.Extension == mismatch {
		disguise = "Its extension does not match that type"
	}
	if slices.ContainsFunc(s.Signs, func(sign string) bool { return strings.HasPrefix(sign, "packing:") }) {
		packing = "It looks packed"
	}
	if s.Compiled != "" {
		compiled = "Its header says that it was compiled at " + s.Compiled
	}
	return sdk.Sentences(what, disguise, packing, s.Signature.tell(), compiled, s.Imports.tell())
}

func (s *signature) tell() string {
	switch {
	case s == nil:
		return ""
	case s.Status == unsigned:
		return "It has no signature in it"
	case s.Status == intact:
		return "It is signed, but the signer's name is only a claim"
	}
	return "It " + s.Status
}

func (i *imports) tell() string {
	if i == nil || i.Libraries == "" {
		return ""
	}
	const few = 4
	told := "It imports from " + sdk.Clip(sdk.FirstFew(strings.Split(i.Libraries, ", "), few), sdk.VerdictRoom())
	if len(i.Notable) > 0 {
		told += ", with functions that can " + strings.Join(slices.Sorted(maps.Keys(i.Notable)), ", ")
	}
	return told
}
