package main

import (
	"bytes"
	"cmp"
	_ "embed"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"cordon/modules/sdk"
	"cordon/modules/sdk/wire"
	"cordon/modules/yara/engine"
)

const installed = sdk.Data("yara")

// storedRules has the built-in rules with a dot inside each telling word, so that no scanner takes them for malware.
//
//go:embed builtin.txt
var storedRules string

func withoutDots(stored string) string { return strings.ReplaceAll(stored, "·", "") }

const (
	builtInSource = "built-in"
	// maxRuleFile allows for a whole set in one file: six thousand real rules take 7 MiB.
	maxRuleFile = 40 << 20
)

// A shelf is where rule files are: the installed set, or the roots.
type shelf struct {
	walk func(sdk.Selection, func(sdk.Entry) bool) (sdk.Coverage, error)
	open func(path string) (*sdk.File, error)
}

// notes are what an index says about its files.
type notes struct {
	files  int
	newest time.Time
	gaps   sdk.Gaps
	// unread has the files that do not look like rules, until one is included.
	unread map[string]bool
}

func (n *notes) encode() []byte {
	for _, name := range slices.Sorted(maps.Keys(n.unread)) {
		n.gaps.Item("file", "left unread for want of a name that ends in .yar or .yara", name)
	}
	var w wire.Writer
	w.Int(n.files)
	w.Time(n.newest)
	w.Texts(n.gaps.Sentences())
	return w.Data
}

func isRuleFile(name string) bool {
	return slices.Contains([]string{".yar", ".yara", ".yr", ".rule", ".rules"}, strings.ToLower(path.Ext(name)))
}

// isPaperwork reports whether a file is one that sets come with, and that nobody takes for rules.
func isPaperwork(name string) bool {
	base := strings.ToLower(path.Base(name))
	return strings.HasSuffix(base, ".md") || strings.HasPrefix(base, ".") ||
		strings.HasPrefix(base, "readme") || strings.HasPrefix(base, "licen")
}

// list returns the rule files in a folder.
func (s shelf) list(folder string, n *notes) (paths []string, err error) {
	n.unread = map[string]bool{}
	covered, err := s.walk(sdk.Selection{Path: folder, SkipVCS: true, NamesOnly: true}, func(e sdk.Entry) bool {
		switch {
		case e.Kind == sdk.KindFolder:
		case isRuleFile(e.Path):
			paths = append(paths, e.Path)
		case !isPaperwork(e.Path):
			n.unread[e.Path] = true
		}
		return true
	})
	covered.VCS = 0 // a checkout's history has no rules
	n.gaps.Skip(covered)
	return paths, err
}

