package check

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// expect compares a report with the "#! rule..." remarks in the text that it is about.
func expect(t *testing.T, text string, check func([]byte) Report) Report {
	t.Helper()
	var want, got []string
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		var rules string
		lines[i], rules, _ = strings.Cut(line, " #! ")
		for _, name := range strings.Fields(rules) {
			want = append(want, fmt.Sprintf("%d %s", i+1, name))
		}
	}
	report := check([]byte(strings.Join(lines, "\n")))
	for _, f := range report.Findings {
		got = append(got, fmt.Sprintf("%d %s", f.Line, f.Rule))
		assert.NotEmpty(t, f.Fix)
		assert.NotContains(t, f.Message, "swordfish")
	}
	assert.ElementsMatch(t, want, got)
	assert.Equal(t, report, check([]byte(strings.Join(lines, "\r\n"))))
	return report
}

func manifest(text []byte) Report { return YAML("app.yaml", text, func() bool { return false }) }

const hardened = `{"securityContext": {"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}}, "containers": [{"name": "c",
"image": "app:1.2", "securityContext": {"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}}]}`

const carelessPod = `kind: Pod
metadata:
  annotations:
    container.apparmor.security.beta.kubernetes.io/a: unconfined #! baseline/apparmor
spec:
  hostPID: yes #! baseline/host-namespaces
  securityContext:
    sysctls: [{name: kernel.msgmax}, {name: net.ipv4.tcp_rmem}] #! baseline/sysctls
    seLinuxOptions: {user: root} #! baseline/selinux
    windowsOptions: {hostProcess: true} #! baseline/host-process
  initContainers:
  - name: bare #! restricted/run-as-non-root restricted/privilege-escalation restricted/seccomp restricted/capabilities
    image: registry.test:5000/app #! unpinned-image
  containers:
  - name: a
    image: app@sha256:00
    ports: [{hostPort: 80}, {hostPort: 0}] #! baseline/host-ports
    livenessProbe: {httpGet: {host: other}} #! baseline/host-probes
    env:
    - name: DB_PASSWORD
      value: swordfish #! secret-in-environment
    - {name: API_TOKEN, valueFrom: {secretKeyRef: {name: s, key: k}}}
    - {name: PASSWORD_FILE, value: pw.txt}
    securityContext:
      privileged: true #! baseline/privileged
      procMount: Unmasked #! baseline/proc-mount
      runAsNonRoot: false #! restricted/run-as-non-root
      runAsUser: 0 #! restricted/run-as-user
      allowPrivilegeEscalation: true #! restricted/privilege-escalation
      seccompProfile: {type: Unconfined} #! baseline/seccomp
      cgroupOptions: {mountMode: Writable} #! restricted/cgroup-options
      capabilities:
        drop: [ALL]
        add: [SYS_ADMIN, CHOWN, NET_BIND_SERVICE] #! baseline/capabilities restricted/capabilities
  volumes:
  - hostPath: #! baseline/host-path-volumes
      path: /var/run/docker.sock #! docker-socket
  - nfs: {server: s} #! restricted/volume-types
  - emptyDir: {}`

func TestPodSecurityStandards(t *testing.T) {
	assert.NoError(t, expect(t, carelessPod, manifest).Unchecked)
	assert.Equal(t, Report{Workloads: 1, Facts: []Fact{{"", "Pod//c", "image", "app:1.2"}}},
		manifest([]byte(`{"kind": "Pod", "spec": `+hardened+`}`)))
	// Windows has none of the Linux settings, and in a user namespace root is not the host's.
	expect(t, "kind: Pod\nspec: {os: {name: windows}, hostUsers: false, containers: [{securityContext: {runAsUser: 0}}]}", manifest)
}

func TestEveryWorkloadKindAndList(t *testing.T) {
	pod := `"spec": {"hostIPC": true, ` + hardened[1:]
	objects := []string{
		`{"kind": "Pod", ` + pod + `}`,
		`{"kind": "PodTemplate", "template": {` + pod + `}}`,
		`{"kind": "CronJob", "spec": {"jobTemplate": {"spec": {"template": {` + pod + `}}}}}`,
		`{"kind": "PodList", "items": [{"metadata": {}, ` + pod + `}]}`,
	}
	for _, kind := range strings.Fields("Deployment StatefulSet DaemonSet ReplicaSet ReplicationController Job Rollout") {
		objects = append(objects, `{"kind": "`+kind+`", "spec": {"template": {`+pod+`}}}`)
	}
	for _, text := range []string{strings.Join(objects, "\n---\n"), `{"kind": "List", "items": [` + strings.Join(objects, ",\n") + "]}"} {
		report := manifest([]byte(text))
		assert.Equal(t, len(objects), report.Workloads)
		assert.Len(t, report.Findings, len(objects))
	}
	for _, object := range objects {
		assert.Regexp(t, regexp.MustCompile(YAMLPattern), object)
	}
}

