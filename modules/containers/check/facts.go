package check

import (
	"path"
	"strings"

	"cordon/modules/sdk"
)

// A Fact is one setting, such as an image or a port.
type Fact struct {
	// Path is left for the caller. Subject is empty in a Dockerfile's unnamed stage.
	Path, Subject, Setting, Value string
}

// note leaves out a value that is empty.
func (s subject) note(setting, value string) {
	if value != "" && len(s.Facts) < maxFindings {
		s.Facts = append(s.Facts, Fact{"", sdk.Clip(s.name, maxText), setting, sdk.Clip(value, maxText)})
	}
}

// noteSettings tells of the stage that runs. Beside an entrypoint, which may be the base image's, CMD is its arguments.
func (b *build) noteSettings() {
	last := b.current
	b.note("working directory", last.folder)
	b.note("port", last.ports)
	b.note("user", last.user)
	b.note("entrypoint", last.entrypoint)
	if last.entrypoint == "" && !strings.HasPrefix(last.command, "-") {
		b.note("command", last.command)
	}
}

// enter follows WORKDIR.
func (s *stage) enter(folder string) {
	if !path.IsAbs(folder) {
		folder = path.Join(s.folder, folder)
	}
	s.folder = sdk.Clip(folder, maxText)
}

// program returns the words of a command that say what runs. Its variables and arguments could be secrets.
func program(command []word) string {
	isSeparator := func(r rune) bool { return strings.ContainsRune("[], \t", r) }
	var words []string
	for _, w := range command {
		words = append(words, strings.FieldsFunc(w.text, isSeparator)...)
	}
	shown := min(len(words), 1)
	switch {
	case shown > 0 && strings.Contains(words[0], "="):
		shown = 0
	case len(words) > 2 && words[1] == "-m" && strings.Contains(words[0], "python"):
		shown = 3
	}
	if shown < len(words) {
		words = append(words[:shown], "…")
	}
	return strings.Join(words, " ")
}
