package sdktest

import (
	"cmp"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"cordon/hostfuncs/abi"
)

func (h *Host) tree(set string) map[string]string {
	if set != "" {
		return h.Data
	}
	return h.Files
}

func (h *Host) content(set, name string) (string, error) {
	content, ok := h.tree(set)[name]
	switch {
	case !ok:
		return "", abi.Errorf(abi.NotFound, "%s does not exist", name)
	case h.Withheld[name]:
		return "", abi.Errorf(abi.Denied, "%s is a credential file, which policy withholds", name)
	}
	return content, nil
}

// entries returns what a selection covers, in the real host's order.
func (h *Host) entries(s abi.Selection, tables []byte) ([]abi.Entry, error) {
	files, base := h.tree(s.Set), strings.TrimPrefix(path.Clean("/"+s.Path)+"/", "/")
	base = strings.TrimPrefix(base, "/")
	entry := func(name string) abi.Entry {
		if content, ok := files[name]; ok {
			return abi.Entry{Path: name, Size: int64(len(content)), Withheld: h.Withheld[name]}
		}
		return abi.Entry{Path: name, Kind: abi.Folder}
	}
	if self := entry(strings.TrimSuffix(base, "/")); self.Kind == abi.File {
		return []abi.Entry{self}, nil
	}
	include, _ := abi.ParseTable(tables[:s.Include]) // nil when there is none
	exclude, _ := abi.ParseTable(tables[s.Include:][:s.Exclude])
	var found []abi.Entry
	exists := base == ""
	for name := range files {
		relative, under := strings.CutPrefix(name, base)
		exists = exists || under
		parts := strings.Split(relative, "/")
		for depth := 1; under && depth <= len(parts) && (s.Depth == 0 || depth <= s.Depth); depth++ {
			at := path.Join(parts[:depth]...)
			if exclude != nil && exclude.Judge(at) == abi.Match || s.SkipVCS && parts[depth-1] == ".git" {
				break
			}
			if include == nil || include.Judge(at) == abi.Match {
				found = append(found, entry(base+at))
			}
		}
	}
	if !exists {
		return nil, abi.Errorf(abi.NotFound, "%s does not exist", s.Path)
	}
	slices.SortFunc(found, func(a, b abi.Entry) int {
		return slices.Compare(strings.Split(a.Path, "/"), strings.Split(b.Path, "/"))
	})
	return slices.Compact(found), nil
}

func (h *Host) list(r abi.ListRequest) (batch abi.Batch, err error) {
	entries, err := h.entries(r.Selection, r.Body)
	if _, isFile := h.tree(r.Set)[r.Path]; r.Self && !isFile {
		entries = []abi.Entry{{Path: cmp.Or(r.Path, "."), Kind: abi.Folder}}
	}
	for _, e := range entries {
		batch.Body = abi.AppendEntry(batch.Body, e)
	}
	return batch, err
}

func (h *Host) scan(r abi.ScanRequest) (batch abi.Batch, err error) {
	table, err := abi.ParseTable(r.Body[r.Include+r.Exclude:])
	if err != nil {
		return batch, err
	}
	entries, err := h.entries(r.Selection, r.Body)
	first := slices.IndexFunc(entries, func(e abi.Entry) bool { return e.Path == r.From.Path })
	end := cmp.Or(r.End, abi.MaxOffset)
	for _, e := range entries[max(first, 0):] {
		content := h.tree(r.Set)[e.Path]
		switch {
		case e.Kind != abi.File:
			continue
		case e.Withheld:
			batch.Coverage.Withheld++
			continue
		case isBinary(content):
			batch.Coverage.Binary++
			continue
		}
		batch.Coverage.Add(abi.Coverage{Files: 1, Bytes: e.Size})
		batch.Body = abi.AppendHit(batch.Body, abi.Hit{Kind: abi.HitFile, Text: []byte(e.Path)})
		var hit abi.Hit
		for line := range strings.Lines(content) {
			text := strings.TrimSuffix(line, "\n")
			if hit.Offset >= end || e.Path == r.From.Path && hit.Offset < r.From.Offset {
				hit.Offset += int64(len(line))
				continue
			}
			hit.Line++
			if verdict := table.Judge(text); verdict != abi.NoMatch {
				text = strings.TrimRight(text, "\r")
				hit.Length, hit.Text = int64(len(text)), []byte(text[:min(len(text), cmp.Or(r.MaxText, 64<<10))])
				if hit.Kind = abi.HitSure; verdict == abi.Maybe {
					hit.Kind = abi.HitMaybe
				}
				batch.Body = abi.AppendHit(batch.Body, hit)
			}
			hit.Offset += int64(len(line))
		}
		if r.End != 0 {
			batch.Coverage.Passed = abi.Place{Path: e.Path, Offset: end, Lines: hit.Line}
		}
	}
	return batch, err
}

// isBinary, like the real host, lets text have a stray NUL.
func isBinary(content string) bool {
	nuls := strings.Count(content, "\x00")
	return nuls*100 > len(content) || nuls > 0 && !utf8.ValidString(content)
}

func (h *Host) read(r abi.ReadRequest) (abi.ReadResponse, error) {
	if r.Encoding != "" && !r.Text {
		return abi.ReadResponse{}, nil // the files are UTF-8 already, whatever is named
	}
	file := r
	if r.Handle != 0 {
		file = h.handles[r.Handle-1]
	}
	content, err := h.content(file.Set, file.Path)
	size := int64(len(content))
	response := abi.ReadResponse{Handle: r.Handle, Path: file.Path, Size: size, Offset: min(r.Offset, size), Binary: file.Text && isBinary(content)}
	if r.Keep {
		h.handles = append(h.handles, r)
		response.Handle = len(h.handles)
	}
	if r.Offset < 0 {
		response.Offset = max(size+r.Offset, 0)
	}
	if r.Line > 0 {
		lines := slices.Collect(strings.Lines(content))
		response.Offset = int64(len(strings.Join(lines[:min(int(r.Line)-1, len(lines))], "")))
	}
	end := min(response.Offset+int64(r.Length), size)
	response.Body, response.EOF = []byte(content[response.Offset:end]), end == size
	return response, err
}

func (h *Host) hash(r abi.HashRequest) (abi.Digests, error) {
	content, err := h.content("", r.Path)
	data := []byte(content)
	digest := func(algorithm, hex string) string {
		if r.Algorithm != algorithm && r.Algorithm != "all" {
			return ""
		}
		return hex
	}
	return abi.Digests{
		Path: r.Path, Bytes: int64(len(data)),
		SHA256: digest("sha256", fmt.Sprintf("%x", sha256.Sum256(data))), MD5: digest("md5", fmt.Sprintf("%x", md5.Sum(data))),
		SHA1: digest("sha1", fmt.Sprintf("%x", sha1.Sum(data))), SHA512: digest("sha512", fmt.Sprintf("%x", sha512.Sum512(data))),
	}, err
}
