//go:build conformance

package review

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
)

// kubernetes is the newest version that podSecurity has manifests for.
const kubernetes = "v1.38"

// checkRules maps the start of a failing manifest's name, which is the admission check that it fails, to our rules for that check.
var checkRules = map[string]string{
	"allowprivilegeescalation": "privilege-escalation", "apparmorprofile": "apparmor", "capabilities": "capabilities",
	"cgroupoptions": "cgroup-options", "hostnamespaces": "host-namespaces", "hostpathvolumes": "host-path-volumes",
	"hostports": "host-ports", "hostprobesandhostlifecycle": "host-probes", "privileged": "privileged", "procmount": "proc-mount",
	"restrictedvolumes": "volume", "runasnonroot": "run-as-non-root", "runasuser": "run-as-user", "selinuxoptions": "selinux",
	"seccompprofile": "seccomp", "sysctls": "sysctls", "windowshostprocess": "host-process",
}

func TestConformancePodSecurity(t *testing.T) {
	root := filepath.Join(download(t, podSecurity), "test", "testdata")
	s := serve(t, root, roomy)
	for _, level := range []string{"baseline", "restricted"} {
		folder := level + "/" + kubernetes
		report := review(s, "check_container_config", harness.Args{"path": folder})
		require.Empty(t, report.NotChecked)
		broken := map[string]string{}
		for _, f := range report.Findings {
			if strings.HasPrefix(f.Rule, "baseline/") || strings.HasPrefix(f.Rule, level+"/") {
				broken[f.Path] += f.Rule + " "
			}
		}
		manifests, err := fs.Glob(os.DirFS(root), folder+"/*/*.yaml")
		require.NoError(t, err)
		var count agreement
		for _, manifest := range manifests {
			if strings.Contains(manifest, "/pass/") {
				count.add(assert.Empty(t, broken[manifest], manifest))
				continue
			}
			check, _, _ := strings.Cut(strings.TrimRight(strings.TrimSuffix(filepath.Base(manifest), ".yaml"), "0123456789"), "_")
			require.Contains(t, checkRules, check)
			count.add(assert.Contains(t, broken[manifest], checkRules[check], manifest))
		}
		count.print(t, "pod-security-admission "+folder)
	}
}
