package intel

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"path"
	"slices"

	"cordon/modules/sdk"
)

// ownFiles say which files under the roots are the feeds themselves. Searched, they would match all that they list.
type ownFiles struct {
	// named are the paths of the feeds that the call gave.
	named []string
	// installed are paths in the data set. The file that one was installed from may still lie under a root.
	installed []string
}

// has reports whether a file is a named feed, or has the name and the bytes of an installed one.
func (o *ownFiles) has(file string) bool {
	name := path.Base(file)
	return slices.Contains(o.named, file) || slices.ContainsFunc(o.installed, func(feed string) bool {
		return path.Base(feed) == name && isCopy(file, feed)
	})
}

// isCopy is false if either cannot be read, so that the file is searched.
func isCopy(file, feed string) bool {
	original, err := installed.Open(feed)
	if err != nil {
		return false
	}
	defer original.Close()
	if entry, err := sdk.Stat(file); err != nil || entry.Size != original.Size {
		return false
	}
	want := sha256.New()
	if _, err := io.Copy(want, original); err != nil {
		return false
	}
	got, err := sdk.Hash(file, "sha256")
	return err == nil && got.SHA256 == hex.EncodeToString(want.Sum(nil))
}
