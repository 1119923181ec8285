package lockfile

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

const managedOutside = "whose version comes from a parent or BOM outside the project"

// These are far above what any real POM needs.
const (
	maxParents = 64
	maxLookups = 1_000_000
)

// A Reactor is the POMs of a project, which take versions and properties from each other.
// Add every POM before asking for any File.
type Reactor struct {
	read  func(name string) ([]byte, error)
	guard *guard
	// Audited has the paths of the POMs that were added, and of their modules.
	Audited []string
	entries map[string]*reactorEntry
	byName  map[string][]*reactorEntry
	// lookups counts the entries that have been compared for the present File.
	lookups int
}

// A reactorEntry is a POM, or the reason why it could not be read.
type reactorEntry struct {
	pom  *pom
	err  error
	path string
	// isAudited is false for a POM that is read only for what others take from it.
	isAudited bool
}

// NewReactor returns a reactor that gets files from read. It calls check now and then, and stops with its error.
func NewReactor(read func(name string) ([]byte, error), check func() error) *Reactor {
	return &Reactor{
		read: read, guard: &guard{check: check},
		entries: map[string]*reactorEntry{}, byName: map[string][]*reactorEntry{},
	}
}

// parseLonePOM reads a POM as if the project had no other.
func parseLonePOM(text []byte, g *guard) (File, error) {
	const lone = "pom.xml"
	r := NewReactor(func(name string) ([]byte, error) {
		if name != lone {
			return nil, errors.ErrUnsupported
		}
		return text, nil
	}, g.check)
	r.Add(lone)
	return r.File(lone)
}

// Add reads a POM and its modules, to be audited.
func (r *Reactor) Add(name string) {
	e := r.load(name)
	if e.isAudited {
		return
	}
	e.isAudited = true
	r.Audited = append(r.Audited, name)
	for _, module := range e.modules() {
		r.Add(module)
	}
}

// load reads a POM once, with its parent and modules.
func (r *Reactor) load(name string) *reactorEntry {
	if e := r.entries[name]; e != nil {
		return e
	}
	e := &reactorEntry{path: name}
	r.entries[name] = e
	var text []byte
	if text, e.err = r.read(name); e.err != nil {
		return e
	}
	if e.pom, e.err = parsePOM(text, r.guard); e.err != nil {
		return e
	}
	r.byName[e.pom.name()] = append(r.byName[e.pom.name()], e)
	if parent := e.parentPath(); parent != "" {
		r.load(parent)
	}
	for _, module := range e.modules() {
		r.load(module)
	}
	return e
}

