package semgrep

import (
	"bytes"
	"embed"
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

//go:embed rules
var builtinRules embed.FS

// A language is its name in the built-in rules, and the extension under which
// Semgrep applies them. The zero value is a file that they do not cover.
type language struct{ rules, extension string }

var (
	python     = language{"python", ".py"}
	javascript = language{"javascript", ".js"}
	typescript = language{"javascript", ".ts"}
	php        = language{"php", ".php"}
	ruby       = language{"ruby", ".rb"}
)

// languages goes by a file's extension, in lower case. It knows more spellings than
// Semgrep, which would pass over APP.PY or server.mts without a word.
var languages = map[string]language{
	".py": python, ".pyw": python, ".pyi": python, ".wsgi": python,
	".js": javascript, ".cjs": javascript, ".mjs": javascript, ".jsx": javascript,
	".ts": typescript, ".cts": typescript, ".mts": typescript,
	".tsx":  {"javascript", ".tsx"},
	".go":   {"go", ".go"},
	".java": {"java", ".java"},
	".cs":   {"csharp", ".cs"},
	".php":  php, ".phtml": php, ".pht": php, ".ctp": php,
	".php3": php, ".php4": php, ".php5": php, ".php7": php, ".php8": php,
	".rb": ruby, ".rbw": ruby, ".rake": ruby, ".jbuilder": ruby, ".thor": ruby,
}

// rubyNames are the Ruby programs that have no extension. A Gemfile keeps its name, which local rules ask for.
var rubyNames = []string{"Rakefile", "Capfile", "Guardfile", "Fastfile"}

// namedLanguage goes by a file's name alone.
func namedLanguage(name string) language {
	if slices.Contains(rubyNames, path.Base(name)) {
		return ruby
	}
	return languages[strings.ToLower(path.Ext(name))]
}

// sharedExtensions are those that code shares with other kinds of file, so that only the text can tell.
var sharedExtensions = []string{
	".inc", ".module", ".install", ".theme", ".profile", ".engine", ".test", ".tpl", ".ru", ".cgi", ".fcgi",
}

var (
	phpTag     = lazyRegexp(`<\?((?i:php)\s|=|\s+\$|\s+\w+\s*[($])`)
	rackupLine = lazyRegexp(`(?m)^\s*(run|use|map|require|require_relative)[ (]`)
)

// sharedLanguage goes by the text of a file that has one of sharedExtensions and no #! line that we know.
func sharedLanguage(extension string, text []byte) language {
	switch {
	case extension == ".ru" && rackupLine().Match(text):
		return ruby
	case extension != ".ru" && phpTag().Match(text):
		return php
	}
	return language{}
}

// scriptLanguage goes by a file's first line: a #! line, or PHP's opening tag.
func scriptLanguage(head []byte) language {
	line, _, _ := bytes.Cut(head, []byte{'\n'})
	switch {
	case bytes.HasPrefix(line, []byte("<?php")):
		return php
	case !bytes.HasPrefix(line, []byte("#!")):
	case bytes.Contains(line, []byte("python")):
		return python
	case bytes.Contains(line, []byte("node")):
		return javascript
	case bytes.Contains(line, []byte("php")):
		return php
	case bytes.Contains(line, []byte("ruby")):
		return ruby
	}
	return language{}
}

// covered returns l if a rule names it, and otherwise the zero language.
func (s *stage) covered(l language) language {
	if !s.ruleLanguages[l.rules] {
		return language{}
	}
	return l
}

// isTemplate reports whether a built-in rule asks for a file by its name.
func (s *stage) isTemplate(name string) bool {
	return slices.ContainsFunc(s.templates, func(glob string) bool {
		matched, _ := path.Match(glob, path.Base(name)) // a bad glob matches nothing
		return matched
	})
}

// A builtinRule is a rule as JSON, with the fields that say which files it needs. JSON is also
// YAML, and Semgrep's native reader cannot follow the aliases through which our rules share their sources.
type builtinRule struct {
	Languages []string
	Paths     struct{ Include []string }
	text      json.RawMessage
}

var readBuiltinRules = sync.OnceValues(func() (all []builtinRule, err error) {
	err = fs.WalkDir(builtinRules, "rules", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !mayHoldRules(name) {
			return err
		}
		rules, err := readBuiltinFile(name)
		all = append(all, rules...)
		return err
	})
	return all, err
})

func readBuiltinFile(name string) ([]builtinRule, error) {
	source, err := builtinRules.ReadFile(name)
	if err != nil {
		return nil, err
	}
	var file struct{ Rules []any } // only passed through
	if err := yaml.Unmarshal(source, &file); err != nil {
		return nil, err
	}
	rules := make([]builtinRule, len(file.Rules))
	for i, rule := range file.Rules {
		if rules[i].text, err = json.Marshal(rule); err != nil {
			return nil, err
		}
		if err := json.Unmarshal(rules[i].text, &rules[i]); err != nil {
			return nil, err
		}
	}
	return rules, nil
}

// addBuiltin notes the languages and the names of files that a rule applies to.
func (s *stage) addBuiltin(rule builtinRule) {
	s.builtin = append(s.builtin, rule)
	s.addLanguages(rule.Languages)
	for _, glob := range rule.Paths.Include {
		if name := path.Base(glob); !slices.Contains(s.templates, name) {
			s.templates = append(s.templates, name)
		}
	}
}

func (s *stage) addLanguages(names []string) {
	for _, name := range names {
		s.ruleLanguages[strings.ToLower(name)] = true
	}
}

// writeRules stages the built-in rules, but for those of absent languages. Reading rules
// is most of the time that Semgrep takes over a small tree.
func (s *stage) writeRules() error {
	absent := map[string]bool{}
	for _, l := range languages {
		absent[l.rules] = true
	}
	for _, file := range s.files {
		absent[file.language.rules] = false
	}
	absent["typescript"] = absent[typescript.rules]
	var needed []json.RawMessage
	for _, rule := range s.builtin {
		if slices.ContainsFunc(rule.Languages, func(name string) bool { return !absent[name] }) {
			needed = append(needed, rule.text)
		}
	}
	if len(needed) == 0 {
		return nil
	}
	text, err := json.Marshal(map[string][]json.RawMessage{"rules": needed})
	if err != nil {
		return err
	}
	return os.WriteFile(s.path(rulesFolder, "builtin.yaml"), text, 0o600)
}
