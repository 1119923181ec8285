// Package agents tells which agent a token belongs to.
//
// It stores verifiers, never tokens. It trusts their folder, which the operator's
// commands write and a confined server can only read, and reads it again for
// every token, so that revoking takes effect at once.
package agents

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"time"

	"cordon/hostfuncs/statefile"
)

// The names that no added agent may have.
const (
	// Anonymous is a caller without a valid token.
	Anonymous = "anonymous"
	// Default is the agent whose token is in the environment.
	Default = "default"
	// Operator is the person at the command line or the dashboard.
	Operator = "operator"
)

const (
	// Folder is where the verifiers live in the state folder.
	Folder = "agents"
	// TokenPrefix lets scanners, and the approvals display, recognise a token.
	TokenPrefix = "cordon_"

	fileName      = "verifiers.json"
	formatVersion = 1
)

// ErrBadToken is the same for a token that never existed and a revoked one.
var ErrBadToken = errors.New("the access token is not valid")

// BlankTokens overwrites, in place, whatever in text has the shape of a token.
func BlankTokens(text []byte) {
	for found := true; found; {
		_, text, found = bytes.Cut(text, []byte(TokenPrefix))
		if secret := text[:len(text)-len(bytes.TrimLeft(text, "abcdefghijklmnopqrstuvwxyz234567"))]; len(secret) >= 32 {
			copy(secret, bytes.Repeat([]byte("*"), len(secret)))
		}
	}
}

// Agent is one added agent.
type Agent struct {
	Name    string    `json:"name"`
	Added   time.Time `json:"added"`
	Revoked time.Time `json:"revoked,omitzero"`
	// Verifier is the HMAC-SHA256 of the token under Salt.
	Salt     []byte `json:"salt,omitempty"`
	Verifier []byte `json:"verifier,omitempty"`
}

func newAgent(name, token string) Agent {
	agent := Agent{Name: name, Added: time.Now().UTC().Truncate(time.Second), Salt: make([]byte, 32)}
	rand.Read(agent.Salt)
	agent.Verifier = agent.verifierOf(token)
	return agent
}

func (a Agent) verifierOf(token string) []byte {
	mac := hmac.New(sha256.New, a.Salt)
	// Copying and pasting adds white space.
	mac.Write([]byte(strings.TrimSpace(token)))
	return mac.Sum(nil)
}

type file struct {
	Version int     `json:"version"`
	Agents  []Agent `json:"agents"`
}

// Registry is the agents of one state folder. It is safe for concurrent use.
type Registry struct {
	folder string
	// fromEnvironment holds Default, if there is one.
	fromEnvironment []Agent
	failures        brake
}

// New touches nothing. While defaultToken is blank, Default does not exist.
func New(folder, defaultToken string) *Registry {
	registry := &Registry{folder: folder}
	if strings.TrimSpace(defaultToken) != "" {
		registry.fromEnvironment = []Agent{newAgent(Default, defaultToken)}
	}
	return registry
}

// Identify returns the name of the agent whose token this is, or Anonymous and
// an error. A wrong token is answered slowly, and a right one always at once.
func (r *Registry) Identify(ctx context.Context, token string) (string, error) {
	added, err := r.List()
	if err != nil {
		return Anonymous, err
	}
	name := Anonymous
	// No early exit: the time taken does not depend on which agent matches.
	for _, agent := range append(added, r.fromEnvironment...) {
		if hmac.Equal(agent.verifierOf(token), agent.Verifier) {
			name = agent.Name
		}
	}
	if name != Anonymous {
		return name, nil
	}
	select {
	case <-ctx.Done():
	case <-time.After(r.failures.next(time.Now())):
	}
	return Anonymous, ErrBadToken
}

// List returns the added agents, revoked ones too.
func (r *Registry) List() ([]Agent, error) {
	content, err := statefile.Read(r.folder, fileName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var stored file
	if err == nil {
		err = json.Unmarshal(content, &stored)
	}
	if err == nil && stored.Version != formatVersion {
		err = fmt.Errorf("it has format %d, and this Cordon reads format %d", stored.Version, formatVersion)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the agents' %s: %w", fileName, err)
	}
	return stored.Agents, nil
}

// Add makes an agent and returns its token, which cannot be had again. Adding a
// revoked name gives that agent, with its secrets, a new token. Nothing changes
// unless announce succeeds.
func (r *Registry) Add(ctx context.Context, name string, announce func() error) (token string, err error) {
	if !regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`).MatchString(name) {
		return "", fmt.Errorf("%q cannot name an agent: use up to 64 letters, digits, dots, dashes and underscores, starting with a letter or digit", name)
	}
	if slices.Contains([]string{Anonymous, Default, Operator}, strings.ToLower(name)) {
		return "", fmt.Errorf("the name %q is reserved: choose another", name)
	}
	token = TokenPrefix + strings.ToLower(rand.Text()+rand.Text())
	err = r.change(ctx, announce, func(all []Agent) ([]Agent, error) {
		all = slices.DeleteFunc(all, func(a Agent) bool { return a.Name == name && !a.Revoked.IsZero() })
		if at := slices.IndexFunc(all, func(a Agent) bool { return strings.EqualFold(a.Name, name) }); at >= 0 {
			return nil, fmt.Errorf("the agent %[1]s already exists\nhint: for a new token, run `cordon agent revoke %[1]s`, then `cordon agent add %[1]s`", all[at].Name)
		}
		return append(all, newAgent(name, token)), nil
	})
	if err != nil {
		return "", err
	}
	return token, nil
}

// Revoke ends an agent's token, and keeps its secrets. Nothing changes unless
// announce succeeds.
func (r *Registry) Revoke(ctx context.Context, name string, announce func() error) error {
	if name == Default {
		return errors.New("the token of the agent default is ZTMCP_ACCESS_TOKEN\nhint: unset or change that variable, and restart the server")
	}
	return r.change(ctx, announce, func(all []Agent) ([]Agent, error) {
		at := slices.IndexFunc(all, func(a Agent) bool { return a.Name == name })
		if at < 0 {
			return nil, fmt.Errorf("there is no agent named %q\nhint: `cordon agent list` shows the names", name)
		}
		if all[at].Revoked.IsZero() {
			all[at] = Agent{Name: name, Added: all[at].Added, Revoked: time.Now().UTC().Truncate(time.Second)}
		}
		return all, nil
	})
}

func (r *Registry) change(ctx context.Context, announce func() error, edit func([]Agent) ([]Agent, error)) error {
	return statefile.Locked(ctx, r.folder, func() error {
		all, err := r.List()
		if err != nil {
			return err
		}
		if all, err = edit(all); err != nil {
			return err
		}
		content, err := json.MarshalIndent(file{formatVersion, all}, "", "  ")
		if err != nil {
			return err
		}
		if err := announce(); err != nil {
			return err
		}
		return statefile.Write(r.folder, fileName, content)
	})
}
