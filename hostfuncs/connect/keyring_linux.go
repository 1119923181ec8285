package connect

import "github.com/godbus/dbus/v5"

// closeKeyring hangs up on the session's bus, which the keyring library leaves open. It would outlast
// confinement, and through it a process can read the vault's password or have a program started.
func closeKeyring() {
	if bus, err := dbus.SessionBus(); err == nil {
		_ = bus.Close() // the descriptor is gone either way
	}
}
