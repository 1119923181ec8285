package finding

import (
	"fmt"
	"strings"
)

// Severity says how much a finding matters. Greater values are more severe.
type Severity uint8

// The severities, in order. Unrated is the zero value, so a finding that
// nobody rated never passes for a harmless one.
const (
	Unrated Severity = iota
	Low
	Medium
	High
	Critical
)

var severityNames = [...]string{"unrated", "low", "medium", "high", "critical"}

// ParseSeverity reads a severity in any case. It also takes the names that
// Semgrep (info, warning, error) and GitHub (moderate) use. The empty string
// is Unrated, which as a minimum keeps everything.
func ParseSeverity(name string) (Severity, error) {
	switch strings.ToLower(strings.TrimSpace(name)) {
	case "", "unrated":
		return Unrated, nil
	case "low", "info":
		return Low, nil
	case "medium", "moderate", "warning":
		return Medium, nil
	case "high", "error":
		return High, nil
	case "critical":
		return Critical, nil
	}
	return Unrated, fmt.Errorf("unknown severity %q: use low, medium, high or critical", name)
}

// Reaches reports whether a min_severity of least keeps a finding of this
// severity. Unrated findings are always kept, since they may be severe.
func (s Severity) Reaches(least Severity) bool { return s == Unrated || s >= least }

// String returns the severity's name, in lower case.
func (s Severity) String() string { return severityNames[s] }

// MarshalText writes the severity's name.
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads what ParseSeverity reads.
func (s *Severity) UnmarshalText(text []byte) (err error) {
	*s, err = ParseSeverity(string(text))
	return err
}
