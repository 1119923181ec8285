package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/sdk/sdktest"
)

func TestAProjectIsNamedUnlessALockFileCoversIt(t *testing.T) {
	const python, crate = "[project]\nname = 'My_B'\n", "[package]\nname = 'b'\n"
	const uv = "[[package]]\nname = 'my-b'\nversion = '1'\nsource = { editable = 'b' }\n"
	const pnpm = "lockfileVersion: '9.0'\n"
	for _, c := range []struct {
		unlocked string
		files    map[string]string
	}{
		{"b/pyproject.toml", map[string]string{"requirements.txt": "-e .", "b/pyproject.toml": python}},
		{"c/pyproject.toml", map[string]string{"uv.lock": uv, "pyproject.toml": "", "b/pyproject.toml": python, "c/pyproject.toml": ""}},
		{"c/Cargo.toml", map[string]string{"Cargo.lock": "[[package]]\nname = 'b'\n", "x/b/Cargo.toml": crate, "c/Cargo.toml": "[package]\nname = 'c'"}},
		{"p/a/b/package.json", map[string]string{"yarn.lock": "", "package.json": `{"workspaces":["./p/*"]}`, "p/a/package.json": "", "p/a/b/package.json": ""}},
		{"w/q/package.json", map[string]string{"w/yarn.lock": "", "w/package.json": `{"workspaces":{"packages":["p"]}}`, "w/p/package.json": "", "w/q/package.json": ""}},
		{"p/test/package.json", map[string]string{
			"pnpm-lock.yaml": pnpm, "pnpm-workspace.yaml": "packages: ['p/**', '!**/test/**']", "p/a/b/package.json": "", "p/test/package.json": "",
		}},
		{"b/b.csproj", map[string]string{"packages.config": "<packages/>", "a.csproj": "", "b/b.csproj": ""}},
		{"pyproject.toml", map[string]string{"requirements-docs.txt": "jinja2==3.1.6", "pyproject.toml": python}},
		{"setup.py", map[string]string{
			"requirements.txt": "# via (pyproject.toml)", "pyproject.toml": "", "setup.py": "",
		}},
		{"environment.yml", map[string]string{"requirements.txt": "", "environment.yml": ""}},
		{"dev-requirements.in", map[string]string{"requirements.txt": "", "requirements.in": "", "dev-requirements.in": ""}},
	} {
		host := sdktest.New()
		host.Files = c.files
		text, err := host.Call("audit_dependencies", `{"path":"."}`)
		require.NoError(t, err)
		assert.Contains(t, text, "1 project with no lock file that this tool reads: "+c.unlocked)
	}
}
