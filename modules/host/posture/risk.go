package posture

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cordon/modules/sdk"
)

// Severity says how soon a risk should be dealt with.
type Severity string

// The severities.
const (
	High   Severity = "high"
	Medium Severity = "medium"
	Low    Severity = "low"
)

var worstFirst = []Severity{High, Medium, Low}

// milder is the next severity down.
func (s Severity) milder() Severity {
	return worstFirst[min(slices.Index(worstFirst, s)+1, len(worstFirst)-1)]
}

// A Risk is something to put right on this machine.
type Risk struct {
	Severity Severity `json:"severity"`
	Risk     string   `json:"risk"`
	Evidence string   `json:"evidence"`
	Fix      string   `json:"fix"`
}

// Rank puts the worst risks first, and keeps the order of equal ones.
func Rank(risks []Risk) {
	slices.SortStableFunc(risks, func(x, y Risk) int {
		return cmp.Compare(slices.Index(worstFirst, x.Severity), slices.Index(worstFirst, y.Severity))
	})
}

// Some names the first few of a list, and counts the rest. Other programs chose the names, so they are clipped.
func Some(names []string) string {
	const most, longest = 5, 60
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, sdk.Clip(name, longest))
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(names)-most)
	}
	return strings.Join(shown, ", ")
}

// defences say what it means that one is off, and how to turn it on, by platform.
var defences = map[string]struct {
	severity Severity
	fix      map[string]string
}{
	"firewall": {Medium, map[string]string{
		"linux":   "allow the ports that you need, then enable ufw or firewalld",
		"windows": "turn on every profile in Windows Security > Firewall & network protection",
		"darwin":  "turn it on in System Settings > Network > Firewall",
	}},
	"antivirus": {High, map[string]string{
		"windows": "turn on and update protection in Windows Security > Virus & threat protection",
		"darwin":  "allow only known developers in System Settings > Privacy & Security",
	}},
	"disk_encryption": {Medium, map[string]string{
		"linux":   "move the data to a LUKS volume",
		"windows": "turn on BitLocker or Device encryption",
		"darwin":  "turn on FileVault in System Settings > Privacy & Security",
	}},
	"secure_boot": {Low, map[string]string{
		"linux":   "turn it on in the firmware's settings",
		"windows": "turn it on in the firmware's settings",
	}},
	"access_control": {Medium, map[string]string{
		"linux":  "enable AppArmor, or set SELinux to enforcing",
		"darwin": "run csrutil enable from Recovery",
	}},
}

// Lapse returns the risk of a defence that is off or only partly on. field is the defence's name in the summary.
func Lapse(platform, field string, p sdk.Protection) []Risk {
	d := defences[field]
	switch p.State {
	case sdk.StateOff:
		return []Risk{{d.severity, field + " is off", p.Detail, d.fix[platform]}}
	case sdk.StatePartial:
		return []Risk{{d.severity.milder(), field + " is only partly on", p.Detail, d.fix[platform]}}
	}
	return nil
}
