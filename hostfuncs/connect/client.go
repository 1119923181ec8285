package connect

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"

	"golang.org/x/net/http/httpguts"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
)

// A Client reaches policy's connectors. It is safe for concurrent use.
type Client struct {
	connectors map[string]hostfuncs.Connector
	links      map[string]*link
	// faults has why each other connector cannot be used.
	faults map[string]error
}

// Open reads every connector's secret and certificates. After that, the client reads no file and no keyring.
func Open(s *hostfuncs.Settings) *Client {
	c := &Client{s.Connectors, map[string]*link{}, map[string]error{}}
	for name := range s.Connectors {
		if l, err := openLink(s, name); err == nil {
			c.links[name] = l
		} else {
			c.faults[name] = trail.Faultf("connector_unusable", abi.Unavailable,
				"the connector %s cannot be used: %v", name, err)
		}
	}
	return c
}

// Close ends the idle connections.
func (c *Client) Close() error {
	for _, l := range c.links {
		l.client.CloseIdleConnections()
	}
	return nil
}

// Send makes a request to one of the granted connectors. A reply of any status is no error.
func (c *Client) Send(ctx context.Context, granted []string, r abi.HTTPRequest) (abi.HTTPResponse, error) {
	name, to, err := c.choose(granted, r)
	if err != nil {
		return abi.HTTPResponse{}, err
	}
	if len(r.Body) > abi.MaxHTTPBodyBytes {
		return abi.HTTPResponse{}, trail.Faultf("http_too_large", abi.TooLarge,
			"a request's body may have %d bytes", abi.MaxHTTPBodyBytes)
	}
	l := c.links[name]
	for _, h := range r.Headers {
		if !l.admitsHeader(h.Name) || !httpguts.ValidHeaderFieldValue(h.Value) {
			return abi.HTTPResponse{}, trail.Faultf("http_header", abi.Denied, "a request to %s cannot set the "+
				"header %.40q to that; the operator lists further ones in connectors.%[1]s.headers", name, h.Name)
		}
	}
	response, err := l.send(ctx, to, r)
	if err != nil {
		return abi.HTTPResponse{}, l.explain(name, err)
	}
	return response, nil
}

// choose returns the first granted connector that allows a request, and the address to ask it for.
func (c *Client) choose(granted []string, r abi.HTTPRequest) (name string, to *url.URL, err error) {
	err = trail.Faultf("no_connector", abi.Denied, "this module has no connector for that HTTP request. "+
		"The operator adds one to the policy, and gives it with `cordon module add --connector`")
	for _, name := range granted {
		l := c.links[name]
		isNamed := r.Connector == name
		isAddressed := r.Connector == "" && c.isAt(name, r.Target)
		if !isNamed && !isAddressed {
			continue
		}
		if l == nil {
			err = cmp.Or(c.faults[name], err)
			continue
		}
		to, refusal := l.admit(r.Method, r.Target)
		if refusal == nil {
			return name, to, nil
		}
		err = trail.Faultf("http_refused", abi.Denied, "the request to %s was not sent: it %v", name, refusal)
	}
	return "", nil, err
}

// isAt reports whether a whole address is on a connector's origin.
func (c *Client) isAt(name, address string) bool {
	base, baseErr := baseOf(c.connectors[name].URL)
	u, err := url.Parse(address)
	return baseErr == nil && err == nil && sameOrigin(u, base)
}

// Describe lists some of policy's connectors, as a module sees them.
func Describe(s *hostfuncs.Settings, granted []string) (all []abi.Connector) {
	for _, name := range slices.Sorted(maps.Keys(s.Connectors)) {
		if base, err := baseOf(s.Connectors[name].URL); err == nil && slices.Contains(granted, name) {
			all = append(all, abi.Connector{Name: name, Kind: s.Connectors[name].Kind, Path: base.EscapedPath()})
		}
	}
	return all
}
