// Package trail collects what the host observed during one call, for that
// call's audit record.
//
// Only host code writes to a trail. It holds paths, digests, counts and fixed
// codes, and has no field for content, patterns, values, tokens or a module's
// own text. A module chooses the paths it asks for, so their number and length
// are bounded.
package trail

import (
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// MaxPaths bounds each list of paths.
	MaxPaths = 16
	// MaxPathBytes bounds one recorded path.
	MaxPathBytes = 512
)

// Details is the "details" object of an audit record.
type Details struct {
	// Reason is a fixed code chosen by the host, such as "unknown_tool".
	Reason string `json:"reason,omitempty"`

	Path      string `json:"path,omitempty"`
	Algorithm string `json:"algorithm,omitempty"`
	Hash      string `json:"hash,omitempty"`
	Bytes     int64  `json:"bytes,omitempty"`
	Files     int    `json:"files,omitempty"`

	Touched []string `json:"touched,omitempty"`
	Refused []string `json:"refused,omitempty"`
	Missing []string `json:"missing,omitempty"`
	// These count the accesses that came after a list was full.
	TouchedMore int `json:"touched_more,omitempty"`
	RefusedMore int `json:"refused_more,omitempty"`
	MissingMore int `json:"missing_more,omitempty"`

	// Secret is a secret's random row id, never its name.
	Secret string `json:"secret,omitempty"`
	// Case is a case's id, which names its file. It is never the name that the agent chose.
	Case string `json:"case,omitempty"`
	// Subject is the agent that a change is about.
	Subject string `json:"subject,omitempty"`
	// Approval is the id of the approval that the call waited for or used.
	Approval string `json:"approval,omitempty"`
	// Tool and Expires are the tool that an approval is for, and when the request or the answer ends.
	Tool    string    `json:"tool,omitempty"`
	Expires time.Time `json:"expires,omitzero"`
}

// Trail collects Details. The zero value is ready, it is safe for concurrent
// use, and a nil Trail discards everything.
type Trail struct {
	mu      sync.Mutex
	details Details
}

// Touch notes a path that the call reached.
func (t *Trail) Touch(path string) {
	t.Update(func(d *Details) { note(&d.Touched, &d.TouchedMore, path) })
}

// Refuse notes a path or a name that the call was refused.
func (t *Trail) Refuse(path string) {
	t.Update(func(d *Details) { note(&d.Refused, &d.RefusedMore, path) })
}

// Miss notes a path that does not exist.
func (t *Trail) Miss(path string) {
	t.Update(func(d *Details) { note(&d.Missing, &d.MissingMore, path) })
}

// Update runs change with the trail locked.
func (t *Trail) Update(change func(*Details)) {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	change(&t.details)
}

// Merge adds what the broker observed of the same call.
func (t *Trail) Merge(other Details) {
	for _, path := range other.Touched {
		t.Touch(path)
	}
	for _, path := range other.Refused {
		t.Refuse(path)
	}
	for _, path := range other.Missing {
		t.Miss(path)
	}
	t.Update(func(d *Details) {
		d.Bytes += other.Bytes
		d.Files += other.Files
		d.TouchedMore += other.TouchedMore
		d.RefusedMore += other.RefusedMore
		d.MissingMore += other.MissingMore
	})
}

// Details returns a copy of what has been collected.
func (t *Trail) Details() (details Details) {
	t.Update(func(d *Details) {
		details = *d
		details.Path = Clip(d.Path, MaxPathBytes)
		details.Touched, details.Refused = slices.Clone(d.Touched), slices.Clone(d.Refused)
		details.Missing = slices.Clone(d.Missing)
	})
	return details
}

func note(list *[]string, more *int, path string) {
	path = Clip(path, MaxPathBytes)
	switch {
	case slices.Contains(*list, path):
	case len(*list) < MaxPaths:
		*list = append(*list, path)
	default:
		*more++
	}
}

// Clip shortens text to at most limit bytes. It drops the middle, because both
// the root and the file name of a path matter.
func Clip(text string, limit int) string {
	const mark = "…"
	if len(text) <= limit {
		return text
	}
	half := (limit - len(mark)) / 2
	return strings.ToValidUTF8(text[:half]+mark+text[len(text)-half:], "")
}
