package system

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"cordon/hostfuncs/abi"
)

// packageQueries print a line for each package. Its fields, between tabs, are its state, name, version,
// source and source's version.
var packageQueries = []struct {
	manager, program string
	args             []string
}{
	{"dpkg", "/usr/bin/dpkg-query", []string{
		"--show", `--showformat=${db:Status-Status}\t${Package}\t${Version}\t${source:Package}\t${source:Version}\n`,
	}},
	{"rpm", "/usr/bin/rpm", []string{
		"--query", "--all", `--queryformat=installed\t%{NAME}\t%{EVR}\t%{SOURCERPM}\t\n`,
	}},
}

func (m *machine) installed() (abi.Installed, error) {
	found := abi.Installed{
		Platform: "linux", Distribution: m.osRelease("ID"), Release: m.osRelease("VERSION_ID"),
		Like: m.osRelease("ID_LIKE"), Rows: m.apkPackages(),
	}
	for _, q := range packageQueries {
		if missing(m.root + q.program) {
			continue
		}
		if output, err := m.run(q.program, q.args...); !m.failed(q.manager, err) {
			found.Rows = append(found.Rows, readPackages(q.manager, string(output))...)
		}
	}
	if len(found.Rows) == 0 {
		m.gap("no package of dpkg, apk or rpm was found, and other managers are not read")
		return found, errors.New(strings.Join(m.sentences(), "; "))
	}
	found.Gaps = m.sentences()
	return found, nil
}

func readPackages(manager, output string) (rows []abi.Package) {
	const state, name, version, source, sourceVersion = 0, 1, 2, 3, 4
	for line := range strings.Lines(output) {
		f := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if len(f) <= sourceVersion || f[state] == "config-files" || f[state] == "not-installed" {
			continue
		}
		if f[name] == "gpg-pubkey" { // rpm keeps its keys as packages
			continue
		}
		p := abi.Package{Manager: manager, Name: f[name], Version: f[version]}
		if manager != "rpm" {
			p.Source, p.SourceVersion = f[source], f[sourceVersion]
		} else if parts := sourceRPM().FindStringSubmatch(f[source]); parts != nil {
			p.Source, p.SourceVersion = parts[1], parts[2]
		}
		rows = append(rows, p)
	}
	return rows
}

// sourceRPM matches the name of a source package's file, which has its name and its version, but not its epoch.
var sourceRPM = lazyRegexp(`^(.+)-([^-]+-[^-]+)\.(?:no)?src\.rpm$`)

// apkPackages reads apk's database, in which a line is a letter, a colon and a value, and P opens a package.
func (m *machine) apkPackages() (rows []abi.Package) {
	const database, maxBytes = "/lib/apk/db/installed", 128 << 20 // it lists every file too
	text, err := m.readUpTo(database, maxBytes)
	m.failed(database, err)
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		switch last := len(rows) - 1; {
		case key == "P":
			rows = append(rows, abi.Package{Manager: "apk", Name: value})
		case key == "V" && last >= 0:
			rows[last].Version, rows[last].SourceVersion = value, value
		case key == "o" && last >= 0:
			rows[last].Source = value
		}
	}
	return rows
}

// updates asks the package manager what its cache says. Neither command uses the network.
func (m *machine) updates() (abi.Updates, error) {
	found := map[string]abi.Evidence{}
	switch {
	case !missing(m.root + "/usr/bin/apt"):
		found["apt"] = m.aptUpgrades()
		found["apt lists"] = abi.Evidence{Text: m.securityListDay()}
	case !missing(m.root + "/usr/bin/dnf"):
		found["dnf"] = evidence(m.run("/usr/bin/dnf", "--cacheonly", "--quiet", "updateinfo", "list", "--security"))
	}
	return abi.Updates{Evidence: found}, nil
}

// lastApt is apt's last answer, which takes it a second to give, and the state of the machine that it was for.
var lastApt struct {
	sync.Mutex
	state  string
	answer abi.Evidence
}

// aptUpgrades asks apt again once a package or a list has changed, or the hour has.
func (m *machine) aptUpgrades() abi.Evidence {
	state := m.root + time.Now().Truncate(time.Hour).String()
	for _, record := range []string{"/var/lib/dpkg/status", "/var/lib/apt/lists"} {
		if file, err := os.Stat(m.root + record); err == nil {
			state += file.ModTime().String()
		}
	}
	lastApt.Lock()
	defer lastApt.Unlock()
	if lastApt.state != state || lastApt.answer.Error != "" {
		// With no names for its caches, apt does not rewrite them.
		lastApt.answer = evidence(m.run("/usr/bin/apt", "list", "--upgradable", "--all-versions",
			"-o", "Dir::Cache::pkgcache=", "-o", "Dir::Cache::srcpkgcache="))
		lastApt.state = state
	}
	return lastApt.answer
}

// securityListDay is the day of apt's newest list of security updates, or empty if it has none.
func (m *machine) securityListDay() (newest string) {
	lists, _ := filepath.Glob(m.root + "/var/lib/apt/lists/*-security_*Release") // the pattern is valid
	for _, list := range lists {
		if file, err := os.Stat(list); err == nil {
			newest = max(newest, file.ModTime().UTC().Format(time.DateOnly))
		}
	}
	return newest
}
