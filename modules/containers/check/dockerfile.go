package check

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"cordon/modules/sdk"
	"cordon/modules/sdk/finding"
)

var (
	rootInImage = rule{"root-user", finding.High, "End with USER and a user other than root"}
	noUser      = rule{"root-user", finding.Medium, rootInImage.fix}
	unverified  = rule{"unverified-download", finding.Medium, "Check the download against a checksum before it is used"}
)

// IsDockerfile recognises Dockerfile, Dockerfile.prod, web.dockerfile and the same for Containerfile.
func IsDockerfile(file string) bool {
	name := strings.ToLower(path.Base(file))
	others := strings.Fields(".dockerignore .go .py .js .ts .rs .rb .java .cs .md .rst .html .json .yaml .yml .sh .vim .svg .png .gz")
	parts := strings.FieldsFunc(name, func(r rune) bool { return r == '.' || r == '-' || r == '_' })
	isMarker := func(part string) bool { return part == "dockerfile" || part == "containerfile" }
	return len(parts) > 0 && (isMarker(parts[0]) || isMarker(parts[len(parts)-1])) && !slices.Contains(others, path.Ext(name))
}

// stage is what a build stage hands on to those built from it.
type stage struct {
	user     string
	userLine int
	// These are only told of.
	folder, ports, command, entrypoint string
}

// build follows a Dockerfile from top to bottom.
type build struct {
	subject
	stages          map[string]*stage
	current         *stage
	fromLine        int
	global, defined map[string]string // variables before the first FROM, and since the last
}

// Dockerfile checks the text of a Dockerfile or Containerfile.
func Dockerfile(text []byte) Report {
	var r Report
	instructions, err := parseDockerfile(string(text))
	if err == nil && !slices.ContainsFunc(instructions, func(in instruction) bool { return in.keyword == "FROM" && len(in.words) > 0 }) {
		err = errors.New("it has no FROM")
	}
	if err != nil && hasTemplateTag(text) {
		err = errTemplate
	}
	if err != nil {
		return Report{Unchecked: err}
	}
	r.Dockerfiles = 1
	b := build{subject: subject{Report: &r}, stages: map[string]*stage{}, current: &stage{}, defined: map[string]string{}}
	for _, in := range instructions {
		b.follow(in)
	}
	b.noteSettings()
	// Only the last stage runs; the others may well build as root.
	switch user := b.current.user; {
	case user == "":
		b.flag(noUser, b.fromLine, "No USER, so it runs as root unless the base image sets one")
	case isRoot(user):
		b.flag(rootInImage, b.current.userLine, "Runs as root")
	case strings.HasPrefix(user, "$") || strings.HasPrefix(user, "{{"):
		r.skip(fmt.Errorf("line %d: the user comes from a variable", b.current.userLine))
	}
	return r
}

func (b *build) follow(in instruction) {
	flags := 0
	for flags < len(in.words) && strings.HasPrefix(in.words[flags].text, "--") {
		flags++
	}
	args := in.words[flags:]
	if len(args) == 0 {
		return
	}
	switch in.keyword {
	case "FROM":
		b.from(args, in.line)
	case "USER":
		b.current.user, b.current.userLine = expand(args[0].text, b.defined), in.line
	case "WORKDIR":
		b.current.enter(expand(args[0].text, b.defined))
	case "EXPOSE":
		for _, port := range args {
			b.current.ports = sdk.Clip(strings.TrimSpace(b.current.ports+" "+expand(port.text, b.defined)), maxText)
		}
	case "CMD":
		b.current.command = program(args)
	case "ENTRYPOINT":
		b.current.entrypoint = program(args)
	case "ENV", "ARG":
		b.define(in.keyword, args)
	case "ADD":
		verified := slices.ContainsFunc(in.words[:flags], func(w word) bool { return strings.HasPrefix(w.text, "--checksum") })
		if source := expand(args[0].text, b.defined); !verified && strings.HasPrefix(source, "http") && strings.Contains(source, "://") && !strings.Contains(source, ".git") {
			b.flag(unverified, in.line, "ADD fetches a URL with no --checksum")
		}
	case "RUN":
		b.run(args)
		// A here-document is the script if it stands alone or goes to a shell, and otherwise some program's input.
		if strings.HasPrefix(args[0].text, "<<") && len(args) == 1 || slices.ContainsFunc(args, isShell) {
			for _, command := range commandsOf(in.document) {
				b.run(command)
			}
		}
	case "VOLUME":
		for _, w := range args {
			if strings.HasSuffix(strings.Trim(w.text, "[],"), "/docker.sock") {
				b.flag(runtimeSocket, w.line, "Expects the Docker socket to be mounted")
			}
		}
	}
}

func (b *build) from(args []word, line int) {
	if b.global == nil {
		b.global = maps.Clone(b.defined)
	}
	image := expand(args[0].text, b.global)
	b.current, b.fromLine, b.name = &stage{}, line, ""
	base := b.stages[strings.ToLower(image)]
	if len(args) >= 3 && strings.EqualFold(args[1].text, "as") {
		b.name, b.stages[strings.ToLower(args[2].text)] = "stage/"+args[2].text, b.current
	}
	if base != nil {
		*b.current = *base
		return
	}
	clear(b.defined)
	if image != "scratch" {
		b.image(image, line)
	}
	if strings.Contains(image, "nonroot") || strings.Contains(image, "unprivileged") || strings.Contains(image, "rootless") {
		b.current.user = "nonroot"
	}
}

func (b *build) define(keyword string, args []word) {
	if keyword == "ENV" && !strings.Contains(args[0].text, "=") { // the old form: ENV NAME some value
		var value []string
		for _, w := range args[1:] {
			value = append(value, w.text)
		}
		args = []word{{args[0].text + "=" + strings.Join(value, " "), args[0].line}}
	}
	for _, w := range args {
		name, value, hasValue := strings.Cut(w.text, "=")
		if !hasValue {
			b.defined[name] = b.global[name]
			continue
		}
		b.variable(name, value, w.line)
		b.defined[name] = expand(value, b.defined)
	}
}
