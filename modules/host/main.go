// Command host is the module behind get_host_security_summary and windows_security_operation. The
// host reports facts; this module judges them, and puts what matters on a small model's first page.
// Names and paths are whatever other programs chose, so they are clipped and never interpreted.
package main

import (
	"cordon/modules/sdk"
)

type args struct {
	Operation string `json:"operation" enum:"processes,services,tcp_listeners,udp_listeners,autoruns,accounts,packages,defender_status"` //nolint:lll // A tag cannot be split.
	Filter    string `json:"filter,omitempty" help:"Keep rows with all these words, such as a name, user, port or 'flagged'"`
	GroupBy   string `json:"group_by,omitempty" help:"Columns to count by"`
	Offset    int    `json:"offset,omitempty" paging:"true" help:"next_offset of the last page"`
}

func init() {
	sdk.Tool("get_host_security_summary",
		"This computer's risks, worst first, with its updates, defences and open ports.", summarise)
	sdk.Tool("windows_security_operation",
		"Inspect this computer, read-only. Risky rows come first.", operate)
	sdk.Alias("host_security_operation")
	sdk.Warm[sdk.HostInfo]()
	sdk.Warm[sdk.DefenderStatus]()
	sdk.Warm[sdk.Listing[sdk.Process]]()
	sdk.Warm[sdk.Listing[sdk.Service]]()
	sdk.Warm[sdk.Listing[sdk.Listener]]()
	sdk.Warm[sdk.Listing[sdk.Autorun]]()
	sdk.Warm[sdk.Accounts]()
	sdk.Warm[sdk.Installed]()
	sdk.Warm[summary]()
	sdk.Warm[totals]()
}

func operate(a args) (sdk.Text, error) {
	result, err := sdk.NewResult(a.Offset)
	if err != nil {
		return nil, err
	}
	switch a.Operation {
	case "processes":
		return tabulate(result, a, sdk.Processes, processTable)
	case "services":
		return tabulate(result, a, sdk.Services, serviceTable)
	case "tcp_listeners":
		return tabulate(result, a, sdk.Listeners, listenerTable)
	case "udp_listeners":
		return tabulate(result, a, sdk.UDPListeners, listenerTable)
	case "accounts":
		return tabulate(result, a, users, accountTable)
	case "packages":
		return tabulate(result, a, packages, packageTable)
	case "autoruns":
		return tabulate(result, a, sdk.Autoruns, autorunTable)
	case "defender_status":
		if a.GroupBy != "" {
			return nil, sdk.Errorf(sdk.Invalid, "defender_status has no rows to count; leave group_by out")
		}
		return defenderStatus(result)
	}
	return nil, sdk.Errorf(sdk.Invalid, "operation must be processes, services, tcp_listeners, udp_listeners, "+
		"autoruns, accounts, packages or defender_status")
}

func main() {}
