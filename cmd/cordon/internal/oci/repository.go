// Package oci pushes modules to OCI registries, and pulls them. It serves the command line alone. It trusts nothing
// that a registry sends: every byte is checked against a digest, and the cosign program checks who signed that digest.
package oci

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"os/exec"
	"path"
	"strings"
	"time"

	"oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/errcode"
	"oras.land/oras-go/v2/registry/remote/retry"
)

// Scheme starts every reference.
const Scheme = "oci://"

const (
	// answerTime is how long a registry may take to begin an answer.
	answerTime = 30 * time.Second
	// transferTime is how long a whole push or pull may take.
	transferTime = 10 * time.Minute
)

// A Repository is a place in a registry, with the tag or digest that the operator named.
type Repository struct {
	remote *remote.Repository
	// secrets are the forms of the operator's credentials that no error may show.
	secrets []string
}

// Open parses oci://HOST/NAME[:TAG|@DIGEST], and reads the host's credentials from Docker's configuration.
// It sends nothing. Its errors do not repeat the reference, which may hold a password.
func Open(ctx context.Context, reference string) (*Repository, error) {
	rest, hasScheme := strings.CutPrefix(reference, Scheme)
	parsed, err := registry.ParseReference(rest)
	if !hasScheme || err != nil {
		return nil, errors.New("the reference is not oci://HOST/NAME:TAG or oci://HOST/NAME@sha256:HEX\n" +
			"hint: NAME is in lower case, and credentials come from docker login or oras login")
	}
	parsed.Reference = parsed.ReferenceOrDefault()
	credential, err := dockerCredential(ctx, parsed.Host())
	if err != nil {
		return nil, err
	}
	local := isLoopback(&url.URL{Host: parsed.Host()})
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.ResponseHeaderTimeout = answerTime
	client := &auth.Client{
		Client:     &http.Client{Transport: tlsGuard{local: local, next: retry.NewTransport(transport)}},
		Cache:      auth.NewCache(),
		Credential: auth.StaticCredential(parsed.Registry, credential),
	}
	client.SetUserAgent("cordon")
	return &Repository{
		remote:  &remote.Repository{Reference: parsed, Client: client, PlainHTTP: local},
		secrets: secretsOf(credential),
	}, nil
}

// String returns the reference, with the tag "latest" if it named none.
func (r *Repository) String() string { return Scheme + r.remote.Reference.String() }

// Name returns the last part of the repository's name.
func (r *Repository) Name() string { return path.Base(r.remote.Reference.Repository) }

// At returns the reference to a digest in the repository, as cosign takes it.
func (r *Repository) At(digest string) string {
	pinned := r.remote.Reference
	pinned.Reference = digest
	return pinned.String()
}

func dockerCredential(ctx context.Context, host string) (auth.Credential, error) {
	var credential auth.Credential
	store, err := credentials.NewStoreFromDocker(credentials.StoreOptions{})
	if err == nil {
		credential, err = credentials.Credential(store)(ctx, host)
	}
	if missing, ok := errors.AsType[*exec.Error](err); ok {
		return credential, fmt.Errorf("the credential helper in Docker's config.json cannot run: %w", missing)
	}
	if err != nil {
		// The library's own message can quote the credential that it could not parse.
		return credential, fmt.Errorf("the credentials for %s cannot be read: Docker's config.json is unreadable or "+
			"damaged, or its credential helper failed\nhint: log in again, or point DOCKER_CONFIG elsewhere", host)
	}
	return credential, nil
}

func secretsOf(c auth.Credential) []string {
	var secrets []string
	if c.Password != "" {
		secrets = append(secrets, base64.StdEncoding.EncodeToString([]byte(c.Username+":"+c.Password)))
	}
	for _, secret := range []string{c.Password, c.RefreshToken, c.AccessToken} {
		if secret != "" {
			secrets = append(secrets, secret)
		}
	}
	return secrets
}

// explain returns an error that is safe to print. It leaves out the body of a registry's refusal and the URL of a
// failed request, either of which may hold a token, and any credential that is still in the text.
func (r *Repository) explain(err error) error {
	if refusal, ok := errors.AsType[*errcode.ErrorResponse](err); ok {
		err = fmt.Errorf("%s answered %d %s", refusal.URL.Host, refusal.StatusCode, http.StatusText(refusal.StatusCode))
		if refusal.StatusCode == http.StatusUnauthorized || refusal.StatusCode == http.StatusForbidden {
			err = fmt.Errorf("%w\nhint: check the name, and log in with docker login or oras login", err)
		}
	} else if errors.Is(err, auth.ErrBasicCredentialNotFound) {
		err = errors.New("the registry wants credentials\nhint: log in with docker login or oras login")
	} else if failed, ok := errors.AsType[*url.Error](err); ok {
		err = fmt.Errorf("a request to the registry failed: %w", failed.Err)
	}
	text := err.Error()
	for _, secret := range r.secrets {
		text = strings.ReplaceAll(text, secret, "[redacted]")
	}
	return fmt.Errorf("%.1000s", text)
}

// A tlsGuard refuses plain HTTP, unless both the registry and the request's host are on loopback.
// It sees every request, including redirects, uploads and those for tokens.
type tlsGuard struct {
	local bool
	next  http.RoundTripper
}

func (g tlsGuard) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme == "https" || g.local && isLoopback(request.URL) {
		return g.next.RoundTrip(request)
	}
	return nil, fmt.Errorf("it leads to %.100s without TLS, which only a registry on loopback may do, and only to "+
		"loopback", request.URL.Host)
}

func isLoopback(u *url.URL) bool {
	address, err := netip.ParseAddr(u.Hostname())
	return u.Hostname() == "localhost" || err == nil && address.IsLoopback()
}
