// Package standby holds the broker still until the server first needs it. Most brokers are
// never asked anything, and one that waits here has touched little of the binary.
//
// It imports nothing but os, so Go initialises it before the large packages. Only the saving
// depends on that order.
package standby

import "os"

// Role is the broker's only argument.
const Role = "__broker"

func init() {
	if len(os.Args) != 2 || os.Args[1] != Role {
		return
	}
	// In a list of processes it would otherwise be "exe", after the link that started it.
	_ = os.WriteFile("/proc/self/comm", []byte("cordon-broker"), 0)
	// Every message opens with a space, which can be spared.
	if _, err := os.Stdin.Read(make([]byte, 1)); err != nil {
		os.Exit(0) // the server has gone
	}
}
