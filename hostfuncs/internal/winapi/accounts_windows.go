package winapi

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

var netLocalGroupGetMembers = windows.NewLazySystemDLL("netapi32.dll").NewProc("NetLocalGroupGetMembers")

// wholeList asks for every entry in one buffer.
const wholeList = 1<<32 - 1

// A User is a local account.
type User struct {
	Name, SID string
	Disabled  bool
}

// Users lists the accounts that this machine holds.
func Users() (users []User, _ error) {
	const level, normalAccounts = 0, 2 // whose entries are pointers to names
	var buffer *byte
	var count, total uint32
	if err := windows.NetUserEnum(nil, level, normalAccounts, &buffer, wholeList, &count, &total, nil); err != nil {
		return nil, err
	}
	defer func() { _ = windows.NetApiBufferFree(buffer) }()
	for _, name := range unsafe.Slice((**uint16)(unsafe.Pointer(buffer)), count) {
		disabled, err := isDisabled(name)
		if err != nil {
			return nil, err
		}
		user := User{Name: windows.UTF16PtrToString(name), Disabled: disabled}
		if sid, _, kind, err := windows.LookupSID("", user.Name); err == nil && kind == windows.SidTypeUser {
			user.SID = sid.String()
		}
		users = append(users, user)
	}
	return users, nil
}

func isDisabled(user *uint16) (bool, error) {
	const level, accountDisabled = 1, 2
	type userInfo1 struct {
		_, _  *uint16
		_, _  uint32
		_, _  *uint16
		flags uint32
		_     *uint16
	}
	var buffer *byte
	if err := windows.NetUserGetInfo(nil, user, level, &buffer); err != nil {
		return false, err
	}
	defer func() { _ = windows.NetApiBufferFree(buffer) }()
	return (*userInfo1)(unsafe.Pointer(buffer)).flags&accountDisabled != 0, nil
}

// Administrators lists the SIDs of the members of the local Administrators, whatever the group is called.
func Administrators() (sids []string, _ error) {
	const level = 0 // whose entries are pointers to SIDs
	sid, err := windows.CreateWellKnownSid(windows.WinBuiltinAdministratorsSid)
	if err != nil {
		return nil, err
	}
	group, _, _, err := sid.LookupAccount("")
	if err != nil {
		return nil, err
	}
	var buffer *byte
	var count, total uint32
	status, _, _ := netLocalGroupGetMembers.Call(0, uintptr(unsafe.Pointer(windows.StringToUTF16Ptr(group))), level,
		uintptr(unsafe.Pointer(&buffer)), wholeList,
		uintptr(unsafe.Pointer(&count)), uintptr(unsafe.Pointer(&total)), 0)
	if status != 0 {
		return nil, windows.Errno(status)
	}
	if buffer == nil {
		return nil, nil
	}
	defer func() { _ = windows.NetApiBufferFree(buffer) }()
	for _, member := range unsafe.Slice((**windows.SID)(unsafe.Pointer(buffer)), count) {
		sids = append(sids, member.String())
	}
	return sids, nil
}
