package check

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const serviceWithVolumes = "services:\n  a:\n    image: a:1\n    volumes:\n"

func TestAMountFromAVariableIsJudgedByItsDefaultOrItsTarget(t *testing.T) {
	report := expect(t, serviceWithVolumes+`    - ${SOCK}:/var/run/docker.sock #! docker-socket
    - ${SOCK:?set it}:/run/podman/podman.sock:ro #! docker-socket
    - ${SOCK:-/var/run/docker.sock}:/s #! docker-socket
    - {type: bind, source: $SOCK, target: /var/run/docker.sock} #! docker-socket
    - $HOME/.aws:/a #! sensitive-mount
    - ${HOME}:/a #! sensitive-mount
    - ${KEYS:-${HOME}/.ssh}:/a #! sensitive-mount
    - ${USERPROFILE}\.kube\config:/a #! sensitive-mount
    - ${KEYS}:/root/.ssh:ro #! sensitive-mount
    - ~/.aws/credentials:/a #! sensitive-mount
    - ~/.ssh/known_hosts:/a
    - ./.docker/nginx.conf:/a
    - ${PWD}/src:/a
    - $HOME/project:/a
    - ${DATA:-./data}:/a
    - {type: volume, source: $NAME, target: /a}
    - /var/run`, manifest)
	assert.NoError(t, report.Unchecked)
}

func TestAMountThatCannotBeJudgedIsNamed(t *testing.T) {
	for _, volume := range []string{"${DATA}:/a", "$DATA/b:/a", "${MOUNT}", "{type: bind, source: $D, target: /a}"} {
		report := expect(t, serviceWithVolumes+"    - "+volume, manifest)
		assert.EqualError(t, report.Unchecked, "line 5: a mount's source comes from a variable", volume)
	}
}

func TestASettingFromAVariableIsNamed(t *testing.T) {
	for _, line := range []string{"pid: ${A}", "network_mode: $A", "user: $A", "cap_add: [$A]", "security_opt: [$A]"} {
		report := expect(t, "services:\n  a:\n    image: a:1\n    "+line, manifest)
		assert.ErrorContains(t, report.Unchecked, "comes from a variable", line)
	}
}
