package logs

import (
	"cordon/modules/sdk"
	"cordon/modules/sdk/sweep"
)

// A Pass is one reading of a file, a folder or a live channel.
type Pass struct {
	// Path, Channel and Resume are the call's arguments. With neither of the first two, all the roots are read.
	Path, Channel, Resume string
	// Wanted, if set, chooses the files of a folder.
	Wanted func(path string) bool
	// Narrowed, if set, lets the host leave out of a live channel what Visit would not want anyway.
	Narrowed Narrowed
	// Visit takes each entry.
	Visit func(*Entry)
	// Tallies, if set, are all that Visit gathers. Files may then be read on every core: see sweep.Tally.
	Tallies []sweep.Tally
	// Full, if set, ends the pass early when Visit can hold no more.
	Full func() bool
}

// Covered says how much a pass read. Its gaps are in the result.
type Covered struct {
	Files int
	// Partial says that it stopped early, or went on from an earlier one.
	Partial bool
	// Unknown has the files that are of no known format.
	Unknown []string
}

// Read makes a pass over a path or a channel. It needs files.list, files.read and system.events.
func (r *Reader) Read(result *sdk.Result, p Pass) (Covered, error) {
	switch {
	case p.Channel != "" && p.Path != "":
		return Covered{}, sdk.Errorf(sdk.Invalid,
			"give path for a saved log or channel for a live one, not both: leave out channel")
	case p.Channel != "":
		return r.readChannel(result, p)
	}
	return r.ReadFiles(result, p)
}

// ReadFiles is Read for a tool that has no channels. It needs files.list and files.read.
func (r *Reader) ReadFiles(result *sdk.Result, p Pass) (Covered, error) {
	s, err := sweep.New(result, p.Path, p.Resume)
	if err != nil {
		return Covered{}, err
	}
	s.Full = p.Full
	if p.Tallies != nil {
		s.Tallies, s.Divisible = append([]sweep.Tally{&r.Unparsed, &r.damage, &r.survey}, p.Tallies...), r.divisible
	}
	if err := s.Run(p.Wanted, func() error { return r.each(s, p.Visit) }); err != nil {
		return Covered{}, err
	}
	r.Unparsed.Report(&result.Gaps)
	r.damage.Report(&result.Gaps)
	r.survey.report(&result.Gaps)
	if s.Copies > 0 {
		result.Add(sdk.Count(s.Copies, "event") + " that another file has too counted once")
	}
	return Covered{Files: s.Files, Partial: s.Partial(), Unknown: r.survey.unknown()}, nil
}
