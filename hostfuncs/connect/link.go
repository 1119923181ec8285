package connect

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/time/rate"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
)

// A link is an open connector. It is safe for concurrent use.
type link struct {
	*rules
	client http.Client
	pace   *rate.Limiter
	secret string

	// token is the Wazuh manager's, from the last login.
	mu    sync.Mutex
	token string
}

func openLink(s *hostfuncs.Settings, name string) (l *link, err error) {
	l = new(link)
	if l.rules, err = rulesOf(s.Connectors[name]); err != nil {
		return nil, err
	}
	if l.secret, err = secretOf(s, name); err != nil {
		return nil, err
	}
	if l.User == "" && !httpguts.ValidHeaderFieldValue(l.secret) {
		return nil, errors.New("its secret has a line break or another character that no header can hold")
	}
	trust, err := l.trust()
	if err != nil {
		return nil, err
	}
	const patience, usualRate, burst = 10 * time.Second, 240, 30
	dialer := net.Dialer{Timeout: patience, Control: l.checkAddress}
	// There is no Proxy: a request goes to the connector, and nowhere else.
	l.client.Transport = &http.Transport{
		DialContext: dialer.DialContext, TLSClientConfig: trust, TLSHandshakeTimeout: patience,
		MaxResponseHeaderBytes: 64 << 10, MaxConnsPerHost: 8, IdleConnTimeout: time.Minute,
	}
	l.client.CheckRedirect = l.checkRedirect
	perMinute := cmp.Or(l.RequestsPerMinute, usualRate)
	l.pace = rate.NewLimiter(rate.Limit(perMinute)/60, min(perMinute, burst))
	return l, nil
}

// trust reads all that checking a certificate needs, so that nothing is read later.
func (l *link) trust() (config *tls.Config, err error) {
	config = &tls.Config{MinVersion: tls.VersionTLS12}
	switch {
	case l.Fingerprint != "":
		config.InsecureSkipVerify = true // the pin takes the place of the chain and the name
		config.VerifyConnection = func(state tls.ConnectionState) error {
			if sum := sha256.Sum256(state.PeerCertificates[0].Raw); !bytes.Equal(sum[:], l.pin) {
				return trail.Faultf("http_certificate", abi.Unavailable,
					"its certificate is not the pinned one, and has the fingerprint sha256:%x", sum)
			}
			return nil
		}
	case l.CAFile != "":
		config.RootCAs = x509.NewCertPool()
		certificates, err := os.ReadFile(l.CAFile)
		if err != nil || !config.RootCAs.AppendCertsFromPEM(certificates) {
			return nil, errors.New("its ca_file cannot be read, or has no certificate in PEM")
		}
	case l.base.Scheme == "https":
		config.RootCAs, err = x509.SystemCertPool()
	}
	return config, err
}

// checkAddress holds plain http to loopback, whatever localhost resolves to.
func (l *link) checkAddress(_, address string, _ syscall.RawConn) error {
	to, _ := netip.ParseAddrPort(address) // the zero value is not on loopback
	if l.base.Scheme == "http" && !to.Addr().IsLoopback() {
		return trail.Faultf("http_refused", abi.Denied, "its name is not on loopback, which plain http needs")
	}
	return nil
}

// checkRedirect holds a redirect to all that a request is held to.
func (l *link) checkRedirect(next *http.Request, before []*http.Request) error {
	const most = 3
	to, refusal := l.admit(next.Method, next.URL.String())
	if refusal != nil || len(before) > most {
		return trail.Faultf("http_redirect", abi.Denied,
			"it redirects to where policy does not allow, or over %d times, and that was not followed", most)
	}
	next.URL = to
	return l.wait(next.Context())
}

// wait returns when it is a request's turn, or at once if that would come too late.
func (l *link) wait(ctx context.Context) error {
	if l.pace.Wait(ctx) == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return trail.Faultf("http_rate", abi.Unavailable, "it has had its requests_per_minute; try again in a minute")
}

// redactor knows the connector's secret, and some of the manager's tokens.
func (l *link) redactor(tokens ...string) redactor {
	credentials := append([]string{l.secret}, tokens...)
	if l.User != "" {
		credentials = append(credentials, l.User+":"+l.secret)
	}
	return redactorOf(credentials...)
}

