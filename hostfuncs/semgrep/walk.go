package semgrep

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/files"
)

// walk stages what a session may read under a path. The session's own checks
// decide that, so a scan reaches no file that a read could not.
func (s *stage) walk(ctx context.Context, session *files.Session, start string) (err error) {
	w := files.Walk{SkipVCS: true}
	if len(s.request.Body) > 0 {
		if w.Exclude, err = abi.ParseTable(s.request.Body); err != nil {
			return err
		}
	}
	w.Visit = func(e *files.Entry) bool {
		switch {
		case s.leftOut(e):
			e.Prune = true
		case e.Kind == abi.File && !e.Withheld:
			err = s.add(e)
		default:
			// Open refuses all of these, and says why.
			_, refusal := e.Open()
			w.Coverage.Add(e.Skipped(refusal))
		}
		return err == nil && ctx.Err() == nil
	}
	if failure := session.Walk(start, &w); failure != nil {
		return failure
	}
	s.response.Coverage = w.Coverage
	if err == nil {
		err = ctx.Err()
	}
	return err
}

var dependencyFolders = []string{"node_modules", "site-packages"}

// A dependency is a folder of installed packages. It is scanned whole or not at all.
type dependency struct {
	path      string
	firstFile int
	before    abi.SemgrepResponse
	dropped   bool
}

// leftOut follows the walk in and out of dependency folders, and reports
// whether an entry is in one that was dropped. The folder that was asked for is
// no entry of the walk, so naming a dependency always scans it.
func (s *stage) leftOut(e *files.Entry) bool {
	if s.inside.path != "" && strings.HasPrefix(e.Path, s.inside.path+"/") {
		return s.inside.dropped
	}
	s.inside = dependency{}
	if e.Kind == abi.Folder && slices.Contains(dependencyFolders, path.Base(e.Path)) {
		s.inside = dependency{path: e.Path, firstFile: len(s.files), before: s.response}
		s.inside.before.Kinds = maps.Clone(s.response.Kinds)
	}
	return false
}

func (s *stage) dropDependency() error {
	if err := s.remove(s.files[s.inside.firstFile:]); err != nil {
		return err
	}
	s.files, s.response, s.inside.dropped = s.files[:s.inside.firstFile], s.inside.before, true
	s.response.Dependencies = append(s.response.Dependencies, s.inside.path)
	return nil
}
