// Package macos reads launchd's property lists, and those of macOS's own programs that print more than
// a module may see. It runs nothing itself, so it is tested on every platform. Text that it does not
// recognise is reported as unknown, never guessed at.
package macos

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"howett.net/plist"

	"cordon/hostfuncs/abi"
)

// StatusCommands are the programs, each with its one argument, that report the firewall, FileVault, Gatekeeper
// and System Integrity Protection. They print nothing that is secret, so a module gets that as it is.
var StatusCommands = map[string]string{
	"/usr/libexec/ApplicationFirewall/socketfilterfw": "--getglobalstate",
	"/usr/bin/fdesetup": "status",
	"/usr/sbin/spctl":   "--status",
	"/usr/bin/csrutil":  "status",
}

// Job is a launchd job. Arguments must not leave the host.
type Job struct {
	Label, Program, User, Trigger string
	Arguments                     []string
	Disabled                      bool
}

// An option is a key for which launchd takes several types. Only a boolean is decoded: a binary list
// can share its parts, so that a few hundred bytes expand to more values than memory holds.
type option struct{ present, on bool }

// UnmarshalPlist accepts a value of any type.
func (o *option) UnmarshalPlist(decode func(any) error) error {
	o.present = true
	_ = decode(&o.on) // another type leaves it false
	return nil
}

// ReadJob reads a property list, in XML or binary form.
func ReadJob(text string) (job Job, _ error) {
	var file struct {
		Label, Program, UserName string
		ProgramArguments         []string

		RunAtLoad, KeepAlive, Disabled, StartInterval, StartCalendarInterval option
	}
	if !decoded(text, &file) {
		return job, errors.New("not a valid launchd property list")
	}
	job = Job{Label: file.Label, Program: file.Program, User: file.UserName, Disabled: file.Disabled.on}
	if len(file.ProgramArguments) > 0 {
		job.Program, job.Arguments = cmp.Or(file.Program, file.ProgramArguments[0]), file.ProgramArguments[1:]
	}
	switch {
	case file.RunAtLoad.on || file.KeepAlive.on:
		job.Trigger = "load"
	case file.StartInterval.present || file.StartCalendarInterval.present:
		job.Trigger = "schedule"
	default:
		job.Trigger = "on demand"
	}
	return job, nil
}

// decoded reports whether a property list could be read into file.
func decoded[File any](text string, file *File) (ok bool) {
	// Users write these files, and the library lets its own run-time panics through.
	defer func() { _ = recover() }()
	_, err := plist.Unmarshal([]byte(text), file)
	return err == nil
}

// ReadVersion returns the version in an application's Info.plist, or nothing.
func ReadVersion(text string) string {
	var file struct{ CFBundleShortVersionString string }
	decoded(text, &file)
	return file.CFBundleShortVersionString
}

// ReadUsers reads dscl's list of users with their ids, and its line of the members of admin.
func ReadUsers(users, admins []byte) (accounts []abi.Account) {
	members := strings.Fields(string(admins))
	for line := range strings.Lines(string(users)) {
		fields := strings.Fields(line)
		if len(fields) != 2 {
			continue
		}
		account := abi.Account{Name: fields[0], ID: fields[1]}
		if slices.Contains(members, account.Name) {
			account.Groups = []string{"admin"}
		}
		accounts = append(accounts, account)
	}
	return accounts
}

// ReadLoaded reads the table of services in `launchctl print system`: each label's process id,
// which is zero for one that is not running.
func ReadLoaded(output []byte) (map[string]int, error) {
	_, table, found := strings.Cut(string(output), "\n\tservices = {\n")
	if !found {
		return nil, errors.New("launchctl printed no table of services")
	}
	table, _, _ = strings.Cut(table, "\t}")
	loaded := map[string]int{}
	for line := range strings.Lines(table) {
		if fields := strings.Fields(line); len(fields) >= 3 {
			loaded[fields[len(fields)-1]], _ = strconv.Atoi(fields[0])
		}
	}
	return loaded, nil
}

// NetstatOptions ask for every user's sockets. Without -l, netstat cuts an IPv6 address at 16
// characters, whatever -W says.
const NetstatOptions = "-anlW"

// ReadListeners reads netstat's table of TCP or UDP sockets. It counts the listeners whose row it
// cannot read, and fails only if there is no table.
func ReadListeners(output []byte) (listeners []netip.AddrPort, unreadable int, err error) {
	const protocol, local, peer, state, anyone = 0, 3, 4, 5, "*.*"
	if !strings.Contains(string(output), "Local Address") {
		return nil, 0, errors.New("netstat printed no table of sockets")
	}
	for line := range strings.Lines(string(output)) {
		fields := strings.Fields(line)
		switch {
		case strings.HasPrefix(line, "udp") && len(fields) > peer:
			if fields[peer] != anyone || fields[local] == anyone { // connected, or not bound yet
				continue
			}
		case !strings.Contains(line, "LISTEN"):
			continue
		case slices.Index(fields, "LISTEN") != state:
			unreadable++
			continue
		}
		listener, err := endpoint(fields[local], ".", strings.HasSuffix(fields[protocol], "6"))
		if err != nil {
			unreadable++
			continue
		}
		listeners = append(listeners, listener)
	}
	return listeners, unreadable, nil
}

// ReadOwners reads `lsof -F ptn`, which shows only the sockets that this user may inspect.
func ReadOwners(output []byte) map[netip.AddrPort]int {
	owners := map[netip.AddrPort]int{}
	pid, ipv6 := 0, false
	for _, field := range strings.Fields(string(output)) {
		switch value := field[1:]; field[0] {
		case 'p':
			pid, _ = strconv.Atoi(value)
		case 't':
			ipv6 = value == "IPv6"
		case 'n':
			if listener, err := endpoint(value, ":", ipv6); err == nil {
				owners[listener] = cmp.Or(owners[listener], pid)
			}
		}
	}
	return owners
}

func endpoint(text, separator string, ipv6 bool) (netip.AddrPort, error) {
	at := max(strings.LastIndex(text, separator), 0)
	host := strings.Trim(text[:at], "[]")
	if host == "*" {
		if host = "0.0.0.0"; ipv6 {
			host = "::"
		}
	}
	address, badAddress := netip.ParseAddr(host)
	port, badPort := strconv.ParseUint(strings.TrimPrefix(text[at:], separator), 10, 16)
	if badAddress != nil || badPort != nil {
		return netip.AddrPort{}, fmt.Errorf("the socket address %q could not be read", text)
	}
	return netip.AddrPortFrom(address, uint16(port)), nil
}