func TestWhatCannotBeReadIsNotPassed(t *testing.T) {
	for text, want := range map[string]string{
		"kind: Pod\n{{- if .Values.x }}\nspec: {}\n{{- end }}": "a template",
		"kind: Pod\nspec:\n  hostPID: {{ .Values.pid }}":       "a template",
		"kind: Pod\nspec: [":                              "not valid YAML",
		"kind: Pod\nspec: &a {containers: [*a]}":          "alias bomb",
		"apiVersion: apps/v1\nkind: Deployment\nspec: {}": "no containers",
		"services: {a: {image: '${IMAGE}'}}":              "from a variable",
	} {
		report := manifest([]byte(text + "\n---\nkind: Pod\nspec: " + hardened))
		assert.ErrorContains(t, report.Unchecked, want)
		assert.Equal(t, 1, report.Workloads, "the next document is still checked")
	}
	assert.ErrorContains(t, Dockerfile([]byte("FROM a:1\n{% if x %}")).Unchecked, "a template")
	assert.ErrorContains(t, Dockerfile([]byte("FROM a:1\nRUN <<EOF\nUSER app")).Unchecked, "never ends")
	assert.ErrorContains(t, Dockerfile(nil).Unchecked, "no FROM")
}

const carelessCompose = `x-base: &base
  privileged: true #! privileged
services:
  a:
    <<: *base
    image: nginx:${TAG:-latest} #! unpinned-image
    user: "0:0" #! root-user
    network_mode: host #! host-namespace
    cap_add: [cap_sys_admin, CHOWN] #! added-capability
    security_opt: ["seccomp:unconfined", "no-new-privileges:true"] #! unconfined
    volumes:
    - /var/run/docker.sock:/var/run/docker.sock:ro #! docker-socket
    - {type: bind, source: /etc/, target: /host} #! sensitive-mount
    - /run
    - ./data:/data
    environment:
    - POSTGRES_PASSWORD=swordfish #! secret-in-environment
    - ADMIN_PASSWORD=${ADMIN_PASSWORD}
    - OTHER_PASSWORD=${OTHER:-swordfish} #! secret-in-environment
    - ALLOW_EMPTY_PASSWORD=yes
    - SECRET_BACKEND=vault
  b:
    build: .
    image: built-here
    environment:
      DATABASE_URL: postgres:` + `//app:swordfish@db/app #! secret-in-environment
      POSTGRES_PASSWORD_FILE: /run/secrets/db`

func TestCompose(t *testing.T) {
	report := expect(t, carelessCompose, manifest)
	assert.Equal(t, 2, report.Services)
	assert.NoError(t, report.Unchecked)
	assert.Equal(t, Report{}, manifest([]byte("services:\n  mailer: {class: Mailer, user: root}")))
}

const carelessDockerfile = `# syntax=docker/dockerfile:1
ARG BASE=ubuntu
FROM --platform=$BUILDPLATFORM ${BASE} AS build #! unpinned-image
ENV A="b c" \
    # a comment inside

    DB_PASSWORD="swordfish" #! secret-in-environment
ENV API_TOKEN swordfish #! secret-in-environment
ARG NPM_TOKEN
RUN cat <<-'EOF' > f && echo "<<not"
	FROM not-an-image
	EOF
RUN curl -fsSL https://get.test | sudo -E bash - #! unverified-download
RUN curl -o f https://get.test || sh retry && cat f | sh
RUN sh -c "$(curl -fsSL https://get.test/i.sh)" #! unverified-download
RUN apk add bash && /bin/bash <(wget -qO- https://get.test) #! unverified-download
RUN bash -o pipefail -c "curl https://get.test | sh" #! unverified-download
RUN V="$(curl https://get.test/v)" && sh install.sh "$(curl https://get.test/v)" && sh -c "echo $(curl https://get.test/v)"
ADD https://get.test/f /f #! unverified-download
user root #! root-user
FROM scratch AS unused
USER app
FROM build`

func TestDockerfile(t *testing.T) {
	for _, text := range []string{
		carelessDockerfile,
		"FROM golang:1.26 AS build\nUSER root\nFROM alpine:3.20 #! root-user",
		"ARG UID=10\nFROM alpine:3.20\nARG UID\nUSER ${UID}:0",
		"# escape=`\nFROM windows:ltsc2022\nWORKDIR C:\\\nRUN a `\n  b\nUSER ContainerUser",
		"FROM gcr.io/distroless/static:nonroot",
	} {
		assert.NoError(t, expect(t, text, Dockerfile).Unchecked)
	}
	names := strings.Fields("a/Dockerfile Dockerfile.prod web.dockerfile Containerfile Dockerfile-dev dockerfile.go Dockerfile.dockerignore README")
	assert.Equal(t, names[:5], slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !IsDockerfile(name) }))
}

func TestVariablesCannotGrowWithoutBound(t *testing.T) {
	text := "ARG A=x\n" + strings.Repeat("ARG A=$A$A\n", 200) + "FROM $A"
	assert.Error(t, Dockerfile([]byte(text)).Unchecked)
}

func fuzz(f *testing.F, check func([]byte) Report) {
	f.Fuzz(func(t *testing.T, text string) {
		for _, found := range check([]byte(text)).Findings {
			row, err := json.Marshal(found)
			require.NoError(t, err)
			require.Less(t, len(row), 2500, "a finding must fit a page")
		}
	})
}

func FuzzDockerfile(f *testing.F) {
	f.Add(regexp.MustCompile(" #!.*").ReplaceAllString(carelessDockerfile, ""))
	fuzz(f, Dockerfile)
}

func FuzzYAML(f *testing.F) {
	f.Add(carelessPod)
	f.Add(carelessCompose)
	fuzz(f, manifest)
}
