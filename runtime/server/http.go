package server

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"cordon/runtime/agents"
)

const (
	endpoint      = "/mcp"
	sessionHeader = "Mcp-Session-Id"
	// maxBodyBytes is how much of all requests' bodies may be held at once.
	maxBodyBytes = 8 * MaxMessageBytes
)

// A streamable answers HTTP requests. It keeps nothing between them: each one
// presents its token, so there is no session to steal, expire or run out of.
type streamable struct {
	server   *Server
	listener *Listener
	// The SDK answers in plain JSON, unless the client has asked for more than the reply.
	plain, streaming http.Handler
	room             *semaphore.Weighted
	// refusals keeps a peer without a token from filling the disk with records.
	refusals *rate.Limiter
	// running maps a requestKey to the *context.CancelCauseFunc of its request.
	running sync.Map
}

// A requestKey is what a cancellation must match. Every client counts its ids
// from one, so initialize hands out a session id that only tells them apart.
type requestKey struct {
	agent, session string
	id             jsonrpc.ID
}

func (s *Server) newStreamable(l *Listener) *streamable {
	handler := func(plain bool) http.Handler {
		server := func(*http.Request) *mcp.Server { return s.mcp }
		return mcp.NewStreamableHTTPHandler(server, &mcp.StreamableHTTPOptions{
			Stateless: true, JSONResponse: plain, MaxRequestBodyBytes: MaxMessageBytes,
			// admit has checked Host, more strictly, and knows the certificate's names.
			DisableLocalhostProtection: true,
		})
	}
	return &streamable{
		server: s, listener: l, plain: handler(true), streaming: handler(false),
		room: semaphore.NewWeighted(maxBodyBytes), refusals: rate.NewLimiter(rate.Every(10*time.Second), 100),
	}
}

func bearerToken(header http.Header) string {
	scheme, token, _ := strings.Cut(header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

func (h *streamable) ServeHTTP(untimed http.ResponseWriter, r *http.Request) {
	w := timedWriter{untimed}
	defer w.extend() // for what is still buffered
	w.Header().Set("Cache-Control", "no-store")
	agent, ok := h.admit(w, r)
	if !ok {
		return
	}
	switch mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); {
	case r.URL.Path != endpoint && r.URL.Path != "/":
		http.Error(w, "the MCP endpoint is "+endpoint, http.StatusNotFound)
	case r.Method == http.MethodGet && r.Header.Get(sessionHeader) != "" && r.ContentLength == 0:
		h.streamChanges(w, r)
	case r.Method != http.MethodPost:
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "no stream opens before initialize, and no session ends; use POST", http.StatusMethodNotAllowed)
	case mediaType != "application/json":
		http.Error(w, "Content-Type must be application/json", http.StatusUnsupportedMediaType)
	default:
		h.post(w, r, agent)
	}
}

// admit checks every request, whatever its method or path, before its body is read.
func (h *streamable) admit(w http.ResponseWriter, r *http.Request) (agent string, ok bool) {
	refuse := func(status int, reason, message string) (string, bool) {
		if h.refusals.Allow() {
			h.server.gate.RecordRefusal(reason)
		}
		if status == http.StatusUnauthorized {
			w.Header().Set("WWW-Authenticate", `Bearer realm="cordon"`)
		}
		w.Header().Set("Connection", "close")
		http.Error(w, message, status)
		return "", false
	}
	foreign := func(origin string) bool { return !strings.EqualFold(origin, h.listener.scheme()+r.Host) }
	token := bearerToken(r.Header)
	switch {
	case !h.listener.answersTo(r.Host):
		return refuse(http.StatusForbidden, "bad_host", "the Host header is neither a loopback name nor one in the server's certificate")
	case slices.ContainsFunc(r.Header.Values("Origin"), foreign):
		return refuse(http.StatusForbidden, "bad_origin", "requests from web pages are refused")
	case token == "":
		return refuse(http.StatusUnauthorized, "no_token", "send the header Authorization: Bearer TOKEN; the operator makes a token with `cordon agent add NAME`")
	}
	agent, err := h.server.gate.Agents.Identify(r.Context(), token)
	if errors.Is(err, agents.ErrBadToken) {
		return refuse(http.StatusUnauthorized, "bad_token", "the token is not valid, or has been revoked")
	} else if err != nil {
		return refuse(http.StatusServiceUnavailable, "no_verifiers", "tokens cannot be checked; the operator can find the cause with `cordon doctor`")
	}
	return agent, true
}

// post reads a request's body, once there is room for it, and hands it on if it is sound.
func (h *streamable) post(w http.ResponseWriter, r *http.Request, agent string) {
	weight := r.ContentLength
	if weight < 0 || weight > MaxMessageBytes {
		weight = MaxMessageBytes
	}
	if h.room.Acquire(r.Context(), weight) != nil {
		return
	}
	defer h.room.Release(weight)
	body, err := io.ReadAll(io.LimitReader(r.Body, MaxMessageBytes+1))
	if err != nil {
		late := refusal(nil, jsonrpc.CodeInvalidRequest, "the message did not arrive whole, or in time")
		refuseMessage(w, http.StatusRequestTimeout, late)
		return
	}
	messages, _ := split(body, r.Header.Get("Mcp-Protocol-Version"))
	for _, m := range messages {
		switch {
		case len(body) > MaxMessageBytes:
			refuseMessage(w, http.StatusRequestEntityTooLarge, m.refusal)
			return
		case m.refusal != nil:
			refuseMessage(w, http.StatusBadRequest, m.refusal)
			return
		}
	}
	r.Body = io.NopCloser(bytes.NewReader(trim(body)))
	h.exchange(w, r, agent, messages)
}

var errCancelled = errors.New("the client cancelled the request")

// exchange has the SDK answer some messages.
func (h *streamable) exchange(w http.ResponseWriter, r *http.Request, agent string, messages []message) {
	// An answer cannot be fetched again, so a call also ends when its client goes.
	ctx, cancel := context.WithCancelCause(r.Context())
	defer cancel(nil)
	sdk := h.plain
	for _, m := range messages {
		key := requestKey{agent, r.Header.Get(sessionHeader), m.ID}
		if m.IsCall() && len(messages) == 1 {
			h.running.Store(key, &cancel)
			defer h.running.CompareAndDelete(key, &cancel)
		}
		if id, ok := m.cancels(); ok {
			if other, ok := h.running.Load(requestKey{agent, key.session, id}); ok {
				(*other.(*context.CancelCauseFunc))(errCancelled)
			}
		}
		if m.Method == "initialize" {
			w.Header().Set(sessionHeader, rand.Text())
		}
		if m.Method != "tools/call" || m.params().Meta.ProgressToken != nil {
			sdk = h.streaming
		}
	}
	if sdk == h.plain {
		r.Header.Set("Accept", "application/json, text/event-stream") // the SDK insists on both
	}
	own := func(*mcp.RequestExtra) context.Context { return ctx }
	sdk.ServeHTTP(mutedWriter{w, ctx}, r.WithContext(withCaller(r.Context(), bearerToken(r.Header), own)))
}

// A mutedWriter sends nothing once its request is cancelled, since MCP forbids a reply.
type mutedWriter struct {
	http.ResponseWriter
	request context.Context
}

func (w mutedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w mutedWriter) Write(p []byte) (int, error) {
	if errors.Is(context.Cause(w.request), errCancelled) {
		w.Header().Set("Content-Type", "text/event-stream") // a stream may end with no message
		return len(p), nil
	}
	return w.ResponseWriter.Write(p)
}

func refuseMessage(w http.ResponseWriter, status int, reply []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(reply) // nobody is left to tell
}