// send makes one request, and returns a reply that holds no credential.
func (l *link) send(ctx context.Context, to *url.URL, r abi.HTTPRequest) (abi.HTTPResponse, error) {
	reply, err := l.authorised(ctx, to, r, "")
	firstToken := reply.token
	// The manager's tokens expire.
	if err == nil && reply.status == http.StatusUnauthorized && firstToken != "" {
		reply, err = l.authorised(ctx, to, r, firstToken)
	}
	if err != nil {
		return abi.HTTPResponse{}, err
	}
	credentials := l.redactor(firstToken, reply.token)
	response := abi.HTTPResponse{Status: reply.status}
	response.Body, response.Redacted = credentials.apply(reply.body)
	for _, name := range slices.Sorted(maps.Keys(reply.header)) {
		if name == "Set-Cookie" || credentials.foundIn(name) {
			continue
		}
		value, places := credentials.apply([]byte(strings.Join(reply.header[name], ", ")))
		response.Headers = append(response.Headers, abi.Header{Name: strings.ToLower(name), Value: string(value)})
		response.Redacted += places
	}
	return response, nil
}

// A rawReply may hold credentials.
type rawReply struct {
	status int
	header http.Header
	body   []byte
	// token is the manager's token that the request was sent with.
	token string
}

// authorised sends a request with the connector's credentials. It does not use a token that has been refused.
func (l *link) authorised(ctx context.Context, to *url.URL, r abi.HTTPRequest, refused string) (rawReply, error) {
	request, err := http.NewRequestWithContext(ctx, r.Method, to.String(), bytes.NewReader(r.Body))
	if err != nil {
		return rawReply{}, err
	}
	for _, h := range r.Headers {
		request.Header.Set(h.Name, h.Value)
	}
	var token string
	switch {
	case l.Kind == hostfuncs.WazuhManager:
		if token, err = l.login(ctx, refused); err != nil {
			return rawReply{}, err
		}
		request.Header.Set("Authorization", "Bearer "+token)
	case l.User != "":
		request.SetBasicAuth(l.User, l.secret)
	case l.SecretHeader != "":
		request.Header.Set(l.SecretHeader, l.secret)
	case l.secret != "":
		request.Header.Set("Authorization", "Bearer "+l.secret)
	}
	reply, err := l.do(request)
	reply.token = token
	return reply, err
}

// login returns the Wazuh manager's token, and gets a new one if there is none but the refused one.
func (l *link) login(ctx context.Context, refused string) (string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.token != "" && l.token != refused {
		return l.token, nil
	}
	address := l.base.JoinPath("security/user/authenticate").String()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, http.NoBody)
	if err != nil {
		return "", err
	}
	request.SetBasicAuth(l.User, l.secret)
	reply, err := l.do(request)
	if err != nil {
		return "", err
	}
	var answer struct{ Data struct{ Token string } }
	if reply.status != http.StatusOK || json.Unmarshal(reply.body, &answer) != nil || answer.Data.Token == "" {
		return "", trail.Faultf("http_login", abi.Unavailable,
			"logging in gave HTTP %d and no token; 401 means that the user or the secret is wrong", reply.status)
	}
	l.token = answer.Data.Token
	return l.token, nil
}

func (l *link) do(request *http.Request) (rawReply, error) {
	if err := l.wait(request.Context()); err != nil {
		return rawReply{}, err
	}
	response, err := l.client.Do(request)
	if err != nil {
		return rawReply{}, err
	}
	defer response.Body.Close()
	// The transport has undone gzip. In any other encoding, a credential could not be found.
	if encoding := response.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		return rawReply{}, trail.Faultf("http_failed", abi.Unavailable, "its reply's encoding was not asked for")
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, abi.MaxHTTPReplyBytes+1))
	if len(body) > abi.MaxHTTPReplyBytes {
		err = trail.Faultf("http_too_large", abi.TooLarge, "its reply is over %d MiB; ask for less",
			abi.MaxHTTPReplyBytes>>20)
	}
	return rawReply{status: response.StatusCode, header: response.Header, body: body}, err
}

// explain words a failure with no credential in it, and with nothing that the server wrote but its certificate.
// So only errors of known types are quoted: net/http's own quote the reply.
func (l *link) explain(name string, err error) error {
	reason, code, text := "http_failed", abi.Unavailable, "its reply is cut short, or is not valid HTTP or TLS"
	fault, isFault := errors.AsType[*trail.Fault](err)
	untrusted, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	ofNetwork, isOfNetwork := errors.AsType[*net.OpError](err)
	switch {
	case isFault:
		reason, code, text = fault.Reason, fault.Err.Code, fault.Err.Message
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		reason, code, text = "deadline", abi.Timeout, "it did not answer within the time limit"
	case isUntrusted:
		reason = "http_certificate"
		text = fmt.Sprintf("its certificate is not trusted. The operator sets ca_file, or checks and pins its "+
			"fingerprint, sha256:%x (%v)", sha256.Sum256(untrusted.UnverifiedCertificates[0].Raw), untrusted.Err)
	case isOfNetwork:
		text = ofNetwork.Error()
	}
	safe, _ := l.redactor().apply([]byte(text))
	return trail.Faultf(reason, code, "the connector %s gave no answer: %.400s", name, safe)
}