// beside returns the path of the POM that a module or a relativePath names.
func (e *reactorEntry) beside(relative trimmed) string {
	name := path.Join(path.Dir(e.path), strings.ReplaceAll(string(relative), `\`, "/"))
	if extension := path.Ext(name); extension != ".xml" && extension != ".pom" {
		return path.Join(name, "pom.xml")
	}
	return name
}

func (e *reactorEntry) modules() (paths []string) {
	if e.pom == nil {
		return nil
	}
	for _, module := range e.pom.Modules {
		paths = append(paths, e.beside(e.pom.interpolate(module, nil)))
	}
	return paths
}

// parentPath is where Maven looks first for the parent. It is empty if that is a repository.
func (e *reactorEntry) parentPath() string {
	switch parent := e.pom.Parent; {
	case parent == nil:
		return ""
	case parent.value.RelativePath == nil:
		return e.beside("..")
	case *parent.value.RelativePath == "":
		return ""
	default:
		return e.beside(*parent.value.RelativePath)
	}
}

// parentOf returns nil if the parent is not in the project. Its coordinates must match, as they must for Maven.
func (r *Reactor) parentOf(e *reactorEntry) *reactorEntry {
	if e.pom.Parent == nil {
		return nil
	}
	wanted := e.pom.Parent.value.coordinates
	isParent := func(other *reactorEntry) bool {
		if other == nil || other == e || other.pom == nil || other.pom.name() != wanted.name() {
			return false
		}
		return other.pom.Version == wanted.Version || other.pom.interpolate(other.pom.Version, nil) == wanted.Version
	}
	if near := r.entries[e.parentPath()]; isParent(near) {
		return near
	}
	if at := slices.IndexFunc(r.byName[wanted.name()], isParent); at >= 0 {
		return r.byName[wanted.name()][at]
	}
	return nil
}

// lineage returns a POM and then its parents within the project, and links each to the next.
func (r *Reactor) lineage(e *reactorEntry) ([]*reactorEntry, error) {
	var line []*reactorEntry
	for ; e != nil; e = r.parentOf(e) {
		if len(line) == maxParents {
			return nil, errors.New("its parents go round in a circle")
		}
		line = append(line, e)
	}
	var parent *pom
	for _, e := range slices.Backward(line) {
		e.pom.parent, parent = parent, e.pom
	}
	return line, nil
}

// allowsLookup counts one, and reports whether the present File is still within its limits.
func (r *Reactor) allowsLookup() bool {
	r.lookups++
	return r.lookups <= maxLookups && r.guard.allows(0)
}

// own returns the POM of the project that builds an artifact, if one does.
func (r *Reactor) own(c coordinates) *pom {
	for _, e := range r.byName[c.name()] {
		if !r.allowsLookup() {
			break
		}
		if _, err := r.lineage(e); err == nil && e.pom.interpolate(e.pom.Version, nil) == c.Version {
			return e.pom
		}
	}
	return nil
}

// managedVersion looks for a dependency's version in the dependencyManagement of a POM and its parents,
// and then in the BOMs of the project that they import. seen has the BOMs that were tried.
func (r *Reactor) managedVersion(p *pom, wanted pomDependency, seen map[*pom]bool) trimmed {
	var boms []coordinates
	var candidates [][]dependency
	for owner := p; owner != nil; owner = owner.parent {
		candidates = append(candidates, owner.managed[string(wanted.Artifact)], owner.managed[""])
	}
	for _, list := range candidates {
		for _, d := range list {
			if !r.allowsLookup() {
				return ""
			}
			managed := p.resolve(d.value)
			isWanted := managed.name() == wanted.name() && managed.Classifier == wanted.Classifier
			if managed.Scope == "import" {
				boms = append(boms, managed.coordinates)
			} else if isWanted && managed.Version != "" {
				return managed.Version
			}
		}
	}
	for _, c := range boms {
		bom := r.own(c)
		if bom == nil || seen[bom] {
			continue
		}
		seen[bom] = true
		if version := r.managedVersion(bom, wanted, seen); version != "" {
			return version
		}
	}
	return ""
}

// packageOf returns what a dependency means in a POM that has or inherits it.
func (r *Reactor) packageOf(p *pom, d pomDependency, line int) Package {
	d = p.resolve(d)
	if d.Version == "" {
		d.Version = r.managedVersion(p, d, map[*pom]bool{})
	}
	found := Package{Name: d.name(), Version: mavenRelease(string(d.Version)), Line: line}
	switch {
	case d.Group == "" || d.Artifact == "":
		found.Name = ""
	case r.own(d.coordinates) != nil:
		found.Local = true
	case d.Version == "":
		found.Unmatched = managedOutside
	case strings.Contains(found.Name+string(d.Version), "${"):
		found.Version, found.Unmatched = "", "with a property that the project does not define"
	}
	return found
}

// File lists the packages of a POM that is among the Audited.
func (r *Reactor) File(name string) (File, error) {
	e := r.entries[name]
	if e.err != nil {
		return File{}, e.err
	}
	line, err := r.lineage(e)
	if err != nil {
		return File{}, err
	}
	r.lookups = 0
	file := File{Caveat: directOnly}
	// listed has the dependencies, which take the place of inherited and managed ones of their names.
	listed := map[string]bool{}
	for _, d := range e.pom.Dependencies {
		p := r.packageOf(e.pom, d.value, d.line)
		listed[p.Name] = true
		file.Packages = append(file.Packages, p)
	}
	file.Packages = append(file.Packages, r.inherited(line, listed)...)
	// A managed version is also that of any transitive dependency.
	for _, d := range e.pom.Managed {
		if p := r.packageOf(e.pom, d.value, d.line); !listed[p.Name] {
			file.Packages = append(file.Packages, p)
		}
	}
	for _, d := range e.pom.OfPlugins {
		file.Packages = append(file.Packages, r.packageOf(e.pom, d.value, d.line))
	}
	if r.lookups > maxLookups {
		return File{}, fmt.Errorf("refused: its versions take over %d look-ups to resolve", maxLookups)
	}
	slices.SortStableFunc(file.Packages, func(a, b Package) int { return cmp.Compare(a.Line, b.Line) })
	return file, r.guard.err
}

// inherited lists, at the line of its <parent>, what the first POM of a lineage takes from the others.
// It leaves out what the audit of a parent lists at the same version, and adds the rest to listed.
func (r *Reactor) inherited(line []*reactorEntry, listed map[string]bool) (packages []Package) {
	child := line[0].pom
	if child.Parent == nil {
		return nil
	}
	at := child.Parent.line
	if top := line[len(line)-1]; top.pom.Parent != nil && (top == line[0] || !top.isAudited) {
		outside := pomDependency{coordinates: top.pom.Parent.value.coordinates}
		packages = append(packages, r.packageOf(top.pom, outside, at))
	}
	for _, parent := range line[1:] {
		for _, d := range parent.pom.Dependencies {
			if !r.allowsLookup() {
				return nil
			}
			p := r.packageOf(child, d.value, at)
			if !listed[p.Name] && (!parent.isAudited || p != r.packageOf(parent.pom, d.value, at)) {
				packages = append(packages, p)
			}
			listed[p.Name] = true
		}
	}
	return packages
}
