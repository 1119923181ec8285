package files

import (
	"cmp"
	"fmt"
	"path"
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
	switch found := Of(c).namesakes(wrong); {
	case len(found) == 1:
		return fmt.Sprintf(`. Call %s again with the same arguments and the %s "%s"`, c.Tool, argument.Name, found[0])
	case len(found) > 1:
		return fmt.Sprintf(". Call %s again with one of these paths: %s", c.Tool, strings.Join(found, ", "))
	case argument.Required:
		return ". Call list_files to see what there is"
	case argument.Name == "path":
		return fmt.Sprintf(`. For all files, call %s again with the same arguments and the path "."`, c.Tool)
	default:
		return fmt.Sprintf(". Call %s again without %s", c.Tool, argument.Name)
	}
}

// namesakes returns the first few paths that end in the same name as a wrong one, in any case.
// If there is none, it returns those whose names differ only after a dot.
func (s *Session) namesakes(wrong string) []string {
	const most = 5
	name := fold(path.Base(strings.ReplaceAll(lostBackslashes.Replace(strings.Trim(wrong, "\"'` ")), `\`, "/")))
	var same, similar []string
	w := &Walk{SkipVCS: true, Visit: func(e *Entry) bool {
		switch other := fold(e.name); {
		case other == name:
			same = append(same, trail.Clip(e.Path, 300))
		case stem(other) == stem(name) && len(similar) < most:
			similar = append(similar, trail.Clip(e.Path, 300))
		}
		return len(same) < most
	}}
	_ = s.Walk("", w) // the advice is only shorter for it
	if same == nil {
		return similar
	}
	return same
}

// stem is a name up to its first dot, unless that opens it.
func stem(name string) string {
	before, _, _ := strings.Cut(name, ".")
	return cmp.Or(before, name)
}
