package semgrep

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"go.yaml.in/yaml/v3"
)

//go:embed rules/*.yaml
var builtinRules embed.FS

// A language is a file of built-in rules, and the extension under which
// Semgrep applies them. The zero value is a file that they do not cover.
type language struct{ rules, extension string }

var (
	python     = language{"python", ".py"}
	javascript = language{"javascript", ".js"}
	typescript = language{"javascript", ".ts"}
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
}

// scriptLanguage goes by a file's #! line.
func scriptLanguage(head []byte) language {
	line, _, _ := bytes.Cut(head, []byte{'\n'})
	switch {
	case !bytes.HasPrefix(line, []byte("#!")):
	case bytes.Contains(line, []byte("python")):
		return python
	case bytes.Contains(line, []byte("node")):
		return javascript
	}
	return language{}
}

// writeRules stages the built-in rules of the languages present. Reading rules
// is most of the time that Semgrep takes over a small tree.
func (s *stage) writeRules() (err error) {
	names := map[string]bool{}
	for _, file := range s.files {
		names[file.language.rules] = true
	}
	delete(names, "")
	if len(names) == 0 {
		names[python.rules] = true // Semgrep refuses an empty folder of rules
	}
	for name := range names {
		err = errors.Join(err, writeRuleFile(s.path(rulesFolder), name))
	}
	return err
}

// writeRuleFile writes one file of built-in rules into a folder. It goes through
// JSON, which is also YAML, because Semgrep's native reader cannot follow the
// aliases through which our rules share their sources.
func writeRuleFile(folder, name string) error {
	source, err := builtinRules.ReadFile("rules/" + name + ".yaml")
	if err != nil {
		return err
	}
	var rules any // only passed through
	if err := yaml.Unmarshal(source, &rules); err != nil {
		return err
	}
	expanded, err := json.Marshal(rules)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, name+".yaml"), expanded, 0o600)
}
