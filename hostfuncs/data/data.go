// Package data serves the data sets that policy names, such as advisories. A set
// is a root of its own, and is no more trusted than any other.
package data

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/files"
	"cordon/hostfuncs/trail"
)

// Family is data.read.
var Family = hostfuncs.Table{
	hostfuncs.Define(abi.DataRead, hostfuncs.SeesMetadata|hostfuncs.QuotesNames, hostfuncs.Descriptor{
		Reach: func(s *hostfuncs.Settings, _ hostfuncs.Scope) (reach hostfuncs.Reach) {
			for _, folder := range folders(s) {
				reach.Scope = append(reach.Scope, filepath.ToSlash(folder))
			}
			return reach
		},
		Rules: rules, Before: prepareAll, WhilePreparing: true,
		Funcs: []hostfuncs.Func{
			inSet("data_list", "List a data set that policy names.", (*files.Session).List),
			inSet("data_read", "Read part of a file in a data set.", (*files.Session).Read),
			inSet("data_scan", "Get the lines in a data set that a table accepts.", (*files.Session).Scan),
			hostfuncs.Handle("data_put", "Add bytes to the index, in the run that prepares a data set.", put),
			hostfuncs.Handle("data_index", "Read part of the index that this module made of a data set.", readIndex),
		},
	}),
}

// Folders has the folder of each data set.
func Folders(s *hostfuncs.Settings) map[string]string {
	return map[string]string{
		"osv": s.OSV.Path, "kev": s.KEV.Path, "feeds": s.Feeds.Path,
		"sigma": s.Sigma.Path, "yara": s.YARA.Path, "semgrep": s.Semgrep.Path,
	}
}

func folders(s *hostfuncs.Settings) []string { return slices.Sorted(maps.Values(Folders(s))) }

// rules makes the folders, because a rule cannot name one that does not exist yet.
func rules(s *hostfuncs.Settings) hostfuncs.Rules {
	for _, folder := range folders(s) {
		_ = os.MkdirAll(folder, 0o700) // then there is no such set, which its tools say
	}
	return hostfuncs.Rules{Read: folders(s)}
}

// A set is one data set, as a process has it.
type set struct {
	tree *files.Tree
	// snapshot is what all the parts of a call see of it.
	snapshot func(*hostfuncs.Call) *snapshot
	session  func(*hostfuncs.Call) *files.Session
}

var setsOf = hostfuncs.OpenOnce(func(e *hostfuncs.Env) map[string]*set {
	opened := map[string]*set{}
	for name, folder := range Folders(e.Settings) {
		s := &set{tree: treeOf(e.Settings, folder)}
		s.snapshot = hostfuncs.BindOnce(func(c *hostfuncs.Call) *snapshot { return takeSnapshot(c.Ctx, folder) })
		s.session = hostfuncs.BindOnce(func(c *hostfuncs.Call) *files.Session {
			options := files.OptionsOf(c)
			options.Hides = s.snapshot(c.Whole()).hides
			return s.tree.Session(c.Ctx, options)
		})
		opened[name] = s
	}
	return opened
})

// Open returns a call's access to a set. An update during the call changes nothing that it sees.
func Open(c *hostfuncs.Call, name string) (*files.Session, error) {
	s := setsOf(c.Env)[name]
	if s == nil || c.Preparing != "" && c.Preparing != name {
		return nil, trail.Faultf("unknown_data_set", abi.Denied, "policy names no such data set")
	}
	if err := s.snapshot(c.Whole()).err; err != nil {
		return nil, abi.Errorf(abi.Unavailable, "the %s data cannot be read: %v", name, err)
	}
	return s.session(c), nil
}

// treeOf returns a set's root. Alone among roots, it may lie inside the state folder.
func treeOf(s *hostfuncs.Settings, folder string) *files.Tree {
	protected := append(slices.Clone(s.Protected), s.DataDir())
	if folder != s.Home && hostfuncs.Within(folder, s.Home) {
		protected = slices.DeleteFunc(protected, func(path string) bool { return hostfuncs.Within(s.Home, path) })
	}
	return files.NewTree(files.Config{Roots: []string{folder}, Protected: protected,
		ProtectedPrefixes: []string{s.AuditFile}})
}

type request interface{ DataSet() string }

func inSet[Request request, Response any](name, doc string,
	run func(*files.Session, Request) (Response, error)) hostfuncs.Func {
	return hostfuncs.Handle(name, doc, func(c *hostfuncs.Call, r Request) (none Response, _ error) {
		session, err := Open(c, r.DataSet())
		if err != nil {
			return none, err
		}
		return run(session, r)
	})
}
