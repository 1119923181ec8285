package main

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"cordon/modules/dependencies/osv"
	"cordon/modules/sdk"
	"cordon/modules/sdk/scan"
)

const (
	advisories = sdk.Data("osv")
	moreTime   = "raise modules.dependencies.call_seconds"
)

var skimmed = scan.MustCompile(osv.SkimPattern)

// readAdvisories matches all the data there is. With no data folder there is none, which the result says.
func (a *audit) readAdvisories() {
	var archives []string
	listed, err := advisories.Walk(sdk.Selection{Glob: "*.zip", SkipVCS: true, NamesOnly: true}, func(e sdk.Entry) bool {
		if e.Kind != sdk.KindFolder && !a.isForOthers(e.Path) {
			archives = append(archives, e.Path)
		}
		return true
	})
	if err != nil {
		if sdk.CodeOf(err) != sdk.NotFound {
			a.result.Incomplete("the advisories could not be listed: " + err.Error())
		}
		return
	}
	coverage, err := a.readFiles()
	if err != nil {
		a.result.Incomplete("the advisories could not all be read: " + err.Error())
	}
	if coverage.TimedOut || listed.TimedOut {
		a.result.Incomplete("time ran out before all the advisories were read; " + moreTime)
	}
	a.skipped(coverage)
	for _, archive := range archives {
		if err := a.readArchive(archive); errors.Is(err, osv.ErrStopped) {
			a.result.Incomplete(fmt.Sprintf("%s: %v; unpack it there, or %s", archive, err, moreTime))
		} else if err != nil {
			a.faulty(archive, err)
		}
	}
}

// skipped notes what a scan of the advisories left out, apart from the paths of the project.
func (a *audit) skipped(coverage sdk.Coverage) {
	coverage.Excluded, coverage.VCS, coverage.TimedOut = 0, 0, false
	var gaps sdk.Gaps
	gaps.Skip(coverage)
	for _, sentence := range gaps.Sentences() {
		a.result.Add(sentence + ", among the advisories")
	}
}

// faulty notes a file of advisories that could not be used, or not all of it.
func (a *audit) faulty(name string, err error) {
	a.result.Item("file", "of advisories NOT CHECKED in full", name+": "+err.Error())
}

// isForOthers spares the time to unpack npm/all.zip or npm.zip when the project has no npm package.
func (a *audit) isForOthers(archive string) bool {
	for _, ecosystem := range osv.Ecosystems {
		name := string(ecosystem)
		if strings.EqualFold(path.Base(path.Dir(archive)), name) || strings.EqualFold(path.Base(archive), name+".zip") {
			return a.Data[ecosystem] == nil
		}
	}
	return false
}

func (a *audit) readArchive(name string) error {
	file, err := advisories.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return a.MatchArchive(file, file.Size, sdk.TimeIsShort, func(entry string, err error) {
		a.faulty(name+"/"+entry, err)
	})
}

// readFiles has the host pick out the lines that name packages, and opens only the advisories that name one of ours.
func (a *audit) readFiles() (sdk.Coverage, error) {
	var (
		current, datedFolder, saved string
		skim                        osv.Skim
		clipped                     bool
	)
	// Files that carry no date came in one download, so one in each folder speaks for the rest.
	savedOn := func() string {
		if folder := path.Dir(current); folder != datedFolder {
			if entry, err := advisories.Stat(current); err == nil {
				datedFolder, saved = folder, time.Unix(0, entry.Modified).UTC().Format(time.DateOnly)
			}
		}
		return saved
	}
	finish := func() {
		if wanted := a.Count(&skim, savedOn); clipped || wanted && skim.IsAdvisory() {
			if err := a.readFile(current); err != nil {
				a.faulty(current, err)
			}
		}
		skim, clipped = osv.Skim{}, false
	}
	options := scan.Options{Selection: sdk.Selection{Glob: "*.json,*.yaml,*.yml"}, MaxText: 1 << 20}
	coverage, err := skimmed.DataLines(advisories, options, func(l *scan.Line) bool {
		if l.Path != current {
			finish()
			current = l.Path
		}
		skim.Add(l.Text)
		clipped = clipped || !l.Whole()
		return true
	})
	finish()
	return coverage, err
}

func (a *audit) readFile(name string) error {
	file, err := advisories.OpenText(name)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := file.ReadAll(osv.MaxAdvisory)
	if err != nil {
		return err
	}
	return a.Match(text)
}
