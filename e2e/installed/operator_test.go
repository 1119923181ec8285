// Package installed tests the modules that an operator adds, through the built binary.
package installed

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/e2e/hostile"
)

// An operator runs commands against one state folder.
type operator struct {
	t    *testing.T
	home string
	// input is each command's stdin, and env is added to its environment.
	input string
	env   []string
}

func newOperator(t *testing.T) *operator { return &operator{t: t, home: harness.Home(t)} }

func (o *operator) try(args ...string) (string, error) {
	cmd := exec.Command(harness.Binary(o.t), args...)
	cmd.Env, cmd.Stdin = harness.Environ(o.home, o.env...), strings.NewReader(o.input)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func (o *operator) ok(args ...string) string {
	o.t.Helper()
	output, err := o.try(args...)
	require.NoError(o.t, err, output)
	return output
}

func (o *operator) fail(args ...string) string {
	o.t.Helper()
	output, err := o.try(args...)
	require.Error(o.t, err, output)
	return output
}

// file writes a module where the operator can add it from.
func (o *operator) file(name string, binary []byte) string {
	path := filepath.Join(o.t.TempDir(), name+".wasm")
	require.NoError(o.t, os.WriteFile(path, binary, 0o644))
	return path
}

func (o *operator) add(name string, binary []byte, more ...string) string {
	o.t.Helper()
	return o.ok(append([]string{"module", "add", o.file(name, binary), "--yes"}, more...)...)
}

func (o *operator) policy(text string) {
	harness.Write(o.t, filepath.Join(o.home, "policy.toml"), text)
}

func (o *operator) serve(args ...string) *harness.Server {
	return harness.Start(o.t, harness.Options{Home: o.home, Args: append(args, "--toolsets", "files"), Env: o.env})
}

func (o *operator) installed() []reportedModule {
	var listing report
	require.NoError(o.t, json.Unmarshal([]byte(o.ok("module", "list", "--json")), &listing))
	return listing.Modules
}

// eachKind runs a test for Cordon modules and for Extism plug-ins.
func eachKind(t *testing.T, test func(t *testing.T, o *operator, kind hostile.Kind)) {
	for name, kind := range map[string]hostile.Kind{"cordon": hostile.Cordon, "extism": hostile.Extism} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newOperator(t), kind)
		})
	}
}

// answering returns a module whose tool answers text, and which imports some host functions.
func answering(kind hostile.Kind, tool, text string, functions ...string) []byte {
	return hostile.Case{Name: tool, Build: func(k hostile.Kind, _ int) (hostile.Module, hostile.Code) {
		m := hostile.Module{Data: text}
		for _, name := range functions {
			m.Imports = append(m.Imports, k.Host(name))
		}
		return m, k.Answer(0, len(text))
	}}.Binary(kind)
}

// asking returns a module whose tool makes one request, and gives the reply.
func asking(kind hostile.Kind, tool, function, request string) []byte {
	return hostile.Case{Name: tool, Build: func(k hostile.Kind, first int) (hostile.Module, hostile.Code) {
		return hostile.Module{Imports: []hostile.Import{k.Host(function)}, Data: request}, k.Invoke(first, 0, len(request))
	}}.Binary(kind)
}

// hostileCase returns one of the hostile suite's modules.
func hostileCase(t *testing.T, kind hostile.Kind, name string) []byte {
	for _, c := range hostile.Cases {
		if c.Name == name {
			return c.Binary(kind)
		}
	}
	t.Fatal("there is no case", name)
	return nil
}

func toolNames(t *testing.T, s *harness.Server) (names []string) {
	for tool, err := range s.Tools(t.Context(), nil) {
		require.NoError(t, err)
		names = append(names, tool.Name)
	}
	return names
}

func run(t *testing.T, dir string, env []string, program string, args ...string) {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, string(output))
}
