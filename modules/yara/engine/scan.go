package engine

import (
	"io"
	"slices"

	"cordon/modules/yara/library"
	"cordon/modules/yara/pattern"
)

// A stage says how much is known about the file.
type stage uint8

const (
	// stageNoFile is for the compiler: no atom was found, and all else is unknown.
	stageNoFile stage = iota
	// stageHead knows the file's name, size and first bytes.
	stageHead
	// stageSearched knows where the atoms are, and may read anything.
	stageSearched
)

type verdict uint8

const (
	unknown verdict = iota
	no
	yes
)

// Work is counted in steps, of a few nanoseconds each. Every rule starts with some credit, and earns more with each
// file. One that runs out is unknown for that file, and from then on earns nothing for a file's size.
const (
	startingCredit = 20_000_000
	creditPerFile  = 50_000
	// A search earns this as it goes, so one that explodes early in a large file ends early.
	creditPerByte = 16
	// pollSteps is the work between two looks at the clock, and longestRun the most that a matcher does without one.
	pollSteps  = 1 << 20
	longestRun = 50_000_000
	// Whatever its credit, one condition has this many turns of loops, and may read its file this many times.
	maxTurns  = 3_000_000
	maxPasses = 6
)

const causeTooSlow = "it takes too much work"

// ruleState is what a scanner knows about a rule.
type ruleState struct {
	spent int64
	// round is when verdict was reached. Yes and no hold for the whole file, and unknown only for that round.
	round uint32
	// listed is the first round of the last file for which the rule was a candidate.
	listed  uint32
	verdict verdict
	// drained says that it has run out of credit before.
	drained bool
}

// A Scanner scans files with one set, one at a time.
type Scanner struct {
	set         *Set
	timeIsShort func() bool
	matcher     pattern.Matcher
	rules       []ruleState
	// credit is what every rule has earned, and unpolled the work since the clock was read.
	credit, unpolled int64
	drained          []uint32
	// chosen is the first rule of the name that Choose was given, and shown how many matches it keeps of a string.
	chosen uint32
	shown  int

	file  *library.File
	stage stage
	// round counts the evaluations of all rules, and firstRound is the file's first.
	round, firstRound uint32
	// candidates are the rules that may match the file.
	candidates []uint32
	// causes says why each rule is unknown, once no more can be found out.
	causes map[uint32]string
	// variables has those of the loops that are open, and arguments those of the calls.
	variables [maxVariables]value
	arguments []value
	searcher
	evaluator
}

// NewScanner returns a scanner, which gives up on a file once timeIsShort reports true.
func NewScanner(set *Set, timeIsShort func() bool) *Scanner {
	s := &Scanner{
		set: set, timeIsShort: timeIsShort, matcher: pattern.Matcher{Tables: &set.Tables},
		rules: make([]ruleState, len(set.rules)), credit: startingCredit, causes: map[uint32]string{},
		round: 1, firstRound: 1,
	}
	s.skip, s.hitsAt = make([]bool, len(set.Patterns)), make([]uint32, len(set.pieces))
	return s
}

// Choose limits the scanner to the rules that have the name of one from Index.Find, private or not. Each outcome
// then has up to `shown` matches of each of their strings.
func (s *Scanner) Choose(rule uint32, shown int) { s.chosen, s.shown = rule, shown }

func (s *Scanner) isReported(r *rule) bool {
	if s.shown > 0 {
		return r.first == s.chosen && !r.refused
	}
	return !r.private && !r.refused
}

// An Outcome is what the rules say about a file.
type Outcome struct {
	// FileType is the value of the external filetype.
	FileType string
	// Matched has, for each name that matched, the first rule with that name.
	Matched []uint32
	// Undecided lists the rules that could not be evaluated.
	Undecided []Undecided
	// Strings is set only after Choose.
	Strings []StringMatches
}

// Undecided is a rule that may or may not match a file.
type Undecided struct {
	Rule  uint32
	Cause string
}

// Scan evaluates the rules on a file. With an error, such as library.ErrOutOfTime, the outcome has the rules that are
// known to match, and no word about the others.
func (s *Scanner) Scan(path string, content io.ReaderAt, size int64) (Outcome, error) {
	return s.ScanIf(path, content, size, func(*library.File) error { return nil })
}

// ScanIf is Scan, but first shows admit the file with its head. If admit returns an error, no rule is evaluated.
func (s *Scanner) ScanIf(
	path string, content io.ReaderAt, size int64, admit func(*library.File) error,
) (Outcome, error) {
	file := &library.File{Path: path, Size: size, Reader: content, Scan: s}
	s.begin(file)
	if !s.readHead() {
		return Outcome{}, s.file.Err
	}
	if err := admit(file); err != nil {
		return Outcome{}, err
	}
	s.findAtoms()
	s.stage = stageSearched
	outcome := Outcome{FileType: s.file.Type()}
	matched, undecided := s.decide()
	for _, number := range matched {
		outcome.Matched = append(outcome.Matched, s.set.rules[number].first)
	}
	slices.Sort(outcome.Matched)
	outcome.Matched = slices.Compact(outcome.Matched)
	if s.shown > 0 {
		outcome.Strings = s.stringsOf(matched)
	}
	if s.file.Err != nil {
		return outcome, s.file.Err
	}
	for _, number := range undecided {
		outcome.Undecided = append(outcome.Undecided, Undecided{number, s.causeOf(number)})
	}
	return outcome, nil
}

