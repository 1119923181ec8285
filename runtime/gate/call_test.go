package gate

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/hostile"
	"cordon/hostfuncs/abi"
	"cordon/runtime/policy"
	"cordon/runtime/registry"
)

var everyKind = []abi.Param{
	{Name: "text", Type: "string", Required: true}, {Name: "count", Type: "integer"}, {Name: "ratio", Type: "number"},
	{Name: "flag", Type: "boolean"}, {Name: "algorithm", Type: "string", Enum: []string{"sha256", "tcp_listeners"}}, {Name: "note", Type: "string"},
}

func normalised(arguments string) (string, error) {
	a := &attempt{Request: Request{Arguments: []byte(arguments)},
		tool: &registry.Tool{Tool: abi.Tool{Params: everyKind}, ListedName: "tool"}}
	if err := a.parse(); err != nil {
		return "", err
	}
	if err := a.normalise(); err != nil {
		return "", err
	}
	canonical, err := json.Marshal(a.arguments)
	return string(canonical), err
}

func TestWhatModelsSendIsAcceptedIfUnambiguous(t *testing.T) {
	for sent, want := range map[string]string{
		`{"text":4625,"count":"10"}`:                       `{"count":10,"text":"4625"}`,
		`{"text":"","count":10.0,"ratio":" 0.5"}`:          `{"count":10,"ratio":0.5,"text":""}`,
		`{"text":true,"flag":"True"}`:                      `{"flag":true,"text":"true"}`,
		`{"text":" a ","note":"","count":null,"flag":""}`:  `{"text":" a "}`,
		`{"text":"a","algorithm":"SHA-256"}`:               `{"algorithm":"sha256","text":"a"}`,
		`{"text":"a","algorithm":"TCP listeners"}`:         `{"algorithm":"tcp_listeners","text":"a"}`,
		`{"text":"a","count":1e30}`:                        `{"count":9007199254740992,"text":"a"}`,
		`"{\"text\":\"arguments sent as a JSON string\"}"`: `{"text":"arguments sent as a JSON string"}`,
	} {
		got, err := normalised(sent)
		require.NoError(t, err, sent)
		assert.Equal(t, want, got)
	}
}

func TestOtherArgumentsAreExplainedWithoutTheirValues(t *testing.T) {
	for sent, want := range map[string]string{
		``:                                      "needs the argument text",
		`{"text":null}`:                         "needs the argument text",
		`["hunter2"]`:                           "must be a JSON object",
		`{"txt":"hunter2"}`:                     `no argument "txt"; its arguments are text, count, ratio, flag, algorithm, note`,
		`{"text":["hunter2"]}`:                  "text must be a single string",
		`{"text":"a","count":"hunter2"}`:        "count must be a number",
		`{"text":"a","count":1.5}`:              "count must be a whole number",
		`{"text":"a","flag":"hunter2"}`:         "flag must be true or false",
		`{"text":"a","algorithm":"hunter2"}`:    "algorithm must be one of sha256, tcp_listeners",
		strings.Repeat(" ", MaxArgumentBytes+1): "larger than 2 MiB",
	} {
		_, err := normalised(sent)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

// FuzzArguments checks that a module gets only its declared arguments, in their
// declared types, and that normalising twice changes nothing.
func FuzzArguments(f *testing.F) {
	f.Add(`{"text":4625,"count":"10","ratio":1e-3,"flag":"yes","algorithm":"SHA-256","note":null}`)
	f.Fuzz(func(t *testing.T, sent string) {
		canonical, err := normalised(sent)
		if err != nil {
			require.Contains(t, []abi.Code{abi.Invalid, abi.TooLarge}, abi.CodeOf(err))
			return
		}
		var typed struct {
			Text, Algorithm, Note string
			Count                 int64
			Ratio                 float64
			Flag                  bool
		}
		decoder := json.NewDecoder(strings.NewReader(canonical))
		decoder.DisallowUnknownFields()
		require.NoError(t, decoder.Decode(&typed))
		require.Contains(t, []string{"", "sha256", "tcp_listeners"}, typed.Algorithm)
		again, err := normalised(canonical)
		require.NoError(t, err)
		require.Equal(t, canonical, again)
	})
}

// speaker returns a gate with one module, whose tool says text.
func speaker(t *testing.T, text string) (*Gate, *policy.Policy) {
	home := t.TempDir()
	p, err := policy.Load(policy.Flags{}, func(name string) string { return map[string]string{"CORDON_HOME": home}[name] })
	require.NoError(t, err)
	binary := hostile.Case{Name: "speak", Build: func(k hostile.Kind, _ int) (hostile.Module, hostile.Code) {
		return hostile.Module{Data: text}, k.Answer(0, len(text))
	}}.Binary(hostile.Cordon)
	description, err := registry.Describe(binary)
	require.NoError(t, err)
	g := New(p, []*registry.Module{{Name: "speaker", Description: description,
		Read: func() ([]byte, error) { return binary, nil }}})
	t.Cleanup(func() { _ = g.Close() })
	return g, p
}

func TestTheAuditLogHoldsNothingThatAModuleSaid(t *testing.T) {
	g, p := speaker(t, "canary\u202e")
	assert.Equal(t, Result{Text: `canary\u202e`}, g.Call(context.Background(), Request{Tool: "speak"}))
	assert.True(t, g.Call(context.Background(), Request{Tool: "speak", Arguments: []byte(`{"canary":"canary"}`)}).IsError)
	log, err := os.ReadFile(p.Audit.File)
	require.NoError(t, err)
	assert.Equal(t, 2, strings.Count(string(log), `"digest":`+strconv.Quote(g.Registry().Modules[0].Digest)))
	assert.NotContains(t, string(log), "canary")
}

func TestNoResultIsReleasedWithoutItsAuditRecord(t *testing.T) {
	g, p := speaker(t, "canary")
	require.NoError(t, os.MkdirAll(filepath.Join(p.Audit.File+".lock", "in the way"), 0o700))
	refused := func() {
		result := g.Call(context.Background(), Request{Tool: "speak"})
		assert.True(t, result.IsError)
		assert.Contains(t, result.Text, "the audit record could not be written")
	}
	refused()
	require.NoError(t, os.RemoveAll(p.Audit.File+".lock"))
	assert.Equal(t, "canary", g.Call(context.Background(), Request{Tool: "speak"}).Text)
	// Now the log opens, and it is the append after the module has run that fails.
	require.NoError(t, g.log.value.Close())
	refused()
}
