// Package check reviews Dockerfiles, Compose files and Kubernetes manifests.
// It trusts nothing in them, and quotes no value that could be a secret.
package check

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"cordon/modules/internal/yamltree"
	"cordon/modules/sdk"
	"cordon/modules/sdk/finding"
	"cordon/modules/secrets/detect"
)

// Report is the outcome for one file. Its findings have no path.
type Report struct {
	Findings []finding.Finding
	// Dockerfiles, Services and Workloads count what was checked.
	Dockerfiles, Services, Workloads int
	// AccessObjects counts the Kubernetes roles, bindings and exposed Services.
	AccessObjects int
	// Facts say what each build or container runs, flawed or not.
	Facts []Fact
	// Unchecked says why a part of the file, or all of it, could not be checked.
	Unchecked error
}

// Add takes in another file's findings and counts.
func (r *Report) Add(other Report) {
	r.Findings = append(r.Findings, other.Findings...)
	r.Facts = append(r.Facts, other.Facts...)
	r.Dockerfiles += other.Dockerfiles
	r.Services += other.Services
	r.Workloads += other.Workloads
	r.AccessObjects += other.AccessObjects
}

var (
	// ErrStopped reports that the caller ran out of time or room.
	ErrStopped  = errors.New("a limit was reached")
	errTemplate = errors.New("a template: check its rendered output")
)

// maxFindings is far above what the largest real file gives.
const maxFindings = 100_000

// maxText keeps a long name in a file from crowding out a page.
const maxText = 160

// IsYAML recognises YAML and JSON by a file's name.
func IsYAML(file string) bool {
	return isOneOf(strings.ToLower(path.Ext(file)), ".yaml", ".yml", ".json")
}

// YAMLPattern matches a line of every YAML or JSON file that YAML has something to say about.
const YAMLPattern = `[cC]ontainers["']?\s*:|services["']?\s*:|NodePort|LoadBalancer|` +
	`kind["']?\s*:\s*["']?(\{\{|Pod|Deployment|\w+Set|\w*Job|ReplicationController|Role|ClusterRole)`

// YAML checks the Compose services and Kubernetes workloads in a YAML or JSON file, until stop says so.
func YAML(name string, text []byte, stop func() bool) Report {
	var r Report
	isTemplate := sync.OnceValue(func() bool { return hasTemplateTag(text) })
	for document, err := range yamltree.Documents(text) {
		switch {
		case stop():
			r.Unchecked = ErrStopped
			return r
		case err != nil && !errors.Is(err, yamltree.ErrAliasBomb) && isTemplate(), document.HasPlaceholder():
			r.skip(errTemplate)
		case err != nil:
			r.skip(err)
		case isCompose(name, document):
			r.compose(document)
		default:
			r.object(document, 0)
		}
	}
	return r
}

func hasTemplateTag(text []byte) bool {
	return bytes.Contains(text, []byte("{{")) || bytes.Contains(text, []byte("{%")) || bytes.Contains(text, []byte("<%"))
}

func (r *Report) skip(why error) { r.Unchecked = cmp.Or(r.Unchecked, why) }

// rule is a kind of finding.
type rule struct {
	name     string
	severity finding.Severity
	fix      string
}

// subject is a container, service or build stage that findings are about.
type subject struct {
	*Report
	name string
}

func (s subject) flag(r rule, line int, format string, args ...any) {
	if len(s.Findings) >= maxFindings {
		s.Unchecked = ErrStopped
		return
	}
	s.Findings = append(s.Findings, finding.Finding{
		Severity: r.severity, Rule: r.name, Line: line, Fix: r.fix,
		Subject: sdk.Clip(s.name, maxText), Message: sdk.Clip(fmt.Sprintf(format, args...), maxText),
	})
}

// The rules that the three formats share.
var (
	floatingImage = rule{"unpinned-image", finding.Medium, "Name a version tag, or better a digest (@sha256:...)"}
	runtimeSocket = rule{"docker-socket", finding.Critical, "Remove the mount: it gives root on the host, even when read-only"}
	secretInEnv   = rule{"secret-in-environment", finding.High, "Replace the secret, and supply it at run time from a secret store"}
)

