package main

import (
	"cmp"
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"cordon/modules/sdk"
)

// A manager is one call's questions to Wazuh's manager.
type manager struct {
	server
	result *sdk.Result
}

// A listing is the manager's answer. Its status is 200 even if Error says that all of it, or some, has failed.
type listing[Item any] struct {
	Error   int
	Message string
	Data    *struct {
		Items  []Item `json:"affected_items"`
		Total  int    `json:"total_affected_items"`
		Failed []struct {
			Error struct{ Message string }
		} `json:"failed_items"`
	}
}

const itemsPerRequest, maxItems = 500, 20_000

// list gets every page of a listing.
func list[Item any](m manager, path string, query url.Values) (all []Item, err error) {
	const allFailed = 1
	query.Set("limit", strconv.Itoa(itemsPerRequest))
	for {
		query.Set("offset", strconv.Itoa(len(all)))
		page, err := ask[listing[Item]](m.server, path+"?"+query.Encode(), nil)
		if err != nil {
			return nil, err
		}
		if page.Data == nil {
			return nil, m.errForeign()
		}
		cause := page.Message
		for _, failed := range page.Data.Failed {
			cause += ": " + failed.Error.Message
		}
		if page.Error == allFailed {
			return nil, sdk.Errorf(sdk.Unavailable, "nothing was checked: %s says: %s", m.Name, sdk.Clip(cause, 300))
		}
		if page.Error != 0 || len(page.Data.Failed) > 0 {
			m.result.Incomplete(m.Name + " answered in part: " + sdk.Clip(cause, 300))
		}
		all = append(all, page.Data.Items...)
		if len(all) >= page.Data.Total {
			return all, nil
		}
		if len(page.Data.Items) == 0 || len(all) >= maxItems || sdk.TimeIsShort() {
			m.result.Incomplete(strconv.Itoa(len(all)) + " of " + sdk.Count(page.Data.Total, "item") +
				" were read; narrow the query with agent or contains")
			return all, nil
		}
	}
}

type agent struct {
	ID, Name, IP, Status, Version string
	LastKeepAlive                 string
	OS                            struct{ Name, Version string }
}

// statuses are an agent's, the gravest first.
var statuses = []string{"disconnected", "never_connected", "pending", "active"}

// agents returns those that are named, or all.
func (m manager) agents(names []string, query url.Values) (all []agent, err error) {
	query.Set("select", "id,name,ip,status,version,lastKeepAlive,os.name,os.version")
	if len(names) == 0 {
		return list[agent](m, "agents", query)
	}
	for _, name := range names {
		own := maps.Clone(query)
		if _, err := netip.ParseAddr(name); err == nil {
			own.Set("ip", name)
		} else if id := agentID(name); id != "" {
			own.Set("agents_list", id)
		} else {
			own.Set("name", name)
		}
		found, err := list[agent](m, "agents", own)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			m.result.Item("agent", "not found; what=agents with no filter lists them", name)
		}
		isRepeat := func(a agent) bool { return slices.Contains(all, a) }
		all = append(all, slices.DeleteFunc(found, isRepeat)...)
	}
	return all, nil
}

func searching(contains string) url.Values {
	if contains == "" {
		return url.Values{}
	}
	return url.Values{"search": {contains}}
}

func (m manager) agentTable(a args) (sdk.Text, error) {
	query := searching(a.Contains)
	if status := strings.ToLower(a.Contains); slices.Contains(statuses, status) {
		query = url.Values{"status": {status}}
	}
	agents, err := m.agents(agentsOf(a), query)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(agents, func(a, b agent) int {
		return slices.Index(statuses, a.Status) - slices.Index(statuses, b.Status)
	})
	t := struct {
		Matched  int            `json:"matched"`
		ByStatus map[string]int `json:"by_status,omitempty"`
	}{len(agents), map[string]int{}}
	for _, a := range agents {
		t.ByStatus[sdk.Clip(a.Status, 20)]++
	}
	columns := []string{"id", "agent", "address", "status", "last_seen", "os", "version"}
	return m.result.Table(t, columns, len(agents), func(i int) sdk.Row {
		a := agents[i]
		system := strings.TrimSpace(a.OS.Name + " " + a.OS.Version)
		return sdk.Row{a.ID, a.Name, a.IP, a.Status, a.LastKeepAlive, system, a.Version}
	})
}

type scan struct {
	Policy     string `json:"policy_id"`
	Pass, Fail int
	Ended      string `json:"end_scan"`
}

type check struct {
	ID                 int
	Title, Remediation string
}

type checkTotals struct {
	Matched int `json:"matched"`
	// Scans has each as [agent, policy, passed, failed, when].
	Scans []sdk.Row `json:"scans"`
}

func (m manager) failedChecks(a args) (sdk.Text, error) {
	if len(agentsOf(a)) == 0 {
		return nil, sdk.Errorf(sdk.Invalid, "what=sca needs agent; %s lists them",
			sdk.CallOf(toolName, "what", "agents"))
	}
	agents, err := m.agents(agentsOf(a), url.Values{})
	if err != nil {
		return nil, err
	}
	var t checkTotals
	var rows []sdk.Row
	for _, host := range agents {
		path := "sca/" + url.PathEscape(host.ID)
		scans, err := list[scan](m, path, url.Values{})
		if err != nil {
			return nil, err
		}
		if len(scans) == 0 {
			m.result.Item("agent", "with no configuration scan yet", host.Name)
		}
		for _, s := range scans {
			query := searching(a.Contains)
			query.Set("result", "failed")
			checks, err := list[check](m, path+"/checks/"+url.PathEscape(s.Policy), query)
			if err != nil {
				return nil, err
			}
			t.Scans = append(t.Scans, sdk.Row{host.Name, s.Policy, s.Pass, s.Fail, s.Ended})
			for _, c := range checks {
				rows = append(rows, sdk.Row{host.Name, s.Policy, c.ID, c.Title, sdk.Clip(c.Remediation, maxCell)})
			}
		}
	}
	if t.Scans == nil {
		return nil, sdk.Errorf(sdk.NotFound, "nothing was checked: %s",
			cmp.Or(strings.Join(m.result.Sentences(), "; "), "there is no scan"))
	}
	t.Matched = len(rows)
	columns := []string{"agent", "policy", "check", "title", "fix"}
	return m.result.Table(t, columns, len(rows), func(i int) sdk.Row { return rows[i] })
}
