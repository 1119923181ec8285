package installed

import (
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/e2e/hostile"
	"cordon/runtime/confine"
)

const patience, pause = time.Minute, 20 * time.Millisecond

func awaitChange(t *testing.T, s *harness.Server) {
	t.Helper()
	select {
	case <-s.ToolsChanged:
	case <-time.After(patience):
		t.Fatal("the client was not told that the tools changed")
	}
}

func TestARunningServerFollowsTheInstalledModules(t *testing.T) {
	eachKind(t, func(t *testing.T, o *operator, kind hostile.Kind) {
		s := o.serve("--root", harness.Tree(t, map[string]string{"a.txt": "evidence"}))
		o.add("late", asking(kind, "peek", "files_read", `{"path":"a.txt","length":99}`), "--grant", "files.read")
		awaitChange(t, s)
		assert.Contains(t, toolNames(t, s), "peek")
		reply, _ := s.Try("peek", nil)
		assert.Contains(t, reply, `"size":8`)

		o.add("late", answering(kind, "peek", "replaced"), "--replace")
		assert.Eventually(t, func() bool {
			text, _ := s.Try("peek", nil)
			return text == "replaced"
		}, patience, pause)

		o.ok("module", "remove", "late")
		awaitChange(t, s)
		assert.NotContains(t, toolNames(t, s), "peek")
		_, err := s.CallTool(t.Context(), &mcp.CallToolParams{Name: "peek"})
		assert.ErrorContains(t, err, "there is no tool")
	})
}

func TestACallInFlightOutlivesItsModule(t *testing.T) {
	t.Parallel()
	o := newOperator(t)
	o.policy("limits.call_seconds = 4")
	spin := hostile.Case{Name: "spin", Build: func(hostile.Kind, int) (hostile.Module, hostile.Code) {
		return hostile.Module{}, hostile.Forever()
	}}
	o.add("spin", spin.Binary(hostile.Cordon))
	s := o.serve()
	ended := make(chan string)
	go func() { ended <- s.Fail("spin", nil) }()
	time.Sleep(time.Second)
	o.ok("module", "remove", "spin")
	awaitChange(t, s)
	assert.Contains(t, <-ended, "timeout")
	assert.Equal(t, "deadline", s.LastRecord().Details.Reason)
}

func TestALateModuleThatNeedsTheBrokerSaysToRestart(t *testing.T) {
	t.Parallel()
	if status := confine.Available(); !status.Up() {
		harness.Missing(t, status.String())
	}
	o := newOperator(t)
	s := o.serve()
	o.add("late", asking(hostile.Cordon, "look", "net_resolve", `{"target":"::1"}`), "--grant", "net.resolve")
	awaitChange(t, s)
	text, _ := s.Try("look", nil)
	require.Contains(t, text, "restart the server")
	assert.Contains(t, o.serve().OK("look", nil), "::1")
}

func TestVariablesRestrictALateModuleAndASlipInOneIsRefused(t *testing.T) {
	t.Parallel()
	o := newOperator(t)
	for _, name := range []string{
		"CORDON_MODULES_REED_DISABLED", "CORDON_MODULES_READ_TEXT_FILE_DISABLED", "CORDON_MODULES_READ_ROOT",
		"CORDON_APPROVAL_REQUIRE",
	} {
		o.env = []string{name + "=true"}
		assert.Regexp(t, "restricts nothing|not one of Cordon's variables", o.fail("call", "list_files"), name)
	}
	o.env = []string{"CORDON_MODULES_LATE_ONE_DISABLED=true", "CORDON_SOMETHING_ELSE=x"}
	s := o.serve()
	o.add("late-one", answering(hostile.Cordon, "off", "text"))
	o.add("late-two", answering(hostile.Cordon, "on", "text"))
	awaitChange(t, s)
	assert.Contains(t, toolNames(t, s), "on")
	assert.NotContains(t, toolNames(t, s), "off")
}

func TestRemovingAToolThatPolicyNamesIsPointedOut(t *testing.T) {
	t.Parallel()
	o := newOperator(t)
	o.add("own", answering(hostile.Cordon, "peek", "text"))
	o.policy("approvals.require = ['peek']")
	assert.Contains(t, o.ok("module", "remove", "own"), "Servers now refuse every call")
}
