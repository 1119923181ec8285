package main

import (
	"io"
	"slices"
	"strings"

	"cordon/modules/internal/ioc"
	"cordon/modules/internal/printable"
	"cordon/modules/internal/quote"
	"cordon/modules/sdk"
)

const (
	// maxSearched is the largest file whose strings a summary searches. It keeps a summary quick.
	maxSearched   = 2 << 20
	mostAddresses = 8
)

// findAddresses adds the first URLs, domains and IP addresses in a file's strings, or a gap if it did not look.
func (s *summary) findAddresses(result *sdk.Result, file io.ReaderAt) {
	forAll := sdk.CallOf("extract_indicators", "path", s.Path)
	if s.Bytes > maxSearched {
		result.Add("the addresses in a file of over 2 MiB: call " + forAll)
		return
	}
	var finder ioc.Finder
	hasMore := false
	visit := func(run printable.Run) {
		if run.Text[0] == '.' { // a section's name, such as .data.rel.ro
			return
		}
		for _, hit := range finder.Find(run.Text) {
			if !slices.Contains([]ioc.Kind{ioc.URL, ioc.Domain, ioc.IPv4, ioc.IPv6}, hit.Kind) {
				continue
			}
			address := sdk.Clip(quote.Word(string(hit.Value)), 100)
			isTold := func(told string) bool { return told == address || strings.Contains(told, "//"+address+"/") }
			switch {
			case slices.ContainsFunc(s.Addresses, isTold):
			case len(s.Addresses) < mostAddresses:
				s.Addresses = append(s.Addresses, address)
			default:
				hasMore = true
			}
		}
	}
	if _, err := printable.Scan(file, 0, visit, func() bool { return hasMore }); err != nil {
		result.Add("the addresses in it: " + sdk.AsError(err).Message)
	}
	if hasMore {
		result.Add("it holds more addresses than these: call " + forAll)
	}
}
