//go:build !linux

package connect

// closeKeyring has nothing to do where no broker is confined.
func closeKeyring() {}
