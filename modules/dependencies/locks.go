package main

import (
	"bytes"
	"hash/fnv"
	"path"
	"slices"
	"strings"

	"cordon/modules/dependencies/lockfile"
	"cordon/modules/dependencies/osv"
	"cordon/modules/sdk"
)

const maxManifest = 1 << 20

// scope is a folder's projects of one ecosystem.
type scope struct {
	folder    string
	ecosystem osv.Ecosystem
}

// lock is what a scope's lock files speak for, besides the scope itself.
type lock struct {
	// own has the names of the local packages that they list.
	own map[string]bool
	// workspaces has the members that each kind of npm lock file covers.
	workspaces []lockfile.Workspace
	// lists are the requirements files, which may be for anything. isWhole says that there is some other kind.
	lists   []string
	isWhole bool
	// coversBelow says that one speaks for every folder below.
	coversBelow bool
	// listed has the listedKeys of their packages.
	listed map[uint64]bool
}

var sameName = strings.NewReplacer("_", "-", ".", "-")

func ownName(name string) string { return sameName.Replace(strings.ToLower(name)) }

// noteLock records a lock file before it is read: if that fails, it is named by itself.
func (a *audit) noteLock(name string) {
	format := lockfile.FormatOfAny(name)
	if format.Role == lockfile.Inventory {
		return
	}
	at := scope{lockfile.ProjectFolder(name), format.Ecosystem}
	l := a.locks[at]
	if l == nil {
		l = &lock{own: map[string]bool{}, listed: map[uint64]bool{}}
		a.locks[at] = l
	}
	if format.Role == lockfile.List {
		l.lists = append(l.lists, name)
	} else {
		l.isWhole = true
	}
	l.coversBelow = l.coversBelow || format.Role == lockfile.BuildLock
	if strings.EqualFold(path.Base(name), "pnpm-lock.yaml") {
		l.workspaces = append(l.workspaces, lockfile.ParsePnpmWorkspace(manifestText(path.Join(at.folder, "pnpm-workspace.yaml"))))
	} else if format.Ecosystem == osv.NPM {
		l.workspaces = append(l.workspaces, lockfile.ParseNPMWorkspace(manifestText(path.Join(at.folder, "package.json"))))
	}
}

// noteListed records what a lock file turned out to list.
func (a *audit) noteListed(name string, file *fileOutcome) {
	format := lockfile.FormatOfAny(name)
	if format.Role == lockfile.Inventory || format.IsManifest() {
		return
	}
	l := a.locks[scope{lockfile.ProjectFolder(name), format.Ecosystem}]
	for _, own := range file.outcomes[format.Ecosystem].own {
		l.own[own] = true
	}
	for _, key := range file.listed {
		l.listed[key] = true
	}
}

// listedKey is a hash of a package's name and version. An empty version stands for any.
func listedKey(name, version string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(ownName(name) + " " + version))
	return hash.Sum64()
}

// manifestText is empty for a file that cannot be read, so its projects are named as not checked.
func manifestText(name string) []byte {
	if sdk.TimeIsShort() {
		return nil
	}
	text, err := sdk.ReadText(name, maxManifest)
	if err != nil {
		return nil
	}
	return text
}

// covers takes a manifest in the lock's own folder. A requirements file speaks for one only if it was compiled from it.
func (l *lock) covers(manifest string) bool {
	return l.isWhole || slices.ContainsFunc(l.lists, func(list string) bool {
		return bytes.Contains(manifestText(list), []byte(path.Base(manifest)))
	})
}

// isLocked reports whether a lock file covers a manifest that is not read.
func (a *audit) isLocked(manifest string) bool {
	if stem, ok := strings.CutSuffix(manifest, ".in"); ok {
		return a.read[manifest] || a.read[stem+".txt"]
	}
	if name := strings.ToLower(path.Base(manifest)); name == "pipfile" || strings.HasSuffix(name, "gemfile") {
		return a.read[manifest+".lock"]
	}
	ecosystem, _ := lockfile.Declares(manifest)
	return a.lockOf(manifest, ecosystem) != nil
}

// lockOf returns the lock files beside a manifest, or those of a workspace that it belongs to. It is nil if none
// covers the manifest.
func (a *audit) lockOf(manifest string, ecosystem osv.Ecosystem) *lock {
	folder := lockfile.ProjectFolder(manifest)
	gem, isGem := strings.CutSuffix(path.Base(manifest), ".gemspec")
	if l := a.locks[scope{folder, ecosystem}]; l != nil && l.covers(manifest) && (!isGem || l.own[ownName(gem)]) {
		return l
	}
	for top, below := folder, ""; top != path.Dir(top); {
		top, below = path.Dir(top), path.Join(path.Base(top), below)
		l := a.locks[scope{top, ecosystem}]
		if l == nil {
			continue
		}
		if l.coversBelow || isGem && l.own[ownName(gem)] {
			return l
		}
		for _, w := range l.workspaces {
			if w.Has(below) {
				return l
			}
		}
		if len(l.own) > 0 && path.Ext(manifest) == ".toml" && l.own[ownName(lockfile.ProjectName(manifestText(manifest)))] {
			return l
		}
	}
	return nil
}
