package files

import (
	"context"
	"errors"
	"io/fs"
	"syscall"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
)

// A fault is why a path cannot be used.
type fault struct {
	// reason is its code in the audit log.
	reason string
	code   abi.Code
	// text reads on from the path.
	text string
}

func (f *fault) Error() string { return f.text }

var (
	errOutside   = &fault{"outside_roots", abi.Denied, "is outside the allowed roots"}
	errLinkOut   = &fault{"link_outside_roots", abi.Denied, "leads, through a link, outside the allowed roots"}
	errProtected = &fault{"protected", abi.Denied,
		"is protected: no tool can reach Cordon's own state, an MCP host's settings, /proc, /sys or /dev"}
	errWithheld = &fault{"withheld", abi.Denied, "is a credential file, which policy withholds; " +
		"it can be listed but not read. Only the operator can lift that, with files.allow_credentials"}
	errSpecial = &fault{"special_file", abi.Denied,
		"is not a regular file; pipes, sockets and devices are never opened"}
	errMoved = &fault{"root_moved", abi.Denied, "is under a root that is reached through a link " +
		"which policy did not name; the operator must give its real path and restart Cordon"}
	errBehindWall = &fault{"root_behind_wall", abi.Denied, "is in a root that was made, mounted or replaced " +
		"after Cordon started, so the kernel refuses it; restart Cordon"}
	errRootNotFolder = &fault{"root_not_folder", abi.Invalid, "is not a folder, so it cannot be a root"}
	errRootMissing   = &fault{"root_missing", abi.NotFound,
		"is in a root that does not exist; the operator must create it or correct the roots"}
	errMissing    = &fault{"missing", abi.NotFound, "does not exist"}
	errNotFolder  = &fault{"missing", abi.NotFound, "does not exist: part of it is a file, not a folder"}
	errFolder     = &fault{"folder", abi.Invalid, "is a folder; list_files shows what is in it"}
	errLinkLoop   = &fault{"link_loop", abi.Invalid, "has too many links, or a loop of them"}
	errAmbiguous  = &fault{"ambiguous_path", abi.Invalid, "exists in more than one root; give its absolute path"}
	errTooDeep    = &fault{"too_deep", abi.TooLarge, "is more than 256 folders deep"}
	errTooWide    = &fault{"too_wide", abi.TooLarge, "has more than 2,000,000 entries, or than fit the call's memory"}
	errOnlineOnly = &fault{"online_only", abi.Unavailable,
		"is online only, and reading it would download it; the user can have it kept on this device"}
	errChanged   = &fault{"changed", abi.Failed, "changed while it was being opened; try again"}
	errRewritten = &fault{"changed", abi.Failed,
		"changed while it was being read: it was truncated, rewritten or replaced. Ask again, or use a copy"}
)

// The faults of streams and archives.
var (
	errUnpacksTooLarge = &fault{"unpacks_too_large", abi.TooLarge,
		"unpacks to more than 256 MiB and 200 times its size, and was read up to there"}
	errMemberTooLarge = &fault{"unpacks_too_large", abi.TooLarge,
		"is not read: with it, its archive unpacks to more than 256 MiB and 200 times its size"}
	errNoMemory = &fault{"out_of_memory", abi.TooLarge,
		"cannot be decoded, because the tool ran out of memory; the operator can raise limits.memory_mib"}
	errTooManyMembers = &fault{"too_wide", abi.TooLarge,
		"is an archive with more members than fit the call's memory; unpack it, or raise limits.memory_mib"}
	errNoScratch = &fault{"no_scratch", abi.TooLarge, "was not unpacked to its end: Cordon's cache folder " +
		"is full or cannot be written, or the call has used its 8 GiB there. Unpack it first"}
	errArchive = &fault{"archive", abi.Invalid,
		"is an archive; list_files shows what is in it, unless it is inside another"}
	errInsideMember = &fault{"missing", abi.NotFound,
		"cannot be reached: part of it is a file in an archive, and an archive inside another is not entered"}
	errPastDamage    = &fault{"damaged", abi.Failed, "is not in the part of its archive that could be read"}
	errLinkInArchive = &fault{"link_in_archive", abi.Invalid, "is, or is behind, a link in an archive"}
	errEncrypted     = &fault{"encrypted", abi.Unavailable, "is encrypted; unpack it with its password first"}
	errMethod        = &fault{"packing_method", abi.Unavailable,
		"is packed in a way that Cordon does not read, such as Deflate64 or a sparse file; unpack it first"}
)

// classify gives any error from the disk a code, and a text without host paths.
func classify(err error) *fault {
	var f *fault
	var errno syscall.Errno
	switch {
	case errors.As(err, &f):
		return f
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return &fault{"deadline", abi.Timeout, "could not be finished within the time limit"}
	case errors.Is(err, fs.ErrPermission):
		return &fault{"no_permission", abi.Failed, "cannot be read: the operating system denies permission"}
	case errors.Is(err, fs.ErrNotExist):
		return errMissing
	case errors.As(err, &errno):
		err = errno
	}
	return &fault{"unreadable", abi.Failed, "cannot be read: " + err.Error()}
}

func cause(err error) string { return classify(err).text }

// refuse turns a failure into the error that the module sees, and notes its path for the audit log.
func (s *Session) refuse(path string, err error, advice string) *trail.Fault {
	f := classify(err)
	switch f.code {
	case abi.Denied:
		s.options.Trail.Refuse(path)
	case abi.NotFound:
		s.options.Trail.Miss(path)
	}
	message := trail.Clip(path, 300) + " " + f.text + advice
	return &trail.Fault{Reason: f.reason, Err: &abi.Error{Code: f.code, Message: message}}
}

// problem is the coverage of a path that could not be read.
func problem(path string, err error) abi.Coverage {
	if errors.Is(err, errOnlineOnly) {
		return abi.Coverage{Unreadable: 1, OnlineOnly: 1}
	}
	return abi.Coverage{Unreadable: 1, Problems: []string{trail.Clip(path, 200) + " " + cause(err)}}
}
