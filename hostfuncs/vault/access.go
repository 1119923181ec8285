package vault

import (
	"context"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"golang.org/x/time/rate"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
)

var (
	errNotText = errors.New("a value must be UTF-8 text; encode other data as base64. Nothing was stored")
	errTooFast = errors.New("too many retrievals")
)

// Access is what one call may do with the vault: get and put one agent's
// current values.
type Access struct {
	Vault *Vault
	Agent string
	Trail *trail.Trail
}

// Get answers vault_get.
func (a *Access) Get(ctx context.Context, r abi.SecretRequest) (abi.Secret, error) {
	if !a.Vault.mayRetrieve(a.Agent) {
		return a.answer(Entry{}, nil, fmt.Errorf("%w: an agent may make %d a minute (vault.retrievals_per_minute). Wait, then try again",
			errTooFast, a.Vault.config.RetrievalsPerMinute))
	}
	return a.answer(a.Vault.Retrieve(ctx, a.Agent, r.Key))
}

// Put answers vault_put.
func (a *Access) Put(ctx context.Context, r abi.SecretRequest) (abi.Secret, error) {
	// A result is text, so nothing else could come back exactly.
	if !utf8.Valid(r.Body) {
		return a.answer(Entry{}, nil, errNotText)
	}
	entry, err := a.Vault.Store(ctx, a.Agent, r.Key, r.Body, r.Expires)
	return a.answer(entry, nil, err)
}

func (a *Access) answer(entry Entry, value []byte, err error) (abi.Secret, error) {
	code, reason := classify(err)
	a.Trail.Update(func(d *trail.Details) { d.Secret = entry.ID })
	if err != nil {
		return abi.Secret{}, trail.Faultf(reason, code, "%v", err)
	}
	return abi.Secret{Version: entry.Version, Stored: entry.Stored, Expires: entry.Expires, Payload: abi.Payload{Body: value}}, nil
}

// classify gives an error's kind, and its reason for the audit record.
func classify(err error) (abi.Code, string) {
	for _, kind := range []struct {
		err    error
		code   abi.Code
		reason string
	}{
		{nil, "", ""},
		{ErrNotFound, abi.NotFound, "no_such_secret"},
		{ErrExpired, abi.Denied, "expired"},
		{errTooFast, abi.Denied, "rate_limited"},
		{ErrNoPassword, abi.Unavailable, "no_password"},
		{ErrWrongPassword, abi.Unavailable, "wrong_password"},
		{ErrDamaged, abi.Failed, "vault_damaged"},
		{ErrTooLarge, abi.TooLarge, "bad_arguments"},
		{ErrBadKey, abi.Invalid, "bad_arguments"},
		{ErrBadExpiry, abi.Invalid, "bad_arguments"},
		{errNotText, abi.Invalid, "bad_arguments"},
	} {
		if errors.Is(err, kind.err) {
			return kind.code, kind.reason
		}
	}
	return abi.Unavailable, "vault_unavailable"
}

// mayRetrieve spends from the agent's own allowance, which only a holder of its
// token can reach. A miss counts, so that guessing keys is limited too.
func (v *Vault) mayRetrieve(agent string) bool {
	perMinute := v.config.RetrievalsPerMinute
	allowance, _ := v.allowances.LoadOrStore(agent, rate.NewLimiter(rate.Limit(float64(perMinute)/time.Minute.Seconds()), perMinute))
	return allowance.(*rate.Limiter).AllowN(v.now(), 1)
}
