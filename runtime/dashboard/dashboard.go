// Package dashboard serves the operator's live view of the audit log and the cases, and
// takes their answers to approvals.
//
// It trusts only a request that carries the token of the printed link, for a
// loopback host, from its own page. A second token opens only the read-only API.
// Everything it shows may have been written by a model, so the page only ever
// inserts it as text.
package dashboard

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"cordon/runtime/agents"
	"cordon/runtime/approvals"
	"cordon/runtime/policy"
)

const apiPrefix = "/api/v1"

// Config is what the dashboard shows.
type Config struct {
	AuditFile string
	Approvals *approvals.Store
	Agents    *agents.Registry
	Cases     Cases
	// ReadToken opens the read-only API and nothing else. OpenAPI describes that API.
	ReadToken, OpenAPI string
	// Policy is loaded each time the matrix is shown, so that edits show.
	Policy func() (*policy.Policy, error)
}

// Dashboard is bound to its address, and ready to serve.
type Dashboard struct {
	config   Config
	listener net.Listener
	token    string
	index    *index
	chain    chainWatch
}

// Listen binds addr, which must be a loopback address.
func Listen(addr string, config Config) (*Dashboard, error) {
	host, port, err := net.SplitHostPort(addr)
	if err != nil {
		return nil, fmt.Errorf("%q is not an address such as 127.0.0.1:8765", addr)
	}
	if host == "" || host == "localhost" {
		host = "127.0.0.1"
	}
	if !isLoopback(host) {
		return nil, fmt.Errorf("the dashboard listens on loopback only, and %s is not\nhint: to watch from another machine, forward the port with ssh -L", host)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, err
	}
	index := newIndex(config.AuditFile)
	return &Dashboard{
		config: config, listener: listener, token: strings.ToLower(rand.Text()),
		index: index, chain: chainWatch{index: index},
	}, nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

// Link opens the dashboard. Whoever has it can approve calls.
func (d *Dashboard) Link() string {
	return "http://" + d.listener.Addr().String() + "/?token=" + d.token
}

// Serve answers requests until ctx ends.
func (d *Dashboard) Serve(ctx context.Context) error {
	defer d.index.close()
	server := &http.Server{Handler: d.handler(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(d.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// readRoutes is the API that docs/openapi.yaml describes, by path under apiPrefix. None changes anything.
func (d *Dashboard) readRoutes() map[string]http.HandlerFunc {
	return map[string]http.HandlerFunc{
		"/audit/records": asJSON(d.records),
		"/audit/summary": asJSON(d.summary),
		"/audit/chain":   asJSON(d.chainState),
		"/capabilities":  asJSON(d.capabilities),
		"/openapi.yaml":  asText("application/yaml", d.config.OpenAPI),

		"/cases":                            asJSON(d.caseList),
		"/cases/{case}":                     d.oneCase,
		"/cases/{case}/evidence/{evidence}": asJSON(d.caseRecord),
	}
}

func (d *Dashboard) handler() http.Handler {
	page, contentPolicy := assemblePage()
	reader := http.NewServeMux()
	for path, handler := range d.readRoutes() {
		reader.Handle("GET "+apiPrefix+path, handler)
	}
	operator := http.NewServeMux()
	operator.Handle(apiPrefix+"/", reader)
	operator.Handle("GET /{$}", asText("text/html; charset=utf-8", page))
	operator.Handle("GET /api/approvals", asJSON(d.waiting))
	operator.Handle("POST /api/approvals/{id}/allow", asJSON(d.allow))
	operator.Handle("POST /api/approvals/{id}/deny", asJSON(d.deny))

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		switch origin := r.Header.Get("Origin"); {
		case !isLoopback((&url.URL{Host: r.Host}).Hostname()):
			http.Error(w, "The dashboard answers only under a loopback name.", http.StatusForbidden)
		case origin != "" && origin != "http://"+r.Host:
			http.Error(w, "The dashboard answers only its own page.", http.StatusForbidden)
		case presents(r, d.token):
			operator.ServeHTTP(w, r)
		case presents(r, d.config.ReadToken):
			reader.ServeHTTP(w, r)
		default:
			http.Error(w, "Open the link that `cordon dashboard` printed. Each start makes a new one.",
				http.StatusUnauthorized)
		}
	})
}

func presents(r *http.Request, token string) bool {
	return token != "" && subtle.ConstantTimeCompare([]byte(tokenOf(r)), []byte(token)) == 1
}

// tokenOf looks at no cookie, since a browser sends those to every port of a host.
func tokenOf(r *http.Request) string {
	if r.URL.Path == "/" {
		return r.URL.Query().Get("token")
	}
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}
