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
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/time/rate"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
)

// A link is an open connector. It is safe for concurrent use.
type link struct {
	*rules
	client   http.Client
	pace     *rate.Limiter
	secret   string
	redactor redactor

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
	l.redactor.add(l.secret)
	if l.User != "" {
		l.redactor.add(l.User + ":" + l.secret)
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
				return fmt.Errorf("its certificate is not the pinned one, and has the fingerprint sha256:%x", sum)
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
	if to, err := netip.ParseAddrPort(address); l.base.Scheme == "http" && (err != nil || !to.Addr().IsLoopback()) {
		return errors.New("its name is not on loopback, which plain http needs")
	}
	return nil
}

var errRedirect = errors.New("it redirects to where policy does not allow, and that was not followed")

func (l *link) checkRedirect(next *http.Request, before []*http.Request) (err error) {
	const most = 3
	if next.URL, err = l.admit(next.Method, next.URL.String()); err != nil || len(before) > most {
		return errRedirect
	}
	return l.pace.Wait(next.Context())
}

// send makes one request, and returns a reply that holds no credential.
func (l *link) send(ctx context.Context, to *url.URL, r abi.HTTPRequest) (abi.HTTPResponse, error) {
	reply, err := l.authorised(ctx, to, r, "")
	// The manager's tokens expire.
	if err == nil && reply.status == http.StatusUnauthorized && reply.token != "" {
		reply, err = l.authorised(ctx, to, r, reply.token)
	}
	if err != nil {
		return abi.HTTPResponse{}, err
	}
	response := abi.HTTPResponse{Status: reply.status}
	response.Body, response.Redacted = l.redactor.apply(reply.body)
	for name, values := range reply.header {
		if name == "Set-Cookie" {
			continue
		}
		// A header's name has lost its case, so one that is a credential would be missed.
		value, inValue := l.redactor.apply([]byte(strings.Join(values, ", ")))
		if l.secret == "" || !strings.Contains(strings.ToLower(name), strings.ToLower(l.secret)) {
			response.Headers = append(response.Headers, abi.Header{Name: strings.ToLower(name), Value: string(value)})
		}
		response.Redacted += inValue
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
		return "", fmt.Errorf("logging in failed with HTTP %d; if that is 401, the user or the secret is wrong", reply.status)
	}
	l.token = answer.Data.Token
	l.redactor.add(l.token)
	return l.token, nil
}

func (l *link) do(request *http.Request) (rawReply, error) {
	if l.pace.Wait(request.Context()) != nil {
		return rawReply{}, trail.Faultf("http_rate", abi.Unavailable,
			"it has had its requests_per_minute, so nothing was sent; try again in a minute")
	}
	response, err := l.client.Do(request)
	if err != nil {
		return rawReply{}, err
	}
	defer response.Body.Close()
	// The transport has undone gzip. In any other encoding, a credential could not be found.
	if encoding := response.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		return rawReply{}, errors.New("its reply is in an encoding that was not asked for")
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, abi.MaxHTTPReplyBytes+1))
	if len(body) > abi.MaxHTTPReplyBytes {
		err = trail.Faultf("http_too_large", abi.TooLarge, "its reply is over %d MiB; ask for less",
			abi.MaxHTTPReplyBytes>>20)
	}
	return rawReply{status: response.StatusCode, header: response.Header, body: body}, err
}

// explain words a failure with no credential in it, and with nothing that the server wrote but its certificate.
func (l *link) explain(name string, err error) error {
	reason, code := "http_failed", abi.Unavailable
	if inner, ok := errors.AsType[*url.Error](err); ok {
		err = inner.Err
	}
	text := err.Error()
	untrusted, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch fault, isFault := errors.AsType[*trail.Fault](err); {
	case isFault:
		reason, code, text = fault.Reason, fault.Err.Code, fault.Err.Message
	case errors.Is(err, errRedirect):
		reason, code = "http_redirect", abi.Denied
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		reason, code, text = "deadline", abi.Timeout, "it did not answer within the time limit"
	case isUntrusted:
		reason, text = "http_certificate", fmt.Sprintf("its certificate is not trusted (%v). The operator sets ca_file, "+
			"or checks and pins its fingerprint, sha256:%x", untrusted.Err, sha256.Sum256(untrusted.UnverifiedCertificates[0].Raw))
	case strings.Contains(text, "malformed"), strings.Contains(text, "Location"): // these quote the reply
		text = "its reply is not valid HTTP"
	}
	safe, _ := l.redactor.apply([]byte(text))
	return trail.Faultf(reason, code, "the connector %s gave no answer: %.400s", name, safe)
}
