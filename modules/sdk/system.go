package sdk

import (
	"cordon/hostfuncs/abi"
	"cordon/modules/sdk/internal/link"
)

// SystemInfo describes the machine, with evidence of its defences. It needs system.info.
func SystemInfo() (HostInfo, error) {
	return link.Call[HostInfo](link.SystemInfo, abi.Empty{})
}

// Processes lists the running processes. It needs system.processes.
func Processes() (Listing[Process], error) {
	return link.Call[Listing[Process]](link.SystemProcesses, abi.Empty{})
}

// Services lists the system's services. It needs system.services.
func Services() (Listing[Service], error) {
	return link.Call[Listing[Service]](link.SystemServices, abi.Empty{})
}

// Listeners lists the TCP sockets that accept connections. It needs system.listeners.
func Listeners() (Listing[Listener], error) {
	return link.Call[Listing[Listener]](link.SystemListeners, abi.Empty{})
}

// UDPListeners lists the UDP sockets that take packets from anyone. It needs system.listeners.
func UDPListeners() (Listing[Listener], error) {
	return link.Call[Listing[Listener]](link.SystemUdpListeners, abi.Empty{})
}

// Packages lists the installed packages, or on Windows and macOS the programs. It needs system.packages.
func Packages() (Installed, error) {
	return link.Call[Installed](link.SystemPackages, abi.Empty{})
}

// PendingUpdates gives evidence of the updates that the system knows to be missing. It needs system.packages.
func PendingUpdates() (Updates, error) {
	return link.Call[Updates](link.SystemUpdates, abi.Empty{})
}

// LocalAccounts lists the machine's accounts, and who may use sudo. It needs system.accounts.
func LocalAccounts() (Accounts, error) {
	return link.Call[Accounts](link.SystemAccounts, abi.Empty{})
}

// Autoruns lists the programs that start at boot, at logon or on a schedule. It needs system.autoruns.
func Autoruns() (Listing[Autorun], error) {
	return link.Call[Listing[Autorun]](link.SystemAutoruns, abi.Empty{})
}

// Defender reports the state of Microsoft Defender Antivirus. It needs system.defender.
func Defender() (DefenderStatus, error) {
	return link.Call[DefenderStatus](link.SystemDefender, abi.Empty{})
}

// Events reads one page of a live Windows event channel. It needs system.events.
func Events(request EventsRequest) (EventsResponse, error) {
	return link.Call[EventsResponse](link.SystemEvents, request)
}

// Resolve returns the addresses of a name on policy's allow list. It needs net.resolve.
func Resolve(target string) (ResolveResponse, error) {
	return link.Call[ResolveResponse](link.NetResolve, abi.ResolveRequest{Target: target})
}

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
