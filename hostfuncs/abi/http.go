package abi

// The most that one request may send, and bring back.
const (
	MaxHTTPBodyBytes  = 1_000_000
	MaxHTTPReplyBytes = 32 << 20
)

// Connector is a server that policy lets the module reach.
type Connector struct {
	Name string `json:"name"`
	// Kind is wazuh, wazuh-indexer, taxii or http.
	Kind string `json:"kind"`
	// Path is that of its address, and ends in a slash. Its API's own paths follow it.
	Path string `json:"path"`
}

// Connectors lists the module's, by name.
type Connectors struct {
	Connectors []Connector `json:"connectors,omitempty"`
}

// HTTPRequest is one request to a connector, which adds the credentials. The body is the request's.
type HTTPRequest struct {
	// Connector may be left out if Target is a whole address.
	Connector string `json:"connector,omitempty"`
	Method    string `json:"method"`
	// Target is a path from the first slash, with any query, or a whole address on the connector's origin.
	Target  string   `json:"target"`
	Headers []Header `json:"headers,omitempty"`
	Payload
}

// Header is one of a request's or a reply's.
type Header struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// HTTPResponse is a reply of any status. The body is the reply's.
type HTTPResponse struct {
	Status int `json:"status"`
	// Headers have their names in lower case. Cookies are left out.
	Headers []Header `json:"headers,omitempty"`
	// Redacted counts the places where the reply held the connector's credential, and now has "[redacted]".
	Redacted int `json:"redacted,omitempty"`
	Payload
}

// Header returns the value of one, by its name in lower case, or "".
func (r *HTTPResponse) Header(name string) string {
	for _, h := range r.Headers {
		if h.Name == name {
			return h.Value
		}
	}
	return ""
}
