package installer

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"cordon/hostfuncs/statefile"
	"cordon/runtime/registry"
)

// A module is several files, and the process may be killed between any two. So
// a file that is coming or going waits under its pending name, where the catalog
// also looks, and the one step that changes the module is writing or removing its
// record.

// change runs work, which may store or discard a module, with the folder locked.
// It settles what a killed process left, and then what work did.
func change(ctx context.Context, folder string, work func() error) error {
	return statefile.Locked(ctx, folder, func() error {
		if err := settle(folder); err != nil {
			return err
		}
		err := work()
		return errors.Join(err, settle(folder))
	})
}

// store installs a module, in place of any of that name. Only a plug-in has a list.
func store(folder, name string, record, binary, list []byte) error {
	err := statefile.Write(folder, name+registry.WasmSuffix+registry.PendingSuffix, binary)
	if err != nil {
		return err
	}
	if list != nil {
		err = statefile.Write(folder, name+registry.ListSuffix+registry.PendingSuffix, list)
	} else {
		err = makePending(folder, name+registry.ListSuffix)
	}
	if err != nil {
		return err
	}
	return statefile.Write(folder, name+registry.RecordSuffix, record)
}

// discard uninstalls a module.
func discard(folder, name string) error {
	for _, suffix := range []string{registry.WasmSuffix, registry.ListSuffix} {
		if err := makePending(folder, name+suffix); err != nil {
			return err
		}
	}
	return os.Remove(filepath.Join(folder, name+registry.RecordSuffix))
}

// makePending gives a file its pending name, if there is such a file.
func makePending(folder, file string) error {
	err := statefile.Rename(folder, file, file+registry.PendingSuffix)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// settle finishes or undoes every change that was begun: a pending file that its
// module's record pins takes its own name, and any other is removed, as drafts are.
func settle(folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if statefile.IsDraft(entry.Name()) {
			err = os.Remove(filepath.Join(folder, entry.Name()))
		} else if file, pending := strings.CutSuffix(entry.Name(), registry.PendingSuffix); pending {
			err = settleFile(folder, file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func settleFile(folder, file string) error {
	pending := file + registry.PendingSuffix
	text, err := statefile.Read(folder, strings.TrimSuffix(file, filepath.Ext(file))+registry.RecordSuffix)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var record registry.Record
	_ = json.Unmarshal(text, &record) // A missing or damaged record pins nothing.
	if record.Digest != "" {
		content, err := registry.ReadFile(filepath.Join(folder, pending))
		if err != nil {
			return err
		}
		if digest := registry.Digest(content); digest == record.Digest || digest == record.ListDigest {
			return statefile.Rename(folder, pending, file)
		}
	}
	return os.Remove(filepath.Join(folder, pending))
}
