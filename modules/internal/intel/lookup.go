package intel

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"cordon/modules/internal/evidence"
)

// PrepareInstalled has the module make an index of the installed feeds. Call it from init.
func PrepareInstalled() { installed.Prepare(prepare) }

// Feeds are the installed ones, for a tool that looks a few texts up.
type Feeds struct{ index *index }

// Installed opens them. It returns nil, and no error, if there are none. It needs data.read.
func Installed() (*Feeds, error) {
	x, err := loadInstalled()
	if errors.Is(err, errNoFeeds) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return &Feeds{x}, nil
}

// A Listed indicator is one that a feed has, and has neither revoked nor let expire.
type Listed struct {
	Indicator string
	// LinkedTo names its malware or campaign, if the feed does.
	LinkedTo string
}

// In returns the listed indicators in some texts.
func (f *Feeds) In(texts []string, now time.Time) ([]Listed, error) {
	s := newSearch(f.index.sieve)
	for _, text := range texts {
		s.line([]byte(text), evidence.Place{})
	}
	matches, err := s.confirm(f.index, now)
	var all []Listed
	for _, m := range matches {
		if !m.status.isSetApart() {
			links, _ := f.index.describe(m.listings)
			all = append(all, Listed{m.indicator, strings.Join(links, "; ")})
		}
	}
	slices.SortFunc(all, func(a, b Listed) int { return cmp.Compare(a.Indicator, b.Indicator) })
	return all, cmp.Or(err, f.index.err)
}
