package posture

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"cordon/modules/sdk"
)

// Pending is what the system knows of the security updates that it lacks.
type Pending struct {
	// State is pending, none or unknown.
	State string `json:"state"`
	// Count is left out when it is not known.
	Count  *int   `json:"count,omitempty"`
	Detail string `json:"detail"`
}

// UnknownUpdates is the answer when nothing can be said, with the reason.
func UnknownUpdates(why string) Pending { return Pending{State: string(sdk.StateUnknown), Detail: why} }

// freshFor is how long a system's "nothing is pending" is believed.
const freshFor = 7 * 24 * time.Hour

// A backlog is one system's answer.
type backlog struct {
	names []string
	// day is when the system last heard from its servers, or empty if that is not known.
	day string
	// failure is why there is no answer.
	failure          string
	refresh, install string
}

// SecurityUpdates judges the evidence of updates. An empty list counts as "none" only if it is recent.
func SecurityUpdates(updates sdk.Updates, now time.Time) (Pending, []Risk) {
	b := evidence(updates.Evidence).backlog()
	slices.Sort(b.names)
	b.names = slices.Compact(b.names)
	checked, undated := time.Parse(time.DateOnly, b.day)
	asOf := "as of the system's last check"
	if undated == nil {
		asOf = "as of " + b.day
	}
	switch count := len(b.names); {
	case b.failure != "":
		return UnknownUpdates(sdk.Clip(b.failure, 200)), nil
	case count > 0:
		risk := Risk{High, sdk.Count(count, "security update") + " pending", asOf + ": " + Some(b.names), b.install}
		return Pending{"pending", &count, asOf}, []Risk{risk}
	case undated != nil:
		return UnknownUpdates("none is listed, but the list may be old or lack security notices; " + b.refresh), nil
	case now.Sub(checked) > freshFor:
		stale := Risk{Medium, "updates have not been looked for lately", "the last list is of " + b.day, b.refresh}
		return UnknownUpdates(fmt.Sprintf("none %s, which is too long ago; %s", asOf, b.refresh)), []Risk{stale}
	}
	return Pending{"none", new(0), asOf}, nil
}

func (e evidence) backlog() backlog {
	for _, system := range []struct {
		source string
		read   func(evidence) backlog
	}{
		{"apt", evidence.apt}, {"dnf", evidence.dnf},
		{"powershell", evidence.windowsUpdate}, {"softwareupdate", evidence.softwareUpdate},
	} {
		if found, asked := e[system.source]; asked {
			b := system.read(e)
			b.failure = cmp.Or(found.Error, b.failure)
			return b
		}
	}
	return backlog{failure: "only apt and dnf tell security updates from others; " +
		"audit_dependencies can, with installed=true"}
}

// apt lists each package's versions from the newest down, as NAME/SUITES VERSION. An update is for security
// if a security suite has any version above the installed one, even if the newest is from another suite.
func (e evidence) apt() backlog {
	b := backlog{
		day: e.text("apt lists"), refresh: "run sudo apt update", install: "sudo apt update && sudo apt upgrade",
	}
	aboveInstalled := true
	for line := range strings.Lines(e.text("apt")) {
		first, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		name, suites, isVersion := strings.Cut(first, "/")
		switch {
		case !isVersion: // a blank line parts two packages
			aboveInstalled = true
		case strings.Contains(line, "[installed"):
			aboveInstalled = false
		case aboveInstalled && strings.Contains(suites, "-security"):
			b.names = append(b.names, name)
		}
	}
	return b
}

// rpmName finds the name in NAME-VERSION-RELEASE.ARCH, which dnf 4 and 5 print in different columns.
var rpmName = regexp.MustCompile(`(?m)\s(\S+)-[^-\s]+-[^-\s]+\.[a-z]\w+(\s|$)`)

// dnf gives no date, and some repositories publish no notices, so its empty list is never "none".
func (e evidence) dnf() backlog {
	b := backlog{refresh: "run sudo dnf check-update", install: "sudo dnf upgrade --security"}
	for _, found := range rpmName.FindAllStringSubmatch(e.text("dnf"), -1) {
		b.names = append(b.names, found[1])
	}
	return b
}

func (e evidence) windowsUpdate() backlog {
	const settings = "in Settings > Windows Update"
	b := backlog{refresh: "check for updates " + settings, install: "install them " + settings}
	var found struct {
		Pending, Searched []string
		answer
	}
	err := json.Unmarshal([]byte(strings.TrimPrefix(e.text("powershell"), "\ufeff")), &found)
	if err != nil || found.Pending == nil {
		b.failure = "Windows Update: " + found.why("pending")
	}
	b.names, b.day = found.Pending, strings.Join(found.Searched, "")
	return b
}

// securityLabel finds the updates that carry Apple's security fixes. Apple does not mark them.
var securityLabel = regexp.MustCompile(`(?m)^\s*\* Label: ((macOS|Safari|Security|Background Security|XProtect).*)`)

func (e evidence) softwareUpdate() backlog {
	const settings = "in System Settings > General > Software Update"
	b := backlog{refresh: "check for updates " + settings, install: "install them " + settings}
	for _, found := range securityLabel.FindAllStringSubmatch(e.text("softwareupdate"), -1) {
		b.names = append(b.names, found[1])
	}
	return b
}
