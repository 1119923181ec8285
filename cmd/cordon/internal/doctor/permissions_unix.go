//go:build unix

package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"
)

func (d *Doctor) permissions() {
	const secret, trusted = 0o077, 0o022
	p, before := d.Policy, d.faults
	for _, c := range []struct {
		path      string
		forbidden fs.FileMode
	}{
		{p.Home, secret}, {p.DataDir(), secret}, {p.Audit.File, secret}, {p.VaultFile(), secret}, {p.EnvFile, secret},
		{p.File, trusted}, {p.ModulesDir(), trusted}, {p.AgentsDir(), trusted}, {p.CacheDir(), trusted},
	} {
		info, err := os.Stat(c.path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			d.fault("state", err.Error(), "set CORDON_HOME to a folder of your own, or give this one back to your user")
			return
		}
		quoted := "'" + strings.ReplaceAll(c.path, "'", `'\''`) + "'"
		// Root may own what it only has to vouch for, such as a policy in /etc.
		switch owner := int(info.Sys().(*syscall.Stat_t).Uid); {
		case owner != os.Getuid() && (owner != 0 || c.forbidden == secret):
			d.fault("state", c.path+" belongs to another user", fmt.Sprintf("sudo chown -R %d %s", os.Getuid(), quoted))
		case info.Mode()&c.forbidden == 0:
		case c.forbidden == secret:
			d.fault("state", fmt.Sprintf("%s is open to other users (mode %o)", c.path, info.Mode().Perm()), "chmod go-rwx "+quoted)
		default:
			d.fault("state", fmt.Sprintf("other users can change %s (mode %o)", c.path, info.Mode().Perm()), "chmod go-w "+quoted)
		}
	}
	if d.faults == before {
		d.ok("state", p.Home+" is private")
	}
}
