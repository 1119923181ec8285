package main

import (
	"cordon/runtime/broker"
	"cordon/runtime/confine"
)

// This binary is also the server's broker, and the launcher of the programs that the broker confines.
func init() {
	confine.Main()
	broker.Main()
}
