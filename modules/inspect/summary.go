package main

import (
	"cmp"
	"errors"
	"io"
	"math"
	"path"
	"slices"
	"strings"

	"cordon/modules/internal/filekind"
	"cordon/modules/sdk"
)

// mismatch is the Extension of a file that is not what its name says.
const mismatch = "does not match"

type summary struct {
	Verdict  string `json:"verdict"`
	Path     string `json:"path"`
	Type     string `json:"type"`
	Bytes    int64  `json:"bytes"`
	Modified string `json:"modified"`
	// Compiled is what the header claims. Many linkers write a hash there.
	Compiled  string     `json:"header_time,omitempty"`
	SHA256    string     `json:"sha256,omitempty"`
	Entropy   *float64   `json:"entropy,omitempty"`
	Extension string     `json:"extension"`
	Signs     []string   `json:"signs,omitempty"`
	Signature *signature `json:"signature,omitempty"`
	Imports   *imports   `json:"imports,omitempty"`
	// Addresses has the first that are among its strings.
	Addresses []string `json:"addresses,omitempty"`
	Sections  *int     `json:"sections,omitempty"`
}

type imports struct {
	Functions int                 `json:"functions"`
	Libraries string              `json:"libraries,omitempty"`
	Notable   map[string][]string `json:"notable,omitempty"`
}

func summarise(result *sdk.Result, f *sdk.File) (sdk.Text, error) {
	k, err := kindOf(f)
	if err != nil {
		return nil, err
	}
	s := summary{Path: f.Path, Type: k.name, Bytes: f.Size, Modified: sdk.Stamp(f.Modified)}
	s.Extension, s.Signs = judgeName(path.Base(f.Path), k)
	result.Next = sdk.CallOf("scan_yara", "path", f.Path)
	if named := filekind.Of(f.Path); named.IsLog && s.Extension != mismatch {
		result.Next = sdk.CallOf(named.Tool, "path", f.Path)
	}
	file := timely{f, result}
	p := examine(k, file, f.Size)

	// The work that grows with the file comes last, in case time runs out.
	if p != nil {
		p.measure(file)
	}
	if err := s.measure(result, file); err != nil {
		return nil, err
	}
	if p != nil {
		s.describe(result, p, file)
		s.findAddresses(result, file)
	}
	s.Verdict = s.verdict()
	if s.Sections == nil {
		if err := result.CheckOffset(0, "row"); err != nil {
			return nil, err
		}
		return result.Object(s)
	}
	columns := []string{"name", "bytes", "in_memory", "access", "entropy"}
	return result.Table(s, columns, len(p.sections), func(i int) sdk.Row {
		section := p.sections[i]
		return sdk.Row{section.name, section.size, section.inMemory, section.access(), section.entropy}
	})
}

// measure adds the whole file's entropy and digest, or a gap for each that time does not allow.
func (s *summary) measure(result *sdk.Result, file io.ReaderAt) error {
	switch bits, err := entropy(file, 0, s.Bytes); {
	case errors.Is(err, errOutOfTime):
		result.Add("entropy: time ran out")
	case err != nil:
		return err
	default:
		s.Entropy = &bits
	}
	digests, err := sdk.Hash(s.Path, "sha256")
	if sdk.CodeOf(err) == sdk.Timeout {
		result.Incomplete("time ran out before the SHA-256 was known; use hash_file")
		return nil
	}
	s.SHA256 = digests.SHA256
	return err
}

// describe adds what only a program has.
func (s *summary) describe(result *sdk.Result, p *program, file io.ReaderAt) {
	for _, gap := range p.unchecked {
		result.Add(gap)
	}
	if p.certificates != nil {
		s.Signature = checkSignature(&result.Gaps, file, s.Bytes, *p.certificates)
	}
	s.Type, s.Compiled = cmp.Or(p.description, s.Type), sdk.Stamp(p.compiled)
	s.Signs = slices.Concat(s.Signs, s.Signature.signs(), p.signs(s.Bytes))
	if p.description == "" { // not even its header could be read
		return
	}
	s.Sections = new(len(p.sections))
	if p.importsRead {
		s.Imports = &imports{len(p.imports), sdk.Clip(strings.Join(p.libraries, ", "), 400), notable(p.imports)}
	}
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
