package sdk

import (
	"cordon/hostfuncs/abi"
	"cordon/modules/sdk/internal/link"
)

// Connectors lists the servers that the module was given. It needs net.http.
func Connectors() ([]Connector, error) {
	all, err := link.Call[abi.Connectors](link.HttpConnectors, abi.Empty{})
	return all.Connectors, err
}

// Send makes one request to a connector, with a body that may be nil. A reply of any status is no error.
// The module never sees the connector's credentials. It needs net.http.
func Send(request HTTPRequest, body []byte) (HTTPResponse, error) {
	request.Body = body
	return link.Call[HTTPResponse](link.HttpSend, request)
}
