package main

import (
	"bytes"
	"fmt"
	"path"
	"strings"

	"cordon/modules/dependencies/lockfile"
	"cordon/modules/dependencies/osv"
	"cordon/modules/sdk"
	"cordon/modules/sdk/finding"
)

const (
	maxLockFile = 32 << 20
	unread      = "that could not be read"
)

// readProject installs the packages of every lock file under root.
func (a *audit) readProject(root string) (sdk.Coverage, error) {
	if entry, err := sdk.Stat(root); err == nil && entry.Kind == sdk.KindFile {
		format, ok := lockfile.FormatOf(root)
		if extension := strings.ToLower(path.Ext(root)); !ok && (extension == ".txt" || extension == ".in") {
			format, ok = lockfile.FormatOf("requirements.txt")
		}
		if !ok {
			return sdk.Coverage{}, sdk.Errorf(sdk.Invalid,
				"%s is not a lock file. Give the project's folder, or one of %s", entry.Path, lockfile.Names)
		}
		return sdk.Coverage{}, a.readLockFile(entry.Path, format)
	}

	var manifests []string
	selection := sdk.Selection{Path: root, Exclude: finding.Vendored, SkipVCS: true, NamesOnly: true}
	stopped := sdk.Coverage{}
	coverage, err := sdk.Walk(selection, func(e sdk.Entry) bool {
		if format, ok := lockfile.FormatOf(e.Path); ok && e.Kind != sdk.KindFolder {
			if sdk.TimeIsShort() {
				stopped = sdk.Coverage{TimedOut: true, Reached: e.Path}
				return false
			}
			if err := a.readLockFile(e.Path, format); err != nil {
				a.result.Item("lock file", unread, err.Error())
			}
		} else if _, ok := lockfile.Declares(e.Path); ok {
			manifests = append(manifests, e.Path)
		}
		return true
	})
	for _, manifest := range manifests {
		if !a.isLocked(manifest) {
			a.result.Item("project", "with no lock file that this tool reads", manifest)
		}
	}
	coverage.Add(stopped)
	return coverage, err
}

func (a *audit) readLockFile(name string, format lockfile.Format) error {
	if a.read[name] {
		return nil
	}
	a.read[name] = true
	lock := a.noteLock(name, format.Ecosystem)
	text, err := sdk.ReadText(name, maxLockFile)
	if err != nil {
		return err
	}
	if bytes.IndexByte(text, '\r') >= 0 { // pip, for one, takes a lone CR for the end of a line
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	file, err := format.Parse(text)
	if err != nil {
		return sdk.Errorf(sdk.Invalid, "%s: %v", name, err)
	}
	for _, p := range file.Packages {
		switch {
		case p.Local && p.Name != "":
			lock.own[ownName(p.Name)] = true
		case p.Local:
		case p.Name == "":
			a.result.Item("package", "with no name", fmt.Sprintf("%s:%d", name, p.Line))
		case !a.Install(format.Ecosystem, p.Name, p.Version, osv.Place{Path: name, Line: p.Line}):
			a.result.Item("package", "not pinned to one version", fmt.Sprintf("%s (%s:%d)", p.Name, name, p.Line))
		}
	}
	if file.Caveat != "" {
		a.result.Item("file", "without "+file.Caveat, name)
	}
	for _, include := range file.Includes {
		if !path.IsAbs(include) {
			include = path.Join(path.Dir(name), include)
		}
		// Any other file's lines would be quoted as the names of packages.
		if extension := strings.ToLower(path.Ext(include)); extension != ".txt" && extension != ".in" && extension != ".pip" {
			a.result.Item("included file", "not named .txt, .in or .pip", include)
		} else if err := a.readLockFile(include, format); err != nil {
			a.result.Item("lock file", unread, err.Error())
		}
	}
	return nil
}
