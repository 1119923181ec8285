package abi

// Limits on what cases hold.
const (
	// MaxCaseEntries is the most that one change adds, and MaxCaseEntryBytes the most that one entry has.
	MaxCaseEntries    = 200
	MaxCaseEntryBytes = 256 << 10
)

// CaseHeader describes one case. Times are milliseconds since 1970.
type CaseHeader struct {
	Name string `json:"name"`
	// Owner is the agent that opened it, and is empty for a caller without a token.
	Owner  string `json:"owner,omitempty"`
	Opened int64  `json:"opened"`
	Bytes  int64  `json:"bytes"`
}

// Cases lists the caller's cases, by name.
type Cases struct {
	Cases []CaseHeader `json:"cases,omitempty"`
	// Unreadable has the reason for each further case that cannot be opened.
	Unreadable []string `json:"unreadable,omitempty"`
}

// CaseChange adds entries to one of the caller's cases, all or none, and opens the case if it is new.
type CaseChange struct {
	Case    string      `json:"case"`
	Entries []CaseEntry `json:"entries"`
}

// CaseEntry is a note or a piece of evidence. Facts and Record are the module's own text, with no tab or line break.
type CaseEntry struct {
	// Path, for evidence, is its file under the roots. The host notes where that is, its size and its SHA-256.
	Path   string `json:"path,omitempty"`
	Facts  string `json:"facts"`
	Record string `json:"record,omitempty"`
}

// CaseChanged answers a change.
type CaseChanged struct {
	// Opened says that the case is new.
	Opened bool `json:"opened,omitempty"`
	// Files has each different file of the entries, in their order.
	Files []CaseFile `json:"files,omitempty"`
}

// CaseFile is a file as it was when evidence was taken from it.
type CaseFile struct {
	Path   string `json:"path"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

// CaseRequest asks for a page of one of the caller's cases.
type CaseRequest struct {
	Case string `json:"case"`
	// Owner is for the operator, who reads every agent's cases. From anyone else it is ignored.
	Owner string `json:"owner,omitempty"`
	// From is 0, or an earlier page's Next.
	From int64 `json:"from,omitempty"`
	// Records asks for each entry's Record too.
	Records bool `json:"records,omitempty"`
}

// CasePage has, in its body, a line for each entry, oldest first. Tabs part its fields: when it was added, in
// milliseconds; the module that added it; its file's place in Files, from 1, or 0; its Facts; and its Record.
type CasePage struct {
	Header CaseHeader `json:"header"`
	Files  []CaseFile `json:"files,omitempty"`
	// Hidden counts the entries left out because their file is outside the caller's roots, or withheld.
	Hidden int `json:"hidden,omitempty"`
	// Damaged counts the changes that fail their checksum.
	Damaged int `json:"damaged,omitempty"`
	// Next is 0 on the last page.
	Next int64 `json:"next,omitempty"`
	Payload
}
