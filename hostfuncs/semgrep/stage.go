package semgrep

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/files"
	"cordon/hostfuncs/statefile"
)

const (
	// A larger file is reported as failed. Semgrep's own limit is 1 MB.
	maxFileBytes = 4 << 20
	// A larger tree is refused.
	maxFiles     = 50_000
	maxTreeBytes = 512 << 20
	// A folder of installed packages with more files to scan than this is left
	// out, and named. Scanning it would use up the deadline.
	maxDependencyFiles = 500
	// headBytes is enough to tell a script or a binary file.
	headBytes = 512
)

// A stage is the copy of a tree that Semgrep scans. It holds regular files and
// nothing else, under names that mean nothing special to Semgrep or git.
type stage struct {
	scratch
	request abi.SemgrepRequest
	// localRules counts the rule files that the operator added. They may apply to any file,
	// so with them every text file is staged.
	localRules int
	// ruleLanguages holds those that any rule names.
	ruleLanguages map[string]bool
	builtin       []builtinRule
	// templates holds the globs for the other names that built-in rules ask for.
	templates []string

	files []stagedFile
	bytes int
	// reportBytes is how much Semgrep has written, over all batches.
	reportBytes int
	// digest covers the name and content of every staged file, and the local rules.
	digest hash.Hash
	// response holds what is known before Semgrep runs.
	response abi.SemgrepResponse
	// inside is the dependency folder being staged, if any.
	inside dependency
}

type stagedFile struct {
	folder   string // sourceFolder, or that of its batch
	name     string // under folder
	size     int
	path     string // as the caller knows it
	language language

	// The rest is what Semgrep said of it.
	scanned bool
	failure string
	results []result
}

// fail notes a file that was checked in part, or not at all.
func (s *stage) fail(path, cause string) {
	s.response.Failed = append(s.response.Failed, abi.SemgrepFailure{Path: path, Cause: cause})
}

// count adds a file to the totals, and to those of its extension.
func (s *stage) count(name string, as abi.SemgrepKind) {
	s.response.Scanned += as.Scanned
	s.response.Uncovered += as.Uncovered
	if s.response.Kinds == nil {
		s.response.Kinds = map[string]abi.SemgrepKind{}
	}
	extension := strings.ToLower(path.Ext(name))
	kind := s.response.Kinds[extension]
	kind.Scanned += as.Scanned
	kind.Uncovered += as.Uncovered
	s.response.Kinds[extension] = kind
}

// add stages one file, or notes why not. An error ends the scan.
func (s *stage) add(e *files.Entry) error {
	file := stagedFile{folder: sourceFolder, path: e.Path}
	file.language = s.covered(namedLanguage(e.Path))
	text, err := s.read(&file, e)
	switch {
	case errors.Is(err, errUncovered):
		s.count(e.Path, abi.SemgrepKind{Uncovered: 1})
		return nil
	case err != nil:
		s.fail(e.Path, err.Error())
		return nil
	case s.inside.path != "" && len(s.files)-s.inside.firstFile == maxDependencyFiles:
		return s.dropDependency()
	case s.request.SkipBundles && e.Relative != "" && file.language == javascript && isBundle(e.Relative, text):
		s.response.Bundles = append(s.response.Bundles, e.Path)
		return nil
	}
	file.size = len(text)
	if s.bytes += len(text); len(s.files) == maxFiles || s.bytes > maxTreeBytes {
		return abi.Errorf(abi.TooLarge, "there are over %d files or %d MiB to scan; scan one subfolder at a time", maxFiles, maxTreeBytes>>20)
	}
	if file.name, err = s.write(file.language, strings.TrimLeft(e.Path, "/"), text); err != nil {
		return fmt.Errorf("staging a copy for Semgrep: %w", err)
	}
	s.files = append(s.files, file)
	fmt.Fprintf(s.digest, "%s %d\n", file.name, len(text))
	s.digest.Write(text)
	return nil
}

var errUncovered = errors.New("no rule covers it")

// read returns a file's text in the one form that Semgrep reads correctly:
// UTF-8 with plain newlines. It settles the language of a file whose name does not.
func (s *stage) read(file *stagedFile, e *files.Entry) ([]byte, error) {
	anyText := s.localRules > 0 || s.isTemplate(e.Path)
	extension := strings.ToLower(path.Ext(e.Path))
	shared := slices.Contains(sharedExtensions, extension)
	if file.language == (language{}) && extension != "" && !anyText && !shared {
		return nil, errUncovered
	}
	raw, err := e.Open()
	if err != nil {
		return nil, err
	}
	defer raw.Close()
	decoded := bufio.NewReaderSize(statefile.Text(io.NewSectionReader(raw, 0, raw.Size)), headBytes)
	head, err := decoded.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if file.language == (language{}) {
		file.language = s.covered(scriptLanguage(head))
	}
	if file.language == (language{}) && (!anyText && !shared || bytes.IndexByte(head, 0) >= 0) {
		return nil, errUncovered
	}
	text, err := io.ReadAll(io.LimitReader(decoded, maxFileBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) > maxFileBytes:
		return nil, fmt.Errorf("over %d MiB", maxFileBytes>>20)
	case bytes.Count(text, []byte{0}) > len(text)/4:
		// Semgrep would call it scanned, and find nothing.
		return nil, errors.New("not text, or UTF-16 without a byte-order mark")
	}
	if file.language == (language{}) && shared {
		file.language = s.covered(sharedLanguage(extension, text))
	}
	if file.language == (language{}) && !anyText {
		return nil, errUncovered
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	// A lone CR ends a line, and so a comment, in every language here but Go.
	// Semgrep would take the code after it for more comment.
	if file.language.rules != "go" {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	return text, nil
}

// write stages a file under its own path if it can, since rules may filter on paths.
func (s *stage) write(l language, relative string, text []byte) (name string, err error) {
	name = harmless(relative)
	// Semgrep's native front end passes over these two.
	ignored := s.localRules == 0 && (strings.HasSuffix(name, ".min.js") || strings.HasSuffix(name, ".d.ts"))
	if ignored || !strings.HasSuffix(name, l.extension) {
		name += l.extension
	}
	if s.create(name, text) == nil {
		return name, nil
	}
	// No harmless name starts with @, so this one is free.
	name = "@" + strconv.Itoa(len(s.files)) + l.extension
	if l.extension == "" {
		name += "/" + harmless(path.Base(relative))
	}
	return name, s.create(name, text)
}

func (s *stage) create(name string, text []byte) error {
	target := s.path(sourceFolder, name)
	if strings.Contains(name, "/") {
		if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}

// harmless keeps what a rule's path filter needs of a path. Every file that
// steers Semgrep or git starts with a dot, and loses it here.
func harmless(relative string) string {
	parts := strings.Split(notPlain().ReplaceAllString(relative, "_"), "/")
	for i, part := range parts {
		if strings.HasPrefix(part, ".") && part != ".github" {
			parts[i] = "_" + part[1:]
		}
	}
	return strings.Join(parts, "/")
}

var notPlain = lazyRegexp(`[^A-Za-z0-9./-]`)
