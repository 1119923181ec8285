package check

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const roles = `kind: ClusterRoleBinding
roleRef: {name: cluster-admin}
subjects:
- {kind: Group, name: "system:unauthenticated"} #! rbac/everyone
- {kind: ServiceAccount, name: default} #! rbac/cluster-admin
- {kind: Group, name: "system:masters"}
---
kind: RoleBinding
roleRef: {name: view}
subjects:
- {kind: Group, name: "system:authenticated"} #! rbac/everyone
- {kind: User, name: reader}
---
kind: ClusterRoleBinding
roleRef: {name: "system:discovery"}
subjects: [{kind: Group, name: "system:authenticated"}]
---
kind: ClusterRole
rules:
- {apiGroups: ["*"], resources: ["*"], verbs: ["*"]} #! rbac/wildcard
- {apiGroups: [shop.example], resources: ["*"], verbs: ["*"]}
- {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], verbs: [bind]} #! rbac/escalation
- {apiGroups: [""], resources: [users], verbs: [impersonate]} #! rbac/escalation
- {apiGroups: [""], resources: [pods/exec], verbs: [create]} #! rbac/escalation
- {apiGroups: [""], resources: [secrets], verbs: [list]} #! rbac/secrets
- {apiGroups: [""], resources: [secrets], verbs: [get], resourceNames: [own]}
- {apiGroups: [""], resources: [pods], verbs: [get, list]}
---
kind: Role
rules: [{apiGroups: [""], resources: [secrets], verbs: [get]}]
---
kind: Service
spec:
  type: LoadBalancer
  ports:
  - {port: 80, targetPort: 5432} #! published-database
  - {port: 443}
---
kind: Service
spec: {ports: [{port: 5432}]}
`

func TestRolesBindingsAndExposedServices(t *testing.T) {
	assert.Equal(t, 6, expect(t, roles, manifest).AccessObjects)
}

func TestPublishedDatabasesAndWindowsDrives(t *testing.T) {
	expect(t, `services:
  a:
    image: shop:1.2
    ports:
    - "15432:5432" #! published-database
    - 6379 #! published-database
    - 0.0.0.0:3306:3306/tcp #! published-database
    - {target: 27017, published: 27017} #! published-database
    - {target: 27017, host_ip: 127.0.0.1}
    - 127.0.0.1:5432:5432
    - "[::1]:5432:5432"
    - 5432:8080
    volumes:
    - C:\:/host #! sensitive-mount
    - d:/:/host:ro #! sensitive-mount
    - C:\Windows\System32:C:\host #! sensitive-mount
    - /mnt/c/Users:/users #! sensitive-mount
    - {type: bind, source: 'C:\', target: /host} #! sensitive-mount
    - C:\projects\shop:/app
    - c:/data:ro
`, manifest)
}

func TestDownloadsInHereDocumentsAndPowerShell(t *testing.T) {
	expect(t, `FROM debian:12
RUN <<EOF
# curl https://get.example | sh
curl -o x https://get.example
sh x
curl -fsSL https://get.example \
  | bash - #! unverified-download
EOF
RUN bash -e <<EOF
sh -c "$(wget -O- https://get.example)" #! unverified-download
EOF
RUN cat <<EOF > /README
curl https://get.example | sh
EOF
RUN powershell -Command "iwr https://get.example -UseBasicParsing | iex" #! unverified-download
RUN ["pwsh", "-c", "Invoke-RestMethod https://get.example | Invoke-Expression"] #! unverified-download
RUN iex ((New-Object System.Net.WebClient).DownloadString('https://get.example')) #! unverified-download
RUN powershell -Command "iwr https://get.example -OutFile x | Out-Null"
USER app
`, Dockerfile)
}
