package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// An endpoint speaks OpenAI's chat completions, as LM Studio, llama.cpp and Ollama do.
type endpoint struct {
	url, model, key string
	// maxTokens bounds one turn, with any thinking.
	maxTokens int
}

type message struct {
	Role       string     `json:"role"`
	Content    string     `json:"content"`
	ToolCalls  []toolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
}

type toolCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
}

type tool struct {
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type function struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
}

type completionRequest struct {
	Model       string    `json:"model,omitempty"`
	Messages    []message `json:"messages"`
	Tools       []tool    `json:"tools"`
	ToolChoice  string    `json:"tool_choice"`
	Temperature float64   `json:"temperature"`
	MaxTokens   int       `json:"max_tokens"`
}

type usage struct {
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
}

type completion struct {
	Choices []choice `json:"choices"`
	Usage   usage    `json:"usage"`
}

type choice struct {
	Message message `json:"message"`
}

// A refusal is the endpoint's answer that it will not complete this chat, as when the chat has outgrown the context.
type refusal struct{ text string }

func (r *refusal) Error() string { return r.text }

// complete returns the model's next turn, at temperature zero. toolChoice is auto or required.
func (e endpoint) complete(ctx context.Context, chat []message, tools []tool, toolChoice string,
) (message, usage, error) {
	body, err := json.Marshal(completionRequest{e.model, chat, tools, toolChoice, 0, e.maxTokens})
	if err != nil {
		return message{}, usage{}, err
	}
	url := strings.TrimSuffix(e.url, "/") + "/chat/completions"
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return message{}, usage{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	if e.key != "" {
		request.Header.Set("Authorization", "Bearer "+e.key)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return message{}, usage{}, fmt.Errorf("%w\nhint: start the model's server, and give its address as URL=", err)
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(response.Body); err != nil {
		return message{}, usage{}, err
	}
	var reply completion
	if json.Unmarshal(body, &reply) != nil || len(reply.Choices) == 0 {
		return message{}, usage{}, &refusal{fmt.Sprintf("%s answered %s: %.300s", url, response.Status, body)}
	}
	return reply.Choices[0].Message, reply.Usage, nil
}
