// Package data serves the data sets that policy names, such as advisories. A set
// is a root of its own, and is no more trusted than any other.
package data

import (
	"maps"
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
		Rules:  func(s *hostfuncs.Settings) hostfuncs.Rules { return hostfuncs.Rules{Read: folders(s)} },
		Before: prepareAll, WhilePreparing: true,
		Funcs: []hostfuncs.Func{
			inSet("data_list", "List a data set that policy names.", (*files.Session).List),
			inSet("data_read", "Read part of a file in a data set.", (*files.Session).Read),
			inSet("data_scan", "Get the lines in a data set that a table accepts.", (*files.Session).Scan),
			hostfuncs.Handle("data_put", "Add bytes to the index, in the run that prepares a data set.", put),
			hostfuncs.Handle("data_index", "Read part of the index that this module made of a data set.", readIndex),
		},
	}),
}

// sets has the folder of each data set.
func sets(s *hostfuncs.Settings) map[string]string {
	return map[string]string{"osv": s.OSV.Path, "feeds": s.Feeds.Path, "sigma": s.Sigma.Path, "yara": s.YARA.Path}
}

func folders(s *hostfuncs.Settings) []string { return slices.Sorted(maps.Values(sets(s))) }

var (
	trees = hostfuncs.OpenOnce(func(e *hostfuncs.Env) map[string]*files.Tree {
		opened := map[string]*files.Tree{}
		for name, folder := range sets(e.Settings) {
			opened[name] = treeOf(e.Settings, folder)
		}
		return opened
	})
	sessions = hostfuncs.BindOnce(func(c *hostfuncs.Call) map[string]*files.Session {
		bound := map[string]*files.Session{}
		for name, tree := range trees(c.Env) {
			if c.Preparing == "" || c.Preparing == name {
				bound[name] = tree.Session(c.Ctx, files.OptionsOf(c))
			}
		}
		return bound
	})
)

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
		session := sessions(c)[r.DataSet()]
		if session == nil {
			return none, trail.Faultf("unknown_data_set", abi.Denied, "policy names no such data set")
		}
		return run(session, r)
	})
}
