// Command indicators is the module behind extract_indicators. It trusts
// nothing in the files that it reads.
package main

import (
	"cmp"
	"net/netip"

	"cordon/modules/internal/evidence"
	"cordon/modules/internal/ioc"
	"cordon/modules/internal/ioc/seen"
	"cordon/modules/sdk"
	"cordon/modules/sdk/sweep"
)

type args struct {
	Path     string `json:"path,omitempty" default:"." help:". is all files"`
	Kind     string `json:"kind" enum:"all,ip,ipv4,ipv6,domain,url,email,hash,cve,ambiguous" default:"all"`
	Encoding string `json:"encoding,omitempty"`
	Offset   int    `json:"offset,omitempty" paging:"true"`
	Resume   string `json:"resume,omitempty" default:"none"`
}

type totals struct {
	// Verdict comes first, where a small model reads it.
	Verdict string         `json:"verdict,omitempty"`
	Unique  int            `json:"unique"`
	Kinds   map[string]int `json:"by_kind,omitempty"`
	Files   int            `json:"files"`
}

func init() {
	sdk.Tool("extract_indicators",
		"List the domains, URLs and IP addresses that a file contacts or holds.",
		extract)
}

func main() {}

// marks are worked out once the sweep is over.
type marks struct {
	// local is set for what cannot be on the Internet.
	local bool
}

type indicator = seen.Value[marks]

// maxHeld is the indicators' share of a call's memory.
const maxHeld = 64 << 20

func extract(a args) (sdk.Text, error) {
	if err := sdk.UseEncoding(a.Encoding); err != nil {
		return nil, err
	}
	result, err := sdk.NewResult(a.Offset)
	if err != nil {
		return nil, err
	}
	s, err := sweep.New(result, a.Path, a.Resume)
	if err != nil {
		return nil, err
	}
	var (
		finder ioc.Finder
		found  seen.Table[marks]
		kept   [ioc.Kinds]bool
	)
	keepsAll := a.Kind != "all" && isSmallFile(a.Path)
	for kind := range ioc.Kinds {
		kept[kind] = keepsAll || wanted(a.Kind, kind)
	}
	kept[ioc.Ambiguous] = wanted(a.Kind, ioc.Ambiguous) || a.Kind == "domain"
	s.Full = func() bool { return found.Bytes > maxHeld }
	s.Tallies, s.Divisible = []sweep.Tally{&found}, evidence.IsDivisible
	err = s.Run(nil, func() error {
		_, err := evidence.Text(s, func(text []byte, at evidence.Place) {
			for _, hit := range finder.Find(text) {
				if kept[hit.Kind] {
					found.Find(hit.Kind, hit.Value, &at).Count++
				}
			}
		})
		return err
	})
	if err != nil {
		return nil, err
	}
	return report(a, &found, s)
}

// isSmallFile reports whether it costs little to keep the kinds that were not asked for, so as to tell of them.
func isSmallFile(path string) bool {
	const small = 1 << 20
	entry, err := sdk.Stat(path)
	return err == nil && entry.Kind == sdk.KindFile && entry.Size <= small
}

func wanted(choice string, kind ioc.Kind) bool {
	switch choice {
	case "all":
		return true
	case "ip":
		return kind == ioc.IPv4 || kind == ioc.IPv6
	case "hash":
		return kind.IsDigest() || kind == ioc.Imphash
	}
	return choice == kind.String()
}

// scope marks what cannot be on the Internet.
func scope(i *indicator) string {
	switch {
	case i.Kind == ioc.IPv4, i.Kind == ioc.IPv6:
		return ioc.Scope(netip.MustParseAddr(i.Text))
	case i.Kind == ioc.Domain && ioc.IsInternal(i.Text):
		return "private"
	}
	return ""
}

// settleAmbiguous counts a name that was plainly a domain once as a domain everywhere, and notes the rest as a gap.
func settleAmbiguous(found *seen.Table[marks], gaps *sdk.Gaps) {
	leftOut := 0
	for name := range found.All() {
		if name.Kind != ioc.Ambiguous {
			continue
		}
		domain := found.Find(ioc.Domain, []byte(name.Text), nil)
		if domain == nil {
			leftOut++
			continue
		}
		join(found, domain, name)
	}
	if leftOut > 0 {
		gaps.Add("left out: " + sdk.Count(leftOut, "name") +
			" more like a file or code than a domain; see kind=ambiguous")
	}
}

// joinSpellings counts a value whose host is in Unicode with its other spellings. It is listed in punycode if
// that was seen too.
func joinSpellings(found *seen.Table[marks]) {
	firstWide := map[string]*indicator{}
	for wide := range found.All() {
		ascii := ioc.ASCII(wide.Kind, []byte(wide.Text))
		if string(ascii) == wide.Text || wide.Kind == ioc.Ambiguous {
			continue
		}
		if same := cmp.Or(found.Find(wide.Kind, ascii, nil), firstWide[string(ascii)]); same != nil {
			join(found, same, wide)
		} else {
			firstWide[string(ascii)] = wide
		}
	}
}

// join moves the count of one value to another, and its place if that is earlier.
func join(found *seen.Table[marks], to, from *indicator) {
	to.Count, from.Count = to.Count+from.Count, 0
	if from.Order < to.Order {
		found.SetFirst(to, from.First())
	}
}

func report(a args, found *seen.Table[marks], s *sweep.Sweep) (sdk.Text, error) {
	listAmbiguous := a.Kind == "ambiguous"
	if !listAmbiguous {
		settleAmbiguous(found, &s.Result.Gaps)
	}
	joinSpellings(found)
	top := sdk.NewTop(s.Result, func(a, b *indicator) int {
		switch {
		case a.Extra.local == b.Extra.local:
			return cmp.Or(b.Count-a.Count, int(a.Order-b.Order))
		case a.Extra.local:
			return 1
		}
		return -1
	})
	t := totals{Kinds: map[string]int{}, Files: s.Files}
	var others []string
	for i := range found.All() {
		switch {
		case i.Count == 0, i.Kind == ioc.Ambiguous && !listAmbiguous:
		case !wanted(a.Kind, i.Kind):
			others = append(others, i.Text)
		default:
			i.Extra.local = scope(i) != ""
			top.Add(i)
			t.Kinds[i.Kind.String()]++
		}
	}
	t.Unique = top.Len()
	if a.Offset == 0 {
		t.Verdict = sdk.Sentences(tellFirst(top), tellOthers(a.Kind, others))
	}
	return s.Result.Table(t, []string{"kind", "value", "count", "first", "scope"}, top.Len(), func(n int) sdk.Row {
		i := top.At(n)
		return sdk.Row{i.Kind.String(), i.Text, i.Count, i.First().String(), scope(i)}
	})
}
