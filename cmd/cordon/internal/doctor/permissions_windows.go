package doctor

import (
	"errors"
	"io/fs"
	"regexp"

	"golang.org/x/sys/windows"
)

func (d *Doctor) permissions() {
	// In SDDL, an entry that allows anything to Everyone, Authenticated Users, Users, Interactive or Guests.
	shared := regexp.MustCompile(`\(A;[^()]*;(WD|AU|BU|IU|BG)\)`)
	home := d.Policy.Home
	switch descriptor, err := windows.GetNamedSecurityInfo(home, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION); {
	case errors.Is(err, fs.ErrNotExist):
		d.note("state", "not checked: "+home+" does not exist yet", "run cordon doctor again")
	case err != nil:
		d.note("state", "not checked: the access list of "+home+" cannot be read: "+err.Error(), "")
	case shared.MatchString(descriptor.String()):
		d.fault("state", home+" is open to other users", `in cmd.exe: icacls "`+home+`" /inheritance:r /grant:r "%USERNAME%:(OI)(CI)F" /remove:g *S-1-1-0 *S-1-5-11 *S-1-5-32-545 *S-1-5-4 *S-1-5-32-546`)
	default:
		d.ok("state", home+" is not open to Everyone, Users or Guests")
	}
}
