package semgrep

import (
	"fmt"
	"io"
	"path"
	"strings"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/files"
)

// copyInstalled stages the rule files of the semgrep data set, which may be replaced while Semgrep runs.
func (s *stage) copyInstalled(set *files.Session) error {
	walk := &files.Walk{Sizes: true}
	walk.Visit = func(e *files.Entry) bool {
		e.Prune = strings.HasPrefix(path.Base(e.Path), ".")
		if e.Prune || e.Kind == abi.Folder || !mayHoldRules(e.Path) {
			return true
		}
		if err := s.copyInstalledFile(e); err != nil {
			walk.Coverage.Add(abi.Coverage{Unreadable: 1, Problems: []string{e.Path + ": " + err.Error()}})
			return true
		}
		s.response.RulesModified = max(s.response.RulesModified, e.Modified)
		return true
	}
	err := set.Walk("", walk)
	if abi.CodeOf(err) == abi.NotFound {
		return nil
	}
	if missed := walk.Coverage; missed.Unreadable > 0 {
		s.response.Problems = append(s.response.Problems, fmt.Sprintf("%d of the installed rule files were not run: %s",
			missed.Unreadable, strings.Join(missed.Problems, "; ")))
	}
	return err
}

func (s *stage) copyInstalledFile(e *files.Entry) error {
	file, err := e.Open()
	if err != nil {
		return err
	}
	defer file.Close()
	return s.copyRules(e.Path, io.NewSectionReader(file, 0, file.Size))
}
