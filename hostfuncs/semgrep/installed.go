package semgrep

import (
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/files"
)

// copyInstalled stages the rule files of the semgrep data set, which may be replaced while Semgrep runs.
func (s *stage) copyInstalled(set *files.Session) error {
	copied := 0
	walk := &files.Walk{Sizes: true}
	walk.Visit = func(e *files.Entry) bool {
		name := path.Base(e.Path)
		extension := strings.ToLower(path.Ext(name))
		e.Prune = strings.HasPrefix(name, ".")
		if e.Prune || e.Kind == abi.Folder || extension != ".yaml" && extension != ".yml" {
			return true
		}
		copied++
		if err := s.copyRules(e, fmt.Sprintf("%d-%s", copied, harmless(strings.ToLower(name)))); err != nil {
			walk.Coverage.Add(abi.Coverage{Unreadable: 1, Problems: []string{e.Path + ": " + err.Error()}})
			return true
		}
		s.localRules = true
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

func (s *stage) copyRules(e *files.Entry, name string) error {
	const maxRuleBytes = 64 << 20
	file, err := e.Open()
	if err != nil {
		return err
	}
	defer file.Close()
	if file.Size > maxRuleBytes {
		return fmt.Errorf("it is over %d MiB", maxRuleBytes>>20)
	}
	text, err := io.ReadAll(io.NewSectionReader(file, 0, file.Size))
	if err != nil {
		return err
	}
	s.digest.Write(text)
	return os.WriteFile(s.path(rulesFolder, name), text, 0o600)
}
