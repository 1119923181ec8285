package sdk

import (
	"cordon/hostfuncs/abi"
	"cordon/modules/sdk/internal/link"
)

// SystemInfo describes the machine, with evidence of its defences. It needs system.info.
func SystemInfo() (abi.HostInfo, error) {
	return link.Call[abi.HostInfo](link.SystemInfo, abi.Empty{})
}

// Processes lists the running processes. It needs system.processes.
func Processes() (abi.Listing[abi.Process], error) {
	return link.Call[abi.Listing[abi.Process]](link.SystemProcesses, abi.Empty{})
}

// Services lists the system's services. It needs system.services.
func Services() (abi.Listing[abi.Service], error) {
	return link.Call[abi.Listing[abi.Service]](link.SystemServices, abi.Empty{})
}

// Listeners lists the TCP sockets that accept connections. It needs system.listeners.
func Listeners() (abi.Listing[abi.Listener], error) {
	return link.Call[abi.Listing[abi.Listener]](link.SystemListeners, abi.Empty{})
}

// Autoruns lists the programs that start at boot, at logon or on a schedule. It needs system.autoruns.
func Autoruns() (abi.Listing[abi.Autorun], error) {
	return link.Call[abi.Listing[abi.Autorun]](link.SystemAutoruns, abi.Empty{})
}

// Defender reports the state of Microsoft Defender Antivirus. It needs system.defender.
func Defender() (abi.Defender, error) {
	return link.Call[abi.Defender](link.SystemDefender, abi.Empty{})
}

// Events reads one page of a live Windows event channel. It needs system.events.
func Events(request abi.EventsRequest) (abi.EventsResponse, error) {
	return link.Call[abi.EventsResponse](link.SystemEvents, request)
}

// Resolve returns the addresses of a name on policy's allow list. It needs net.resolve.
func Resolve(target string) (abi.ResolveResponse, error) {
	return link.Call[abi.ResolveResponse](link.NetResolve, abi.ResolveRequest{Target: target})
}

// The messages of the system capabilities.
type (
	HostInfo         = abi.HostInfo
	Evidence         = abi.Evidence
	Protection       = abi.Protection
	State            = abi.State
	Listing[Row any] = abi.Listing[Row]
	Executable       = abi.Executable
	Process          = abi.Process
	Service          = abi.Service
	Listener         = abi.Listener
	Autorun          = abi.Autorun
	DefenderStatus   = abi.Defender
	EventsRequest    = abi.EventsRequest
	EventsResponse   = abi.EventsResponse
)

// The states of a Protection. Off needs evidence. A check that could not be made is Unknown.
const (
	StateOn      = abi.StateOn
	StateOff     = abi.StateOff
	StatePartial = abi.StatePartial
	StateUnknown = abi.StateUnknown
)

// DefenderNever is the least age in a DefenderStatus that means "never".
const DefenderNever = abi.DefenderNever

// MaxEventIDs is the most ids that one EventsRequest may have.
const MaxEventIDs = abi.MaxEventIDs
