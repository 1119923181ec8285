// Command indicators is the module behind extract_indicators. It trusts
// nothing in the files that it reads.
package main

import (
	"cmp"
	"net/netip"

	"cordon/modules/internal/evidence"
	"cordon/modules/internal/ioc"
	"cordon/modules/sdk"
	"cordon/modules/sdk/sweep"
)

type args struct {
	Path   string `json:"path" help:"File or folder"`
	Kind   string `json:"kind,omitempty" enum:"ip,ipv4,ipv6,domain,url,email,hash,cve,ambiguous"`
	Offset int    `json:"offset,omitempty" paging:"true"`
	Resume string `json:"resume,omitempty" help:"From a partial result"`
}

type totals struct {
	Unique int            `json:"unique"`
	Kinds  map[string]int `json:"by_kind,omitempty"`
	Files  int            `json:"files"`
}

func init() {
	sdk.Tool("extract_indicators",
		"List the unique IP addresses, domains, URLs, e-mail addresses, hashes and CVE ids in a file or folder, with count and first place. Reads defanged forms.",
		extract)
}

func main() {}

type indicator struct {
	value string
	first evidence.Place
	count int
	order int // rises with each new indicator
	kind  ioc.Kind
	local bool
}

// maxHeld is the indicators' share of a call's memory.
const maxHeld = 64 << 20

func extract(a args) (sdk.Text, error) {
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
		found  [ioc.Kinds]map[string]*indicator
		held   int
	)
	for kind := range ioc.Kinds {
		if wanted(a.Kind, kind) || kind == ioc.Ambiguous && a.Kind == "domain" {
			found[kind] = map[string]*indicator{}
		}
	}
	s.Full = func() bool { return held > maxHeld }
	err = s.Run(nil, func() error {
		_, err := evidence.Text(s, func(text []byte, at evidence.Place) {
			for _, hit := range finder.Find(text) {
				known := found[hit.Kind]
				if i := known[string(hit.Value)]; i != nil {
					i.count++
				} else if known != nil {
					i = &indicator{value: string(hit.Value), first: at, count: 1, order: held, kind: hit.Kind}
					i.local = i.scope() != ""
					known[i.value] = i
					held += len(i.value) + 128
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

func wanted(choice string, kind ioc.Kind) bool {
	switch choice {
	case "":
		return true
	case "ip":
		return kind == ioc.IPv4 || kind == ioc.IPv6
	case "hash":
		return kind.IsDigest() || kind == ioc.Imphash
	}
	return choice == kind.String()
}

// scope marks what cannot be on the Internet.
func (i *indicator) scope() string {
	switch {
	case i.kind == ioc.IPv4, i.kind == ioc.IPv6:
		return ioc.Scope(netip.MustParseAddr(i.value))
	case i.kind == ioc.Domain && ioc.IsInternal(i.value):
		return "private"
	}
	return ""
}

func report(a args, found *[ioc.Kinds]map[string]*indicator, s *sweep.Sweep) (sdk.Text, error) {
	t := totals{Kinds: map[string]int{}, Files: s.Files}
	if a.Kind != "ambiguous" {
		// A name that was plainly a domain once is a domain everywhere.
		for name, i := range found[ioc.Ambiguous] {
			if domain := found[ioc.Domain][name]; domain != nil {
				domain.count += i.count
				if i.order < domain.order {
					domain.first = i.first
				}
				delete(found[ioc.Ambiguous], name)
			}
		}
		if n := len(found[ioc.Ambiguous]); n > 0 {
			s.Result.Add("left out: " + sdk.Count(n, "name") +
				" more like a file or code than a domain; see kind=ambiguous")
		}
		found[ioc.Ambiguous] = nil
	}

	top := sdk.NewTop(s.Result, func(a, b *indicator) int {
		switch {
		case a.local == b.local:
			return cmp.Or(b.count-a.count, a.order-b.order)
		case a.local:
			return 1
		}
		return -1
	})
	for kind, known := range found {
		for _, i := range known {
			top.Add(i)
		}
		if len(known) > 0 {
			t.Kinds[ioc.Kind(kind).String()] = len(known)
		}
	}
	t.Unique = top.Len()
	return s.Result.Table(t, []string{"kind", "value", "count", "first", "scope"}, top.Len(), func(n int) sdk.Row {
		i := top.At(n)
		return sdk.Row{i.kind.String(), i.value, i.count, i.first.String(), i.scope()}
	})
}
