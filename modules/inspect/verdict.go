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
	var disguise, compiled, addresses string
	if s.Extension == mismatch {
		disguise = "Its extension does not match that type"
	}
	if s.Compiled != "" {
		compiled = "Its header says that it was compiled at " + s.Compiled
	}
	if s.Addresses != nil {
		addresses = "It holds these addresses: " +
			sdk.Some(len(s.Addresses), sdk.VerdictRoom()/2, func(i int) string { return s.Addresses[i] })
	}
	return sdk.Sentences(what, disguise, s.tellPacking(), s.Signature.tell(), compiled, s.Imports.tell(), addresses)
}

// tellPacking gives the first sign of it, if there is one.
func (s *summary) tellPacking() string {
	for _, sign := range s.Signs {
		if why, isPacked := strings.CutPrefix(sign, "packing: "); isPacked {
			return "It looks packed (" + sdk.Clip(why, sdk.VerdictRoom()/4) + ")"
		}
	}
	return ""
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
		abilities := slices.Sorted(maps.Keys(i.Notable))
		told += ", with functions that can " + sdk.Some(len(abilities), sdk.VerdictRoom()/2, func(n int) string {
			return abilities[n] + " (" + sdk.FirstFew(i.Notable[abilities[n]], 1) + ")"
		})
	}
	return told
}
