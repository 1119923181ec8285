// Command siem is the module behind query_wazuh. It can reach Wazuh's connectors and no file. It trusts nothing in
// a reply, and puts an argument into a request only as a value.
package main

import (
	"encoding/json"
	"strings"

	"cordon/modules/sdk"
)

const toolName = "query_wazuh"

type args struct {
	What     string `json:"what" enum:"alerts,agents,vulnerabilities,sca" help:"sca: an agent's failed checks"`
	Agent    string `json:"agent,omitempty" help:"Name, id or address"`
	MinLevel int    `json:"min_level,omitempty" help:"An alert's level, or a CVSS score"`
	Contains string `json:"contains,omitempty"`
	Since    string `json:"since,omitempty" help:"ISO time, or an age such as 24h"`
	Until    string `json:"until,omitempty"`
	GroupBy  string `json:"group_by,omitempty" help:"Such as rule,agent,source,user,day or package"`
	Offset   int    `json:"offset,omitempty" paging:"true"`
}

func init() { sdk.Tool(toolName, "Ask the live Wazuh server. The gravest rows come first.", query) }

func main() {}

const maxCell = 200

func query(a args) (sdk.Text, error) {
	result, err := sdk.NewResult(a.Offset)
	if err != nil {
		return nil, err
	}
	switch a.What {
	case "alerts":
		if a == (args{What: a.What, Offset: a.Offset}) {
			a.GroupBy = "rule"
		}
		return alerts.query(result, a)
	case "vulnerabilities":
		return vulnerabilities.query(result, a)
	}
	if a.MinLevel != 0 || a.Since+a.Until+a.GroupBy != "" {
		return nil, sdk.Errorf(sdk.Invalid, "what=%s takes only agent and contains", a.What)
	}
	s, err := connect(result, "wazuh")
	if err != nil {
		return nil, err
	}
	if a.What == "agents" {
		return manager{s, result}.agentTable(a)
	}
	return manager{s, result}.failedChecks(a)
}

// agentsOf reads the agent argument.
func agentsOf(a args) []string { return sdk.List(strings.ReplaceAll(a.Agent, "|", ",")) }

// agentID takes 2 for the agent 002. It returns "" for a name or an address.
func agentID(agent string) string {
	if strings.Trim(agent, "0123456789") != "" {
		return ""
	}
	number := strings.TrimLeft(agent, "0")
	return strings.Repeat("0", max(3-len(number), 0)) + number
}

// A server is one of Wazuh's.
type server struct{ sdk.Connector }

// connect returns the first connector of a kind, and names any others as not checked.
func connect(result *sdk.Result, kind string) (s server, err error) {
	all, err := sdk.Connectors()
	if err != nil {
		return s, err
	}
	for _, c := range all {
		if c.Kind == kind && s.Name == "" {
			s.Connector = c
		} else if c.Kind == kind {
			result.Item("connector", "not asked, as only "+s.Name+" is", c.Name)
		}
	}
	if s.Name == "" {
		return s, sdk.Errorf(sdk.Unavailable, "nothing was checked: this needs a connector of kind %q in the policy. "+
			"For saved alerts, use query_wazuh_alerts", kind)
	}
	return s, nil
}

// advice says what some statuses mean.
var advice = map[int]string{
	401: "its user or secret is wrong", 403: "its account may not read this",
	429: "it has had too many requests; try again in a minute",
}

// ask makes a request, which is a POST if it has a body, and decodes a reply of status 200.
func ask[Reply any](s server, path string, body []byte) (reply Reply, err error) {
	request := sdk.HTTPRequest{Connector: s.Name, Method: "GET", Target: s.Path + path}
	if body != nil {
		request.Method, request.Headers = "POST", []sdk.Header{{Name: "Content-Type", Value: "application/json"}}
	}
	response, err := sdk.Send(request, body)
	switch {
	case err != nil:
		return reply, err
	case response.Status != 200:
		cause := advice[response.Status]
		if cause == "" {
			cause = sdk.Clip(strings.Join(strings.Fields(string(response.Body)), " "), 400)
		}
		return reply, sdk.Errorf(sdk.Unavailable, "nothing was checked: %s answered HTTP %d: %s",
			s.Name, response.Status, cause)
	case json.Unmarshal(response.Body, &reply) != nil:
		return reply, s.errForeign()
	}
	return reply, nil
}

func (s server) errForeign() error {
	return sdk.Errorf(sdk.Unavailable, "nothing was checked: %s does not answer as a server of kind %s does; "+
		"the operator checks its url", s.Name, s.Kind)
}
