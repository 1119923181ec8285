package check

import (
	"slices"
	"strings"

	"cordon/modules/internal/yamltree"
	"cordon/modules/sdk/finding"
)

const narrowRole = "Name only the verbs and resources that are needed"

var (
	adminForAll    = rule{"rbac/everyone", finding.Critical, "Bind the role to named users or service accounts"}
	roleForAll     = rule{adminForAll.name, finding.High, adminForAll.fix}
	clusterAdmin   = rule{"rbac/cluster-admin", finding.High, "Bind a role that has only what is needed"}
	wildcardRole   = rule{"rbac/wildcard", finding.High, narrowRole}
	roleEscalation = rule{"rbac/escalation", finding.High, narrowRole}
	allSecrets     = rule{"rbac/secrets", finding.Medium, "Use a Role in one namespace, or list resourceNames"}
)

// everyone has the names that stand for anybody who can reach the cluster, or who has any account in it.
var everyone = strings.Fields("system:anonymous system:unauthenticated system:authenticated system:serviceaccounts")

// publicRoles are those that Kubernetes itself gives to everyone.
var publicRoles = strings.Fields(`system:public-info-viewer system:discovery system:basic-user
	system:service-account-issuer-discovery system:cluster-trust-bundle-discovery`)

func (s subject) binding(n yamltree.Node) {
	role := n.Get("roleRef", "name").Text()
	for holder := range n.Get("subjects").Items() {
		name := holder.Get("name").Text()
		switch isEveryone := slices.Contains(everyone, name); {
		case isEveryone && isOneOf(role, "cluster-admin", "admin", "edit"):
			s.flag(adminForAll, holder.Line, "Gives %s to %s", role, name)
		case isEveryone && !slices.Contains(publicRoles, role):
			s.flag(roleForAll, holder.Line, "Gives %s to %s", role, name)
		case role == "cluster-admin" && name != "system:masters":
			s.flag(clusterAdmin, holder.Line, "Gives cluster-admin to the %s %s", holder.Get("kind").Text(), name)
		}
	}
}

func (s subject) role(n yamltree.Node) {
	for grant := range n.Get("rules").Items() {
		has := func(list string, wanted ...string) bool {
			for item := range grant.Get(list).Items() {
				if item.Text() == "*" || slices.Contains(wanted, item.Text()) {
					return true
				}
			}
			return false
		}
		isCore, isRBAC := has("apiGroups", ""), has("apiGroups", "rbac.authorization.k8s.io")
		switch {
		case grant.Get("resourceNames").Exists():
		case (isCore || isRBAC) && has("resources") && has("verbs"):
			s.flag(wildcardRole, grant.Line, "Allows every verb on every resource")
		case isRBAC && has("resources", "roles", "clusterroles") && has("verbs", "bind", "escalate"):
			s.flag(roleEscalation, grant.Line, "Can give itself any role")
		case isCore && has("resources", "users", "groups", "serviceaccounts") && has("verbs", "impersonate"):
			s.flag(roleEscalation, grant.Line, "Can act as any other account")
		case isCore && has("resources", "pods/exec", "nodes/proxy", "serviceaccounts/token") && has("verbs", "create"):
			s.flag(roleEscalation, grant.Line, "Can run commands in other pods, or take their accounts' tokens")
		case isCore && n.Get("kind").Text() == "ClusterRole" && has("resources", "secrets") &&
			has("verbs", "get", "list", "watch"):
			s.flag(allSecrets, grant.Line, "Can read every Secret wherever it is bound")
		}
	}
}