// image notes a reference, and flags one that names no version. A version tag can be moved
// too, but nearly every file uses one, and flagging them all would bury the rest.
func (s subject) image(reference string, line int) {
	s.note("image", reference)
	if reference == "" || strings.Contains(reference, "@") {
		return
	}
	_, tag, _ := strings.Cut(path.Base(reference), ":")
	switch {
	case strings.Contains(cmp.Or(tag, path.Base(reference)), "$"), strings.Contains(reference, "{{"):
		s.skip(fmt.Errorf("line %d: the image comes from a variable, so its version is unknown", line))
	case tag == "":
		s.flag(floatingImage, line, "Image %s has no tag", reference)
	case strings.HasPrefix(tag, "latest") || !strings.ContainsAny(tag, "0123456789") && slices.ContainsFunc(strings.Split(tag, "-"), isChannel):
		s.flag(floatingImage, line, "Image %s follows a moving tag", reference)
	}
}

func isChannel(word string) bool {
	return slices.Contains(strings.Fields("latest stable edge main master dev develop nightly lts current mainline rolling alpine slim"), word)
}

// variable flags an environment variable that holds a secret in the clear.
func (s subject) variable(name, value string, line int) {
	// Here even "password" is a password: the container will use it as written.
	isWord := strings.Trim(strings.ToLower(value), "abcdefghijklmnopqrstuvwxyz") == ""
	isSwitch := slices.Contains(strings.Fields("true false yes no on off 0 1 none null"), strings.ToLower(value))
	literal := value != "" && !isSwitch && (isWord || !detect.IsPlaceholder(value))
	isURL := strings.Contains(value, "://")
	// SECRET_BACKEND and PASSWORD_MIN are settings.
	isSecretName := detect.KindOf(name) >= detect.Key && detect.KindOf(name[strings.LastIndexAny(name, "_.-")+1:]) != detect.Ordinary
	if literal && !isURL && isSecretName || len(detect.Find(detect.Line{Text: name + "=" + value})) > 0 {
		s.flag(secretInEnv, line, "%s=%s", detect.SafeName(name), detect.Mask(value))
	}
}

// exposesRuntime reports whether mounting a host path hands over a container runtime's control socket.
func exposesRuntime(source string) bool {
	source = path.Clean(strings.ReplaceAll(source, `\`, "/"))
	sockets := []string{"docker.sock", "docker.sock.raw", "docker_engine", "containerd.sock", "crio.sock", "podman.sock", "dockershim.sock", "cri-dockerd.sock"}
	folders := []string{"/", "/var", "/run", "/var/run", "/run/containerd", "/var/run/containerd", "/run/podman", "/run/crio", "/var/run/crio"}
	return slices.Contains(sockets, path.Base(source)) || slices.Contains(folders, source)
}

// isRoot reads "user" or "user:group".
func isRoot(user string) bool {
	user, _, _ = strings.Cut(user, ":")
	return user == "root" || strings.EqualFold(user, "ContainerAdministrator") || user != "" && strings.Trim(user, "0") == ""
}

// isTrue reads a boolean as YAML 1.1 does, which Kubernetes follows.
func isTrue(n yamltree.Node) bool {
	return isOneOf(strings.ToLower(n.Text()), "true", "yes", "on", "y")
}

func isFalse(n yamltree.Node) bool {
	return isOneOf(strings.ToLower(n.Text()), "false", "no", "off", "n")
}

func isOneOf(text string, allowed ...string) bool { return slices.Contains(allowed, text) }

// defaultCapabilities are those that the baseline standard lets a container add.
var defaultCapabilities = strings.Fields("AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT")

var variableReference = regexp.MustCompile(`\$(?:\$|(\w+)|\{(\w+)(?::?-([^{}]*))?\})`)

// expand fills in $NAME, ${NAME} and ${NAME:-default}, and leaves what it does not know.
func expand(text string, known map[string]string) string {
	const most = 4096 // or each ARG could double the one before
	if !strings.Contains(text, "$") || len(text) > most {
		return text
	}
	room := most
	return variableReference.ReplaceAllStringFunc(text, func(reference string) string {
		parts := variableReference.FindStringSubmatch(reference)
		value := cmp.Or(known[parts[1]+parts[2]], parts[3])
		if room -= len(value); room < 0 || value == "" {
			return reference
		}
		return value
	})
}
