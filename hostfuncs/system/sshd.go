package system

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// sshKeywords are the settings that a module may see. Others name users, networks and commands.
var sshKeywords = []string{
	"port", "permitrootlogin", "permitemptypasswords", "passwordauthentication", "authenticationmethods",
}

// sshSettings returns those settings in the order that sshd reads them. Each is a line of four fields
// between tabs: the keyword, its value, the file, and "match" if it holds only for some connections.
func (m *machine) sshSettings() (string, error) {
	var out strings.Builder
	err := m.readSSHFile(&out, sshFolder()+"/sshd_config", "", 0)
	return out.String(), err
}

func (m *machine) readSSHFile(out *strings.Builder, file, inherited string, depth int) error {
	const maxDepth = 4
	if depth > maxDepth {
		return fmt.Errorf("%s: includes are nested too deeply", file)
	}
	text, err := m.read(file)
	if err != nil {
		return err
	}
	scope := inherited
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line, _, _ = strings.Cut(line, "#")
		words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\r\n=\"", r) })
		if len(words) < 2 {
			continue
		}
		switch keyword := strings.ToLower(words[0]); {
		case keyword == "match" && strings.EqualFold(words[1], "all"):
			scope = inherited
		case keyword == "match":
			scope = "match"
		case keyword == "include":
			for _, included := range m.sshIncludes(words[1:]) {
				if err := m.readSSHFile(out, included, scope, depth+1); err != nil {
					return fmt.Errorf("an included file: %s", err.Error()) // not wrapped: sshd_config is not missing
				}
			}
		case slices.Contains(sshKeywords, keyword):
			fmt.Fprintf(out, "%s\t%s\t%s\t%s\n", keyword, strings.Join(words[1:], " "), file, scope)
		}
	}
	return nil
}

// sshIncludes returns the files that patterns name, in order.
func (m *machine) sshIncludes(patterns []string) (files []string) {
	for _, pattern := range patterns {
		if !filepath.IsAbs(pattern) {
			pattern = path.Join(sshFolder(), pattern)
		}
		found, _ := filepath.Glob(m.root + pattern) // sshd too takes a bad pattern to match nothing
		for _, file := range found {
			files = append(files, filepath.ToSlash(strings.TrimPrefix(file, m.root)))
		}
	}
	return files
}
