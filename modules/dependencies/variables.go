package main

import (
	"path"

	"cordon/modules/dependencies/lockfile"
	"cordon/modules/sdk"
)

// A gradleFolder has the variables that a folder's files give to the scripts in and below it.
type gradleFolder struct {
	variables lockfile.Variables
	// isTop says that no folder above belongs to the build, or may be read.
	isTop bool
}

// gradleVariables returns what a script gets from the folders of its build, the nearest first.
func (a *audit) gradleVariables(script string) (inherited []lockfile.Variables) {
	for folder := path.Dir(script); ; folder = path.Dir(folder) {
		f, isRead := a.gradleFolders[folder]
		if !isRead {
			f = readGradleFolder(folder)
			a.gradleFolders[folder] = f
		}
		inherited = append(inherited, f.variables)
		if f.isTop || folder == path.Dir(folder) {
			return inherited
		}
	}
}

// readGradleFolder passes over a file that cannot be read: the versions that need it are named as not pinned.
func readGradleFolder(folder string) gradleFolder {
	properties, err := readManifest(path.Join(folder, "gradle.properties"))
	if err != nil && sdk.CodeOf(err) != sdk.NotFound {
		return gradleFolder{isTop: true}
	}
	f := gradleFolder{variables: lockfile.GradleProperties(properties)}
	for _, extension := range []string{".gradle", ".gradle.kts"} {
		f.variables.AddExtras(manifestText(path.Join(folder, "build"+extension)), checkTime)
		if _, err := sdk.Stat(path.Join(folder, "settings"+extension)); err == nil {
			f.isTop = true
		}
	}
	return f
}
