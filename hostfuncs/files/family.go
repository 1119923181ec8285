package files

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"sync"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
)

// Family is the capabilities that reach the roots.
var Family = hostfuncs.Table{
	hostfuncs.Define(abi.FilesList, hostfuncs.SeesMetadata|hostfuncs.QuotesNames, hostfuncs.Descriptor{
		Reach: Reach,
		Rules: func(s *hostfuncs.Settings) hostfuncs.Rules { return hostfuncs.Rules{List: s.Files.Roots} },
		Funcs: []hostfuncs.Func{
			inRoots("files_list", "List names, kinds, sizes and times under the roots.", (*Session).List),
		},
	}),
	hostfuncs.Define(abi.FilesRead, hostfuncs.SeesContent|Opening, hostfuncs.Descriptor{
		Reach: Reach, Rules: readRoots,
		Funcs: []hostfuncs.Func{
			inRoots("files_read", "Read part of a file under the roots, raw or as text.", (*Session).Read),
			inRoots("files_scan", "Get the lines under the roots that a table accepts.", (*Session).Scan),
		},
	}),
	hostfuncs.Define(abi.FilesHash, hostfuncs.SeesMetadata|Opening, hostfuncs.Descriptor{
		Reach: Reach, Rules: readRoots,
		Funcs: []hostfuncs.Func{
			inRoots("files_hash", "Get digests of a whole file under the roots, never its bytes.", (*Session).Hash),
		},
	}),
	Housekeeping,
}

// Housekeeping needs no grant.
var Housekeeping = hostfuncs.Define("", hostfuncs.OwnCall, hostfuncs.Descriptor{
	Reach: hostfuncs.Always("what the call has opened"), WhilePreparing: true,
	Funcs: []hostfuncs.Func{
		hostfuncs.Handle("handle_close", "Release one of this call's own files or walks.",
			func(c *hostfuncs.Call, r abi.CloseRequest) (abi.Empty, error) {
				return abi.Empty{}, handlesOf(c).Release(r.Handle)
			}),
		hostfuncs.Handle("page_continue", "See files as the first page of this call's result saw them.",
			func(c *hostfuncs.Call, r abi.ContinueRequest) (abi.FirstPage, error) {
				return viewOf(c).Continue(bookmarkOf(c), r), nil
			}),
		hostfuncs.Handle("page_finish", "Learn which files changed under this call, and say whether a page follows.",
			func(c *hostfuncs.Call, r abi.FinishRequest) (abi.Changes, error) {
				return viewOf(c).Finish(bookmarkOf(c), r), nil
			}),
	},
})

// Opening is the effects of opening files that a module names.
const Opening = hostfuncs.OpensFiles | hostfuncs.QuotesNames

// Reach names a module's roots.
func Reach(_ *hostfuncs.Settings, scope hostfuncs.Scope) hostfuncs.Reach {
	var roots []string
	for _, root := range scope.Roots {
		roots = append(roots, filepath.ToSlash(root))
	}
	return hostfuncs.ReachOf(roots, "no root is set here; a server's --root or environment may set some")
}

func readRoots(s *hostfuncs.Settings) hostfuncs.Rules { return hostfuncs.Rules{Read: s.Files.Roots} }

func inRoots[Request, Response any](name, doc string, run func(*Session, Request) (Response, error)) hostfuncs.Func {
	return hostfuncs.Handle(name, doc, func(c *hostfuncs.Call, r Request) (Response, error) { return run(Of(c), r) })
}

var (
	// trees maps a module's name to its *Tree, which remembers where each root really is.
	trees     = hostfuncs.OpenOnce(func(*hostfuncs.Env) *sync.Map { return new(sync.Map) })
	handlesOf = hostfuncs.BindOnce(func(*hostfuncs.Call) *Handles { return new(Handles) })
	viewOf    = hostfuncs.BindOnce(func(*hostfuncs.Call) *View { return NewView() })
	// archivesOf takes the whole call, whose parts share them.
	archivesOf = hostfuncs.BindOnce(func(c *hostfuncs.Call) *Archives {
		return NewArchives(c.Ctx, OptionsOf(c), filepath.Join(c.Env.CacheDir(), "unpacked"))
	})

	// Of returns a call's access to its roots.
	Of = hostfuncs.BindOnce(func(c *hostfuncs.Call) *Session {
		tree, known := trees(c.Env).Load(c.Scope.Module)
		if !known {
			tree, _ = trees(c.Env).LoadOrStore(c.Scope.Module, TreeOf(c.Env.Settings, c.Scope.Roots))
		}
		options := OptionsOf(c)
		options.AllowCredentials, options.View = c.Scope.AllowCredentials, viewOf(c.Whole())
		options.Archives = archivesOf(c.Whole())
		return tree.(*Tree).Session(c.Ctx, options)
	})
)

// OptionsOf returns the options that all of a call's sessions share.
func OptionsOf(c *hostfuncs.Call) Options {
	return Options{WrapUp: c.WrapUp, Trail: c.Trail, Handles: handlesOf(c), Progress: c.Progress, Memory: c.Memory}
}

// TreeOf returns the confined view of policy's roots, or of some that narrow them.
func TreeOf(s *hostfuncs.Settings, roots []string) *Tree {
	return NewTree(Config{Roots: roots, Outer: s.Files.Roots, Protected: s.Protected,
		ProtectedPrefixes: []string{s.AuditFile}})
}

// Roots describes each of policy's roots, with the reason if it cannot be served.
func Roots(ctx context.Context, s *hostfuncs.Settings) []abi.RootView {
	return TreeOf(s, s.Files.Roots).Session(ctx, Options{}).Roots()
}

// bookmarkOf returns the file in which the pages of one result find what the first of them saw.
func bookmarkOf(c *hostfuncs.Call) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %s", c.Agent, c.Tool, c.Scope.Roots, c.Query))
	return filepath.Join(c.Env.CacheDir(), "pages", fmt.Sprintf("%x", sum))
}
