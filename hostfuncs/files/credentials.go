package files

import (
	"iter"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// fold reduces a name to what some file system may take it for.
func fold(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) {
		name = strings.Map(func(r rune) rune {
			if unicode.Is(unicode.Cf, r) {
				return -1
			}
			return r
		}, strings.ReplaceAll(strings.ToLower(norm.NFKC.String(name)), "ß", "ss"))
	}
	return strings.ToLower(name)
}

// A route is one way to spell a place, with what its names say about withholding
// it. A place that was reached through links has a route for each of them.
type route struct {
	path []string
	// secret is set for a credential file, a folder of them, and all under that.
	secret bool
	// public is set for a name that holds no secret wherever it is.
	public bool
	inGit  bool
	// last is the last name, without the marks of a copy.
	last string
}

func newRoute(path []string) (r route) {
	for _, name := range path {
		r = r.child(name, fold(name))
	}
	return r
}

// child judges a name, and each name that it may be a copy of. The child's path
// is valid until the next child of r is made.
func (r route) child(name, folded string) route {
	c := route{path: append(r.path, name), secret: r.secret, inGit: r.inGit}
	for original := range originals(folded) {
		isRepository := r.inGit && (original == "config" || original == "objects")
		c.secret = c.secret || isRepository || isCredential(original) || isCredentialIn(r.last, original)
		c.inGit = c.inGit || strings.HasSuffix(original, ".git")
		c.last = original
	}
	c.public = c.secret && isPublic(folded)
	return c
}

// withholds reports whether any route to a place makes it a credential file that
// policy does not let this call read.
func (s *Session) withholds(r route) bool {
	return r.secret && !r.public && !slices.ContainsFunc(s.options.AllowCredentials, func(entry string) bool {
		// An entry is an absolute path, which covers what is under it, or a glob for one name.
		if strings.ContainsAny(entry, `/\`) {
			allowed := s.tree.respell(split(entry))
			return hasPrefix(s.tree.respell(r.path), allowed)
		}
		matched, _ := path.Match(fold(entry), fold(r.path[len(r.path)-1])) // policy has checked the glob
		return matched
	})
}

// originals yields a folded name, and then the names that it may be a copy of,
// with one mark fewer each.
func originals(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for name != "" && yield(name) {
			extension := path.Ext(name)
			stem := strings.TrimSuffix(name, extension)
			// Vim hides the swap file of id_rsa as .id_rsa.swp, and that of .env as .env.swp.
			if vimExtensions[extension] && len(stem) > 1 && stem[0] == '.' && !yield(stem[1:]) {
				return
			}
			name = unmark(stem, extension)
		}
	}
}

// unmark removes one mark of a copy, a backup or an archive. It returns "" if there is none.
func unmark(stem, extension string) string {
	if isBackup(extension) || archiveExtensions[extension] || vimExtensions[extension] {
		return stem
	}
	if strings.ContainsAny(extension, " (~#") || stem == "" {
		stem, extension = stem+extension, ""
	}
	if bare := strings.TrimRight(strings.TrimLeft(stem, "#~$"), "#~-_ 0123456789"); bare != stem {
		return bare + extension
	}
	for _, mark := range []string{"copy of ", "kopie von ", "copie de ", "copia de "} {
		if bare, marked := strings.CutPrefix(stem, mark); marked {
			return bare + extension
		}
	}
	// File managers, browsers and sync clients add " - Kopie", " copy 2" or "(1)", in every language.
	if at := strings.LastIndexAny(stem, " ("); at > 0 {
		return stem[:at] + extension
	}
	if at := strings.LastIndexAny(stem, ".-_"); at > 0 && backupWords[stem[at+1:]] {
		return stem[:at] + extension
	}
	return ""
}

func isBackup(extension string) bool {
	return extension != "" && (backupWords[extension[1:]] || strings.Trim(extension[1:], "0123456789-_") == "")
}

// isPublic picks out public keys and lists of them, which are where an intruder persists.
func isPublic(name string) bool {
	name = strings.TrimSuffix(name, "~")
	if isBackup(path.Ext(name)) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	return publicNames[name] || path.Ext(name) == ".pub"
}

func isCredential(name string) bool {
	extension := path.Ext(name)
	switch {
	case credentialNames[name] || credentialExtensions[extension]:
		return true
	case templateWords[strings.TrimPrefix(extension, ".")]:
		return false
	case extension == ".env":
		return !templateWords[strings.Trim(strings.TrimSuffix(name, extension), ".")]
	}
	return slices.ContainsFunc(credentialShapes, func(s shape) bool {
		return strings.HasPrefix(name, s.start) && strings.HasSuffix(name, s.end)
	})
}

// isCredentialIn judges names that are ordinary anywhere else.
func isCredentialIn(folder, name string) bool {
	return slices.Contains(credentialsByFolder[folder], name)
}
