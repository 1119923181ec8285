package main

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"cordon/modules/dependencies/lockfile"
	"cordon/modules/dependencies/osv"
	"cordon/modules/sdk"
	"cordon/modules/sdk/finding"
	"cordon/modules/sdk/wire"
)

const (
	maxLockFile = 32 << 20
	// A file over maxSmallFile goes to a part, where a crash or a lack of memory costs only its own result.
	maxSmallFile = 32 << 10
	// A file over maxSharedFile may need most of the memory, so no other part runs beside it.
	maxSharedFile = 4 << 20
	// maxTexts keeps a data set of text files from using up the time that the manifests need.
	maxTexts = 10_000
)

// A largeFile is a lock file that a part reads.
type largeFile struct {
	name string
	size int64
}

// readProject audits every lock file under root, or under every root if that is empty.
func (a *audit) readProject(root string) (sdk.Coverage, error) {
	if root != "" {
		if entry, err := sdk.Stat(root); err == nil && entry.Kind == sdk.KindFile {
			return sdk.Coverage{}, a.readGiven(entry.Path) // as it is really spelt
		}
	}

	var manifests []string // they wait for the lock files that may cover them
	var texts []string     // their names do not say whether they are requirements files
	selection := sdk.Selection{Path: root, Exclude: finding.Vendored, SkipVCS: true, NamesOnly: true}
	selection.SkipArchives = true // a build or a backup would repeat the project's findings
	stopped := sdk.Coverage{}
	coverage, err := sdk.Walk(selection, func(e sdk.Entry) bool {
		if e.Kind == sdk.KindFolder {
			return true
		}
		format, isRead := lockfile.FormatOf(e.Path)
		if isRead && !format.IsManifest() {
			if sdk.TimeIsShort() {
				stopped = sdk.Coverage{TimedOut: true, Reached: e.Path}
				return false
			}
			a.readLockFile(e.Path)
		} else if _, isDeclared := lockfile.Declares(e.Path); isRead || isDeclared {
			manifests = append(manifests, e.Path)
		} else if noun, advice, ok := lockfile.Unread(e.Path); ok {
			a.result.Item(noun, advice, e.Path)
		} else if lockfile.MayBeRequirements(e.Path) && !e.Withheld {
			texts = append(texts, e.Path)
		}
		return true
	})
	a.readLargeFiles()
	manifests = append(manifests, a.readOtherRequirements(texts)...)
	a.readManifests(manifests)
	coverage.Add(stopped)
	return coverage, err
}

// readOtherRequirements audits the files whose text shows them to be requirements files.
// It returns those that are pip-compile's inputs, which are manifests.
func (a *audit) readOtherRequirements(names []string) (inputs []string) {
	const sample = 8 << 10
	for i, name := range names {
		if i == maxTexts || sdk.TimeIsShort() {
			a.result.Incomplete(sdk.Count(len(names)-i, "text file") + " not searched for requirements, from " + name)
			break
		}
		if a.read[name] {
			continue
		}
		// Read as text, each unrelated file in another encoding would be named as a gap.
		start, err := sdk.Read(sdk.ReadRequest{Path: name, Length: sample})
		switch {
		case err != nil:
			a.result.Item("text file", "that could not be searched for requirements", name)
		case !lockfile.LooksLikeRequirements(name, start.Body):
		case path.Ext(name) == ".in":
			inputs = append(inputs, name)
		default:
			a.readLockFile(name)
		}
	}
	a.readLargeFiles()
	return inputs
}

// readGiven audits the file that is the tool's path. One of no known name must be an SBOM or a requirements file.
func (a *audit) readGiven(name string) error {
	a.given = name
	format, isKnown := lockfile.FormatOf(name)
	switch {
	case isBinaryBunLock(name):
		return sdk.Errorf(sdk.Invalid, "%s is %s", name, convertBunLock)
	case format.IsManifest():
		a.readManifests([]string{name})
	default:
		a.readLockFile(name)
		a.readLargeFiles()
	}
	if !isKnown && a.givenErr != nil && strings.Contains(a.givenErr.Error(), lockfile.ErrNotSBOM.Error()) {
		return sdk.Errorf(sdk.Invalid,
			"%s is not a lock file, and %v. Give the project's folder, or one of %s",
			name, lockfile.ErrNotSBOM, lockfile.Names)
	}
	return a.givenErr
}

