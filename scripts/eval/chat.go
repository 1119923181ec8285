package main

import (
	"cmp"
	"context"
	"errors"
	"regexp"
)

// maxTurns bounds a chat. A model that has not answered by then has failed.
const maxTurns = 6

// A chat is one question, from the asking to the verdict.
type chat struct {
	Question string    `json:"question"`
	Forced   bool      `json:"forced"`
	Right    bool      `json:"right"`
	Calls    int       `json:"calls"`
	Tokens   usage     `json:"tokens"`
	Messages []message `json:"messages"`
	// Refused is why the endpoint would not go on, if it would not.
	Refused string `json:"refused,omitempty"`
}

// An examiner puts questions to a model.
type examiner struct {
	model endpoint
	lab   *lab
	// prompt, if set, is used in place of the server's.
	prompt string
}

// thinking matches what some endpoints leave in an answer. It does not count.
var thinking = regexp.MustCompile(`(?s)<think>.*?(</think>|$)`)

// ask runs one chat. An answer is right only if it follows a call that succeeded, so that a guess never is.
// It fails if the endpoint cannot be reached, or refuses the first turn: that says nothing of the model.
func (e examiner) ask(ctx context.Context, q question, forced bool) (chat, error) {
	c := chat{Question: q.id, Forced: forced}
	s, err := e.lab.serve(ctx, q.toolsets)
	if err != nil {
		return c, err
	}
	c.Messages = []message{{Role: "system", Content: cmp.Or(e.prompt, s.prompt)}, {Role: "user", Content: q.text}}
	informed := false
	for turn := range maxTurns {
		toolChoice := "auto"
		if forced && turn == 0 {
			toolChoice = "required"
		}
		reply, used, err := e.model.complete(ctx, c.Messages, s.tools, toolChoice)
		if refused, ok := errors.AsType[*refusal](err); ok && turn > 0 {
			c.Refused = refused.text
			break
		}
		if err != nil {
			return c, err
		}
		if toolChoice == "required" { // made to call, a model may go on calling until its tokens run out
			reply.ToolCalls = reply.ToolCalls[:min(len(reply.ToolCalls), 1)]
		}
		c.Messages = append(c.Messages, reply)
		c.Tokens.Prompt = used.Prompt // the chat at its longest, which is the context that it needs
		c.Tokens.Completion += used.Completion
		if len(reply.ToolCalls) == 0 {
			c.Right = informed && q.answeredBy(thinking.ReplaceAllString(reply.Content, ""))
			break
		}
		for _, call := range reply.ToolCalls {
			text, succeeded := s.call(ctx, call)
			informed = informed || succeeded
			c.Calls++
			c.Messages = append(c.Messages, message{Role: "tool", Content: text, ToolCallID: call.ID})
		}
	}
	return c, nil
}

// askBothWays runs the chat as the model behaves, and with its first turn forced to be a call.
// If that turn was a call anyway, forcing would change nothing, and one chat stands for both.
func (e examiner) askBothWays(ctx context.Context, q question) (free, forced chat, err error) {
	if free, err = e.ask(ctx, q, false); err != nil {
		return free, forced, err
	}
	if free.Calls > 0 {
		return free, free, nil
	}
	forced, err = e.ask(ctx, q, true)
	return free, forced, err
}
