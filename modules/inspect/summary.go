package main

import (
	"cmp"
	"io"
	"math"
	"path"
	"slices"
	"strings"

	"cordon/modules/internal/rank"
	"cordon/modules/sdk"
)

type summary struct {
	Path     string `json:"path"`
	Type     string `json:"type"`
	Bytes    int64  `json:"bytes"`
	Modified string `json:"modified"`
	// Compiled is what the header claims. Many linkers write a hash there.
	Compiled  string     `json:"header_time,omitempty"`
	SHA256    string     `json:"sha256,omitempty"`
	Entropy   float64    `json:"entropy"`
	Extension string     `json:"extension"`
	Signs     []string   `json:"signs,omitempty"`
	Unchecked []string   `json:"not_checked,omitempty"`
	Signature *signature `json:"signature,omitempty"`
	Imports   *imports   `json:"imports,omitempty"`
	Sections  *sections  `json:"sections,omitempty"`
}

type imports struct {
	Functions int                 `json:"functions"`
	Libraries string              `json:"libraries,omitempty"`
	Notable   map[string][]string `json:"notable,omitempty"`
}

type sections struct {
	Count int `json:"count"`
	rank.Table
}

func summarise(f *sdk.File, offset int) (summary, error) {
	s := summary{Path: f.Path, Bytes: f.Size, Modified: rank.Stamp(f.Modified)}
	file := timely{f}
	kind, p, err := examine(file, f.Size)
	if err != nil {
		return s, err
	}
	if s.Entropy, err = entropy(file, 0, f.Size); err != nil {
		return s, err
	}
	s.Type = kind.name
	s.Extension, s.Signs = judgeName(path.Base(f.Path), kind)

	// The work that grows with the file comes last, in case time runs out.
	if p != nil {
		p.measure(file)
	}
	switch digests, err := sdk.Hash(f.Path, "sha256"); {
	case sdk.CodeOf(err) == sdk.Timeout:
		s.Unchecked = append(s.Unchecked, "SHA-256: time ran out; use hash_file")
	case err != nil:
		return s, err
	default:
		s.SHA256 = digests.SHA256
	}
	if p == nil {
		return s, nil
	}

	if p.certificates != nil {
		s.Signature = checkSignature(file, f.Size, *p.certificates)
	}
	s.Type, s.Compiled = cmp.Or(p.description, s.Type), rank.Stamp(p.compiled)
	s.Signs = slices.Concat(s.Signs, s.Signature.signs(), p.signs(f.Size))
	s.Unchecked = append(s.Unchecked, p.unchecked...)
	if p.description == "" { // not even its header could be read
		return s, nil
	}
	if p.importsRead {
		s.Imports = &imports{len(p.imports), sdk.Clip(strings.Join(p.libraries, ", "), 400), notable(p.imports)}
	}
	s.Sections = &sections{Count: len(p.sections)}
	s.Sections.Columns = []string{"name", "bytes", "in_memory", "access", "entropy"}
	top := rank.NewTop(offset, cmp.Compare[int])
	for i := range p.sections {
		top.Add(i)
	}
	top.Fill(&s.Sections.Table, rank.Room(s), func(i int) rank.Row {
		section := p.sections[i]
		return rank.Row{section.name, section.size, section.inMemory, section.access(), section.entropy}
	})
	return s, nil
}

// entropy is in bits a byte, from 0 to 8. Past 4 MiB it is that of 64 evenly
// spaced blocks.
func entropy(file io.ReaderAt, offset, size int64) (float64, error) {
	const blocks, blockSize = 64, 64 << 10
	var counts [256]int
	total, block := 0, make([]byte, min(size, blockSize))
	for at := int64(0); at < size; at += max(blockSize, size/blocks) {
		n, err := file.ReadAt(block[:min(size-at, blockSize)], offset+at)
		if err != nil && err != io.EOF {
			return 0, err
		}
		for _, b := range block[:n] {
			counts[b]++
		}
		total += n
	}
	var bits float64
	for _, n := range counts {
		if n > 0 {
			bits += float64(n) / float64(total) * math.Log2(float64(total)/float64(n))
		}
	}
	return math.Round(bits*100) / 100, nil
}
