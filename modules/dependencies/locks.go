package main

import (
	"bytes"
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
}

var sameName = strings.NewReplacer("_", "-", ".", "-")

func ownName(name string) string { return sameName.Replace(strings.ToLower(name)) }

// noteLock records a lock file before it is read: if that fails, it is named by itself.
func (a *audit) noteLock(name string, ecosystem osv.Ecosystem) {
	at := scope{path.Dir(name), ecosystem}
	l := a.locks[at]
	if l == nil {
		l = &lock{own: map[string]bool{}}
		a.locks[at] = l
	}
	if extension := strings.ToLower(path.Ext(name)); extension == ".txt" || extension == ".in" {
		l.lists = append(l.lists, name)
	} else {
		l.isWhole = true
	}
	if strings.EqualFold(path.Base(name), "pnpm-lock.yaml") {
		l.workspaces = append(l.workspaces, lockfile.ParsePnpmWorkspace(manifestText(path.Join(at.folder, "pnpm-workspace.yaml"))))
	} else if ecosystem == osv.NPM {
		l.workspaces = append(l.workspaces, lockfile.ParseNPMWorkspace(manifestText(path.Join(at.folder, "package.json"))))
	}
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

// isLocked reports whether a lock file beside a manifest, or that of a workspace that it belongs to, covers it.
func (a *audit) isLocked(manifest string) bool {
	if stem, ok := strings.CutSuffix(manifest, ".in"); ok {
		return a.read[manifest] || a.read[stem+".txt"]
	}
	ecosystem, _ := lockfile.Declares(manifest)
	folder := path.Dir(manifest)
	if l := a.locks[scope{folder, ecosystem}]; l != nil && l.covers(manifest) {
		return true
	}
	for top, below := folder, ""; top != path.Dir(top); {
		top, below = path.Dir(top), path.Join(path.Base(top), below)
		l := a.locks[scope{top, ecosystem}]
		if l == nil {
			continue
		}
		for _, w := range l.workspaces {
			if w.Has(below) {
				return true
			}
		}
		if len(l.own) > 0 && path.Ext(manifest) == ".toml" && l.own[ownName(lockfile.ProjectName(manifestText(manifest)))] {
			return true
		}
	}
	return false
}