func (s *Scanner) begin(file *library.File) {
	s.file, s.stage = file, stageHead
	forSize := creditPerByte * file.Size
	s.credit += creditPerFile + forSize
	for _, number := range s.drained {
		s.rules[number].spent += forSize
	}
	s.round++
	s.firstRound = s.round
	s.candidates = s.candidates[:0]
	clear(s.causes)
	s.forgetHits()
	if s.shown == 0 {
		for _, number := range s.set.unprompted {
			s.nominate(number)
		}
		return
	}
	for number := range s.set.rules {
		s.nominate(uint32(number))
	}
}

// nominate makes a rule a candidate, if it is one to report.
func (s *Scanner) nominate(number uint32) {
	if state := &s.rules[number]; state.listed != s.firstRound && s.isReported(&s.set.rules[number]) {
		state.listed = s.firstRound
		s.candidates = append(s.candidates, number)
	}
}

// needsStrings reports whether a rule's strings could change the outcome, given the file's head.
func (s *Scanner) needsStrings(number uint32) bool {
	r := &s.set.rules[number]
	switch {
	case s.shown > 0 && s.isReported(r):
		return s.verdictOf(number) != no
	case r.refused || !r.referenced && !s.isReported(r):
		return false
	}
	return s.verdictOf(number) == unknown
}

// decide evaluates the candidates, and searches for weak strings for as long as any could decide one.
func (s *Scanner) decide() (matched, undecided []uint32) {
	undecided = s.candidates
	for {
		s.round++
		var still []uint32
		for _, number := range undecided {
			switch s.gatedVerdictOf(number) {
			case yes:
				matched = append(matched, number)
			case unknown:
				still = append(still, number)
			}
		}
		undecided = still
		if len(undecided) == 0 || s.file.Err != nil || !s.findWanted() {
			s.pending = s.pending[:0]
			return matched, undecided
		}
	}
}

// gatedVerdictOf is a rule's verdict and that of its global rules.
func (s *Scanner) gatedVerdictOf(number uint32) verdict {
	result := s.verdictOf(number)
	for _, global := range s.set.list(s.set.rules[number].globals) {
		if result == no {
			break
		}
		if v := s.verdictOf(global); v != yes {
			result = v
		}
	}
	return result
}

func (s *Scanner) causeOf(number uint32) string {
	for _, r := range append([]uint32{number}, s.set.list(s.set.rules[number].globals)...) {
		if s.rules[r].verdict == unknown {
			return s.causes[r]
		}
	}
	return ""
}

// verdictOf evaluates a rule's own condition, once in a round.
func (s *Scanner) verdictOf(number uint32) verdict {
	state := &s.rules[number]
	if state.round == s.round || state.round >= s.firstRound && state.verdict != unknown {
		return state.verdict
	}
	outer, outerSteps := s.evaluator, s.matcher.Steps
	s.evaluator = evaluator{firstWanted: len(s.wanted)}
	allowed := min(s.credit-state.spent, 2*longestRun+maxPasses*s.file.Size)
	s.matcher.Steps = allowed
	v := s.doubt("a rule that it needs was refused")
	if r := &s.set.rules[number]; !r.refused {
		v = s.evaluate(r.condition)
	}
	s.charge(number, allowed)
	state.round, state.verdict = s.round, truthOf(v)
	if state.verdict == unknown && s.stage == stageSearched {
		s.causes[number] = s.cause
		s.pending = append(s.pending, s.wanted[s.firstWanted:]...)
	}
	s.wanted = s.wanted[:s.firstWanted]
	s.evaluator, s.matcher.Steps = outer, outerSteps
	return state.verdict
}

// charge books the steps that a rule has used of those that it was allowed.
func (s *Scanner) charge(number uint32, allowed int64) {
	used := allowed - max(s.matcher.Steps, 0)
	state := &s.rules[number]
	state.spent += used
	if s.matcher.Steps < 0 && !state.drained {
		state.drained, s.drained = true, append(s.drained, number)
		state.spent = s.credit - creditPerFile // enough to decide it by its other strings
	}
	s.poll(used)
}

// poll counts work, and ends the scan if time is short.
func (s *Scanner) poll(steps int64) {
	s.unpolled += steps
	if s.unpolled < pollSteps {
		return
	}
	s.unpolled = 0
	if s.file.Err == nil && s.timeIsShort() {
		s.file.Err = library.ErrOutOfTime
	}
}

// Spend implements library.Scan.
func (s *Scanner) Spend(steps int64) bool {
	s.matcher.Steps -= steps
	s.poll(steps)
	return s.matcher.Steps >= 0 && s.file.Err == nil
}

// TimeIsShort implements library.Scan.
func (s *Scanner) TimeIsShort() bool { return s.timeIsShort() }

// Matches implements library.Scan.
func (s *Scanner) Matches(regexp library.Value, text string) bool {
	return s.bounded(func() bool { return s.matcher.Search(&s.set.Patterns[regexp.Int], []byte(text)) })
}

// bounded runs the matcher for the rule being evaluated. A run that is too long takes all of the rule's credit.
func (s *Scanner) bounded(run func() bool) bool {
	if s.file.Err != nil {
		s.matcher.Steps = -1
	}
	before := s.matcher.Steps
	allowed := min(before, longestRun)
	s.matcher.Steps = allowed
	matched := run()
	if s.matcher.Steps >= 0 {
		s.poll(allowed - s.matcher.Steps)
		s.matcher.Steps += before - allowed
	}
	return matched
}
