package hostile

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/budget"
	"cordon/runtime/plugin"
	"cordon/runtime/sandbox"
)

// unreachableHost fails the test if a plug-in gets as far as a host function.
type unreachableHost struct{ t *testing.T }

func (h unreachableHost) Invoke(name string, _ []byte) ([]byte, error) {
	h.t.Errorf("%s reached the host", name)
	return nil, nil
}

func (unreachableHost) Close() {}

// The signatures are those with which hyper-mcp registers its functions. A plug-in that imports
// one with any other does not start.
func TestEveryFunctionOfHyperMCPHasAStandIn(t *testing.T) {
	const request = `{"service":"cordon","user":"vault"}`
	for _, c := range []struct {
		name            string
		params, results int
		want            string
	}{
		{"notify_logging_message", 1, 0, "no reply"},
		{"notify_progress", 1, 0, "no reply"},
		{"notify_resource_updated", 1, 0, "no reply"},
		{"notify_url_elicitation_completed", 1, 0, "denied: the tool tried to report that the user has visited a URL"},
		{"notify_prompt_list_changed", 0, 0, "no reply"},
		{"notify_resource_list_changed", 0, 0, "no reply"},
		{"notify_tool_list_changed", 0, 0, "no reply"},
		{"list_roots", 0, 1, `failed: {"roots":[]}`},
		{"get_keyring_secret", 1, 1, "denied: the tool tried to read a secret from the keyring"},
		{"create_elicitation", 1, 1, "denied: the tool tried to put a question to the user"},
		{"create_message", 1, 1, "denied: the tool tried to prompt the model"},
		{"get_access_token", 1, 1, "denied: the tool tried to get an OAuth token"},
	} {
		t.Run(c.name, func(t *testing.T) {
			function := kernelImport(c.name, c.params, c.results)
			function.Module = userNamespace
			module := Module{Imports: append(slices.Clone(Extism.Imports), function), Data: "no reply" + request}
			// A reply becomes the plug-in's error, unless it is empty.
			body := Join(
				newBlock("", len("no reply"), len(request), ""), slices.Repeat(getBlock, c.params),
				Call(len(Extism.Imports)), slices.Repeat(Call(kernelError), c.results),
				Extism.Answer(0, len("no reply")),
			)
			grantNothing := func(name string) error { return abi.Errorf(abi.Denied, "%s is not granted", name) }
			limits := sandbox.Limits{MemoryMiB: MemoryMiB, Time: time.Minute, ResultBytes: 4096}
			binary := Extism.Finish(module, c.name, body)
			p, err := plugin.Load(sandbox.NewEngine("", 1), binary, grantNothing, limits, nil)
			require.NoError(t, err)
			defer p.Close()

			got, err := p.Call(t.Context(), func(context.Context, *budget.Memory) ([]byte, sandbox.Host) {
				return []byte("{}\n{}"), unreachableHost{t}
			})
			if err != nil {
				got = []byte(err.Error())
			}
			assert.Contains(t, string(got), c.want)
		})
	}
}