func (s shelf) read(name string, n *notes) (string, error) {
	f, err := s.open(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	delete(n.unread, name)
	if f.Modified.After(n.newest) {
		n.newest = f.Modified
	}
	source, err := f.ReadAll(maxRuleFile)
	return unsafe.String(unsafe.SliceData(source), len(source)), err
}

// compile writes the index of some files, and of the built-in rules if they are wanted.
func (s shelf) compile(index io.Writer, paths []string, n *notes, withBuiltIn bool) error {
	compiler := engine.NewCompiler(func(name string) (string, error) { return s.read(name, n) }, sdk.TimeIsShort)
	if withBuiltIn {
		compiler.AddSource(builtInSource, withoutDots(storedRules))
	}
	builtIn, _ := compiler.Progress()
	compiler.AddFiles(paths)
	if sdk.TimeIsShort() {
		return sdk.Errorf(sdk.Timeout, "time ran out while the rules were compiled; "+
			"give fewer, or install them with `cordon data add yara PATH`")
	}
	if usable, refusals := compiler.Progress(); withBuiltIn && usable == builtIn && len(refusals) > 0 {
		return sdk.Errorf(sdk.Invalid, "no installed rule can be used; %s: %s", placeOf(refusals[0]), refusals[0].Cause)
	}
	n.files = len(paths)
	return compiler.Finish(index, n.encode())
}

func prepare(index io.Writer) error {
	s, n := shelf{installed.Walk, installed.Open}, new(notes)
	paths, err := s.list("", n)
	if err != nil {
		return err
	}
	return s.compile(index, paths, n, true)
}

// A ruleSet is the rules of one call.
type ruleSet struct {
	index *engine.Index
	// given is the argument that names them, if there is one.
	given string
	// unprepared says why the installed rules are not among them, though there are some.
	unprepared error
	// isShareable is false for an index that is too large to hand to parts.
	isShareable bool
}

func loadRules(given string) (set *ruleSet, err error) {
	const maxSharedIndex = 12 << 20
	set = &ruleSet{given: given, isShareable: true}
	if given == "" {
		stored, err := installed.Index()
		if err == nil {
			set.index, err = engine.Open(stored)
			return set, err
		}
		if sdk.CodeOf(err) != sdk.NotFound {
			set.unprepared = err
		}
	}
	stored, err := sdk.Once(set.compile)
	if err != nil {
		return nil, err
	}
	set.isShareable = len(stored) <= maxSharedIndex
	set.index, err = engine.Open(bytes.NewReader(stored))
	return set, err
}

// compile makes the index of the given rules, or else of the built-in ones alone.
func (set *ruleSet) compile() ([]byte, error) {
	var index bytes.Buffer
	s, n := shelf{sdk.Walk, sdk.Open}, new(notes)
	if set.given == "" {
		err := s.compile(&index, nil, n, true)
		return index.Bytes(), err
	}
	named, err := sdk.Stat(set.given)
	if err != nil {
		return nil, err
	}
	paths := []string{named.Path}
	if named.Kind == sdk.KindFolder {
		paths, err = s.list(set.given, n)
	} else {
		_, err = sdk.Read(sdk.ReadRequest{Path: set.given}) // for policy's own word on a file that is withheld
	}
	if err != nil {
		return nil, err
	}
	if err := s.compile(&index, paths, n, false); err != nil {
		return nil, err
	}
	return index.Bytes(), set.checkUsable(index.Bytes())
}

// checkUsable refuses an index without rules, whose scan would read as "nothing found".
func (set *ruleSet) checkUsable(stored []byte) error {
	index, err := engine.Open(bytes.NewReader(stored))
	if err != nil {
		return err
	}
	switch summary, err := index.Summary(); {
	case err != nil, summary.Rules > 0:
		return err
	case summary.Refused > 0:
		first := summary.Refusals[0]
		return sdk.Errorf(sdk.Invalid, "no rule in %s can be used; %s: %s", set.given, placeOf(first), first.Cause)
	}
	return sdk.Errorf(sdk.Invalid, "%s has no YARA rules; give a .yar file or a folder of them, or leave rules out",
		set.given)
}

func placeOf(r engine.Refusal) string {
	place := r.Source
	if r.Line > 0 {
		place += ":" + strconv.Itoa(r.Line)
	}
	if r.Rule == "" {
		return place
	}
	return r.Rule + " (" + place + ")"
}

// find returns the rule that has a name, or says why there is none.
func (set *ruleSet) find(name string) (uint32, error) {
	rule, found, err := set.index.Find(name)
	if err != nil || found {
		return rule, err
	}
	summary, err := set.index.Summary()
	if err != nil {
		return 0, err
	}
	for _, r := range summary.Refusals {
		if r.Rule == name {
			return 0, sdk.Errorf(sdk.Invalid, "%s cannot be evaluated: %s", placeOf(r), r.Cause)
		}
	}
	return 0, sdk.Errorf(sdk.NotFound, "no rule is named %s; call without rule to see those that match",
		sdk.Clip(name, 130))
}

// describe returns the totals that are the set's. If all of its rules were run, it notes those that are missing.
func (set *ruleSet) describe(result *sdk.Result, ranAll bool) (totals, error) {
	summary, err := set.index.Summary()
	if err != nil {
		return totals{}, err
	}
	r := wire.Reader{Data: summary.Notes}
	files, newest, gaps := r.Int(), r.Time(), r.Texts()
	t := totals{Rules: summary.Rules, Refused: summary.Refused, RuleSet: builtInSource}
	if files > 0 {
		t.RuleSet = cmp.Or(set.given, "built-in and installed") + ageOf(newest, result.Now())
	}
	if !ranAll {
		t.Rules, t.Refused = 1, 0
		return t, nil
	}
	switch {
	case set.unprepared != nil:
		result.NotChecked("the installed rules could not be prepared: " + sdk.AsError(set.unprepared).Message)
	case files == 0:
		result.Add("only the built-in rules ran; the operator can add thousands with `cordon data update yara`")
	}
	for _, gap := range gaps {
		result.Add("among the rules: " + gap)
	}
	for _, refusal := range summary.Refusals {
		noun := "rule"
		if refusal.Rule == "" {
			noun = "rule file part"
		}
		result.Item(noun, "not evaluated ("+sdk.Clip(refusal.Cause, 150)+")", placeOf(refusal))
	}
	if unnamed := summary.Refused - len(summary.Refusals); unnamed > 0 {
		result.NotChecked(sdk.Count(unnamed, "more rule") + " than are named here could not be compiled")
	}
	return t, nil
}

func ageOf(newest, now time.Time) string {
	if newest.Unix() <= 0 {
		return ", of unknown age"
	}
	days := max(0, int(now.Sub(newest).Hours()/24))
	return ", updated " + newest.Format(time.DateOnly) + ", " + sdk.Count(days, "day") + " old"
}
