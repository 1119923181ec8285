package check

import (
	"cmp"
	"fmt"
	"strings"

	"cordon/modules/internal/yamltree"
	"cordon/modules/sdk"
)

// templatePaths lead from an object to its pod. They go by shape and not by
// kind, so custom workloads such as Argo's Rollout are covered too.
var templatePaths = [][]string{
	{},                   // Pod
	{"spec", "template"}, // Deployment, StatefulSet, DaemonSet, ReplicaSet, ReplicationController, Job
	{"spec", "jobTemplate", "spec", "template"}, // CronJob
	{"template"}, // PodTemplate
}

var containerLists = []string{"initContainers", "containers", "ephemeralContainers"}

// object checks a Kubernetes object, or each one in a list.
func (r *Report) object(n yamltree.Node, depth int) {
	kind := n.Get("kind").Text()
	for _, list := range []yamltree.Node{n, n.Get("items"), n.Get("objects")} {
		for item := range list.Items() {
			r.object(item, depth+1)
		}
	}
	// The items of a typed list, such as PodList, leave their kind out.
	if kind == "" && (depth == 0 || !n.Get("metadata").Exists()) {
		return
	}
	name := cmp.Or(kind, "item") + "/" + cmp.Or(n.Get("metadata", "name").Text(), n.Get("metadata", "generateName").Text())
	if (subject{r, name}).access(kind, n) {
		r.AccessObjects++
		return
	}
	for _, keys := range templatePaths {
		if p := newPod(subject{r, name}, n.Get(keys...)); len(p.containers) > 0 {
			r.Workloads++
			p.check()
			return
		}
	}
	if isOneOf(kind, "Pod", "PodTemplate", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job", "CronJob") &&
		n.Get("apiVersion").Exists() && (depth == 0 || n.Get("metadata").Exists()) {
		r.skip(fmt.Errorf("line %d: a %s with no containers, such as a patch: check the built manifest", n.Line, kind))
	}
}

// access checks an object that says who can reach what. It reports whether the object is one.
func (s subject) access(kind string, n yamltree.Node) bool {
	switch {
	case isOneOf(kind, "RoleBinding", "ClusterRoleBinding"):
		s.binding(n)
	case isOneOf(kind, "Role", "ClusterRole"):
		s.role(n)
	case kind == "Service" && isOneOf(n.Get("spec", "type").Text(), "NodePort", "LoadBalancer"):
		s.exposedService(n.Get("spec"))
	default:
		return false
	}
	return true
}

type pod struct {
	subject
	metadata, spec, security yamltree.Node
	containers               []container
}

type container struct {
	subject
	node, security yamltree.Node
}

func newPod(s subject, template yamltree.Node) pod {
	p := pod{subject: s, metadata: template.Get("metadata"), spec: template.Get("spec")}
	p.security = p.spec.Get("securityContext")
	for _, list := range containerLists {
		for n := range p.spec.Get(list).Items() {
			if n.IsMap() {
				name := sdk.Clip(s.name, maxText) + "/" + n.Get("name").Text()
				p.containers = append(p.containers, container{subject{s.Report, name}, n, n.Get("securityContext")})
			}
		}
	}
	return p
}

func (p pod) check() {
	p.baseline()
	p.restricted()
	for _, c := range p.containers {
		image := c.node.Get("image")
		c.image(image.Text(), image.Line)
		for port := range c.node.Get("ports").Items() {
			c.note("port", port.Get("containerPort").Text())
		}
		for variable := range c.node.Get("env").Items() {
			value := variable.Get("value")
			c.variable(variable.Get("name").Text(), value.Text(), value.Line)
		}
		for _, setting := range c.security.Members() {
			if strings.Contains(setting.Text(), "{{") {
				c.skip(errTemplate)
			}
		}
	}
	for volume := range p.spec.Get("volumes").Items() {
		if source := volume.Get("hostPath", "path"); exposesRuntime(source.Text()) {
			p.flag(runtimeSocket, source.Line, "Mounts %s, and with it the container runtime's socket", source.Text())
		}
	}
}
