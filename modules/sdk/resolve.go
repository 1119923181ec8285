package sdk

import "cordon/hostfuncs/abi"

// ResolveResponse is a name's addresses, as Resolve returns them.
type ResolveResponse = abi.ResolveResponse
