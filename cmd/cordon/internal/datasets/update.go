package datasets

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Update downloads some sets, or with no names all that have a publisher, and prepares them.
// One that fails does not stop the others, and is named in the error.
func (in *Installer) Update(ctx context.Context, names []string) error {
	sets, err := in.choose(names)
	if err != nil {
		return err
	}
	mirror, err := parseMirror(in.policy.Data.Mirror)
	if err != nil {
		return err
	}
	var usable []*Set
	var failed []string
	for _, set := range sets {
		current, err := in.update(ctx, set, mirror)
		if ctx.Err() != nil {
			return errors.New("interrupted; what was not yet installed is as it was")
		}
		if err != nil {
			in.say("  FAILED: %v", err)
		}
		if current > 0 {
			usable = append(usable, set)
		}
		if err != nil || current < len(set.wanted()) {
			failed = append(failed, set.Name)
		}
	}
	err = in.prepare(ctx, usable)
	if len(failed) > 0 {
		return errors.Join(fmt.Errorf("not up to date: %s. What failed is as it was", strings.Join(failed, ", ")), err)
	}
	return err
}

func (in *Installer) choose(names []string) (sets []*Set, err error) {
	if len(names) == 0 {
		hasNoSource := func(set *Set) bool { return set.Publisher == "" && in.taxiiFor(set) == nil }
		return slices.DeleteFunc(slices.Clone(Sets), hasNoSource), nil
	}
	for _, name := range names {
		set, err := Find(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(sets, set) {
			sets = append(sets, set)
		}
	}
	return sets, nil
}

// update swaps in, at once, each of a set's downloads that succeeds. It returns how many are then up to date.
func (in *Installer) update(ctx context.Context, set *Set, mirror *url.URL) (current int, err error) {
	if connectors := in.taxiiFor(set); connectors != nil {
		return in.pull(ctx, set, connectors)
	}
	if set.Publisher == "" {
		in.say("%s", set.Name)
		return 0, fmt.Errorf("it has no publisher; install your own with `%s`, "+
			"or add a connector of kind taxii to the policy", set.Command())
	}
	in.say("%s, from %s\n  licence: %s", set.Name, set.Publisher, set.Licence)
	st, err := in.open(ctx, set)
	if err != nil {
		return 0, err
	}
	defer st.close(ctx)
	var sources, fresh []source
	for _, wanted := range set.wanted() {
		s := source{Name: wanted.name, From: wanted.url}
		if mirror != nil {
			s.From = mirror.JoinPath(set.Name, wanted.name).String()
		}
		in.say("  fetching %s", s.From)
		err := in.download(ctx, set, st, &s)
		switch {
		case ctx.Err() != nil:
			return 0, ctx.Err()
		case errors.Is(err, errUnchanged):
			in.say("  %s: unchanged", s.Name)
			sources = append(sources, s)
		case err != nil:
			in.say("  %s: FAILED: %v", s.Name, err)
		default:
			sources, fresh = append(sources, s), append(fresh, s)
		}
	}
	for _, s := range fresh {
		if err := in.announce("data.update", set, s); err != nil {
			return 0, err
		}
	}
	if slices.ContainsFunc(sources, func(s source) bool { return !slices.Contains(st.live.Sources, s) }) {
		if err := st.commit(sources...); err != nil {
			return 0, err
		}
	}
	for _, s := range fresh {
		in.say("  %s: installed, %s", s.Name, s.amount())
		in.noteCopies(set, st, s.Name)
	}
	return len(sources), nil
}

// download stages a source, or returns errUnchanged. Either way it completes the source.
func (in *Installer) download(ctx context.Context, set *Set, st *store, s *source) error {
	old, found := st.find(s.Name, false)
	if !found || !st.isIntact(old) {
		old = source{}
	}
	if old.From == s.From {
		*s = old
	}
	scratch, err := st.newFolder()
	if err != nil {
		return err
	}
	defer os.RemoveAll(filepath.Join(st.dir, scratch))
	file, err := os.Create(filepath.Join(st.dir, scratch, "download"))
	if err != nil {
		return err
	}
	defer file.Close()
	size, err := in.fetch(ctx, s, file)
	if err != nil {
		return err
	}
	if s.SHA256 == old.SHA256 {
		s.Folder, s.Files, s.Bytes = old.Folder, old.Files, old.Bytes
		return errUnchanged
	}
	published, _ := http.ParseTime(s.LastModified) // dated passes over the zero time
	return in.stage(ctx, set, st, s, func(d *draft) error {
		return d.addFile(s.Name, io.NewSectionReader(file, 0, size), dated(published, time.Now()))
	})
}

// noteCopies points out the operator's own copies of a download, which would keep withdrawn rules or advisories alive.
func (in *Installer) noteCopies(set *Set, st *store, name string) {
	copies := []string{filepath.Join(in.folderOf(set), name)}
	if added, found := st.find(name, true); found {
		copies = append(copies, filepath.Join(st.dir, added.Folder))
	}
	for _, own := range copies {
		if _, err := os.Stat(own); err == nil {
			in.say("  your own copy is kept, and is read too; if you no longer need it, delete %s", own)
		}
	}
}
