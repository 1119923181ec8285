package connect

import (
	"context"
	"net/url"
	"strings"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
)

const effects = hostfuncs.ReachesNetwork | hostfuncs.SendsData | hostfuncs.QuotesNames

// Family is net.http.
var Family = hostfuncs.Table{
	hostfuncs.Define(abi.NetHTTP, effects, hostfuncs.Descriptor{
		Reach: reach, Outside: true, Prepare: prepare,
		Funcs: []hostfuncs.Func{
			hostfuncs.Handle("http_connectors", "List the connectors that the module was given.",
				func(c *hostfuncs.Call, _ abi.Empty) (abi.Connectors, error) {
					return abi.Connectors{Connectors: Describe(c.Env.Settings, c.Scope.Connectors)}, nil
				}),
			hostfuncs.Handle("http_send", "Make one request to a connector, which adds the credentials.", send).
				Announced("http.request", intent),
		},
	}),
}

var clientOf = hostfuncs.OpenOnce(func(e *hostfuncs.Env) *Client { return Open(e.Settings) })

func prepare(e *hostfuncs.Env) {
	clientOf(e)
	for _, c := range e.Connectors {
		if c.SecretEnv == "" {
			closeKeyring()
			return
		}
	}
}

func reach(s *hostfuncs.Settings, scope hostfuncs.Scope) hostfuncs.Reach {
	var all []string
	for _, granted := range Describe(s, scope.Connectors) {
		c := s.Connectors[granted.Name]
		requests := strings.Join(c.Allow, ", ")
		if c.Kind != hostfuncs.PlainHTTP {
			requests = c.Kind + ", read-only"
		}
		all = append(all, granted.Name+" at "+c.URL+" ("+requests+")")
	}
	return hostfuncs.ReachOf(all, "it wants the network, and has no connector")
}

func send(c *hostfuncs.Call, r abi.HTTPRequest) (abi.HTTPResponse, error) {
	// A request ends at the wrap-up, so that the module can still say what it has.
	ctx, cancel := context.WithDeadline(c.Ctx, c.WrapUp)
	defer cancel()
	response, err := clientOf(c.Env).Send(ctx, c.Scope.Connectors, r)
	if abi.CodeOf(err) == abi.Denied {
		c.Trail.Refuse(line(r))
	}
	c.Trail.Update(func(d *trail.Details) { d.Bytes += int64(len(response.Body)) })
	return response, err
}

// intent is a request as the audit log has it. Its query and its body may hold evidence, so only their size is there.
func intent(request []byte) trail.Details {
	var r abi.HTTPRequest
	_ = abi.Decode(request, &r) // the function then refuses it
	_, query, _ := strings.Cut(r.Target, "?")
	return trail.Details{Path: trail.Clip(line(r), trail.MaxPathBytes), Bytes: int64(len(query) + len(r.Body))}
}

func line(r abi.HTTPRequest) string {
	path, _, _ := strings.Cut(r.Target, "?")
	// A plug-in may have put an account of its own in an address.
	if u, err := url.Parse(path); err == nil && u.User != nil {
		u.User = nil
		path = u.String()
	}
	return strings.TrimSpace(r.Connector + " " + r.Method + " " + path)
}