// readLockFile audits a small file now, and leaves a large one for readLargeFiles.
func (a *audit) readLockFile(name string) {
	if a.read[name] {
		return
	}
	a.read[name] = true
	a.noteLock(name)
	file, err := sdk.OpenText(name)
	if err != nil {
		a.fail(name, err)
		return
	}
	text, err := file.ReadAll(maxSmallFile)
	_ = file.Close() // nothing was written
	if sdk.CodeOf(err) == sdk.TooLarge {
		a.large = append(a.large, largeFile{name, file.Size})
		return
	}
	if err != nil {
		a.fail(name, err)
		return
	}
	if o, err := auditText(name, text, a.index, a.query); err != nil {
		a.fail(name, err)
	} else {
		a.merge(name, o)
	}
}

// readLargeFiles takes the smallest first, so that a file that uses up the time is among the last.
func (a *audit) readLargeFiles() {
	// Files may include others.
	for len(a.large) > 0 {
		files := a.large
		a.large = nil
		slices.SortStableFunc(files, func(a, b largeFile) int { return cmp.Compare(a.size, b.size) })
		for _, file := range files {
			a.readLargeFile(file)
		}
		a.job.Finish()
	}
}

func (a *audit) readLargeFile(file largeFile) {
	var piece wire.Writer
	piece.Text(file.name)
	piece.Bool(a.indexErr == nil)
	piece.Text(string(a.query))
	switch {
	case sdk.TimeIsShort():
		a.fail(file.name, aboutFile(file.name, sdk.Timeout, errLate))
	case file.size <= maxSharedFile:
		a.job.Add(piece.Data)
	default:
		a.job.Finish()
		encoded, err := a.job.Alone(piece.Data)
		a.mergeLargeFile(piece.Data, encoded, err)
	}
}

// auditLargeFile is the work of a part.
func auditLargeFile(piece []byte) ([]byte, error) {
	r := wire.Reader{Data: piece}
	name, callHasIndex, q := r.Text(), r.Bool(), query(r.Text())
	index, err := openIndex()
	if err != nil && callHasIndex {
		return nil, err
	}
	text, err := sdk.ReadText(name, maxLockFile)
	if err != nil {
		return nil, err
	}
	o, err := auditText(name, text, index, q)
	if err != nil {
		return nil, err
	}
	return o.encode(), nil
}

func (a *audit) mergeLargeFile(piece, encoded []byte, err error) (more bool) {
	name := (&wire.Reader{Data: piece}).Text()
	switch {
	case err == nil:
		a.merge(name, decodeFileOutcome(name, encoded))
	case strings.Contains(err.Error(), name):
		a.fail(name, err)
	default:
		a.fail(name, aboutFile(name, sdk.CodeOf(err), err))
	}
	return true
}

// fail notes a lock file that has no result. The error names it.
func (a *audit) fail(name string, err error) {
	switch {
	case name == a.given:
		a.givenErr = err
	case sdk.CodeOf(err) == sdk.Timeout:
		a.result.Incomplete("time ran out before every lock file was read")
		fallthrough
	default:
		a.result.Item("lock file", "that could not be read", err.Error())
	}
}

// merge adds a lock file's outcome to the audit, and reads the files that it includes.
func (a *audit) merge(name string, file *fileOutcome) {
	findings := len(a.findings)
	for _, o := range file.outcomes {
		findings += len(o.findings)
	}
	if findings > osv.MaxFindings {
		a.fail(name, sdk.Errorf(sdk.TooLarge,
			"%s: its findings would take the call past %d; give it alone as path", name, osv.MaxFindings))
		return
	}
	a.noteListed(name, file)
	for _, ecosystem := range slices.Sorted(maps.Keys(file.outcomes)) {
		a.mergeEcosystem(name, ecosystem, file.outcomes[ecosystem])
	}
}

func (a *audit) mergeEcosystem(name string, ecosystem osv.Ecosystem, o *outcome) {
	a.findings = append(a.findings, o.findings...)
	a.noteSightings(ecosystem, o.seen)
	a.noteInventory(name, ecosystem, o)
	if len(o.packages) > 0 && a.packages[ecosystem] == nil {
		a.packages[ecosystem] = make(map[uint64]struct{}, len(o.packages))
	}
	seen := a.packages[ecosystem]
	for _, hash := range o.packages {
		seen[hash] = struct{}{}
	}
	a.result.Merge(&wire.Reader{Data: o.gaps})
	for _, fault := range o.faults {
		if !a.faults[fault] {
			osv.NoteFault(&a.result.Gaps, fault)
		}
		a.faults[fault] = true
	}
	for _, include := range o.includes {
		a.readInclude(name, include)
	}
}

func (a *audit) readInclude(from, include string) {
	if !path.IsAbs(include) {
		include = path.Join(path.Dir(from), include)
	}
	// Any other file's lines would be quoted as the names of packages.
	if lockfile.MayBeRequirements(include) {
		a.readLockFile(include)
	} else {
		a.result.Item("included file", "not named .txt, .in or .pip", include)
	}
}
