package datasets

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"cordon/hostfuncs/statefile"
)

// maxSampleBytes is how much of a file is read to tell its kind. The largest that must be read whole has 3 MB.
const maxSampleBytes = 16 << 20

var (
	sigmaRule = regexp.MustCompile(`(?m)(^|[\r{,])\s*["']?(detection|correlation|filter)["']?\s*:`)
	yaraRule  = regexp.MustCompile(`(?s)\brule\s+\w+.*\{.*\bcondition\s*:`)
	// yaraOpening is some comments, and then a statement. A rule file may include a file of any name.
	yaraOpening = regexp.MustCompile(`^(\s|//.*\n|/\*([^*]|\*+[^*/])*\*+/)*` +
		`((import|include)\s*"[^"]*"\s|((private|global)\s+)*rule\s+\w+\s*[:{/])`)
	// An advisory has all these keys.
	advisoryKeys = []*regexp.Regexp{
		regexp.MustCompile(`(?m)((^|\r)id|"id")\s*:`),
		regexp.MustCompile(`(?m)((^|\r)(affected|withdrawn)|"(affected|withdrawn)")\s*:`),
	}
	// kevTable is the catalogue as CSV: the name of its column, and later an id.
	kevTable = regexp.MustCompile(`(?is)\bcveID[" ]*[,;\t\r\n].*CVE-\d`)
	// indicator is loose: a digest, a name or address with a dot, or an IPv6 address.
	indicator     = regexp.MustCompile(`[[:xdigit:]]{32}|[\pL\d]\[?\.\]?[\pL\d]|[[:xdigit:]]:[[:xdigit:]]*:`)
	paperwork     = regexp.MustCompile(`(?i)^(readme|licen[cs]e|copying|changelog)(\.txt)?$|\.md$`)
	ecosystemName = regexp.MustCompile(`^\w[\w .-]{0,40}\w$`)
)

// sample returns the start of a file, as UTF-8.
func sample(r io.Reader) ([]byte, error) {
	return io.ReadAll(io.LimitReader(statefile.Text(r), maxSampleBytes))
}

func isAdvisory(text []byte) bool {
	return !slices.ContainsFunc(advisoryKeys, func(key *regexp.Regexp) bool { return !key.Match(text) })
}

func checkKEV(text []byte) error {
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		if !kevTable.Match(text) {
			return errors.New("it is neither JSON, nor CSV with a cveID column and a row")
		}
		return nil
	}
	var catalogue struct{ Vulnerabilities []struct{ CVEID string } }
	if err := json.Unmarshal(text, &catalogue); err != nil {
		return err
	}
	if len(catalogue.Vulnerabilities) == 0 || catalogue.Vulnerabilities[0].CVEID == "" {
		return errors.New("it has no list of vulnerabilities with a cveID")
	}
	return nil
}

func checkSemgrepRules(text []byte) error {
	var file struct {
		Rules []struct{ ID, Message, Severity string }
	}
	parse := yaml.Unmarshal
	if json.Valid(text) {
		parse = json.Unmarshal // not all JSON is YAML to that parser
	}
	if err := parse(text, &file); err != nil {
		return err
	}
	if len(file.Rules) == 0 {
		return errors.New("it has no list of rules")
	}
	for i, rule := range file.Rules {
		if rule.ID == "" || rule.Message == "" || rule.Severity == "" {
			return fmt.Errorf("rule %d lacks an id, a message or a severity", i+1)
		}
	}
	return nil
}

func isFeed(text []byte) bool {
	isMarkup := bytes.HasPrefix(bytes.TrimSpace(text), []byte("<"))
	return !isMarkup && bytes.IndexByte(text, 0) < 0 && indicator.Match(text)
}

// ecosystemOf returns the one ecosystem that a spread of a zip's advisories all affect, or "".
// OSV calls the download of every ecosystem all.zip, so this is how they are told apart.
func ecosystemOf(archive *zip.Reader) string {
	const samples = 200
	var shared []string
	for i := 0; i < len(archive.File); i += len(archive.File)/samples + 1 {
		affected := ecosystemsIn(archive.File[i])
		if len(affected) == 0 {
			continue
		}
		if shared == nil {
			shared = affected
		}
		shared = slices.DeleteFunc(shared, func(name string) bool { return !slices.Contains(affected, name) })
	}
	if len(shared) == 0 {
		return ""
	}
	return shared[0]
}

// ecosystemsIn returns none for a file that is no advisory.
func ecosystemsIn(file *zip.File) (names []string) {
	content, err := file.Open()
	if err != nil {
		return nil
	}
	defer content.Close()
	var advisory struct {
		Affected []struct{ Package struct{ Ecosystem string } }
	}
	_ = json.NewDecoder(io.LimitReader(content, maxSampleBytes)).Decode(&advisory)
	for _, affected := range advisory.Affected {
		name, _, _ := strings.Cut(affected.Package.Ecosystem, ":") // Debian:12 is in Debian's
		if ecosystemName.MatchString(name) {
			names = append(names, name)
		}
	}
	return names
}
