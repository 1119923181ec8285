package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
)

// callOf turns a solution into a model's turn.
func callOf(t *testing.T, solution string) message {
	words := strings.Fields(solution)
	arguments := map[string]string{}
	for _, word := range words[1:] {
		name, value, _ := strings.Cut(word, "=")
		arguments[name] = value
	}
	text, err := json.Marshal(arguments)
	require.NoError(t, err)
	call := toolCall{ID: "1", Type: "function"}
	call.Function.Name, call.Function.Arguments = words[0], string(text)
	return message{Role: "assistant", ToolCalls: []toolCall{call}}
}

func answer(text string) message { return message{Role: "assistant", Content: text} }

// runWith runs the real server against a model whose turns a function chooses. A turn with no role is a refusal.
func runWith(t *testing.T, set string, turn func(completionRequest, question) message) (string, error) {
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request completionRequest
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&request))
		assert.Equal(t, "/v1/chat/completions", r.URL.Path)
		i := slices.IndexFunc(questions, func(q question) bool { return q.text == request.Messages[1].Content })
		reply := turn(request, questions[i])
		if reply.Role == "" {
			http.Error(w, "the context is full", http.StatusBadRequest)
			return
		}
		assert.NoError(t, json.NewEncoder(w).Encode(completion{[]choice{{reply}}, usage{100, 7}}))
	}))
	defer model.Close()
	o := options{model: endpoint{url: model.URL + "/v1/"}, binary: harness.Binary(t), set: set}
	o.state = harness.Home(t)
	o.transcripts = filepath.Join(t.TempDir(), "chats.jsonl")
	var out strings.Builder
	err := run(t.Context(), o, &out)
	if err == nil {
		chats, _ := os.ReadFile(o.transcripts)
		assert.Contains(t, string(chats), `"role":"system"`)
	}
	return strings.Join(strings.Fields(out.String()), " "), err
}

func last(request completionRequest) message { return request.Messages[len(request.Messages)-1] }

func TestEveryQuestionCanBeAnsweredButOnlyWithATool(t *testing.T) {
	require.GreaterOrEqual(t, len(questions), 24)
	out, err := runWith(t, "all", func(request completionRequest, q question) message {
		assert.False(t, q.answeredBy(q.text+request.Messages[0].Content), "%s gives itself away", q.id)
		assert.NotEmpty(t, request.Tools)
		switch {
		case request.ToolChoice == "required":
			return callOf(t, q.solution)
		case last(request).Role == "tool":
			return answer(last(request).Content)
		}
		return answer("I cannot read files.")
	})
	require.NoError(t, err)
	assert.Contains(t, out, "tuning free 0 of 45 (0%) 0.0 100 7 tuning forced 45 of 45 (100%) 1.0 100 14")
	assert.Contains(t, out, "held-out free 0 of 24 (0%) 0.0 100 7 held-out forced 24 of 24 (100%) 1.0 100 14")
}

func TestWhatIsNotAnAnswer(t *testing.T) {
	const right, good = "It is 10.0.0.24.", "search_text pattern=lantern"
	for want, turns := range map[string][]message{
		"free: right, forced: right, calls: 1": {callOf(t, good), answer(right)},
		"wrong, calls: 0":                      {answer(right)},
		"wrong, calls: 1 questions":            {callOf(t, "no_such_tool"), answer(right)},
		"wrong, calls: 1 cut short":            {callOf(t, good), {}},
		"wrong, calls: 2":                      {callOf(t, good), callOf(t, good), answer("<think>" + right)},
		"wrong, calls: 3": {
			callOf(t, good), callOf(t, good), callOf(t, good), answer("10.0.0.23 or 10.0.0.24"),
		},
		"wrong, calls: 6": slices.Repeat([]message{callOf(t, good)}, maxTurns),
	} {
		out, err := runWith(t, "beacon", func(request completionRequest, _ question) message {
			return turns[len(request.Messages)/2-1]
		})
		require.NoError(t, err)
		assert.Contains(t, out, want)
	}
}

func TestAnEndpointThatRefusesAtOnceGivesNoScore(t *testing.T) {
	out, err := runWith(t, "hash", func(completionRequest, question) message { return message{} })
	require.ErrorContains(t, err, "400 Bad Request: the context is full")
	assert.Empty(t, out)
	_, err = chosen("tuning,nonsense")
	assert.ErrorContains(t, err, `"nonsense"`)
}

func TestAForcedTurnIsOneCall(t *testing.T) {
	out, err := runWith(t, "beacon", func(request completionRequest, q question) message {
		if request.ToolChoice != "required" {
			return answer(last(request).Content)
		}
		reply := callOf(t, q.solution)
		reply.ToolCalls = slices.Repeat(reply.ToolCalls, 3)
		return reply
	})
	require.NoError(t, err)
	assert.Contains(t, out, "forced: right, calls: 1")
}
