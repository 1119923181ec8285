// Package datasets installs and lists the data sets, for `cordon data`. The server runs none of it.
//
// It trusts the operator and policy, and nothing that is downloaded or added. It reads a file only far
// enough to tell its kind: making sense of it is for a module, in the sandbox.
package datasets

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A Set is one kind of data.
type Set struct {
	Name string
	// Subject heads its lines in `cordon doctor`.
	Subject string
	// Holds says what its files are, and Without what it means to have none.
	Holds, Without string
	// Publisher is empty for a set that has none.
	Publisher, Licence string

	downloads []download
	// localDownloads, if set, returns those that depend on the machine.
	localDownloads func() []download
	// extensions are those of its files. With none, any will do.
	extensions []string
	// opening, if set, also takes a file of any other name whose text starts with it.
	opening *regexp.Regexp
	// recognises reports whether a text is of the set's kind. It is given the first maxSampleBytes.
	recognises func(text []byte) bool
	// check, in its place, must pass each file, because one bad file would fail the set's reader.
	check func(text []byte) error
	// keepsZips is set if its reader takes zips of JSON files as they are.
	keepsZips bool
}

// A download is one file of a publisher's. Its name is also its path in a mirror, under the set's name.
type download struct{ name, url string }

// Sets lists them all.
var Sets = []*Set{
	{
		Name: "sigma", Subject: "sigma",
		Holds: "Sigma rules (.yml)", Without: "only the built-in Sigma rules run",
		Publisher: "SigmaHQ",
		Licence:   "Detection Rule License 1.1, https://github.com/SigmaHQ/Detection-Rule-License",
		downloads: []download{{
			"sigma_all_rules.zip", "https://github.com/SigmaHQ/sigma/releases/latest/download/sigma_all_rules.zip",
		}},
		extensions: []string{".yml", ".yaml"}, recognises: sigmaRule.Match,
	},
	{
		Name: "yara", Subject: "yara",
		Holds: "YARA rules (.yar)", Without: "only the built-in YARA rules run",
		Publisher: "YARA Forge",
		Licence:   "each rule carries its author's licence, which the rule file names; https://yarahq.github.io",
		downloads: []download{{
			"yara-forge-rules-core.zip",
			"https://github.com/YARAHQ/yara-forge/releases/latest/download/yara-forge-rules-core.zip",
		}},
		extensions: []string{".yar", ".yara", ".yr", ".rule", ".rules", ".yarinc", ".inc"},
		opening:    yaraOpening, recognises: yaraRule.Match,
	},
	{
		Name: "osv", Subject: "advisories",
		Holds:     "OSV advisories (.json, .yaml, all.zip)",
		Without:   "audit_dependencies (toolset review) can check nothing",
		Publisher: "OSV",
		Licence: "that of each source database, such as CC-BY 4.0, CC0 or Apache 2.0; " +
			"https://google.github.io/osv.dev/data",
		downloads:  osvDownloads("Go", "npm", "PyPI", "crates.io", "NuGet", "Maven", "RubyGems", "Packagist"),
		extensions: []string{".json", ".yaml", ".yml", ".zip"}, recognises: isAdvisory, keepsZips: true,
		localDownloads: func() []download { return distributionDownloads("/etc/os-release") },
	},
	{
		Name: "kev", Subject: "kev",
		Holds:     "catalogue of known exploited vulnerabilities (.json, .csv)",
		Without:   "Cordon cannot tell which vulnerabilities are being exploited",
		Publisher: "CISA",
		Licence:   "CC0 1.0, https://www.cisa.gov/sites/default/files/licenses/kev/license.txt",
		downloads: []download{{
			"known_exploited_vulnerabilities.json",
			"https://www.cisa.gov/sites/default/files/feeds/known_exploited_vulnerabilities.json",
		}},
		extensions: []string{".json", ".csv"}, check: checkKEV,
	},
	{
		Name: "semgrep", Subject: "code rules",
		Holds: "Semgrep rules (.yaml)", Without: "none of the registry's Semgrep rules run",
		Publisher: "the Semgrep Registry",
		Licence: "Semgrep Rules License 1.0: for your own internal use, and not to be redistributed; " +
			"https://semgrep.dev/legal/rules-license",
		downloads:  []download{{"default.yaml", "https://semgrep.dev/c/p/default"}},
		extensions: []string{".yml", ".yaml"}, check: checkSemgrepRules,
	},
	{
		Name: "feeds", Subject: "feeds",
		Holds:   "threat feeds (STIX, CSV or plain lists)",
		Without: "match_threat_intel needs a feed to be named", recognises: isFeed,
	},
}

// Names lists the sets' names.
func Names() (names []string) {
	for _, set := range Sets {
		names = append(names, set.Name)
	}
	return names
}

// Find returns the set of a name.
func Find(name string) (*Set, error) {
	i := slices.Index(Names(), name)
	if i < 0 {
		return nil, fmt.Errorf("there is no data set %q\nhint: the sets are %s", name, strings.Join(Names(), ", "))
	}
	return Sets[i], nil
}

// Command returns the command that gets the set.
func (s *Set) Command() string {
	if s.Publisher == "" {
		return "cordon data add " + s.Name + " PATH"
	}
	return "cordon data update " + s.Name
}

// wanted returns all that an update downloads.
func (s *Set) wanted() []download {
	if s.localDownloads == nil {
		return s.downloads
	}
	return slices.Concat(s.downloads, s.localDownloads())
}

// takes reports whether a file may be of the set, by its name.
func (s *Set) takes(name string) bool {
	if s.extensions == nil {
		return !paperwork.MatchString(path.Base(name))
	}
	return slices.Contains(s.extensions, extension(name))
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }
