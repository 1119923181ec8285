package abi

import (
	"cmp"
	"slices"
)

// MaxReadBytes is the most that one read returns.
const MaxReadBytes = 4 << 20

// Selection chooses the files of a listing or a scan.
type Selection struct {
	// Set names the data set, for the data functions.
	Set string `json:"set,omitempty"`
	// Path is a file or folder. Empty means every root.
	Path string `json:"path,omitempty"`
	// Depth limits the walk: 1 is a folder's own entries, 0 is no limit.
	Depth int `json:"depth,omitempty"`
	// Include and Exclude are the sizes of two Tables that open the body, in
	// that order. They match paths relative to Path; an excluded folder is
	// not entered.
	Include int `json:"include,omitempty"`
	Exclude int `json:"exclude,omitempty"`
	// SkipVCS leaves out version-control folders.
	SkipVCS bool `json:"skip_vcs,omitempty"`
	// Archives says which zip and tar files are folders. Empty means none.
	Archives Entering `json:"archives,omitempty"`
	// Encoding is how a scan reads text: see ReadRequest.
	Encoding string `json:"encoding,omitempty"`
	// Cursor continues an earlier request; only Set is then read.
	Cursor int `json:"cursor,omitempty"`
	// Want is how many rows to gather before returning. 0 is a full batch.
	Want int `json:"want,omitempty"`
}

// Entering says which archives a walk enters.
type Entering string

// The choices of archives.
const (
	// EnterNamed enters one that Path names. Those under Path are entries, and gaps.
	EnterNamed Entering = "named"
	// EnterAll also enters those under Path that are named like archives.
	EnterAll Entering = "all"
)

// ListRequest asks for the entries under a path, depth first and by name.
type ListRequest struct {
	Selection
	// NamesOnly leaves sizes and times at zero, which is faster.
	NamesOnly bool `json:"names_only,omitempty"`
	// Self describes the path itself instead of what is under it.
	Self bool `json:"self,omitempty"`
	Payload
}

// ScanRequest asks for the lines that a Table accepts. The table ends the body.
type ScanRequest struct {
	Selection
	// Count replaces the lines that surely match with one count for each file.
	Count bool `json:"count,omitempty"`
	// Sample is how many lines a count still returns as rows.
	Sample int64 `json:"sample,omitempty"`
	// From, if it has a path, leaves out all that comes before it. Its file's lines are numbered from there.
	From Place `json:"from,omitzero"`
	// End, if not 0, leaves out the lines of each file that start there or later.
	End int64 `json:"end,omitempty"`
	// MaxText is the most text to return of each line, around the match.
	MaxText int `json:"max_text,omitempty"`
	// BeyondASCII says that a match can depend on which other character some bytes
	// stand for. Files that are not valid in their encoding are then reported.
	BeyondASCII bool `json:"beyond_ascii,omitempty"`
	// Hints let the host skip text that cannot match.
	Hints []Hint `json:"hints,omitempty"`
	Payload
}

// A Place in a scan comes before the lines of a file's text that start at Offset or later.
type Place struct {
	Path   string `json:"path,omitempty"`
	Offset int64  `json:"offset,omitempty"`
	// Lines is how many lines of the file the scan has passed. It means nothing when only counting.
	Lines int64 `json:"lines,omitempty"`
}

// MaxOffset is past the end of any file.
const MaxOffset = 1 << 62

// A Hint is a fact that holds for every match. A false hint loses matches and
// harms nothing else.
type Hint struct {
	Kind   HintKind `json:"kind"`
	Data   []byte   `json:"data"`
	Length int      `json:"length,omitempty"`
	// Reach, if not 0, says that the fact lies within a match's first Reach
	// bytes, and that the table may be started in the middle of a line.
	Reach int `json:"reach,omitempty"`
}

// HintKind says how to read a Hint.
type HintKind string

// The kinds of hint.
const (
	// HintBytes: a match holds every byte of Data.
	HintBytes HintKind = "bytes"
	// HintWords: Data is strings of Length bytes, end to end, and a match holds
	// one of them, apart from ASCII case.
	HintWords HintKind = "words"
	// HintRun: a match holds Length consecutive bytes that are all in Data.
	HintRun HintKind = "run"
	// HintColumns: a match holds Length consecutive bytes that one of eight
	// alternatives allows. Data has 32 bytes for each position: the alternatives,
	// a bit each, that allow each value of a byte's low half, and then of its high half.
	HintColumns HintKind = "columns"
)

// MaxColumns is the greatest Length of a HintColumns.
const MaxColumns = 32

// Batch is part of a listing or a scan. Its body holds the rows.
type Batch struct {
	// Cursor fetches the next batch. It is 0 after the last.
	Cursor   int      `json:"cursor,omitempty"`
	Coverage Coverage `json:"coverage"`
	Payload
}

// Coverage says what a walk has covered and skipped so far.
type Coverage struct {
	// Files and Bytes count what a scan has read.
	Files int   `json:"files,omitempty"`
	Bytes int64 `json:"bytes,omitempty"`

	Binary     int `json:"binary,omitempty"`
	Withheld   int `json:"withheld,omitempty"`
	Protected  int `json:"protected,omitempty"`
	VCS        int `json:"vcs,omitempty"`
	Links      int `json:"links,omitempty"`
	Special    int `json:"special,omitempty"`
	Excluded   int `json:"excluded,omitempty"`
	Unreadable int `json:"unreadable,omitempty"`
	// OnlineOnly counts those of the unreadable that a cloud drive would have to download.
	OnlineOnly int `json:"online_only,omitempty"`
	// FirstBinary names the first of the binary files.
	FirstBinary string `json:"first_binary,omitempty"`
	// Problems names the first few unreadable paths, with the cause.
	Problems []string `json:"problems,omitempty"`
	// Archives names those that were not entered, and Misread the files whose bytes contradict
	// their reading. Each holds up to MaxNamed, and one more if there are more.
	Archives []string  `json:"archives,omitempty"`
	Misread  []Misread `json:"misread,omitempty"`

	// TimedOut is set when the deadline ended the walk, at Reached.
	TimedOut bool   `json:"timed_out,omitempty"`
	Reached  string `json:"reached,omitempty"`
	// Passed is where the rows end, for a scan that has timed out or has an End. Another can go on From there.
	Passed Place `json:"passed,omitzero"`
}

// MaxNamed is how many archives, and how many misread files, are worth naming.
const MaxNamed = 5

// Misread is a file that is not all in the encoding in which it was read.
type Misread struct {
	Path string `json:"path"`
	// Try is the encoding that would read the rest.
	Try string `json:"try"`
}

func appendNamed[T comparable](named, more []T) []T {
	for _, one := range more {
		if len(named) <= MaxNamed && !slices.Contains(named, one) {
			named = append(slices.Clip(named), one)
		}
	}
	return named
}

// Add accumulates another part of the same walk.
func (c *Coverage) Add(o Coverage) {
	c.Files += o.Files
	c.Bytes += o.Bytes
	c.Binary += o.Binary
	c.Withheld += o.Withheld
	c.Protected += o.Protected
	c.VCS += o.VCS
	c.Links += o.Links
	c.Special += o.Special
	c.Excluded += o.Excluded
	c.Unreadable += o.Unreadable
	c.OnlineOnly += o.OnlineOnly
	c.FirstBinary = cmp.Or(c.FirstBinary, o.FirstBinary)
	const maxProblems = 3
	c.Problems = append(c.Problems, o.Problems[:max(0, min(len(o.Problems), maxProblems-len(c.Problems)))]...)
	c.Archives = appendNamed(c.Archives, o.Archives)
	c.Misread = appendNamed(c.Misread, o.Misread)
	c.TimedOut = c.TimedOut || o.TimedOut
	if o.Reached != "" {
		c.Reached = o.Reached
	}
	if o.Passed.Path != "" {
		c.Passed = o.Passed
	}
}

// ReadRequest reads part of a file, named by Path or by Handle.
type ReadRequest struct {
	Set    string `json:"set,omitempty"`
	Path   string `json:"path,omitempty"`
	Handle int    `json:"handle,omitempty"`
	// Unpack opens what a gzip, zstd, xz or bzip2 file unpacks to, and any other file as it is.
	// Text also turns that into UTF-8. Offsets then count bytes of the outcome.
	Unpack bool `json:"unpack,omitempty"`
	Text   bool `json:"text,omitempty"`
	// Encoding is the WHATWG name of the text's encoding. Empty means that of its byte-order
	// mark, or else UTF-8. Without Text, the request only checks the name.
	Encoding string `json:"encoding,omitempty"`
	// Keep returns a handle for further reads.
	Keep bool `json:"keep,omitempty"`
	// Offset counts from the end if it is negative.
	Offset int64 `json:"offset,omitempty"`
	// Line, in place of Offset, starts at that line, counted from 1.
	Line   int64 `json:"line,omitempty"`
	Length int   `json:"length,omitempty"`
}

// ReadResponse describes a file. Its body holds the bytes read.
type ReadResponse struct {
	Handle int    `json:"handle,omitempty"`
	Path   string `json:"path"`
	// Size is the size on disk, and Modified is in Unix nanoseconds.
	Size     int64 `json:"size"`
	Modified int64 `json:"modified"`
	Offset   int64 `json:"offset,omitempty"`
	EOF      bool  `json:"eof,omitempty"`
	// Decoded names what was undone, if anything, such as "gzip" or "gzip, UTF-16".
	Decoded string `json:"decoded,omitempty"`
	// Stream says that going backwards is slow: the file was decoded, or lies in a zip archive.
	Stream bool `json:"stream,omitempty"`
	Binary bool `json:"binary,omitempty"`
	// Archive marks a zip or tar file. It has no text, and if it is compressed it is not unpacked.
	Archive bool `json:"archive,omitempty"`
	// Misread has the file if what was read of it so far contradicts its encoding.
	Misread []Misread `json:"misread,omitempty"`
	// Cut is why the text ends early, as in a damaged gzip file.
	Cut string `json:"cut,omitempty"`
	Payload
}

// CloseRequest releases a handle or a cursor.
type CloseRequest struct {
	Handle int `json:"handle"`
}

// HashRequest asks for the digests of a whole file.
type HashRequest struct {
	Path string `json:"path"`
	// Algorithm is sha256, md5, sha1, sha512 or all.
	Algorithm string `json:"algorithm"`
}

// Digests are a file's digests, in lower-case hexadecimal.
type Digests struct {
	Path   string `json:"path"`
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256,omitempty"`
	MD5    string `json:"md5,omitempty"`
	SHA1   string `json:"sha1,omitempty"`
	SHA512 string `json:"sha512,omitempty"`
}

// DataSet returns the data set that a request is about.
func (s Selection) DataSet() string { return s.Set }

// DataSet returns the data set that a request is about.
func (r ReadRequest) DataSet() string { return r.Set }
