package semgrep

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/statefile"
)

// gatherRules notes what the built-in rules cover, and stages the operator's.
func (c Config) gatherRules(ctx context.Context, s *stage) error {
	builtin, err := readBuiltinRules()
	if err != nil {
		return err
	}
	for _, rule := range builtin {
		s.addBuiltin(rule)
	}
	for _, folder := range c.RuleFolders {
		if err := s.copyFolder(folder); err != nil {
			return abi.Errorf(abi.Unavailable, "semgrep.rules names a folder that cannot be read: %v", err)
		}
	}
	if c.Installed == nil {
		return nil
	}
	return c.Installed(ctx, s.copyInstalled)
}

// copyFolder stages the rule files in a folder. Given the folder itself, Semgrep would fail on any other YAML in it.
func (s *stage) copyFolder(folder string) error {
	resolved, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return err
	}
	before := s.localRules
	err = filepath.WalkDir(resolved, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name != resolved && !mayHoldRules(name) {
			return err
		}
		if err := s.copyFile(name); err != nil {
			s.response.Problems = append(s.response.Problems, fmt.Sprintf("%s was not run: %v", name, err))
		}
		return nil
	})
	if s.localRules == before {
		s.response.Problems = append(s.response.Problems, folder+" holds no rules that can be run")
	}
	return err
}

func (s *stage) copyFile(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return s.copyRules(filepath.Base(name), file)
}

var (
	yamlName = lazyRegexp(`(?i)\.ya?ml$`)
	// Semgrep's own names for the samples that test a rule.
	sampleName = lazyRegexp(`(?i)\.test(\.fixed)?\.ya?ml$`)
	// ruleText finds the start of a list of rules, or else a rule's severity.
	ruleText = lazyRegexp(`(?m)^rules:\s*(#.*\s*)*[-\[]\s*\{?\s*"?id\b|` +
		`\bseverity"?: *["']?(ERROR|WARNING|INFO|CRITICAL|HIGH|MEDIUM|LOW)["']? *([,}#]|\r?$)`)
	// Workflows and Kubernetes manifests give other scanners a severity in the same words.
	workflowText = lazyRegexp(`(?m)^(jobs|apiVersion):`)
)

func mayHoldRules(name string) bool {
	return yamlName().MatchString(name) && !sampleName().MatchString(name)
}

// copyRules stages a file of rules, and passes over other YAML. It fails on a file that is meant as rules but broken.
func (s *stage) copyRules(name string, from io.Reader) error {
	const maxRuleBytes = 64 << 20
	text, err := io.ReadAll(io.LimitReader(statefile.Text(from), maxRuleBytes+1))
	if err != nil {
		return err
	}
	if len(text) > maxRuleBytes {
		return fmt.Errorf("it is over %d MiB", maxRuleBytes>>20)
	}
	named, err := languagesOfRules(text)
	if err != nil {
		if !ruleText().Match(text) || workflowText().Match(text) {
			return nil
		}
		return err
	}
	s.addLanguages(named)
	s.digest.Write(text)
	s.localRules++
	stem := strings.TrimSuffix(filepath.Base(name), filepath.Ext(name))
	staged := fmt.Sprintf("%d-%s.yaml", s.localRules, harmless(stem))
	return os.WriteFile(s.path(rulesFolder, staged), text, 0o600)
}

// languagesOfRules returns the languages that a file's rules name. It fails unless the file is a list of rules.
func languagesOfRules(text []byte) (named []string, err error) {
	var file struct {
		Rules []struct {
			ID        string
			Languages []string
		}
	}
	parse := yaml.Unmarshal
	if json.Valid(text) {
		parse = json.Unmarshal // not all JSON is YAML to that parser
	}
	if err := parse(text, &file); err != nil {
		return nil, err
	}
	isRules := false
	for _, rule := range file.Rules {
		// A Kubernetes role has a list of rules too, with neither of these.
		isRules = isRules || rule.ID != "" || len(rule.Languages) > 0
		named = append(named, rule.Languages...)
	}
	if !isRules {
		return nil, errors.New("it has no list of rules")
	}
	return named, nil
}
