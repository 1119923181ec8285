package files

import "golang.org/x/sys/unix"

// isDataless reports whether iCloud Drive, or another provider, holds a file's content.
func isDataless(st *unix.Stat_t) bool { return st.Flags&unix.SF_DATALESS != 0 }
