package files

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
)

// Advise returns a sentence that names what a wrong path may have meant, to follow its error. It looks only
// under the module's roots, and only at names. The sentence is for the caller: no module sees it.
// argument is the parameter that gave the path. The call comes last, or a small model does not make it.
func Advise(c *hostfuncs.Call, wrong string, argument abi.Param) string {
	const patience = time.Second
	c.WrapUp, c.Trail = time.Now().Add(patience), nil
	again := abi.CorrectedCall + ": " + c.Tool
	switch found, hasFolder := Of(c).namesakes(wrong); {
	case hasFolder && len(found) > 0: // folders are often one to a host
		return ". That folder has no such file. These may be other evidence: " + strings.Join(found, ", ")
	case len(found) == 1:
		return fmt.Sprintf(`. Make %s with the same arguments and "%s": "%s"`, again, argument.Name, found[0])
	case len(found) > 1:
		return fmt.Sprintf(". Make %s with one of these paths: %s", again, strings.Join(found, ", "))
	case argument.Required:
		return fmt.Sprintf(`. Make %s: list_files with the path "."`, abi.CorrectedCall)
	case argument.Name == "path":
		return fmt.Sprintf(`. For all files, make %s with the same arguments and "path": "."`, again)
	default:
		return fmt.Sprintf(". Make %s without %s", again, argument.Name)
	}
}

// namesakes returns the first few paths that end in the same name as a wrong one, in any case.
// If there is none, it returns those whose names differ only after a dot.
// hasFolder reports that the wrong path's folder exists, and that all of those lie outside it.
func (s *Session) namesakes(wrong string) (found []string, hasFolder bool) {
	const most = 5
	wrong = strings.ReplaceAll(lostBackslashes.Replace(strings.Trim(wrong, "\"'` ")), `\`, "/")
	folder, name := path.Dir(wrong), fold(path.Base(wrong))
	var same, similar []string
	w := &Walk{SkipVCS: true, Visit: func(e *Entry) bool {
		hasFolder = hasFolder || e.Path == folder
		switch other := fold(e.name); {
		case other == name:
			same = append(same, trail.Clip(e.Path, 300))
		case stem(other) == stem(name) && len(similar) < most:
			similar = append(similar, trail.Clip(e.Path, 300))
		}
		return len(same) < most
	}}
	_ = s.Walk("", w) // the advice is only shorter for it
	if found = same; same == nil {
		found = similar
	}
	isInside := func(other string) bool { return strings.HasPrefix(other, folder+"/") }
	return found, hasFolder && !slices.ContainsFunc(found, isInside)
}

// stem is a name up to its first dot, unless that opens it.
func stem(name string) string {
	before, _, _ := strings.Cut(name, ".")
	return cmp.Or(before, name)
}
