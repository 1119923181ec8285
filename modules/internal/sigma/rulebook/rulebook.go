// Package rulebook gathers the Sigma rules that a call runs: built in and installed, or the caller's own.
package rulebook

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"cordon/modules/internal/sigma"
	"cordon/modules/internal/sigma/builtin"
	"cordon/modules/internal/sigma/compile"
	"cordon/modules/sdk"
	"cordon/modules/sdk/wire"
)

const installed sdk.Data = "sigma"

// PrepareInstalled has the module prepare the installed set. Call it from init.
func PrepareInstalled() { installed.Prepare(prepare) }

// Rules are those that a call runs.
type Rules struct {
	Sets []*sigma.Set
	// Installed is the installed set, if it is among them. Otherwise Unusable says why it could not be prepared.
	Installed *sigma.Set
	Unusable  error
}

// Load returns the rules under a path, or else the built-in and the installed ones.
func Load(path string) (*Rules, error) {
	if path != "" {
		index, err := sdk.Once(func() ([]byte, error) { return indexOf(path) })
		if err != nil {
			return nil, err
		}
		set, err := sigma.Open(bytes.NewReader(index))
		return &Rules{Sets: []*sigma.Set{set}}, err
	}
	r := &Rules{Sets: []*sigma.Set{builtin.Set()}}
	index, err := installed.Index()
	if err != nil {
		if sdk.CodeOf(err) != sdk.NotFound {
			r.Unusable = err
		}
		return r, nil
	}
	set, err := sigma.Open(index)
	if err == nil && set.Len+len(set.Refused) > 0 {
		r.Sets, r.Installed = append(r.Sets, set), set
	}
	return r, err
}

// prepare writes the index of the installed set.
func prepare(index io.Writer) error {
	set, err := readRules(installed.Walk, installed.OpenText, "", compile.IsRuleFile)
	if err != nil {
		return err
	}
	if len(set.Rules) == 0 && len(set.Refused) > 0 {
		return sdk.Errorf(sdk.Invalid, "no installed rule can be run; %s", Refusals(set.Refused, 3))
	}
	return set.Write(index)
}

// indexOf makes the index of the rules under a path.
func indexOf(path string) ([]byte, error) {
	named, err := sdk.Stat(path)
	if err != nil {
		return nil, err
	}
	wanted := func(file string) bool { return named.Kind != sdk.KindFolder || compile.IsRuleFile(file) }
	set, err := readRules(sdk.Walk, sdk.OpenText, path, wanted)
	switch {
	case err != nil:
		return nil, err
	case len(set.Rules) == 0 && len(set.Refused) == 0:
		return nil, sdk.Errorf(sdk.NotFound, "%s has no Sigma rules; they are in .yml or .yaml files", path)
	case len(set.Rules) == 0:
		return nil, sdk.Errorf(sdk.Invalid, "no rule in %s can be run; %s", path, Refusals(set.Refused, 3))
	}
	var index bytes.Buffer
	err = set.WriteCompact(&index)
	return index.Bytes(), err
}

type (
	walker func(sdk.Selection, func(sdk.Entry) bool) (sdk.Coverage, error)
	opener func(path string) (*sdk.File, error)
)

// readRules compiles the wanted files under a path.
func readRules(walk walker, open opener, path string, wanted func(string) bool) (*sigma.Ruleset, error) {
	var compiler compile.Compiler
	var updated time.Time
	var files []sdk.Entry
	coverage, err := walk(sdk.Selection{Path: path, SkipVCS: true}, func(e sdk.Entry) bool {
		if e.Kind != sdk.KindFolder && wanted(e.Path) {
			files = append(files, e)
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	var unlisted sdk.Gaps
	unlisted.Skip(coverage)
	for _, sentence := range unlisted.Sentences() {
		compiler.Refuse("the rules' folder", errors.New(sentence))
	}
	for _, file := range files {
		if sdk.TimeIsShort() {
			return nil, sdk.Errorf(sdk.Timeout, "time ran out while the rules were read; name fewer, or have the "+
				"user install them with `cordon data add sigma PATH`")
		}
		text, err := readFile(open, file.Path)
		if err != nil {
			compiler.Refuse(file.Path, err)
			continue
		}
		compiler.Add(file.Path, text)
		if modified := time.Unix(0, file.Modified); modified.After(updated) {
			updated = modified
		}
	}
	set := compiler.Ruleset()
	set.Updated = updated
	return set, nil
}

func readFile(open opener, path string) ([]byte, error) {
	file, err := open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.ReadAll(compile.MaxFileBytes)
}

// Count is how many were loaded.
func (r *Rules) Count() (loaded int) {
	for _, set := range r.Sets {
		loaded += set.Len - set.Unwritten
	}
	return loaded
}

// Refused returns those that cannot be run.
func (r *Rules) Refused() (all []sigma.Refusal) {
	for _, set := range r.Sets {
		all = append(all, set.Refused...)
	}
	return all
}

// Refusals names the first few, with their reasons.
func Refusals(refused []sigma.Refusal, most int) string {
	var named []string
	for _, refusal := range refused[:min(most, len(refused))] {
		named = append(named, refusal.Name+": "+refusal.Reason)
	}
	if len(refused) > most {
		named = append(named, "and "+sdk.Count(len(refused)-most, "other"))
	}
	return strings.Join(named, "; ")
}

// Named returns the numbers of the rules with an id or a title, or of the one whose title has some text.
func (r *Rules) Named(name string) (numbers []int, err error) {
	found, err := sdk.Once(func() ([]byte, error) {
		numbers, err := r.search(strings.TrimSpace(name))
		var w wire.Writer
		for _, number := range numbers {
			w.Int(number)
		}
		return w.Data, err
	})
	for list := (wire.Reader{Data: found}); len(list.Data) > 0; {
		numbers = append(numbers, list.Int())
	}
	return numbers, err
}

func (r *Rules) search(name string) ([]int, error) {
	var all []sigma.About
	for _, set := range r.Sets {
		some, err := set.About(0, set.Len)
		if err != nil {
			return nil, err
		}
		all = append(all, some...)
	}
	var exact, partial []int
	folded := sigma.Fold(strings.TrimSuffix(name, "…"))
	for number, about := range all {
		switch {
		case about.ID == "":
		case strings.EqualFold(about.ID, name), strings.EqualFold(about.Title, name):
			exact = append(exact, number)
		case strings.Contains(sigma.Fold(about.Title), folded):
			partial = append(partial, number)
		}
	}
	refused := slices.DeleteFunc(r.Refused(), func(refusal sigma.Refusal) bool {
		return !strings.EqualFold(refusal.ID, name) && !strings.Contains(sigma.Fold(refusal.Name), folded)
	})
	switch {
	case len(exact) > 0:
		return exact, nil
	case len(partial) == 1 && len(refused) == 0:
		return partial, nil
	case len(partial) > 0:
		first := all[partial[0]]
		return nil, sdk.Errorf(sdk.Invalid, "%d rules have %q in their title, such as %q (%s); give one's id",
			len(partial)+len(refused), name, first.Title, first.ID)
	case len(refused) > 0:
		return nil, sdk.Errorf(sdk.Invalid, "that rule was refused; %s", Refusals(refused, 3))
	}
	return nil, sdk.Errorf(sdk.NotFound, "no rule has the id or title %q; leave rule out to see those that match", name)
}
