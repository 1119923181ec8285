package check

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"

	"cordon/modules/internal/yamltree"
)

var (
	// innermostVariable is ${NAME}, with any operator and operand, that holds no other in braces.
	innermostVariable = regexp.MustCompile(`\$\{(\w+)(?::?([-?+])([^{}]*))?\}`)
	homeFolder        = regexp.MustCompile(`^(?:\$(?:HOME|USERPROFILE)|/(?:home|Users)/\$USER)(/|$)`)
	workingFolder     = regexp.MustCompile(`^\$PWD(/|$)`)
	credentialFolder  = regexp.MustCompile(`/\.(?:ssh|aws|kube|azure|gnupg|docker|config/gcloud)(?:/|$)`)
)

// mount judges one of a service's volumes. A source that comes from a variable is judged by its default, by the
// rest of its path or by its target. If those do not settle it, it is named as unchecked.
func (s subject) mount(volume yamltree.Node) {
	written := cmp.Or(volume.Get("source").Text(), volume.Text())
	source, target := withDefaults(written), setting(volume.Get("target"))
	if !volume.IsMap() {
		both := source
		source = sourceOf(both)
		if source == both && !strings.HasPrefix(both, "$") {
			return // an anonymous volume
		}
		target, _, _ = strings.Cut(strings.TrimPrefix(both[len(source):], ":"), ":")
	}
	source = homeFolder.ReplaceAllString(source, "~$1")
	source = workingFolder.ReplaceAllString(source, ".$1")
	isUnknown := strings.Contains(source, "$") && volume.Get("type").Text() != "volume"
	switch {
	case exposesRuntime(source):
		s.flag(runtimeSocket, volume.Line, "Mounts %s, and with it the container runtime's socket", source)
	case isOneOf(path.Clean(source), sensitiveFolders...) || isWindowsSystem(source) || holdsCredentials(source):
		s.flag(sensitiveMount, volume.Line, "Mounts the host's %s", source)
	case !isUnknown:
	case exposesRuntime(path.Base(target)) && target != "/":
		s.flag(runtimeSocket, volume.Line, "Mounts %s at %s, as the container runtime's socket", source, target)
	case holdsCredentials(target):
		s.flag(sensitiveMount, volume.Line, "Mounts %s at %s, where credentials are kept", source, target)
	default:
		s.skip(fmt.Errorf("line %d: a mount's source comes from a variable", volume.Line))
	}
}

// withDefaults gives each variable its default, and writes one that has none as $NAME, which holds no colon.
func withDefaults(text string) string {
	const deepest = 4
	for range deepest {
		text = innermostVariable.ReplaceAllStringFunc(text, func(reference string) string {
			parts := innermostVariable.FindStringSubmatch(reference)
			if parts[2] == "-" && parts[3] != "" {
				return parts[3]
			}
			return "$" + parts[1]
		})
	}
	return text
}

// holdsCredentials recognises a user's folder of keys, or a file in one, outside the project.
func holdsCredentials(file string) bool {
	file = strings.ReplaceAll(file, `\`, "/")
	isPublic := path.Base(file) == "known_hosts" || path.Ext(file) == ".pub"
	return credentialFolder.MatchString(file) && !strings.HasPrefix(file, ".") && !isPublic
}
