// Command host is the module behind get_host_security_summary and windows_security_operation. The
// host reports facts; this module judges them, and puts what matters on a small model's first page.
// Names and paths are whatever other programs chose, so they are clipped and never interpreted.
package main

import (
	"cordon/hostfuncs/abi"
	"cordon/modules/sdk"
)

type args struct {
	Operation string `json:"operation" enum:"processes,services,tcp_listeners,defender_status,autoruns"`
	Filter    string `json:"filter,omitempty" help:"Keep rows with all these words, such as a name, user, port or 'flagged'"`
	Offset    int    `json:"offset,omitempty" help:"next_offset of the last page"`
}

func init() {
	sdk.Tool("get_host_security_summary",
		"This computer's OS, patch level, user, firewall, disk encryption, Secure Boot, antivirus and open ports.", summarise)
	sdk.Tool("windows_security_operation",
		"Inspect this computer, read-only. Risky rows come first.", operate)
	sdk.Alias("host_security_operation")
	sdk.Warm[abi.HostInfo]()
	sdk.Warm[abi.Defender]()
	warm[abi.Process, processRow]()
	warm[abi.Service, serviceRow]()
	warm[abi.Listener, listenerRow]()
	warm[abi.Autorun, autorunRow]()
}

func warm[Fact any, Row row]() {
	sdk.Warm[abi.Listing[Fact]]()
	sdk.Warm[table[Row]]()
}

func operate(a args) (sdk.Text, error) {
	switch a.Operation {
	case "processes":
		return tabulate(a, sdk.Processes, processRows)
	case "services":
		return tabulate(a, sdk.Services, serviceRows)
	case "tcp_listeners":
		return tabulate(a, sdk.Listeners, listenerRows)
	case "autoruns":
		return tabulate(a, sdk.Autoruns, autorunRows)
	case "defender_status":
		return defenderStatus()
	}
	return nil, abi.Errorf(abi.Invalid, "operation must be processes, services, tcp_listeners, defender_status or autoruns")
}

func main() {}
