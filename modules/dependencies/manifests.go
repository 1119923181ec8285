package main

import (
	"path"
	"slices"
	"strings"

	"cordon/modules/dependencies/lockfile"
	"cordon/modules/dependencies/osv"
	"cordon/modules/sdk"
)

const convertBunLock = "in Bun's binary format (convert it with " +
	"`bun install --save-text-lockfile --frozen-lockfile --lockfile-only`)"

func isBinaryBunLock(name string) bool { return strings.EqualFold(path.Base(name), "bun.lockb") }

// readManifests audits or names each manifest, but for what the lock files cover. Those must have been read.
func (a *audit) readManifests(names []string) {
	reactor := lockfile.NewReactor(readManifest, checkTime)
	for _, name := range names {
		switch format, isRead := lockfile.FormatOf(name); {
		case format.Role == lockfile.POM:
			reactor.Add(name)
		case isRead:
			a.auditManifest(name, format)
		case isBinaryBunLock(name):
			if !a.read[path.Join(path.Dir(name), "bun.lock")] {
				a.result.Item("lock file", convertBunLock, name)
			}
		case !a.isLocked(name):
			a.nameUnlocked(name)
		}
	}
	for _, name := range reactor.Audited {
		if file, err := reactor.File(name); err != nil {
			a.failManifest(name, err)
		} else {
			a.auditParsed(name, file, lockfile.Maven)
		}
	}
}

func (a *audit) nameUnlocked(manifest string) {
	a.result.Item("project", "with no lock file that this tool reads", manifest)
}

func readManifest(name string) ([]byte, error) {
	if err := checkTime(); err != nil {
		return nil, err
	}
	text, err := sdk.ReadText(name, maxManifest)
	return toLineFeeds(text), err
}

func (a *audit) auditManifest(name string, format lockfile.Format) {
	text, err := readManifest(name)
	if err != nil {
		a.failManifest(name, err)
		return
	}
	if lockfile.IsGradleScript(name) {
		format = format.Inheriting(a.gradleVariables(name))
	}
	file, err := format.Parse(text, checkTime)
	if err != nil {
		a.failManifest(name, err)
		return
	}
	l := a.lockOf(name, format.Ecosystem)
	if l != nil {
		file.Packages = slices.DeleteFunc(file.Packages, func(p lockfile.Package) bool {
			if format.Ecosystem == lockfile.Maven {
				p.Version = "" // to Gradle a version is only the least that will do, and the lock file has the real one
			}
			return p.Local || l.listed[listedKey(p.Name, p.Version)]
		})
	}
	switch {
	case len(file.Packages) > 0:
		a.auditParsed(name, file, format.Ecosystem)
	case l == nil && !strings.HasPrefix(path.Base(name), "settings.gradle"): // which is not a project
		a.nameUnlocked(name)
	}
}

func (a *audit) auditParsed(name string, file lockfile.File, ecosystem osv.Ecosystem) {
	if result, err := auditFile(name, file, ecosystem, a.index, a.query); err != nil {
		a.fail(name, err)
	} else {
		a.merge(name, result)
	}
}

// failManifest is fail for an error that may not name the file.
func (a *audit) failManifest(name string, err error) {
	if !strings.Contains(err.Error(), name) {
		err = aboutFile(name, sdk.Invalid, err)
	}
	a.fail(name, err)
}
