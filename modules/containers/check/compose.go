package check

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"cordon/modules/internal/yamltree"
	"cordon/modules/sdk/finding"
)

var (
	privileged       = rule{"privileged", finding.Critical, privilegedPod.fix}
	sharedNamespace  = rule{"host-namespace", finding.High, hostNamespaces.fix}
	extraCapability  = rule{"added-capability", finding.High, "Remove it from cap_add"}
	unconfined       = rule{"unconfined", finding.High, "Remove it from security_opt"}
	sensitiveMount   = rule{"sensitive-mount", finding.High, "Mount only the files that the service needs"}
	rootInCompose    = rule{"root-user", finding.High, "Set user to one other than root"}
	sensitiveFolders = strings.Fields("/etc /proc /sys /dev /boot /root /home /var/lib/docker /etc/shadow ~ ~/.ssh ~/.aws ~/.kube")
)

// isCompose tells a Compose file from the many others that have a "services" key.
func isCompose(name string, document yamltree.Node) bool {
	for _, service := range document.Get("services").Members() {
		if strings.Contains(strings.ToLower(path.Base(name)), "compose") || service.Get("image").Text() != "" || service.Get("build").Exists() {
			return !document.Get("kind").Exists()
		}
	}
	return false
}

func (r *Report) compose(document yamltree.Node) {
	for name, service := range document.Get("services").Members() {
		r.Services++
		subject{r, "service/" + name}.service(service)
	}
}

// setting gives a value as Compose would with no variable set.
func setting(n yamltree.Node) string { return expand(n.Text(), nil) }

// judged is setting for a value that a rule depends on. One that a variable decides is named as not checked, and is "".
func (s subject) judged(key string, n yamltree.Node) string {
	if strings.Contains(setting(n), "$") {
		s.skip(fmt.Errorf("line %d: %s comes from a variable", n.Line, key))
		return ""
	}
	return setting(n)
}

func (s subject) service(n yamltree.Node) {
	// Beside "build", the image is the name of what gets built.
	if image := n.Get("image"); !n.Get("build").Exists() {
		s.image(setting(image), image.Line)
	}
	if user := n.Get("user"); isRoot(s.judged("user", user)) {
		s.flag(rootInCompose, user.Line, "Runs as root")
	}
	if on := n.Get("privileged"); isTrue(on) || s.judged("privileged", on) == "true" {
		s.flag(privileged, on.Line, "privileged is true")
	}
	s.forbid(runtimeSocket, n, "use_api_socket")
	for _, key := range []string{"network_mode", "pid", "ipc", "uts", "userns_mode", "cgroup"} {
		if mode := n.Get(key); s.judged(key, mode) == "host" {
			s.flag(sharedNamespace, mode.Line, "%s is host", key)
		}
	}
	for capability := range n.Get("cap_add").Items() {
		// Docker grants NET_RAW anyway.
		name := strings.TrimPrefix(strings.ToUpper(s.judged("cap_add", capability)), "CAP_")
		if name != "" && name != "NET_RAW" && !isOneOf(name, defaultCapabilities...) {
			s.flag(extraCapability, capability.Line, "Adds capability %s", name)
		}
	}
	for option := range n.Get("security_opt").Items() {
		text := s.judged("security_opt", option)
		if strings.HasSuffix(text, "unconfined") || isOneOf(text, "label:disable", "label=disable") {
			s.flag(unconfined, option.Line, "Sets %s", text)
		}
	}
	for volume := range n.Get("volumes").Items() {
		s.mount(volume)
	}
	s.publishedPorts(n.Get("ports"))
	s.variables(n.Get("environment"))
	s.variables(n.Get("build", "args"))
}

// sourceOf reads SOURCE:TARGET:MODE, where the source may open with a drive. C:/data alone is a volume named C.
func sourceOf(volume string) string {
	source, rest, _ := strings.Cut(volume, ":")
	folder, target, _ := strings.Cut(rest, ":")
	if len(source) == 1 && strings.ContainsAny(target, `/\`) {
		return source + ":" + folder
	}
	return source
}

// windowsSystem is a whole drive or its system folders, as Windows, WSL and Docker Desktop name them.
var windowsSystem = regexp.MustCompile(
	`^([a-z]:|(/mnt|/host_mnt|/run/desktop/mnt/host)/[a-z]|/c)(/(windows(/.*)?|users(/[^/]+)?|programdata))?$`)

func isWindowsSystem(source string) bool {
	return windowsSystem.MatchString(path.Clean(strings.ToLower(strings.ReplaceAll(source, `\`, "/"))))
}

// variables reads both of Compose's forms: a mapping, and a list of NAME=value.
func (s subject) variables(n yamltree.Node) {
	for name, value := range n.Members() {
		s.variable(name, setting(value), value.Line)
	}
	for item := range n.Items() {
		name, value, _ := strings.Cut(setting(item), "=")
		s.variable(name, value, item.Line)
	}
}
