//go:build unix

package system

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"cordon/hostfuncs/abi"
)

func (m *machine) localAccounts() (abi.Accounts, error) {
	rows, err := m.users()
	s := sudoers{machine: m, aliases: map[string][]string{}}
	s.readFile("/etc/sudoers")
	return abi.Accounts{Rows: rows, Sudoers: s.expanded(), Gaps: m.sentences()}, err
}

// sudoers is what has been read of sudo's files. Of a rule, only the names before its hosts are kept.
type sudoers struct {
	*machine
	rules   []abi.SudoRule
	aliases map[string][]string
	files   []string
	// unauthenticated are those whom Defaults never asks for a password.
	unauthenticated []string
}

var (
	sudoInclude  = lazyRegexp(`^[#@]include(dir)?\s+"?([^"]+)"?$`)
	sudoComment  = lazyRegexp(`(^|\s)#($|[^0-9].*)`)
	sudoDefaults = lazyRegexp(`^Defaults(:(\S+))?\s(.*[\s,])?!\s*authenticate\b`)
	// sudoRule matches who, the hosts, and what they may run.
	sudoRule = lazyRegexp(`^([^=]*[^=\s])\s+[^\s=]+\s*=(.*)`)
	// sudoNoise is what parts a command from its tags: whom it runs as, and further hosts.
	sudoNoise = lazyRegexp(`\([^)]*\)|\s:[^=,]*=`)
	sudoComma = lazyRegexp(`\s*,\s*`)
)

func (s *sudoers) readFile(file string) {
	if slices.Contains(s.files, file) {
		return
	}
	s.files = append(s.files, file)
	text, err := s.read(file)
	if s.failed("who may use sudo: "+file, err) {
		return
	}
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		line = strings.TrimSpace(line)
		if include := sudoInclude().FindStringSubmatch(line); include != nil {
			s.include(file, include[2], include[1] == "dir")
			continue
		}
		line = sudoComment().ReplaceAllString(line, "")
		s.readLine(file, sudoComma().ReplaceAllString(line, ","))
	}
}

func (s *sudoers) include(from, target string, folder bool) {
	if !path.IsAbs(target) {
		target = path.Join(path.Dir(from), target)
	}
	if !folder {
		s.readFile(target)
		return
	}
	for _, file := range s.list(target) {
		if !strings.Contains(path.Base(file), ".") && !strings.HasSuffix(file, "~") { // which sudo skips
			s.readFile(file)
		}
	}
}

func (s *sudoers) readLine(file, line string) {
	words := strings.Fields(line)
	switch {
	case len(words) == 0:
	case strings.HasPrefix(line, "Defaults"):
		if found := sudoDefaults().FindStringSubmatch(line); found != nil {
			s.unauthenticated = append(s.unauthenticated, strings.Split(cmp.Or(found[2], "ALL"), ",")...)
		}
	case words[0] == "User_Alias":
		for definition := range strings.SplitSeq(strings.Join(words[1:], " "), ":") {
			alias, members, _ := strings.Cut(definition, "=")
			s.aliases[strings.TrimSpace(alias)] = strings.Split(strings.TrimSpace(members), ",")
		}
	case !strings.HasSuffix(words[0], "_Alias"):
		if found := sudoRule().FindStringSubmatch(line); found != nil {
			rule := readSudoCommands(found[2])
			rule.File, rule.Who = file, found[1]
			s.rules = append(s.rules, rule)
		}
	}
}

// readSudoCommands says whether a list allows every command, and whether the most that it allows needs
// no password. A tag holds until its opposite.
func readSudoCommands(list string) (rule abi.SudoRule) {
	noPassword := false
	for command := range strings.SplitSeq(sudoNoise().ReplaceAllString(list, ","), ",") {
		tags, _, hasPath := strings.Cut(command, "/")
		words := strings.Fields(strings.ReplaceAll(tags, ":", " "))
		noPassword = slices.Contains(words, "NOPASSWD") || noPassword && !slices.Contains(words, "PASSWD")
		switch {
		case !hasPath && slices.Contains(words, "ALL"):
			rule.AllCommands, rule.NoPassword = true, noPassword
		case !rule.AllCommands:
			rule.NoPassword = rule.NoPassword || noPassword
		}
	}
	return rule
}

// expanded returns a rule for each user and group that the rules name.
func (s *sudoers) expanded() (rules []abi.SudoRule) {
	unasked := s.members(s.unauthenticated, map[string]bool{})
	for _, rule := range s.rules {
		for _, who := range s.members(strings.Split(rule.Who, ","), map[string]bool{}) {
			one := rule
			one.Who = who
			one.NoPassword = rule.NoPassword || slices.Contains(unasked, "ALL") || slices.Contains(unasked, who)
			rules = append(rules, one)
		}
	}
	return rules
}

// members replaces aliases by their members, and leaves out those who are excluded by a !.
func (s *sudoers) members(names []string, seen map[string]bool) (all []string) {
	for _, name := range names {
		if seen[name] || strings.HasPrefix(name, "!") {
			continue
		}
		seen[name] = true
		if aliased, isAlias := s.aliases[name]; isAlias {
			all = append(all, s.members(aliased, seen)...)
		} else {
			all = append(all, strings.NewReplacer(`"`, "", `\ `, " ").Replace(name))
		}
	}
	return all
}
