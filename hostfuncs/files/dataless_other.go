//go:build unix && !darwin

package files

import "golang.org/x/sys/unix"

func isDataless(*unix.Stat_t) bool { return false }
