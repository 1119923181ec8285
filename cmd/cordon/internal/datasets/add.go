package datasets

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"cordon/hostfuncs"
	"cordon/hostfuncs/files"
)

// Add copies a folder, a file or an archive into a set, and prepares the set. It takes
// the place of what was added before under the same name, and of nothing else.
func (in *Installer) Add(ctx context.Context, name, path string) error {
	set, err := Find(name)
	if err != nil {
		return err
	}
	if err := in.add(ctx, set, path); err != nil {
		return fmt.Errorf("%s was not added, and %s is as it was: %w", path, set.Name, err)
	}
	return in.prepare(ctx, []*Set{set})
}

func (in *Installer) add(ctx context.Context, set *Set, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if path, err = filepath.Abs(path); err != nil {
		return err
	}
	// JSON, and so the manifest, has only UTF-8.
	s := source{Name: strings.ToValidUTF8(filepath.Base(path), "_"), Added: true, From: path}
	s.Name = strings.TrimLeft(s.Name, ".") // readers pass over hidden folders
	var fill func(*draft) error
	switch {
	case info.IsDir():
		fill = func(d *draft) error { return d.addFolder(s.Name, path) }
	case info.Mode().IsRegular():
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		content := io.NewSectionReader(file, 0, info.Size())
		if set.keepsZips {
			s.Name = withEcosystem(s.Name, content)
		}
		fill = func(d *draft) error { return d.addFile(s.Name, content, dated(info.ModTime(), time.Now())) }
	default:
		return errors.New("it is neither a file nor a folder")
	}

	in.say("%s, from %s", set.Name, path)
	st, err := in.open(ctx, set)
	if err != nil {
		return err
	}
	defer st.close(ctx)
	if folder := in.folderOf(set); overlap(path, folder) {
		return fmt.Errorf("it holds, or is already in, the set's own folder, %s", folder)
	}
	if err := in.stage(ctx, set, st, &s, fill); err != nil {
		return err
	}
	if err := in.announce("data.add", set, s); err != nil {
		return err
	}
	old, replaces := st.find(s.Name, true)
	if err := st.commit(s); err != nil {
		return err
	}
	in.say("  %s: added, %s", s.Name, s.amount())
	if replaces {
		in.say("  it replaces what was added from %s", old.From)
	}
	return nil
}

// withEcosystem gives an all.zip the name that it has at OSV, such as npm/all.zip.
func withEcosystem(name string, file *io.SectionReader) string {
	if !strings.EqualFold(name, "all.zip") {
		return name
	}
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return name // unpacking it says why
	}
	return strings.TrimPrefix(ecosystemOf(archive)+"/all.zip", "/")
}

// overlap reports whether one of two paths that exist lies in the other.
func overlap(a, b string) bool {
	a, _ = files.RealPath(a)
	b, _ = files.RealPath(b)
	return hostfuncs.Within(a, b) || hostfuncs.Within(b, a)
}
