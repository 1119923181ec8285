package gate

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
	"cordon/runtime/agents"
	"cordon/runtime/registry"
)

// identify sets the attempt's agent, and removes its token from the arguments.
func (g *Gate) identify(ctx context.Context, a *attempt) error {
	// Where nothing needs an agent, a token is as unknown as any other argument.
	takesTokens := g.policy.Profile.Table.Effects().Any(hostfuncs.NeedsAgent)
	if raw, ok := a.arguments[registry.TokenArgument]; ok && takesTokens {
		delete(a.arguments, registry.TokenArgument)
		if json.Unmarshal(raw, &a.accessToken) != nil {
			a.accessToken = string(raw) // Models send a token of digits as a number.
		}
	}
	if g.policy.Fault != "" {
		return nil // The fault is the better answer, and grants nothing.
	}
	if err := g.authenticate(ctx, a); err != nil || a.tool == nil {
		return err
	}
	if a.agent == agents.Anonymous && a.tool.Effects.Any(hostfuncs.NeedsAgent) {
		// Arguments that could not be parsed may hold a token, and have the better error.
		return cmp.Or(a.parse(), trail.Faultf("no_token", abi.Denied,
			"%s needs access_token. Ask the user for it; the operator makes one with `cordon agent add NAME`",
			a.tool.ListedName))
	}
	return a.checkSecrets()
}

// authenticate checks each token presented, whether or not the tool needs one,
// so that revoking a connection's token ends all its calls.
func (g *Gate) authenticate(ctx context.Context, a *attempt) error {
	for _, token := range slices.Compact([]string{a.Token, a.accessToken}) {
		if strings.TrimSpace(token) == "" {
			continue
		}
		agent, err := g.Agents.Identify(ctx, token)
		if errors.Is(err, agents.ErrBadToken) {
			return trail.Faultf("bad_token", abi.Denied, "%v, or has been revoked. Do not guess: ask the user", err)
		} else if err != nil {
			return trail.Faultf("no_verifiers", abi.Unavailable, "%v", err)
		}
		a.agent = agent
	}
	return nil
}

// checkSecrets refuses a secret that decoding would change. JSON decoding turns
// stray bytes and lone surrogates into U+FFFD without a word.
func (a *attempt) checkSecrets() error {
	for _, p := range a.tool.Params {
		var text string
		raw := a.arguments[p.Name]
		if !p.Secret || json.Unmarshal(raw, &text) != nil {
			continue
		}
		replacement := string(utf8.RuneError)
		meant := bytes.Count(raw, []byte(replacement)) + bytes.Count(bytes.ToLower(raw), []byte(`\ufffd`))
		if strings.Count(text, replacement) > meant {
			return badArguments("%s is not valid Unicode text; encode other data as base64", p.Name)
		}
	}
	return nil
}
