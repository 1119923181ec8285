package datasets

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/connect"
	"cordon/hostfuncs/trail"
	"cordon/runtime/agents"
	"cordon/runtime/audit"
)

// taxiiFor returns the connectors that a set is pulled from.
func (in *Installer) taxiiFor(set *Set) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(in.policy.Connectors)) {
		if set.Name == "feeds" && in.policy.Connectors[name].Kind == hostfuncs.TAXII {
			names = append(names, name)
		}
	}
	return names
}

// A taxiiServer is a connector that speaks TAXII 2.1. Its requests pass the same checks as a module's.
type taxiiServer struct {
	*Installer
	client *connect.Client
	name   string
}

// A collection is one that can be read.
type collection struct {
	ID, Title string
	CanRead   bool `json:"can_read"`
	// objects is their address.
	objects *url.URL
}

// collections finds those of every API root. It goes on past a root that fails, and returns what it has.
func (t taxiiServer) collections(ctx context.Context) (all []collection, failures error) {
	base, err := url.Parse(t.policy.Connectors[t.name].URL)
	if err != nil {
		return nil, err
	}
	base = base.JoinPath("/")
	discovery, _, err := getTAXII[struct {
		Roots []string `json:"api_roots"`
	}](ctx, t, base)
	if err != nil {
		return nil, err
	}
	if discovery.Roots == nil { // the address is itself a root's
		discovery.Roots = []string{base.String()}
	}
	for _, address := range discovery.Roots {
		root, err := base.Parse(address)
		var listed struct{ Collections []collection }
		if err == nil {
			listed, _, err = getTAXII[struct{ Collections []collection }](ctx, t, root.JoinPath("collections/"))
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("the API root %.200q: %w", address, err))
		}
		for _, c := range listed.Collections {
			if c.CanRead {
				c.objects = root.JoinPath("collections", url.PathEscape(c.ID), "objects/")
				all = append(all, c)
			}
		}
	}
	if all == nil && failures == nil {
		return nil, errors.New("it has no collection that its account may read")
	}
	return all, failures
}

type envelope struct {
	More    bool
	Next    string
	Objects []json.RawMessage
}

// eachPage visits what was added to a collection after some time, and returns the time to go on from.
func (t taxiiServer) eachPage(ctx context.Context, c collection, after string, visit func([]json.RawMessage) error,
) (string, error) {
	query, seen := url.Values{"limit": {"1000"}}, map[[sha256.Size]byte]bool{}
	if after != "" {
		query.Set("added_after", after)
	}
	for address := *c.objects; ; {
		address.RawQuery = query.Encode()
		page, response, err := getTAXII[envelope](ctx, t, &address)
		if err != nil {
			return "", err
		}
		// Some servers give the same next for every page, so it takes the page too to show a loop.
		digest := sha256.Sum256(append(response.Body, address.RawQuery...))
		if seen[digest] {
			return "", errors.New("the server has more, and does not say how to go on to it")
		}
		seen[digest] = true
		if err := visit(page.Objects); err != nil {
			return "", err
		}
		if last := header(response, "x-taxii-date-added-last"); isTime(last) {
			after = last
		}
		switch {
		case !page.More:
			return after, nil
		case page.Next != "":
			query.Set("next", page.Next)
		case after != "":
			query.Del("next")
			query.Set("added_after", after)
		}
	}
}

func isTime(text string) bool {
	_, err := time.Parse(time.RFC3339Nano, text)
	return err == nil
}

func header(response abi.HTTPResponse, name string) string {
	if at := slices.IndexFunc(response.Headers, func(h abi.Header) bool { return h.Name == name }); at >= 0 {
		return response.Headers[at].Value
	}
	return ""
}

// getTAXII decodes a reply of status 200. It waits and asks again if the server is busy.
func getTAXII[Reply any](ctx context.Context, t taxiiServer, address *url.URL) (Reply, abi.HTTPResponse, error) {
	const tries, longestWait = 4, 60
	var reply Reply
	response, err := t.send(ctx, address)
	for try := 1; try < tries && err == nil && response.Status == http.StatusTooManyRequests; try++ {
		seconds, notNumber := strconv.Atoi(header(response, "retry-after"))
		if notNumber != nil {
			seconds = 5 * try
		}
		select {
		case <-time.After(time.Duration(min(seconds, longestWait)) * time.Second):
		case <-ctx.Done():
		}
		response, err = t.send(ctx, address)
	}
	switch {
	case err != nil:
	case response.Status != http.StatusOK:
		err = fmt.Errorf("the server answered %d %s", response.Status, http.StatusText(response.Status))
	case !strings.Contains(header(response, "content-type"), "taxii+json"),
		json.Unmarshal(response.Body, &reply) != nil:
		err = errors.New("its reply is not TAXII 2.1; url must be the discovery address, such as https://host/taxii2/")
	case response.Redacted > 0:
		err = errors.New("its reply holds the connector's secret, and cutting that out would damage the feed; " +
			"choose a secret that is no common word")
	}
	return reply, response, err
}

func (t taxiiServer) send(ctx context.Context, address *url.URL) (abi.HTTPResponse, error) {
	details := trail.Details{Path: trail.Clip(t.name+" GET "+address.EscapedPath(), trail.MaxPathBytes)}
	if err := t.log.Announce(audit.Record{Agent: agents.Operator, Tool: "http.request", Details: details}); err != nil {
		return abi.HTTPResponse{}, err
	}
	const patience = 5 * time.Minute
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return t.client.Send(ctx, []string{t.name}, abi.HTTPRequest{
		Connector: t.name, Method: http.MethodGet, Target: address.String(),
		Headers: []abi.Header{{Name: "Accept", Value: "application/taxii+json;version=2.1"}},
	})
}
