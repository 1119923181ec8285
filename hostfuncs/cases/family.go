package cases

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/files"
	"cordon/hostfuncs/statefile"
	"cordon/hostfuncs/trail"
)

// Family is the capabilities that reach the calling agent's cases. Callers without a token count as one agent.
var Family = hostfuncs.Table{
	hostfuncs.Define(abi.CasesRead, hostfuncs.SeesContent|hostfuncs.OpensFiles, hostfuncs.Descriptor{
		Reach: hostfuncs.Always("the calling agent's cases, but for evidence from outside the roots"),
		Funcs: []hostfuncs.Func{
			hostfuncs.Handle("cases_list", "List the calling agent's cases.", list),
			hostfuncs.Handle("cases_read", "Read a page of one of the calling agent's cases.", read),
		},
	}),
	hostfuncs.Define(abi.CasesWrite, hostfuncs.Writes|hostfuncs.SeesMetadata|files.Opening, hostfuncs.Descriptor{
		Reach: hostfuncs.Always("the calling agent's cases, to add to them; digests of files under the roots"),
		Rules: func(s *hostfuncs.Settings) hostfuncs.Rules { return hostfuncs.Rules{Read: s.Files.Roots} },
		Funcs: []hostfuncs.Func{
			hostfuncs.Handle("cases_add", "Append notes and evidence to one of the calling agent's cases.", add),
		},
		Tidy: tidy,
	}),
}

func storeOf(c *hostfuncs.Call) Store { return StoreIn(c.Env.DataDir()) }

func list(c *hostfuncs.Call, _ abi.Empty) (abi.Cases, error) {
	if c.Operator {
		return storeOf(c).List()
	}
	return storeOf(c).list(digest(c.Agent))
}

// Everything is the operator's Sight.
func Everything(real string) (string, bool) { return filepath.ToSlash(real), true }

func read(c *hostfuncs.Call, r abi.CaseRequest) (abi.CasePage, error) {
	owner, sight := c.Agent, files.Of(c).WouldShow
	if c.Operator {
		owner, sight = r.Owner, Everything
	}
	c.Trail.Update(func(d *trail.Details) { d.Case = ID(owner, r.Case) })
	return storeOf(c).Read(owner, r, sight)
}

// isName is written out, since as a regular expression it would cost every start a millisecond and 2.5 MB.
func isName(name string) bool {
	const longest = 64
	for at, r := range name {
		mayFollow := unicode.IsMark(r) || strings.ContainsRune("._-", r)
		if !unicode.In(r, unicode.Letter, unicode.Number) && (at == 0 || !mayFollow) {
			return false
		}
	}
	return name != "" && utf8.RuneCountInString(name) <= longest
}

func add(c *hostfuncs.Call, r abi.CaseChange) (changed abi.CaseChanged, err error) {
	if err := check(r); err != nil {
		return changed, err
	}
	session, real := files.Of(c), map[string]abi.CaseFile{"": {}}
	for _, e := range r.Entries {
		if _, known := real[e.Path]; known {
			continue
		}
		d, realPath, err := session.HashAndLocate(abi.HashRequest{Path: e.Path, Algorithm: "sha256"})
		if err != nil {
			return abi.CaseChanged{}, err
		}
		real[e.Path] = abi.CaseFile{Path: realPath, Size: d.Bytes, SHA256: d.SHA256}
		changed.Files = append(changed.Files, abi.CaseFile{Path: d.Path, Size: d.Bytes, SHA256: d.SHA256})
	}
	details := trail.Details{Case: ID(c.Agent, r.Case), Files: len(changed.Files)}
	c.Trail.Update(func(d *trail.Details) { d.Case = details.Case })
	announce := func() error { return c.Env.Announce("case.add", c.Caller, details) }
	line := encodeChange(c.Scope.Module, r.Entries, real)
	changed.Opened, err = storeOf(c).add(c.Ctx, c.Agent, r.Case, line, announce)
	return changed, err
}

func check(r abi.CaseChange) error {
	switch {
	case !isName(r.Case):
		return abi.Errorf(abi.Invalid, "a case's name has up to 64 letters, digits, dots, dashes and underscores")
	case len(r.Entries) == 0 || len(r.Entries) > abi.MaxCaseEntries:
		return abi.Errorf(abi.Invalid, "a change has from 1 to %d entries", abi.MaxCaseEntries)
	}
	for _, e := range r.Entries {
		switch text := e.Facts + e.Record; {
		case len(text) > abi.MaxCaseEntryBytes:
			return abi.Errorf(abi.TooLarge, "an entry may have %d KiB", abi.MaxCaseEntryBytes>>10)
		case strings.ContainsAny(text, "\t\r\n"):
			return abi.Errorf(abi.Invalid, "an entry's text may have no tab or line break")
		}
	}
	return nil
}

// tidy removes the drafts of new cases that a killed process left. It takes the lock only if there are any.
func tidy(s *hostfuncs.Settings) {
	folder := StoreIn(s.DataDir()).Folder
	entries, _ := os.ReadDir(folder) // with no folder there is nothing to tidy
	for _, entry := range entries {
		if statefile.IsDraft(entry.Name()) {
			remove := func() error { return os.Remove(filepath.Join(folder, entry.Name())) }
			_ = statefile.Locked(context.Background(), folder, remove) // its writer may have finished with it
		}
	}
}
