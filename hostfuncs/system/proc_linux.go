package system

import (
	"bufio"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io/fs"
	"maps"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"cordon/hostfuncs/abi"
)

// This file reads /proc itself. gopsutil would fall back on a process's command line for its name, and
// would not say who owns a socket whose process is hidden. procfs gives up a whole table at one odd row.

// pids lists the processes in order.
func (m *machine) pids() (pids []int) {
	entries, _ := os.ReadDir(m.root + "/proc") // processes reports a folder that gives none
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	slices.Sort(pids)
	return pids
}

func (m *machine) proc(pid int, name string) string {
	return m.root + "/proc/" + strconv.Itoa(pid) + "/" + name
}

// readProc reads the start of a process's file, in three system calls where os.ReadFile makes ten.
func (m *machine) readProc(pid int, name string) (string, error) {
	fd, err := syscall.Open(m.proc(pid, name), syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return "", err
	}
	defer syscall.Close(fd)
	var buffer [2048]byte
	n, err := syscall.Read(fd, buffer[:])
	return string(buffer[:max(n, 0)]), err
}

func (m *machine) processes(wanted func(pid int) bool) (rows []abi.Process, _ error) {
	pids := m.pids()
	if len(pids) == 0 {
		return nil, errors.New("/proc is not mounted, or cannot be read")
	}
	for _, pid := range pids {
		if !wanted(pid) || m.ctx.Err() != nil {
			continue
		}
		if status, err := m.readProc(pid, "status"); err == nil {
			rows = append(rows, m.process(pid, status))
		} else if errors.Is(err, fs.ErrPermission) { // otherwise it has just exited
			m.count("processes that could not be read")
		}
	}
	if pids[0] != 1 {
		m.gap("/proc hides the processes of other users")
	}
	return rows, nil
}

func (m *machine) process(pid int, status string) abi.Process {
	field := func(name string) string {
		_, rest, _ := strings.Cut("\n"+status, "\n"+name+":\t")
		value, _, _ := strings.Cut(rest, "\n")
		return value
	}
	p := abi.Process{PID: pid, Name: field("Name")}
	p.ParentPID, _ = strconv.Atoi(field("PPid"))
	if ids := strings.Fields(field("Uid")); len(ids) > 1 {
		p.User = m.account(ids[1]) // the effective id
	}
	if m.policy.CommandLines {
		line, _ := m.readProc(pid, "cmdline")
		p.CommandLine = strings.TrimSpace(strings.ReplaceAll(line, "\x00", " "))
	}
	path, err := os.Readlink(m.proc(pid, "exe"))
	if err == nil {
		p.Executable = m.runningExecutable(pid, path)
		return p
	}
	p.Kernel = m.isKernelThread(pid)
	if zombie := strings.HasPrefix(field("State"), "Z"); !p.Kernel && !zombie {
		m.count(hiddenExecutables)
	}
	return p
}

// runningExecutable reads the kernel's mark on the path of a file that is gone.
func (m *machine) runningExecutable(pid int, path string) abi.Executable {
	before, marked := strings.CutSuffix(path, " (deleted)")
	if !marked {
		return executable(path)
	}
	// A file may really have a name that ends so, and a decoy may be given one.
	running, _ := os.Stat(m.proc(pid, "exe"))
	if named, _ := os.Stat(m.proc(pid, "root") + path); os.SameFile(running, named) {
		return executable(path)
	}
	_, err := os.Stat(m.proc(pid, "root") + before)
	found := executable(before)
	found.Deleted, found.Replaced = err != nil, err == nil
	return found
}

// isKernelThread asks for the kernel's own flag, since any process can call itself kworker.
func (m *machine) isKernelThread(pid int) bool {
	const flagsField, kernelThread = 6, 0x00200000
	stat, _ := m.readProc(pid, "stat")
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	if len(fields) <= flagsField {
		return false
	}
	flags, _ := strconv.ParseUint(fields[flagsField], 10, 64)
	return flags&kernelThread != 0
}

func (m *machine) sockets(protocol string) (rows []abi.Listener, _ error) {
	unowned := map[string]abi.Listener{}
	if err := m.readSockets(protocol, "", unowned); err != nil {
		return nil, err
	}
	m.failed("IPv6 listeners", m.readSockets(protocol, "6", unowned))

	// The lowest process id wins a shared socket, which is most often the parent of the workers.
	for _, pid := range m.pids() {
		if len(unowned) == 0 || m.ctx.Err() != nil {
			break
		}
		dir := m.proc(pid, "fd/")
		descriptors, _ := os.ReadDir(dir) // another user's sockets stay unowned
		for _, descriptor := range descriptors {
			target, _ := os.Readlink(dir + descriptor.Name())
			if l, ok := unowned[target]; ok {
				l.PID = pid
				rows = append(rows, l)
				delete(unowned, target)
			}
		}
	}
	return slices.AppendSeq(rows, maps.Values(unowned)), m.ctx.Err()
}

// readSockets adds a table's listening sockets, under the names that /proc/PID/fd gives them.
func (m *machine) readSockets(protocol, version string, sockets map[string]abi.Listener) error {
	const local, state, uid, inode = 1, 3, 7, 9
	listening := map[string]string{"tcp": "0A", "udp": "07"}[protocol] // a UDP socket with no peer is "closed"
	f, err := os.Open(m.root + "/proc/net/" + protocol + version)
	if err != nil {
		return err
	}
	defer f.Close()
	lines := bufio.NewScanner(f)
	for lines.Scan() {
		fields := strings.Fields(lines.Text())
		if len(fields) <= inode || fields[state] != listening {
			continue
		}
		hexAddress, hexPort, _ := strings.Cut(fields[local], ":")
		raw, _ := hex.DecodeString(hexAddress)
		for i := 0; i+4 <= len(raw); i += 4 { // printed as 32-bit words in the machine's order
			binary.NativeEndian.PutUint32(raw[i:], binary.BigEndian.Uint32(raw[i:]))
		}
		address, ok := netip.AddrFromSlice(raw)
		port, err := strconv.ParseUint(hexPort, 16, 16)
		if !ok || err != nil {
			m.count(unreadableListeners)
			continue
		}
		l := listenerAt(address, int(port), 0)
		l.User = m.account(fields[uid])
		key := "socket:[" + fields[inode] + "]"
		if fields[inode] == "0" { // the kernel's own sockets, such as NFS
			key = "kernel " + fields[local]
		}
		sockets[key] = l
	}
	return lines.Err()
}
